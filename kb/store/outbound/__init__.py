"""The one gate for what may leave this machine: to a model, a remote, a team or a project's file.

| To | Ask |
|---|---|
| A reviewer or a model | `readable`, `ignored_in` |
| A remote | `push_checks.require_fit_to_push`, which `Remote.push` calls |
| A team or a project's file | `is_private_file` on the way in, which marks a note `private` |
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar

from kb.base import git
from kb.store.outbound.ignored import Ignored

if TYPE_CHECKING:
    from kb.store.repository import Repository

__all__ = ["Ignored", "exported_files", "ignored_in", "is_private_file", "readable", "remember_export"]

CLIENT_HOMES = (".claude", ".codex", ".gemini", ".agents", ".cursor", ".copilot", ".pi", ".config/opencode")
PERSONAL_FILES = ("CLAUDE.local.md", "AGENTS.override.md")
_EXPORTED = "exported_files"


class Placed(Protocol):
    project: str
    folder: str


_Run = TypeVar("_Run", bound=Placed)


def ignored_in(repository: Repository) -> Ignored:
    """What `ignore_projects` keeps from every reviewer. It remembers its answers, so it serves one job."""
    return Ignored(repository.state)


def readable(repository: Repository, runs: Iterable[_Run]) -> list[_Run]:
    """The runs that a reviewer may read, whenever they were stored."""
    ignored = ignored_in(repository)
    return [run for run in runs if not ignored.covers(run.project, run.folder)]


def is_private_file(file: Path) -> bool:
    """Whether the person keeps it from their project: by its name, in an agent's home, or by Git's ignores."""
    for path in {Path(os.path.abspath(file)), file.resolve()}:
        if path.name.lower().endswith((".local.md", ".override.md")):
            return True
        if any(path.is_relative_to(Path.home() / name) for name in CLIENT_HOMES):
            return True
        if (
            git.try_git(
                path.parent, "--no-literal-pathspecs", "check-ignore", "-q", f"./{path.name}"
            ).returncode
            == 0
        ):
            return True
    return False


def remember_export(repository: Repository, file: Path) -> None:
    """So that a purge can name it."""
    with repository.state.transaction():
        repository.state.put(_EXPORTED, sorted({*repository.state.get(_EXPORTED, []), str(file.resolve())}))


def exported_files(repository: Repository) -> list[Path]:
    """Those that kb knows it wrote, and each known checkout's usual one. Some may be gone by now."""
    usual = (f"{root}/AGENTS.md" for (root,) in repository.state.db.execute("SELECT root FROM checkouts"))
    files = {Path(name).resolve() for name in (*repository.state.get(_EXPORTED, []), *usual)}
    return sorted(files)
