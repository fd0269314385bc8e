"""An opened knowledge repository: its Git side and its local state."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from kb.base import git
from kb.base.errors import Conflict, KbError, UnknownFormat
from kb.base.files import write_atomically
from kb.base.layout import Home, locate
from kb.store.format import require_known_format_at
from kb.store.git import objects
from kb.store.git.branches import Branches
from kb.store.git.worktree import WorkTree
from kb.store.local import settings
from kb.store.local.main_branch import MAIN_BRANCH_FILE, recorded_main
from kb.store.local.settings_file import attached_teams
from kb.store.local.state import STATE_FILE, State, state_for_naming
from kb.store.lock import Busy, lock_at
from kb.store.projects.registry import Projects

if TYPE_CHECKING:
    from kb.store.git.objects import Objects
    from kb.store.local.settings import Settings

CANDIDATES = "candidates"


class Repository:
    def __init__(self, home: Home, is_teams: bool = False) -> None:
        require_known_format_at(home.root)
        with suppress(OSError):  # Notes on a read-only disk can still be read.
            home.state_dir.mkdir(mode=0o700, exist_ok=True)
        self.home, self.root, self.is_teams = home, home.root, is_teams
        self._lock = lock_at(home.state_dir / "lock")
        self.worktree = WorkTree(home)
        self.branches = Branches(home, self._lock)
        self._teams: dict[str, Repository] = {}
        self._require_known_state()
        if self.branches.interrupted():
            # Where it is busy, the holder is alive and finishes its own change.
            with suppress(Busy), self.locked(wait=2):
                pass

    def _require_known_state(self) -> None:
        """The database's format stands for all of .git/kb. Its other troubles stop only what needs it."""
        try:
            if (self.home.state_dir / STATE_FILE).exists():
                _ = self.state
        except UnknownFormat:
            raise
        except (KbError, sqlite3.Error):
            pass

    @cached_property
    def state(self) -> State:
        return State(self.home.state_dir)

    @cached_property
    def projects(self) -> Projects:
        try:
            return Projects(self.state)
        except (sqlite3.OperationalError, OSError):
            return Projects(state_for_naming(self.home.state_dir))

    @cached_property
    def objects(self) -> Objects:
        self.require_supported()
        return objects.Objects(self.home.common_dir)

    @property
    def settings(self) -> Settings:
        return settings.load(self.home.state_dir)

    @cached_property
    def git_config(self) -> dict[str, str]:
        entries = (entry.partition("\n") for entry in git.git_list(self.root, "config", "-z", "--list"))
        return {key: value if has_value else "true" for key, has_value, value in entries}

    @cached_property
    def main(self) -> str:
        """The branch that holds accepted knowledge. An adopted repository keeps its own name for it."""
        record = self.home.state_dir / MAIN_BRANCH_FILE
        if (recorded := recorded_main(self.home)) and self.branches.tip(recorded):
            return recorded
        name = self._likely_main()
        # Recorded, or whichever branch is checked out next would pass for it.
        with suppress(OSError):
            if name not in ("main", "master") and self.branches.tip(name):
                write_atomically(record, os.fsencode(name))
            elif recorded:
                record.unlink()
        return name

    def _likely_main(self) -> str:
        for name in ("main", "master"):
            if self.branches.tip(name):
                return name
        remote = git.try_git(self.root, "symbolic-ref", "-q", "refs/remotes/origin/HEAD").stdout
        default = os.fsdecode(remote).strip().removeprefix("refs/remotes/origin/")
        own = default or ("trunk" if self.branches.tip("trunk") else self.worktree.branch())
        return own if own and own != CANDIDATES else "main"

    @cached_property
    def person(self) -> str:
        """`Name <email>` as Git has it, or the login name where Git has none."""
        known = git.try_git(self.root, "var", "GIT_COMMITTER_IDENT").stdout.decode(errors="replace")
        if known:
            return known.rpartition(">")[0] + ">"
        login = "".join(filter(str.isalnum, os.environ.get("USER", ""))) or "owner"
        name, email = self.git_config.get("user.name"), self.git_config.get("user.email")
        return f"{name or login} <{email or f'{login}@localhost'}>"

    def main_tip(self) -> str:
        if tip := self.branches.tip(self.main):
            return tip
        raise KbError(f"{self.root} has no commit on {self.main}. Run `kb init` to make the first.")

    @contextmanager
    def locked(self, wait: float = 120) -> Iterator[None]:
        with self._lock.held(wait) as outermost:
            if outermost:
                self.branches.finish()
                _ = self.main
            yield

    def require_supported(self) -> None:
        for key, usual, what in (
            ("extensions.objectformat", "sha1", "SHA-256 objects"),
            ("extensions.refstorage", "files", "reftable refs"),
            ("core.bare", "false", "no work tree"),
        ):
            if self.git_config.get(key, usual).lower() != usual:
                raise KbError(
                    f"{self.root} has {what}, which kb cannot write safely. Nothing was written. "
                    "Run `kb -C NEW_FOLDER init` and copy your notes there."
                )

    def require_main_checked_out(self) -> None:
        self.worktree.require_idle()
        if (branch := self.worktree.branch()) != self.main:
            raise Conflict(
                f"{self.root} is on {branch or 'a detached commit'}, and kb changes notes only on {self.main}. "
                f"Nothing was written. Run `git switch {self.main}` there and try again."
            )

    def teams(self) -> dict[str, Repository]:
        """The team's repository of each attached project. One that has gone from the disk is left out."""
        attached = attached_teams(self.home.state_dir)
        for folder in set(attached.values()) - self._teams.keys():
            if os.path.isdir(folder):
                self._teams[folder] = Repository(locate(folder), is_teams=True)
        return {project: self._teams[folder] for project, folder in attached.items() if folder in self._teams}

    def with_teams(self) -> list[Repository]:
        return [self, *dict.fromkeys(self.teams().values())]

    def keeper_of(self, project_names: Collection[str]) -> Repository:
        """The repository that a project's lessons go to, never its upstream's. Its present name comes first."""
        teams = self.teams()
        own = self.projects.own_names(next(iter(project_names))) if teams and project_names else ()
        return next((teams[name] for name in own if name in teams), self)

    def close(self) -> None:
        for opened in ("state", "objects"):
            if opened in self.__dict__:
                self.__dict__.pop(opened).close()
        self.__dict__.pop("projects", None)
        for team in self._teams.values():
            team.close()
