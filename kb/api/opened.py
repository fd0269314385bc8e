"""What every group of methods shares."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from kb.base.errors import Invalid
from kb.base.layout import GLOBAL, locate
from kb.candidates import recovery
from kb.notes.catalog import load_catalog
from kb.store import unfinished
from kb.store.repository import Repository

if TYPE_CHECKING:
    from kb.base.place import Place
    from kb.candidates.queue import Queue
    from kb.notes.change import Approver
    from kb.notes.staleness import Catalog
    from kb.store.settings import Settings

PathLike = str | os.PathLike[str]


class Opened:
    def __init__(
        self,
        path: PathLike | None = None,
        *,
        approve: Approver | None = None,
        project: str | None = None,
        catalog: Catalog | None = None,
    ) -> None:
        """Open the repository at `path`, else KB_REPO, else ~/kb. Use one object from one thread at a time.

        `approve` is asked once about each change to a note, and only the value True writes.
        `project` is a name, a remote's address or a folder; by default that of the working directory.
        `catalog` maps each resource that notes depend on to its present revision.
        """
        self.repository = Repository(locate(path))
        self.approve = approve
        self._project, self._catalog = project, catalog
        if unfinished.any_noted(self.repository.home.state_dir):
            # A holder of the lock is alive and finishes its own work. A failure must not stop a search.
            with suppress(*unfinished.WRITE_FAILURES), self.repository.locked(wait=0):
                self.queue()

    @property
    def path(self) -> Path:
        return self.repository.root

    @property
    def settings(self) -> Settings:
        return self.repository.settings

    @cached_property
    def place(self) -> Place:
        """The project that `learn` and `recall` act in."""
        projects = self.repository.projects
        try:
            here = projects.at(Path.cwd())
        except FileNotFoundError:
            here = projects.named("global")
        if self._project is None:
            return here
        from kb.base.secrets import find_secrets

        named = projects.meant(self._project)
        # A remote's address may hold a password, which is no part of the name.
        if any(
            self._project[start:end].lower() in named.project for start, end, _ in find_secrets(self._project)
        ):
            raise Invalid("The project's name looks like a secret. Nothing was written. Give another name.")
        projects.require_no_slip(named)
        return here if named.project == here.project else named

    def short_name(self, project: str) -> str:
        """What people call a project or a scope: `harbor`, or `everywhere`."""
        return self.repository.projects.short_name(project)

    def resolve_scope(self, typed: str) -> str:
        """The scope that a short name, a folder, an address or `everywhere` means. Refuses any other."""
        from kb.index.refresh import consult

        _ = self.place  # The working directory's project is known from here on.
        scopes = consult(
            self.repository.home,
            lambda indexes: {
                scope
                for index in indexes
                for (scope,) in index.db.execute("SELECT DISTINCT scope FROM notes")
            },
        )
        return self.repository.projects.resolve(typed, scopes - {GLOBAL}).project

    @property
    def catalog(self) -> Catalog | None:
        """The one that was given, or else the file in the `catalog` setting."""
        return self._catalog if self._catalog is not None else load_catalog(self.repository.home.state_dir)

    def queue(self) -> Queue:
        """The candidates, after finishing whatever a crash cut short."""
        from kb.candidates.queue import Queue
        from kb.store.git_hooks import keep_own_hooks_current

        for repository in self.repository.with_teams():
            with suppress(*unfinished.WRITE_FAILURES):
                keep_own_hooks_current(repository)
        queue = Queue(self.repository, self.catalog)
        recovery.recover(queue)
        return queue

    def close(self) -> None:
        self.repository.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
