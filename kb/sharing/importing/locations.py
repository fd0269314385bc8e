"""What a file's location says: its project, the folder that it is limited to, and its name in `source`."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from kb.base.errors import Invalid
from kb.base.layout import GLOBAL, checkout_at
from kb.base.place import Place
from kb.clients.registry import all_clients
from kb.sharing.importing.memory_folders import folder_remembered_in
from kb.sharing.importing.search import INSTRUCTIONS, is_memory_folder
from kb.store import outbound
from kb.store.projects.registry import Projects

EVERYWHERE = Place(GLOBAL, (), None)
ELSEWHERE = "…/"
_AGENT_FOLDERS = (".claude", ".cursor", ".github", ".agents", ".gemini", ".codex", ".opencode")


class Location(NamedTuple):
    file: Path
    name: str
    """From its project's root, or from `~`. Any other path is the person's own business, and is not kept."""
    owner: Place | None = None
    """The project that holds the file."""
    folder: str = ""
    """The subfolder of that project that its rules are for."""

    def source_in(self, place: Place) -> str:
        """Outside its own project, the name needs the project's too."""
        is_foreign = self.owner and self.owner.project not in place.names
        return f"{self.owner.project}:{self.name}" if self.owner and is_foreign else self.name


class Locator:
    def __init__(self, projects: Projects, here: Place, chosen: Place | None) -> None:
        self._projects, self._here, self.chosen = projects, here, chosen
        self._homes = [Path.home() / name for name in outbound.CLIENT_HOMES]
        self._homes += [client.folder() for client in all_clients()]

    def locate(self, file: Path) -> Location:
        if _is_projects_memory(file):
            return Location(file, _name_elsewhere(file))
        if self.is_personal(file):
            is_below_home = file.is_relative_to(Path.home())
            name = f"~/{_escaped(file.relative_to(Path.home()))}" if is_below_home else _name_elsewhere(file)
            return Location(file, name)
        if owner_and_path := self._project_holding(file):
            owner, path = owner_and_path
            return Location(file, _escaped(path), owner, _folder_ruled_by(path))
        return Location(file, _name_elsewhere(file))

    def is_personal(self, file: Path) -> bool:
        """Whether agents load it in every project."""
        if file.parent == Path.home():
            return file.name.lower() in INSTRUCTIONS
        # An agent may keep its worktrees of projects in its own folder.
        return any(
            file.is_relative_to(home)
            and not any(os.path.isfile(above / ".git") for above in file.parents[: -len(home.parts)])
            for home in self._homes
        )

    def place_for(self, location: Location) -> Place:
        """Where its notes apply. Raises Invalid where that would be a guess."""
        file = location.file
        if self.chosen:
            return self.chosen
        if _is_projects_memory(file):
            folder = folder_remembered_in(file.parent)
            if folder and (place := self._projects.at(folder)).project != GLOBAL:
                return place
        elif self.is_personal(file):
            return EVERYWHERE
        elif location.owner:
            return location.owner
        elif self._here.checkout and checkout_at(self._here.checkout):
            return self._here
        elif file.name.lower() == "skill.md":
            return EVERYWHERE  # It is used only where its description fits.
        raise Invalid(
            "kb cannot tell which project it is for. Name one with `--project P`, or give `--project global`"
        )

    def _project_holding(self, file: Path) -> tuple[Place, Path] | None:
        """With the file's path there. A link counts where it stands before it counts where it leads."""
        existing = next(folder for folder in file.parents if folder.is_dir())
        for folder in (existing, *existing.parents):
            if checkout_at(folder):
                place = self._projects.at(folder)
                if place.checkout == folder.resolve():
                    return place, file.relative_to(folder)
        real = existing.resolve() / file.relative_to(existing)
        place = self._projects.at(existing)
        if not (place.checkout and checkout_at(place.checkout)):
            place = self._here
        if place.checkout and real.is_relative_to(place.checkout):
            path = real.relative_to(place.checkout)
            # A folder that is not in Git is still a project when it has its own AGENTS.md or .cursor/.
            names = {name.lower() for name in os.listdir(place.checkout)}
            if len(path.parts) == 1 or names & {".git", *INSTRUCTIONS, *_AGENT_FOLDERS}:
                return place, path
        return None


def _is_projects_memory(file: Path) -> bool:
    folder = file.parent
    return is_memory_folder(folder) and (
        folder.parent.name.startswith("-") or any(folder.parent.glob("*.jsonl"))
    )


def _folder_ruled_by(path: Path) -> str:
    """`web/AGENTS.md` and `web/.cursor/rules/a.mdc` are for web. `docs/style.md` says nothing of the kind."""
    folders = path.parts[:-1]
    for depth, name in enumerate(folders):
        if name in _AGENT_FOLDERS:
            return "/".join(folders[:depth])
    return "/".join(folders) if path.name.lower() in INSTRUCTIONS else ""


def _name_elsewhere(file: Path) -> str:
    """The hash tells it from a namesake in another folder."""
    folder = os.path.relpath(os.path.realpath(file.parent), os.path.realpath(Path.home()))
    names_folder = file.name.lower() == "skill.md" or is_memory_folder(file.parent)
    shown = Path(file.parent.name, file.name) if names_folder else Path(file.name)
    return f"{ELSEWHERE}{_escaped(shown)} ({hashlib.sha256(os.fsencode(folder)).hexdigest()[:6]})"


def _escaped(path: Path) -> str:
    """In `source`, a `#` starts the heading."""
    return os.fsencode(path.as_posix()).decode(errors="replace").replace("#", "%23")
