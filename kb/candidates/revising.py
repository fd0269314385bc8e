"""Editing a candidate, which also rebases it onto the present file."""

from dataclasses import replace

from kb.base.errors import Invalid
from kb.base.layout import GLOBAL
from kb.candidates.branch import CandidatesBranch, Step
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate
from kb.notes import front_matter, paths
from kb.notes.note import read_note, summary
from kb.notes.writing import with_keys
from kb.store.merging import merge_text
from kb.store.repository import Repository


def draft(queue: Queue, candidate: Candidate) -> str:
    """What to start editing from: the proposal, merged with whatever happened to its target since."""
    repository = queue.branch_of(candidate).repository
    present = repository.worktree.read(candidate.path)
    if candidate.action == "delete":
        return (present or b"").decode(errors="replace")
    if present is None or repository.worktree.holds(candidate.path, candidate.base):
        return candidate.content
    known = candidate.base and repository.objects.has(candidate.base)
    base = repository.objects.read(candidate.base) if known else b""
    merged = merge_text(base, {"now": present, "candidate": candidate.content.encode()})
    return merged.content.decode(errors="replace")


def revise(queue: Queue, prefix: str, content: bytes, version: str | None = None) -> Candidate:
    """Replace the proposed file. The candidate stays inactive, so this needs no approval."""
    with queue.repository.locked():
        old = queue.undecided(prefix, version)
        source = queue.branch_of(old)
        with source.repository.locked():
            new, branch = _revised(queue, old, content)
            with branch.repository.locked():
                branch.write([Step("Edit", new, "pending")])
            if branch is not source:
                source.write([Step("Move", old, None)])
    return queue.get(old.id)


def rescoped(queue: Queue, candidate: Candidate, scope: str) -> bytes:
    """The candidate's file with another scope. Files of a project mean nothing outside it."""
    if candidate.action == "delete":
        raise Invalid(f"{candidate.id} removes a note, so it has no scope to change. Accept or reject it.")
    text = with_keys(candidate.kind, draft(queue, candidate), {"scope": scope})
    depends_on = candidate.note.depends_on
    if scope != candidate.note.scope and any(item.path for item in depends_on):
        text = with_keys(
            candidate.kind, text, {"depends_on": tuple(item for item in depends_on if not item.path)}
        )
    return text.encode()


def _revised(queue: Queue, old: Candidate, content: bytes) -> tuple[Candidate, CandidatesBranch]:
    note = read_note(old.path, content).require_valid()
    if not note.body and not note.description:
        raise Invalid(f"The new text of {old.id} is empty. To drop the lesson, use `kb reject {old.id}`.")
    branch, path, text = queue.branch_of(old), old.path, note.text
    reworded = note.body != old.note.body and old.action != "delete"
    # A description that only repeats the old words must not outlive them.
    repeats_body = reworded and note.description == old.note.description == summary(old.note.body)
    if repeats_body and "description" in front_matter.parse(text).entries:
        text = with_keys(old.kind, text, {"description": summary(note.body)})
    if old.action == "create" and not old.obsolete_because and note.scope != old.note.scope:
        shared = note.scope != GLOBAL and old.kind != "profile"
        keeper = queue.repository.keeper_of(queue.repository.projects.names(note.scope) if shared else ())
        branch = queue.branch_in(keeper)
        path = _free_path(branch, old, note.scope)
    repository = branch.repository
    base = repository.worktree.blob(path)
    unchanged_deletion = old.action == "delete" and content == repository.worktree.read(path)
    new = replace(
        old,
        action="delete" if unchanged_deletion else "update" if base else "create",
        path=path,
        content="" if unchanged_deletion else text,
        base=base,
        edited="yes",
        removes=_rebased(repository, old) if unchanged_deletion or old.action != "delete" else {},
        lesson=old.statement if reworded else old.lesson,
    )
    return new, branch


def _free_path(branch: CandidatesBranch, candidate: Candidate, scope: str) -> str:
    waiting = {other.path for other in branch.records("pending") if other.id != candidate.id}
    root = branch.repository.root
    name = paths.name_of(candidate.path)
    return paths.free_path(
        candidate.kind, scope, name, lambda path: path in waiting or paths.is_taken(root, path)
    )


def _rebased(repository: Repository, candidate: Candidate) -> dict[str, str]:
    present = {path: repository.worktree.blob(path) for path in candidate.removes}
    return {path: blob for path, blob in present.items() if blob}
