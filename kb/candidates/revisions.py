"""Editing a candidate, and changing its scope. It stays inactive, so neither needs approval."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from kb.base.errors import Invalid
from kb.base.layout import GLOBAL
from kb.candidates import marks, new_guards, rebase
from kb.candidates.branch import CandidatesBranch, Step
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate
from kb.candidates.removed_words import EditedOut, without_old_words
from kb.notes import paths
from kb.notes.note import Note, read_note
from kb.notes.note_text import KeyValue, with_body, with_keys
from kb.store.repository import Repository


def revise(
    queue: Queue, prefix: str, content: bytes, version: str | None, resolve_scope: Callable[[str], str]
) -> Candidate:
    """Replace the proposed file, and keep what its notes gained since `version`."""
    with _held(queue, prefix, version) as (old, repository):
        typed, present = _lesson_in(old, content), _present(repository, old)
        scopes = {note.scope for note in (old.note if old.content else None, present) if note}
        if typed.scope not in scopes and (scope := resolve_scope(typed.scope)) != typed.scope:
            typed = _lesson_in(old, with_keys(old.kind, typed.text, {"scope": scope}).encode())
        if typed.scope in scopes and not (typed.private and repository.is_teams):
            return _stored(queue, old, _in_place(repository, old, typed, version))
        return _stored(queue, old, _as_new_note(queue, old, typed))


def rescope(queue: Queue, prefix: str, scope: str, version: str | None) -> Candidate:
    """An update becomes a new note of what it adds, and the note that it was for stays as it is."""
    with _held(queue, prefix, version) as (old, repository):
        if old.action == "delete":
            raise Invalid(f"{old.id} removes a note, so it has no scope to change. Accept or reject it.")
        if scope == old.note.scope:
            return old
        # Files of a project mean nothing outside it.
        rests_on = tuple(item for item in old.note.depends_on if not item.path)
        text = with_keys(old.kind, old.content, {"scope": scope, "depends_on": rests_on})
        if added := _added_lines(repository, old):
            # The note's own guards, and its pin, are for the lines that stay behind.
            own: dict[str, KeyValue] = {
                "guards": new_guards.added_by(repository, old),
                "enforce": "",
                "pinned": "",
            }
            text = with_keys(old.kind, with_body(text, added), own)
        return _stored(queue, old, _as_new_note(queue, old, _lesson_in(old, text.encode())))


@contextmanager
def _held(queue: Queue, prefix: str, version: str | None) -> Iterator[tuple[Candidate, Repository]]:
    with queue.repository.locked():
        repository = queue.locate(prefix)[0].repository
        with repository.locked():
            yield queue.undecided(prefix, version), repository


def _in_place(repository: Repository, old: Candidate, typed: Note, version: str | None) -> Candidate:
    text = without_old_words(old.note, typed) if old.content else typed.text
    note = _lesson_in(old, rebase.rebased(repository, old, text.encode(), version))
    base, removes = repository.worktree.blob(old.path), rebase.still_removed(repository, old)
    if old.action == "delete":
        if note.text.encode() == repository.worktree.read(old.path):
            return replace(old, base=base, removes=removes)
        removes = {}
    new = replace(old, action="update" if base else "create", content=note.text, base=base, removes=removes)
    if old.action == "create" and not base and EditedOut(old.note, typed).are_in(note.name):
        return placed(repository, new, note.scope, _name_for(note))
    return new


def _as_new_note(queue: Queue, old: Candidate, typed: Note) -> Candidate:
    shared = typed.scope != GLOBAL and old.kind != "profile" and not typed.private
    keeper = queue.repository.keeper_of(queue.repository.projects.names(typed.scope) if shared else ())
    text = without_old_words(old.note, typed)
    similar = old.similar
    if old.action != "create":
        # These speak of the existing note and its place.
        inherited: dict[str, KeyValue] = {
            "supersedes": "",
            "source": "",
            "source_digest": "",
            "included_by": "",
        }
        text = with_keys(old.kind, text, inherited | {"origin": "learned"})
        similar = tuple(dict.fromkeys([old.path, *similar]))
    note = _lesson_in(old, text.encode())
    keeps_name = old.action == "create" or old.kind == "skill"
    name = note.name if keeps_name and not EditedOut(old.note, typed).are_in(note.name) else _name_for(note)
    new = replace(old, action="create", content=text, base="", removes={}, similar=similar)
    return placed(keeper, new, note.scope, name)


def placed(repository: Repository, candidate: Candidate, scope: str, name: str) -> Candidate:
    """The candidate at a path that no note and no other candidate in that repository has."""
    branch = CandidatesBranch(repository)
    others = [*branch.records("pending"), *branch.records("possible")]
    held = {other.path for other in others if other.id != candidate.id}
    path = paths.free_path(
        candidate.kind, scope, name, lambda path: path in held or paths.is_taken(repository.root, path)
    )
    text = candidate.content
    if candidate.kind == "skill" and path != candidate.path:
        text = with_keys("skill", text, {"name": paths.name_of(path)})
    return replace(candidate, path=path, content=text, repository=repository.root)


def _stored(queue: Queue, old: Candidate, new: Candidate) -> Candidate:
    """A possible lesson that the person has worked on joins the queue, so their edit does not expire."""
    source, branch = queue.branch_of(old), queue.branch_of(new)
    reworded = old.action != "delete" and new.note.body != old.note.body
    new = replace(
        new,
        edited="yes",
        lesson=old.statement if reworded else old.lesson,
        marks=marks.remaining(old, new, _present(branch.repository, new)),
    )
    with branch.repository.locked():
        branch.write([Step("Edit", new, "pending")])
    if branch is not source:
        source.write([Step("Move", old, None)])
    return queue.get(old.id)


def _lesson_in(candidate: Candidate, content: bytes) -> Note:
    note = read_note(candidate.path, content).require_valid()
    if not note.body and not note.description:
        raise Invalid(
            f"The new text of {candidate.id} is empty. To drop the lesson, use `kb reject {candidate.id}`."
        )
    return note


def _present(repository: Repository, candidate: Candidate) -> Note | None:
    content = repository.worktree.read(candidate.path)
    return None if content is None else read_note(candidate.path, content)


def _added_lines(repository: Repository, candidate: Candidate) -> str:
    """What an update adds to its note. Nothing for a skill or a merge, which make sense only whole."""
    is_whole = candidate.kind == "skill" or candidate.removes or candidate.action != "update"
    if is_whole or not repository.objects.has(candidate.base):
        return ""
    before = set(read_note(candidate.path, repository.objects.read(candidate.base)).body.splitlines())
    lines = candidate.note.body.splitlines()
    return "\n".join(line for line in lines if not line.strip() or line not in before).strip()


def _name_for(note: Note) -> str:
    return paths.slug(note.term or note.description, ascii_only=note.kind == "skill")
