"""Plans an export, shows it, asks, and writes it."""

import shlex
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from kb import gate
from kb.base.display import counted
from kb.base.errors import Conflict, KbError
from kb.base.layout import GLOBAL
from kb.base.place import Place
from kb.clients.project_formats import ROOT_FILES, SHARED_FILE
from kb.hook import skills
from kb.notes.change import Approver, Change
from kb.notes.staleness import Catalog
from kb.sharing import exports
from kb.sharing.exporting.authorship import Authorship
from kb.sharing.exporting.plan import Plan, exported_whole_files
from kb.sharing.exporting.project_files import ProjectFiles
from kb.sharing.exporting.selection import select
from kb.store import outbound
from kb.store.repository import Repository


@dataclass(frozen=True)
class Exported:
    file: Path
    notes: list[str]
    changed: bool
    """Whether any file was written or, for a check, would be."""
    private: tuple[str, ...] = ()
    """The notes that were left out because they came from a private file."""
    present: tuple[str, ...] = ()
    """Those that were left out because they came from the project's files, or stand there already."""
    left_out: dict[str, str] = field(default_factory=dict)
    """Any others, and why."""
    files: tuple[str, ...] = ()
    """Those that changed, from the folder of `file`."""
    kept: int = 0
    """Entries that others exported."""
    diff: str = ""


class Export:
    def __init__(
        self, repository: Repository, place: Place, catalog: Catalog | None, file: Path | None
    ) -> None:
        """With `file`, everything goes into that one. Nothing is written yet."""
        checkout = place.checkout if place.project != GLOBAL else None
        if file is None and checkout is None:
            raise KbError(
                f"kb knows no checkout of {place.project} here. Run this in the project, or name a file."
            )
        self._arguments = (repository, place, catalog, file)
        self._repository, self._authorship = repository, Authorship(repository)
        target = file or (checkout or Path()) / SHARED_FILE
        self._files = files = ProjectFiles(target.parent)
        selection = select(repository, place, catalog, files)
        self._plan = plan = Plan(files, selection, self._authorship)
        if file is None or (files.root == checkout and file.name == SHARED_FILE):
            plan.into_project()
        else:
            plan.into_one_file(file.name)
        self._change = Change(f"Export {counted(len(plan.marks), 'note')}", tuple(files.edits.values()))
        self.result = Exported(
            target,
            sorted(plan.marks.values()),
            changed=bool(files.edits),
            private=tuple(note.path for note in selection.private),
            present=tuple(note.path for note in selection.present),
            left_out=plan.left_out,
            files=tuple(files.edits),
            kept=plan.kept,
            diff=self._change.diff,
        )

    def write(self, approve: Approver | None) -> Exported:
        if not self.result.changed:
            return self.result
        gate.ask(self._change, approve)
        with self._repository.locked():
            if Export(*self._arguments)._change.edits != self._change.edits:
                raise Conflict(
                    "The notes or the project's files changed meanwhile. Nothing was written. Export again."
                )
            with self._repository.state.transaction():
                self._authorship.remember(self._plan.marks)
                for name in self._files.edits:
                    outbound.remember_export(self._repository, self._files.root / name)
            self._files.write()
        skills.relink(self._repository.home)  # Git must no longer hide a copy that took a link's place.
        return self.result


def stale_exports(
    repository: Repository, place: Place, catalog: Catalog | None
) -> dict[str, tuple[str, ...]]:
    """The files that lack what an export would write, by the command that mends them. Empty if nobody exports."""
    if place.project == GLOBAL or place.checkout is None or not place.checkout.is_dir():
        return {}
    files, stale = ProjectFiles(place.checkout), {}
    named = [
        file
        for file in outbound.exported_files(repository)
        if file.is_relative_to(files.root) and str(file.relative_to(files.root)) not in ROOT_FILES
    ]
    targets: list[Path | None] = [
        file for file in named if _has_block(files, str(file.relative_to(files.root)))
    ]
    if _has_block(files, SHARED_FILE) or exported_whole_files(files):
        targets = [None, *(file for file in targets if file != (files.root / SHARED_FILE).resolve())]
    else:
        targets += [files.root / name for name in ROOT_FILES if _has_block(files, name)]
    for target in targets:
        if changed := Export(repository, place, catalog, target).result.files:
            stale[f"kb export {shlex.quote(str(target))}" if target else "kb export"] = changed
    return stale


def _has_block(files: ProjectFiles, name: str) -> bool:
    with suppress(KbError, OSError):
        return exports.has_block(files.text(name))
    return False
