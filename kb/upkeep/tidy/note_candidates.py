"""A candidate that cites notes, where a lesson's candidate cites runs."""

from collections.abc import Callable

from kb.base.display import one_line
from kb.base.layout import GLOBAL
from kb.candidates.evidence import Evidence
from kb.candidates.record import Candidate, new_id
from kb.index.index import Indexed
from kb.upkeep.tidy import AUTHOR
from kb.upkeep.tidy.inventory import Inventory

Draft = Callable[[], Candidate]
"""Writing a candidate's text takes time, and only some of them may fit into the queue."""
_LONGEST_QUOTE = 200


def candidate_for(
    inventory: Inventory,
    notes: list[Indexed],
    content: str,
    why: str,
    removes: list[str],
    cause: dict[str, str],
) -> Candidate:
    """It writes or removes the first of `notes`, and cites them all."""
    target = notes[0]
    candidate = Candidate(
        id=new_id(),
        kind=target.kind,
        action="update" if content else "delete",
        path=target.path,
        content=content,
        why=one_line(why, 600),
        evidence=tuple(Evidence(f"note:{note.path}", _quote_of(note)) for note in notes),
        base=inventory.blobs[target.path],
        removes={path: inventory.blobs[path] for path in removes},
        project="" if target.scope == GLOBAL else target.scope,
        agent=AUTHOR,
        score=0.3,
        # Not the body, or rejecting a merge would count as rejecting the lesson itself.
        lesson=f"Tidy {target.path}",
        other_keys=dict(cause),
        repository=inventory.root,
    )
    if content:
        candidate.note.require_valid()
    return candidate


def _quote_of(note: Indexed) -> str:
    lines = [line.strip() for line in (note.body or note.description or note.name)[:2000].splitlines()]
    said = [line for line in lines if line and not line.startswith(("#", "```"))]
    return next(filter(None, [*said, *lines]), "")[:_LONGEST_QUOTE]
