import click

from kb import KbError, NotFound
from kb.cli.options import knowledge
from kb.cli.terminal import page_patch
from kb.cli.views import candidate_named, neither


@click.command()
@click.argument("name", metavar="[ID_OR_NOTE]", required=False)
@click.option("--since", metavar="DATE", help='What changed on main since a date, or since "1 week ago".')
def command(name: str | None, since: str | None) -> None:
    """Print a patch that `git apply` takes: of a candidate, or of a note's uncommitted edit.

    With no name, that of every candidate that awaits review.

    \b
    kb diff 7f3a
    kb diff --since "1 week ago"
    """
    if since:
        return page_patch(knowledge().changes_since(since, name))
    if name is None:
        waiting = knowledge().candidates("awaiting_review")
        return page_patch("".join(knowledge().change(candidate).diff for candidate in waiting))
    if candidate := candidate_named(name):
        if not candidate.path:
            raise KbError(f"{candidate.id} was purged, so it has no text. `kb candidates` lists what waits.")
        return page_patch(knowledge().change(candidate).diff)
    try:
        return page_patch(knowledge().note_diff(name))
    except NotFound:
        raise neither(name) from None
