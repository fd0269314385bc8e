"""Changing notes directly. Each change asks the approver once and is one commit."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kb.api.opened import Opened
from kb.base.errors import Invalid, NotFound

if TYPE_CHECKING:
    from kb.candidates.purge.removal import Purge
    from kb.notes.note import Note
    from kb.notes.note_changes import OpenNote


class Editing(Opened):
    def note(self, name: str) -> Note:
        """A note by its path or its name. One that is withheld has `errors`."""
        from kb.notes.files import load_note
        from kb.notes.note_changes import find_note

        repository, path = find_note(self.repository.with_teams(), name)
        return load_note(repository.root, path)

    def open_note(self, name: str) -> OpenNote:
        """Start an edit. A path that has no note yet, such as `skills/release`, starts from a template."""
        from kb.notes import paths
        from kb.notes.note_changes import OpenNote, as_path, find_note

        try:
            repository, path = find_note(self.repository.with_teams(), name)
        except NotFound:
            repository, path = self.repository, as_path(self.path, name)
            if "/" not in path:
                raise
            paths.require_note(path)
        return OpenNote.of(repository, path)

    def save_note(self, note: OpenNote | str, content: str | bytes) -> str | None:
        """Validate and commit a note's whole file. Returns the commit, or None where nothing changed."""
        from kb import gate

        opened = self.open_note(note) if isinstance(note, str) else note
        change = opened.saved_as(content.encode() if isinstance(content, str) else content)
        return gate.apply(opened.repository, change, self.approve) if change else None

    def commit(self, message: str | None = None) -> list[str]:
        """Validate and commit the edits made to notes by hand. Returns a commit for each repository with any."""
        from kb import gate
        from kb.base.secrets import find_secrets
        from kb.notes.note_changes import hand_edits

        if found := find_secrets(message or ""):
            raise Invalid(
                f"The message seems to hold a secret ({found[0].kind}). Nothing was written. Reword it."
            )
        changes = [
            (repository, hand_edits(repository, message)) for repository in self.repository.with_teams()
        ]
        return [gate.apply(repository, change, self.approve) for repository, change in changes if change]

    def remove(self, name: str, *, sensitive: bool = False) -> Purge | None:
        """Delete a note. `sensitive` also purges the local copies; main's history is the person's to rewrite."""
        from kb import gate
        from kb.notes.change import Change
        from kb.notes.note_changes import find_note, removals

        repository, path = find_note(self.repository.with_teams(), name)
        summary = "Remove a sensitive note" if sensitive else f"Remove {path}"
        change = Change(summary, removals(repository, path))
        if sensitive:
            from kb.candidates.purge.removal import purge_note

            return purge_note(self.queue(), repository, path, change, self.approve)
        gate.apply(repository, change, self.approve)
        return None

    def note_diff(self, name: str) -> str:
        """A note's uncommitted edit, as a patch."""
        from dataclasses import replace

        from kb.notes.note_changes import find_note, hand_edits

        repository, path = find_note(self.repository.with_teams(), name)
        change = hand_edits(repository)
        return (
            replace(change, edits=tuple(edit for edit in change.edits if edit.path == path)).diff
            if change
            else ""
        )
