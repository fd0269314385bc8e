"""Decides which project each run belongs to."""

import os
from hashlib import sha256
from pathlib import Path, PurePosixPath

from kb.base import project_names
from kb.base.layout import checkout_at
from kb.runs.cleanup import FOLDER, clean_text
from kb.runs.run import Run
from kb.store.local.state import State
from kb.store.outbound import Ignored
from kb.store.projects.registry import Projects

REVIEWER_FOLDER = "kb-review-"


def is_reviewers_folder(folder: str) -> bool:
    """kb's reviewer runs its client in a temporary folder. A checkout of that name is the person's."""
    if REVIEWER_FOLDER not in folder:
        return False
    path = PurePosixPath(folder.replace("\\", "/"))
    return any(
        part.name.startswith(REVIEWER_FOLDER) and not os.path.exists(part / ".git")
        for part in (path, *path.parents)
    )


def checkout_root(folder: str) -> Path | None:
    """The top of the checkout that holds `folder`, if that is on this machine."""
    if not os.path.isabs(folder) or not os.path.isdir(folder):
        return None
    path = Path(folder)
    root = next((above for above in (path, *path.parents) if checkout_at(above)), None)
    # A home folder kept in Git for its dotfiles is not the project of everything below it.
    return None if root != path and root == Path.home() else root


class Placer:
    """Remembers its answers, so it serves one ingest."""

    def __init__(
        self,
        state: State,
        project: str | None,
        default_folder: Path | None,
    ) -> None:
        self._state = state
        self._projects = Projects(state)
        self._default_folder = default_folder
        self._places: dict[tuple[str, str], str] = {}
        self._names: dict[str, str] = {}
        self._override = self.named(project) if project else ""
        self._ignored = Ignored(state)

    def stated(self, run: Run) -> str:
        """The project that the person or the run itself names, if either does."""
        return self._override or (self.named(run.project) if run.project else "")

    def named(self, project: str) -> str:
        if project not in self._names:
            try:
                self._names[project] = self._projects.named(clean_text(project, FOLDER)).project
            except OSError:
                self._names[project] = project_names.from_folder(project)
        return self._names[project]

    def names(self, project: str) -> tuple[str, ...]:
        return self._projects.names(project)

    def at(self, folder: str, remote: str = "", folder_hash: str = "") -> str:
        """The project of a folder that a log names, or else of the default folder."""
        place = (folder or folder_hash, remote)
        if place not in self._places:
            self._places[place] = self._look_up(folder, clean_text(remote, FOLDER), folder_hash)
        return self._places[place]

    def _look_up(self, folder: str, remote: str, folder_hash: str) -> str:
        if folder_hash and not folder:
            known = [root for (root,) in self._state.db.execute("SELECT root FROM checkouts")]
            by_hash = {
                sha256(os.fsencode(root)).hexdigest(): str(root)
                for root in (*known, self._default_folder or "")
            }
            if not (folder := by_hash.get(folder_hash, "")):
                return project_names.from_folder(f"{folder_hash}/gemini")
        if not folder and (name := project_names.from_remote(remote)):
            return name
        # Redacted first: a project's name is stored, and in lower case a secret may no longer look like one.
        folder = clean_text(folder, FOLDER) or str(self._default_folder or "")
        try:
            return self._projects.at(folder, remote or None).project if folder else ""
        except OSError:
            return project_names.from_remote(remote) or project_names.from_folder(folder)

    def is_ignored(self, run: Run) -> bool:
        return self._ignored.covers(run.project, run.folder)
