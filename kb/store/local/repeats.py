"""Which notes the person has had to say again. Hooks read this from the review log."""

from kb.store.local.state import State


def repeats(state: State) -> dict[str, set[str]]:
    """For the path of each note, the runs in which a review found the person saying it again."""
    # Few reviews have a repeat, and the GLOB spares parsing the others.
    rows = state.db.execute(
        """SELECT json_extract(value, '$.note') AS note, json_extract(value, '$.run')
           FROM reviews, json_each(dropped) WHERE dropped GLOB '*"note": "[^"]*' AND note != ''"""
    )
    found: dict[str, set[str]] = {}
    for note, run in rows:
        found.setdefault(note, set()).add(run)
    return found
