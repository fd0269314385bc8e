"""What the entries of `ignore_projects` mean: names of projects, folders, and globs of either."""

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from kb.base import project_names
from kb.base.errors import Invalid, KbError
from kb.base.layout import GLOBAL, checkout_at
from kb.store.local.settings_file import FILE, stored_settings
from kb.store.local.state import RUN_FOLDER, State
from kb.store.projects.registry import Projects

_GLOB = re.compile(r"[*?\[]")
_OTHER_SYNTAX = re.compile(r"^!|[{}$^|\\]|\[[^\]]*$")
_FORMS = "Give a project's name, a folder, or a glob such as `~/clients/*` or `github.com/acme/*`."


class Ignored:
    """False while nothing is ignored."""

    def __init__(self, state: State) -> None:
        self._state, self._projects = state, Projects(state)
        self.entries = _stored_entries(state)
        self._folders = [
            form for entry in self.entries if project_names.is_path(entry) for form in _absolute(entry)
        ]
        self._names = [
            project_names.normalise(entry) for entry in self.entries if not project_names.is_path(entry)
        ]
        self._verdicts: dict[tuple[str, str], bool] = {}

    def __bool__(self) -> bool:
        return bool(self.entries)

    def covers(self, project: str, folder: str = "") -> bool:
        """Whether a project, or a run of it in `folder`, is ignored. Any name or checkout of it is enough."""
        if not self.entries:
            return False
        if (project, folder) not in self._verdicts:
            self._verdicts[project, folder] = (
                self.covers(project) or self._covers_folder(folder)
                if folder
                else self._covers_project(project)
            )
        return self._verdicts[project, folder]

    def _covers_project(self, project: str) -> bool:
        names = self._projects.names(project)
        if any(self._covers_name(name) for name in names):
            return True
        # A plain folder's name is a hash of its path, which its runs still have.
        checkouts = self._state.db.execute("SELECT project, root FROM checkouts").fetchall()
        folders = [root for owner, root in checkouts if owner in names]
        return any(map(self._covers_folder, [*folders, *self._plain_folders(names)]))

    def _plain_folders(self, names: Iterable[str]) -> Iterator[str]:
        query = f"SELECT {RUN_FOLDER} FROM runs WHERE project = ? LIMIT 1"
        for name in names:
            if name.startswith("local/"):
                yield from (folder for (folder,) in self._state.db.execute(query, (name,)) if folder)

    def _covers_name(self, name: str) -> bool:
        return any(_names_it(entry, name) for entry in self._names)

    def _covers_folder(self, folder: str) -> bool:
        written = folder.replace("\\", "/")
        for path in map(
            PurePosixPath, {written, os.path.realpath(written)} if written[0] == "/" else {written}
        ):
            for above in map(str, (path, *path.parents)):
                if project_names.from_folder(above) in self._names:
                    return True
                if any(_matches(above, entry) for entry in self._folders):
                    return True
                if any(_GLOB.search(entry) and _matches(above, f"*/{entry}") for entry in self._names):
                    return True
        return False


def understood(state: State, typed: Iterable[str]) -> list[str]:
    """The entries to store for what a person typed. One that would silently match nothing is refused."""
    stored = _stored_entries(state)
    try:
        meant = [[entry] if entry in stored else _meaning(state, entry) for entry in typed]
    except KbError as error:
        raise Invalid(f"`ignore_projects` was not changed. {error}") from None
    return list(dict.fromkeys(entry for entries in meant for entry in entries))


def _meaning(state: State, entry: str) -> list[str]:
    projects = Projects(state)
    folder = Path(os.path.realpath(os.path.expanduser(entry)))
    if project_names.is_path(entry) and folder.is_dir():
        return _folder_and_project(projects, folder)
    if _OTHER_SYNTAX.search(entry):
        raise Invalid(f"kb cannot read {entry!r}: a glob has only `*`, `?` and `[…]`. {_FORMS}")
    if project_names.is_path(entry):
        fixed = os.path.dirname(_GLOB.split(str(folder))[0]) if _GLOB.search(entry) else str(folder)
        if not os.path.isdir(fixed) and not _was_worked_in(state, fixed):
            raise Invalid(f"There is no folder {fixed}. {_FORMS}")
        return [str(folder)]
    name = project_names.normalise(entry)
    if _GLOB.search(entry) or name == GLOBAL or project_names.is_project_folder(name):
        return [name]
    if folder.is_dir():
        return _folder_and_project(projects, folder)
    name = projects.meant(entry).project
    is_known = state.db.execute("SELECT 1 FROM runs WHERE project = ?", (name,)).fetchone()
    if not (is_known or name == GLOBAL or project_names.is_project_folder(name)):
        raise Invalid(f"kb knows no project or folder called {entry!r}. {_FORMS}")
    return [name]


def _folder_and_project(projects: Projects, folder: Path) -> list[str]:
    """The name too, so that a checkout stays ignored when it moves or is cloned again."""
    place = projects.at(folder)
    return [str(folder), place.project] if place.checkout and checkout_at(place.checkout) else [str(folder)]


def _was_worked_in(state: State, folder: str) -> bool:
    query = f"SELECT 1 FROM runs WHERE instr({RUN_FOLDER} || '/', ?) = 1 LIMIT 1"
    return state.db.execute(query, (f"{folder}/",)).fetchone() is not None


def _stored_entries(state: State) -> list[str]:
    stored = stored_settings(state.path.parent).get("ignore_projects") or []
    entries = stored.split(",") if isinstance(stored, str) else stored
    if not isinstance(entries, list) or not all(isinstance(entry, str) for entry in entries):
        raise KbError(
            f"{state.path.parent / FILE}: `ignore_projects` must be a list of texts. Mend it with `kb config`."
        )
    return [entry.strip() for entry in entries if entry.strip()]


def _absolute(entry: str) -> set[str]:
    expanded = os.path.expanduser(entry)
    return {os.path.abspath(expanded), os.path.realpath(expanded)}


def _names_it(entry: str, name: str) -> bool:
    """`github.com/acme` covers what is below it, and a glob or a short name may leave the start out."""
    return any(_matches(name, glob) for glob in (entry, f"{entry}/*", f"*/{entry}", f"*/{entry}/*"))


def _matches(text: str, glob: str) -> bool:
    """Without regard to case, as on macOS. A folder may have `[` in its name, so equality counts too."""
    text, glob = text.lower(), glob.lower()
    return text == glob or fnmatchcase(text, glob.replace("**/", "*"))
