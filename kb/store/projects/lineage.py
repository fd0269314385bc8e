"""Whose notes a project gets besides its own: those of its old names, and of its upstream.

This machine learns them from checkouts. `kb sync` writes them into the repository, for the other machines.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from kb.base import project_names
from kb.base.layout import GLOBAL
from kb.store.local.state import State

NAMES_FILE = "project-names.txt"
WAS, FOLLOWS = "was", "follows"
_UPSTREAMS, _GUESSED = "upstreams", "guessed_project_names"
_MOST_BYTES = 2**20


class Link(NamedTuple):
    """Notes flow from `source` to `project`, and never back."""

    project: str
    verb: str
    source: str

    def __str__(self) -> str:
        return " ".join(self)


def link_in(line: str) -> Link | None:
    """None for a comment, or a line that says something else."""
    parts = re.split(rf" ({WAS}|{FOLLOWS}) ", " ".join(line.partition("#")[0].lower().split()), maxsplit=1)
    if len(parts) != 3:
        return None
    link = Link(project_names.normalise(parts[0]), parts[1], project_names.normalise(parts[2]))
    return None if GLOBAL in link else link


class Lineage:
    def __init__(self, state: State) -> None:
        self._state = state
        self._file = state.path.parent.parent.parent / NAMES_FILE
        self._recorded: tuple[object, list[Link]] = (None, [])
        self._unsaved: list[Link] = []

    def names(self, project: str, with_upstream: bool = True) -> tuple[str, ...]:
        others = [link for link in self._others() if with_upstream or link.verb == WAS]
        names = [project]
        for name in names:
            rows = self._state.db.execute("SELECT former FROM project_names WHERE project = ?", (name,))
            sources = [*(row[0] for row in rows), *(link.source for link in others if link.project == name)]
            names += [source for source in dict.fromkeys(sources) if source not in names]
        return tuple(names)

    def heirs(self, former: str) -> list[str]:
        """The projects that had this name just before their own, the latest last."""
        asked = "SELECT project FROM project_names WHERE former = ? ORDER BY rowid"
        recorded = [link.project for link in self._others() if link[1:] == (WAS, former)]
        return [*recorded, *(project for (project,) in self._state.db.execute(asked, (former,)))]

    def links(self) -> list[Link]:
        rows = self._state.db.execute("SELECT project, former FROM project_names ORDER BY rowid")
        return list(
            dict.fromkeys([*(Link(project, WAS, former) for project, former in rows), *self._others()])
        )

    def unrecorded(self) -> list[Link]:
        """Those that this machine has seen to be so, and the repository's file lacks."""
        left_out = {*self.recorded(), *map(Link._make, self._state.get(_GUESSED, []))}
        return [link for link in self.links() if link not in left_out]

    def mark_guessed(self, project: str, former: str) -> None:
        self._state.put(_GUESSED, [*self._state.get(_GUESSED, []), Link(project, WAS, former)])

    def recorded(self) -> list[Link]:
        """Those in the repository's file."""
        try:
            found = self._file.stat()
            if self._recorded[0] != (version := (found.st_ino, found.st_size, found.st_mtime_ns)):
                with self._file.open(encoding="utf-8-sig", errors="replace") as file:
                    self._recorded = version, list(filter(None, map(link_in, file.readlines(_MOST_BYTES))))
        except OSError:
            return []
        return self._recorded[1]

    def remember(self, project: str, formers: Iterable[str]) -> None:
        asked = "SELECT former FROM project_names WHERE project = ?"
        known = {project, *(former for (former,) in self._state.db.execute(asked, (project,)))}
        for former in formers:
            if former not in known:
                self._state.db.execute("INSERT OR IGNORE INTO project_names VALUES (?, ?)", (project, former))

    def follow(self, root: str, project: str, upstream: list[str]) -> None:
        """Kept for each checkout, so that it ends when the remote is removed."""
        stored = self._state.get(_UPSTREAMS, {})
        others = {each: names for each, names in stored.items() if each != root}
        if stored != (wanted := others | {root: [project, *upstream]} if upstream else others):
            self._state.put(_UPSTREAMS, wanted)

    def assume(self, project: str, formers: Iterable[str], upstream: Iterable[str]) -> None:
        """For this process alone, where the database could not be written."""
        self._unsaved += [Link(project, WAS, former) for former in formers]
        self._unsaved += [Link(project, FOLLOWS, source) for source in upstream]

    def _others(self) -> list[Link]:
        forks = self._state.get(_UPSTREAMS, {}).values()
        followed = [Link(project, FOLLOWS, source) for project, *upstream in forks for source in upstream]
        return [*self.recorded(), *self._unsaved, *followed]
