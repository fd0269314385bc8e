"""`kb export`: which of a project's notes go into its file, and which file that is."""

from dataclasses import replace
from pathlib import Path

from kb.base.errors import KbError
from kb.base.layout import GLOBAL
from kb.base.place import Place
from kb.hook.recall.context import active_notes
from kb.index.refresh import consult
from kb.notes.files import load_note
from kb.notes.staleness import Catalog
from kb.sharing.exports import Exported, export
from kb.sharing.importing.privacy import is_private
from kb.store.outbound import remember_export
from kb.store.repository import Repository


def export_project(
    repository: Repository, place: Place, catalog: Catalog | None, file: Path | None
) -> Exported:
    checkout = place.checkout if place.project != GLOBAL else None
    if file is None:
        if checkout is None:
            raise KbError(
                f"kb knows no checkout of {place.project} here. Run this in the project, or name a file."
            )
        file = checkout / "AGENTS.md"
    notes = consult(repository.home, lambda indexes: active_notes(indexes, place, catalog))
    own = [note for note in notes if note.scope != GLOBAL and note.kind != "profile"]
    own.sort(key=lambda note: note.path)
    private = [note for note in own if is_private(load_note(note.root, note.path), checkout)]
    remember_export(repository, file)
    exported = export(file, [note for note in own if note not in private])
    return replace(exported, private=tuple(note.path for note in private))
