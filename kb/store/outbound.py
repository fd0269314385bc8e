"""The one gate for what may leave this machine: to a model, a remote, a team or a project's file."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Protocol, TypeVar

from kb.store.ignoring import Ignored

if TYPE_CHECKING:
    from kb.store.repository import Repository

__all__ = ["Ignored", "ignored_in", "readable"]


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
