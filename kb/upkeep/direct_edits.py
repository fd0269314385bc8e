"""Changes that a person makes to notes directly, with no candidate. Each asks once and is one commit."""

from dataclasses import replace
from pathlib import Path

from kb import gate
from kb.base.errors import Invalid, NotFound
from kb.base.layout import GLOBAL
from kb.base.secrets import find_secrets
from kb.notes import paths
from kb.notes.change import Approver, Change, Edit
from kb.notes.files import load_note
from kb.notes.note import Note
from kb.notes.note_changes import OpenNote, as_path, find_note, hand_edits, removals
from kb.notes.note_text import KeyValue, with_keys
from kb.store.repository import Repository


def named_note(repository: Repository, name: str) -> Note:
    holder, path = find_note(repository.with_teams(), name)
    return load_note(holder.root, path)


def open_note(repository: Repository, name: str, version: str | None = None) -> OpenNote:
    try:
        holder, path = find_note(repository.with_teams(), name)
    except NotFound:
        holding = (each for each in repository.with_teams() if Path(name).is_relative_to(each.root))
        holder = next(holding, repository)
        path = as_path(holder.root, name)
        if "/" not in path:
            raise
        paths.require_note(path)
    note = OpenNote.of(holder, path)
    return note if version is None else note.as_of(version)


def save_note(note: OpenNote, content: bytes, approve: Approver | None) -> str | None:
    change = note.saved_as(content)
    return gate.apply(note.repository, change, approve) if change else None


def pin(repository: Repository, path: str, pinned: bool, approve: Approver | None) -> str | None:
    if load_note(repository.root, path).require_valid().pinned == pinned:
        return None
    return _set_keys(repository, path, {"pinned": pinned}, f"{'Pin' if pinned else 'Unpin'} {path}", approve)


def rescope(
    own: Repository, repository: Repository, path: str, scope: str, approve: Approver | None
) -> str | None:
    """The file stays where it is, so that links to it and its history do too."""
    note = load_note(repository.root, path).require_valid()
    if scope == note.scope:
        return None
    if repository.is_teams and scope != GLOBAL and own.keeper_of([scope]).root != repository.root:
        raise Invalid(
            f"{path} is a team's note, and {scope} is not attached to that team, so no agent would get it. "
            "Nothing was written. Keep the lesson there with `kb learn`."
        )
    # Files of a project mean nothing outside it.
    rests_on = tuple(item for item in note.depends_on if not item.path)
    keys: dict[str, KeyValue] = {"scope": scope}
    if rests_on != note.depends_on:
        keys["depends_on"] = rests_on
    return _set_keys(repository, path, keys, f"Change the scope of {path}", approve)


def _set_keys(
    repository: Repository, path: str, keys: dict[str, KeyValue], summary: str, approve: Approver | None
) -> str:
    before = OpenNote.of(repository, path).draft
    after = with_keys(paths.require_note(path), before.decode(), keys).encode()
    return gate.apply(repository, Change(summary, (Edit(path, before, after),)), approve)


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
