"""Which project a folder belongs to, and the names that the project has had."""

import os
import sqlite3
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from kb.base import project_names
from kb.base.errors import KbError
from kb.base.layout import GLOBAL, Home, checkout_at
from kb.recall.place import Place
from kb.store.short_names import ShortNames
from kb.store.state import State


class Projects:
    def __init__(self, state: State) -> None:
        self._state = state
        self._short_names: tuple[object, ShortNames] | None = None

    def at(self, folder: str | Path, remote: str | None = None) -> Place:
        """The project of a folder. A log's `remote` names it where the checkout is not on this machine."""
        path = Path(os.path.realpath(folder))
        here = os.path.isabs(folder) or path.is_dir()
        above = (path, *path.parents) if here else ()
        checkout = next(filter(None, map(checkout_at, above)), None)
        logged = project_names.from_remote(remote) if remote else None
        home = Path.home().resolve()
        if path == home or (checkout and checkout.state_dir == self._state.path.parent):
            return Place(GLOBAL, (), None)  # Neither ~ nor the knowledge repository is a project.
        # A home folder kept in Git for its dotfiles is not the project of everything below it.
        if checkout and checkout.root != home:
            name = self._name_of(checkout)
            if (
                logged is None
                or logged in self.names(name)
                or (os.path.isdir(path) and name.startswith("git/"))
            ):
                return Place(name, self.names(name), checkout.root)
            return Place(logged, self.names(logged), None)
        name = project_names.from_folder(str(path if here else folder))
        if logged:
            self._remember(logged, name)
        return Place(logged or name, self.names(logged or name), path if os.path.isdir(path) else None)

    def named(self, project: str) -> Place:
        """The project that a person means by a name, a remote's address or a folder."""
        if _is_path(project):
            return self.at(os.path.abspath(os.path.expanduser(project)))
        name = project_names.normalise(project)
        if name == GLOBAL:
            return Place(GLOBAL, (), None)
        names = self.names(name)
        rows = self._state.db.execute(
            "SELECT root FROM checkouts WHERE project = ? ORDER BY rowid DESC", (name,)
        )
        return Place(name, names, next((Path(root) for (root,) in rows if os.path.isdir(root)), None))

    def meant(self, typed: str) -> Place:
        """As `named`, but a known project's short name is enough."""
        place = self.named(typed)
        found = self.short_names().meant_by(place.project) if place.names else None
        if found in (None, place.project):
            return place
        known = self.named(str(found))
        # Notes may have the short name as their scope.
        return known._replace(names=tuple(dict.fromkeys((*known.names, place.project))))

    def resolve(self, typed: str, scopes: Collection[str] = ()) -> Place:
        """As `meant`, but a name that fits no project is refused. `scopes` are those that notes have."""
        place = self.meant(typed)
        names = self.short_names(scopes)
        if (
            _is_path(typed)
            and not os.path.isdir(os.path.expanduser(typed))
            and place.project not in self.known()
        ):
            raise KbError(f"There is no folder {typed}. Give a project's folder, or its name.")
        if _is_path(typed) or project_names.from_remote(typed) or not place.names:
            return place
        if found := names.meant_by(place.project):
            return place if found == place.project else self.named(found)
        if project_names.is_project_folder(place.project):
            return place  # A whole name, of a project that is not on this machine yet.
        near = " or ".join(map(names.of, names.nearest(place.project)))
        raise KbError(
            f"No project is called {typed[:100]!r}. {f'Did you mean {near}? ' if near else ''}"
            "Give a project's name, its folder, its remote's address, or `everywhere`."
        )

    def short_name(self, project: str) -> str:
        """What people call it: `harbor`, or `acme/harbor` beside another harbor. `resolve` takes it back."""
        return self.short_names().of(project) if project else ""

    def short_names(self, scopes: Collection[str] = ()) -> ShortNames:
        version = (self._state.db.total_changes, self._state.db.execute("PRAGMA data_version").fetchone()[0])
        if self._short_names is None or self._short_names[0] != (version, scopes):
            self._short_names = (version, scopes), ShortNames(dict.fromkeys(scopes, "") | self.known())
        return self._short_names[1]

    def known(self) -> dict[str, str]:
        """Each project that has a run or a checkout, with its folder."""
        db = self._state.db
        known = dict(db.execute("SELECT project, root FROM checkouts ORDER BY rowid DESC"))
        for (project,) in db.execute("SELECT DISTINCT project FROM runs").fetchall():
            if project not in ("", GLOBAL, *known):
                known[project] = self._folder_of_runs(project) if project_names.is_made_up(project) else ""
        return known

    def _folder_of_runs(self, project: str) -> str:
        asked = "SELECT json_extract(body, '$.folder') FROM runs WHERE project = ? LIMIT 1"
        return str(self._state.db.execute(asked, (project,)).fetchone()[0] or "")

    def checked_out(self) -> list[str]:
        """The project of each known checkout that is still there, the last to become known first."""
        rows = self._state.db.execute("SELECT project, root FROM checkouts ORDER BY rowid DESC")
        return [project for project, root in rows if os.path.isdir(root)]

    def names(self, project: str) -> tuple[str, ...]:
        """`project` first, then each name that it had before."""
        rows = self._state.db.execute(
            """WITH RECURSIVE known(name) AS (
                   SELECT ? UNION SELECT former FROM project_names JOIN known ON project = name)
               SELECT name FROM known""",
            (project,),
        )
        return tuple(name for (name,) in rows)

    def _name_of(self, checkout: Home) -> str:
        root = str(checkout.root).encode(errors="replace").decode()
        config = checkout.common_dir / "config"
        signature = f"{config.stat().st_ino}:{config.stat().st_mtime_ns}" if config.exists() else ""
        seen = self._state.db.execute("SELECT * FROM checkouts WHERE root = ?", (root,)).fetchone()
        if seen and seen["signature"] == signature and seen["root_commit"]:
            return str(seen["project"])

        remote, commit = _remote_name(checkout.root), _root_commit(checkout.root)
        fallbacks = [project_names.from_root_commit(commit)] if commit else []
        if not seen or not seen["root_commit"]:
            fallbacks.append(project_names.from_folder(str(checkout.root)))
        name = remote or (fallbacks or [project_names.from_folder(str(checkout.root))])[0]
        # Another history in the same folder is another project, not a new name.
        if seen and seen["root_commit"] in ("", commit):
            fallbacks.append(seen["project"])
        # A hook never waits for a writer; the next look records the same.
        with suppress(sqlite3.OperationalError), self._state.transaction() as db:
            db.execute(
                "INSERT OR REPLACE INTO checkouts VALUES (?, ?, ?, ?)", (root, signature, name, commit)
            )
            for former in fallbacks:
                self._remember(name, former)
        return name

    def _remember(self, project: str, former: str) -> None:
        if former not in self.names(project):
            self._state.db.execute("INSERT OR IGNORE INTO project_names VALUES (?, ?)", (project, former))


def _is_path(typed: str) -> bool:
    return typed.startswith(("/", "~", "./", "../")) or typed in (".", "..")


def _remote_name(root: Path, hops: int = 3) -> str | None:
    from kb.base.git import try_git

    listed = try_git(root, "config", "-z", "--get-regexp", r"^remote\..*\.url$").stdout
    urls = dict(entry.partition("\n")[::2] for entry in os.fsdecode(listed).split("\0") if entry)
    url = urls.get("remote.origin.url") or next(iter(urls.values()), None)
    if url is None:
        return None
    if name := project_names.from_remote(url):
        return name
    # A clone of a checkout on this machine is that checkout's project.
    source = root / url.removeprefix("file://").removesuffix("/.git")
    return _remote_name(source, hops - 1) if hops and checkout_at(source) else None


def _root_commit(root: Path) -> str:
    from kb.base.git import try_git

    return try_git(root, "rev-list", "--first-parent", "--max-parents=0", "HEAD").stdout.decode()[:40]
