"""The short names by which people know projects, and which project a typed name means."""

import os
from collections import defaultdict
from collections.abc import Mapping
from difflib import get_close_matches

from kb.base import project_names
from kb.base.errors import KbError
from kb.base.layout import GLOBAL


class ShortNames:
    def __init__(self, folders: Mapping[str, str], renamed: Mapping[str, str]) -> None:
        """`folders` has each known project, with its folder if known; `renamed` the present name of old ones."""
        self._folders = folders = {name: folder for name, folder in folders.items() if name not in renamed}
        self._renamed = renamed
        self._by_ending: dict[str, list[str]] = defaultdict(list)
        for project in folders:
            for ending in self._endings(project):
                self._by_ending[ending.lower()].append(project)

    def knows(self, project: str) -> bool:
        return project in self._folders or project in self._renamed

    def of(self, project: str) -> str:
        """The shortest end of its address or folder that has a word in it and means no other project."""
        project = self._renamed.get(project, project)
        if project not in self._folders:
            short = project_names.short_name(project)
            return project if short in self._by_ending else short
        for ending in self._endings(project):
            if self._by_ending[ending.lower()] == [project] and any(map(str.isalpha, ending)):
                return project if ending.lower() in (GLOBAL, project_names.EVERYWHERE) else ending
        return project

    def meant_by(self, name: str) -> str | None:
        """The known project whose name or folder ends so. Raises if there are several."""
        if self.knows(name):
            return name
        fitting = self._by_ending.get(name) or [
            project for project, folder in self._folders.items() if os.path.basename(folder).lower() == name
        ]
        if len(fitting) > 1:
            either = " or ".join(sorted(map(self.of, fitting))[:5])
            raise KbError(f"{name!r} could be {either}. Give more of the name.")
        return fitting[0] if fitting else None

    def nearest(self, name: str, likeness: float = 0.6) -> list[str]:
        """Up to three known projects whose names are most like it."""
        spellings = {project_names.EVERYWHERE: [GLOBAL], GLOBAL: [GLOBAL], **self._by_ending}
        near = get_close_matches(name[:200], spellings, 10, likeness)
        return list(dict.fromkeys(project for each in near for project in spellings[each]))[:3]

    def _endings(self, project: str) -> list[str]:
        """Shortest first. A name that is only a hash says nothing, so the folder stands in for it."""
        spelled = project
        if project_names.is_made_up(project):
            spelled = self._folders[project].replace("\\", "/") or project_names.short_name(project)
        parts = spelled.strip("/").split("/")
        return list(dict.fromkeys([*("/".join(parts[at:]) for at in reversed(range(len(parts)))), project]))
