"""The guards that a candidate adds to its note. The person may take the lesson and leave them."""

from collections.abc import Sequence
from dataclasses import replace

from kb.base.errors import Conflict
from kb.base.guard import Guard
from kb.candidates.record import ONLY_GUARDS, Candidate
from kb.notes.note import Note, read_note
from kb.notes.note_text import with_keys
from kb.store.repository import Repository


def added_by(repository: Repository, candidate: Candidate) -> tuple[Guard, ...]:
    if not candidate.content or "guards" not in candidate.content.lower():
        return ()
    before = _note_before(repository, candidate)
    return tuple(guard for guard in candidate.note.guards if not before or guard not in before.guards)


def left_out(repository: Repository, candidate: Candidate) -> Candidate:
    """The candidate without them. Guards that its note has already stay."""
    if not (added := added_by(repository, candidate)):
        return candidate
    if candidate.only_guards:
        raise Conflict(
            f"{candidate.id} only adds a guard to {candidate.path}, so nothing is left to accept without it. "
            f"Nothing was written. To decline the guard, run `kb reject {candidate.id}`."
        )
    kept = tuple(guard for guard in candidate.note.guards if guard not in added)
    return replace(candidate, content=with_keys(candidate.kind, candidate.content, {"guards": kept}))


def as_lesson(guards: Sequence[Guard]) -> str:
    """What a candidate says that adds only these. Rejecting it must not count as rejecting the note's text."""
    return f"{ONLY_GUARDS}{' or '.join(guard.description for guard in guards)}."


def _note_before(repository: Repository, candidate: Candidate) -> Note | None:
    if not candidate.base:
        return None
    objects = repository.objects
    content = (
        objects.read(candidate.base)
        if objects.has(candidate.base)
        else repository.worktree.read(candidate.path)
    )
    return None if content is None else read_note(candidate.path, content)
