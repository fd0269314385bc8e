"""Importing other tools' files, and exporting for agents without kb."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from kb.api.opened import Opened, PathLike
from kb.base.errors import KbError
from kb.base.layout import GLOBAL

if TYPE_CHECKING:
    from kb.sharing.exports import Exported
    from kb.sharing.imports import Imported


class Exchanging(Opened):
    def import_files(self, *sources: PathLike) -> Imported:
        """Add skills, instruction files, Cursor rules and memory folders, in one commit. Harmless twice.

        A file that cannot be imported is in `problems`, and the others are still imported.
        """
        from kb import gate
        from kb.sharing.imports import Import

        importing = Import(self.repository, self.place, self.place if self._project else None)
        if change := importing.plan([Path(source).expanduser() for source in sources]):
            importing.result.commit = gate.apply(self.repository, change, self.approve)
        return importing.result

    def export(self, file: PathLike | None = None) -> Exported:
        """Write this project's own notes into a marked block of `file`, by default its AGENTS.md.

        Profile and global notes stay out, since the file is usually shared; so do withheld and private ones.
        """
        from kb.hook.recall.context import active_notes
        from kb.index.refresh import consult
        from kb.notes.files import load_note
        from kb.sharing.exports import export
        from kb.sharing.imports import is_private
        from kb.store.outbound import remember_export

        place, catalog = self.place, self.catalog
        folder = place.checkout if place.project != GLOBAL else None
        target = Path(file) if file else folder and folder / "AGENTS.md"
        if not target:
            raise KbError(
                f"kb knows no checkout of {place.project} here. Run this in the project, or name a file."
            )
        notes = consult(self.repository.home, lambda indexes: active_notes(indexes, place, catalog))
        own = sorted(
            (note for note in notes if note.scope != GLOBAL and note.kind != "profile"),
            key=lambda note: note.path,
        )
        private = [note for note in own if is_private(load_note(note.root, note.path), folder)]
        remember_export(self.repository, target)
        exported = export(target, [note for note in own if note not in private])
        return replace(exported, private=tuple(note.path for note in private))
