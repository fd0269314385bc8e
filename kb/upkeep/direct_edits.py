"""Changes that a person makes to notes directly, with no candidate. Each asks once and is one commit."""

from dataclasses import replace

from kb import gate
from kb.base.errors import Invalid, NotFound
from kb.base.secrets import find_secrets
from kb.notes import paths
from kb.notes.change import Approver, Change
from kb.notes.files import load_note
from kb.notes.note import Note
from kb.notes.note_changes import OpenNote, as_path, find_note, hand_edits, removals
from kb.store.repository import Repository


def named_note(repository: Repository, name: str) -> Note:
    holder, path = find_note(repository.with_teams(), name)
    return load_note(holder.root, path)


def open_note(repository: Repository, name: str) -> OpenNote:
    try:
        holder, path = find_note(repository.with_teams(), name)
    except NotFound:
        holder, path = repository, as_path(repository.root, name)
        if "/" not in path:
            raise
        paths.require_note(path)
    return OpenNote.of(holder, path)


def save_note(note: OpenNote, content: bytes, approve: Approver | None) -> str | None:
    change = note.saved_as(content)
    return gate.apply(note.repository, change, approve) if change else None


def uncommitted_diff(repository: Repository, path: str) -> str:
    change = hand_edits(repository)
    if not change:
        return ""
    return replace(change, edits=tuple(edit for edit in change.edits if edit.path == path)).diff


def commit_hand_edits(repository: Repository, message: str | None, approve: Approver | None) -> list[str]:
    if found := find_secrets(message or ""):
        raise Invalid(
            f"The message seems to hold a secret ({found[0].kind}). Nothing was written. Reword it."
        )
    changes = [(each, hand_edits(each, message)) for each in repository.with_teams()]
    return [gate.apply(each, change, approve) for each, change in changes if change]


def removal_of(repository: Repository, path: str, summary: str) -> Change:
    return Change(summary, removals(repository, path))


def remove_note(repository: Repository, path: str, approve: Approver | None) -> None:
    gate.apply(repository, removal_of(repository, path, f"Remove {path}"), approve)
