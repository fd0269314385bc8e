"""Which project a folder belongs to, and the names that the project has had."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Collection
from itertools import takewhile
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING

from kb.base import project_names
from kb.base.errors import KbError
from kb.base.layout import GLOBAL, Home, checkout_at
from kb.base.place import Place
from kb.base.project_names import from_folder, is_made_up
from kb.store.local.state import RUN_FOLDER, State
from kb.store.projects import remotes, short_names
from kb.store.projects.lineage import Lineage

if TYPE_CHECKING:
    from kb.store.projects.short_names import ShortNames


class Projects:
    def __init__(self, state: State) -> None:
        self._state = state
        self.lineage = Lineage(state)
        self._short_names: tuple[object, ShortNames] | None = None
        self._has_looked = False

    def at(self, folder: str | Path, remote: str | None = None) -> Place:
        """The project of a folder. A log's `remote` names it where the checkout is not on this machine."""
        path = Path(os.path.realpath(folder))
        here = os.path.isabs(folder) or path.is_dir()
        above = (path, *path.parents) if here else ()
        checkout = next(filter(None, map(checkout_at, above)), None)
        logged, *spellings = (remotes.names_of(remote) if remote else None) or [""]
        home = Path.home().resolve()
        if path == home or (checkout and checkout.state_dir == self._state.path.parent):
            return Place(GLOBAL, (), None)  # Neither ~ nor the knowledge repository is a project.
        # A home folder kept in Git for its dotfiles is not the project of everything below it.
        if checkout and checkout.root != home:
            name = self._name_of(checkout)
            names = self.names(name)
            if (
                not logged
                or {logged, *spellings} & {*names}
                or (os.path.isdir(path) and name.startswith("git/"))
            ):
                return Place(name, names, checkout.root)
            self._remember(logged, spellings)
            return Place(logged, self.names(logged), None)
        spelled = str(path if here else folder)
        name, root = from_folder(spelled), path if os.path.isdir(path) else None
        if logged:
            self._remember(logged, [*spellings, name])
            return Place(logged, self.names(logged), root)
        if here and (owner := self._owner_of_gone(path) if root is None else None):
            return self.named(owner)
        return Place(name, (*self.names(name), *_folders_above(spelled)), root)

    def named(self, project: str) -> Place:
        """The project that a person means by a name, a remote's address or a folder."""
        if project_names.is_path(project):
            return self.at(os.path.abspath(os.path.expanduser(project)))
        name, *spellings = remotes.names_of(project) or [project_names.normalise(project)]
        if name == GLOBAL:
            return Place(GLOBAL, (), None)
        above = _folders_above(self._folder_of_runs(name)) if name.startswith("local/") else ()
        names = tuple(dict.fromkeys([*self.names(name), *spellings, *above]))
        rows = self._state.db.execute(
            "SELECT root FROM checkouts WHERE project = ? ORDER BY rowid DESC", (name,)
        ).fetchall()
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
        if project_names.is_path(typed):
            if os.path.isdir(os.path.expanduser(typed)) or self.short_names().knows(place.project):
                return place
            raise KbError(f"There is no folder {typed}. Give a project's folder, or its name.")
        if project_names.from_remote(typed) or not place.names or self.short_names().knows(place.project):
            return place
        names = self.short_names(scopes)
        if found := names.meant_by(place.project):
            return self.named(found)
        if project_names.is_project_folder(place.project):
            return place  # A whole name, of a project that is not on this machine yet.
        near = " or ".join(map(names.of, names.nearest(place.project)))
        raise KbError(
            f"No project is called {typed[:100]!r}. {f'Did you mean {near}? ' if near else ''}"
            "Give a project's name, its folder, its remote's address, or `everywhere`."
        )

    def require_no_slip(self, place: Place) -> None:
        """A new name starts a project of its own, unless it is nearly that of a checkout or a folder."""
        names = self.short_names()
        if not place.names or names.knows(place.project) or project_names.is_project_folder(place.project):
            return
        near = [each for each in names.nearest(place.project, 0.75) if project_names.is_project_folder(each)]
        if near and not place.checkout:
            raise KbError(
                f"No project is called {place.project[:100]!r}. Did you mean {' or '.join(map(names.of, near))}? "
                "Give a project's name, its folder or its remote's address."
            )

    def short_name(self, project: str) -> str:
        """What people call it: `harbor`, or `acme/harbor` beside another harbor. `resolve` takes it back."""
        return self.short_names().of(project) if project else ""

    def short_names(self, scopes: Collection[str] = ()) -> ShortNames:
        version = (self._state.db.total_changes, self._state.db.execute("PRAGMA data_version").fetchone()[0])
        if self._short_names is None or self._short_names[0] != (version, scopes):
            known = dict.fromkeys(scopes, "") | self.known()
            self._short_names = (version, scopes), short_names.ShortNames(known, self._renamed(known))
        return self._short_names[1]

    def known(self) -> dict[str, str]:
        """Each project that has a run or a checkout, with its folder."""
        db = self._state.db
        known = dict(db.execute("SELECT project, root FROM checkouts ORDER BY rowid DESC"))
        for (project,) in db.execute("SELECT DISTINCT project FROM runs").fetchall():
            if project not in known and project not in ("", GLOBAL):
                known[project] = self._folder_of_runs(project) if is_made_up(project) else ""
        return known

    def _renamed(self, known: Collection[str]) -> dict[str, str]:
        """The present name for each that no checkout has any more, where only one project has had it."""
        current, heirs = set(self.checked_out()), dict[str, list[str]]()
        for project in known:
            for former in set(self.own_names(project)[1:]) - current:
                heirs.setdefault(former, []).append(project)
        last = {former: [each for each in all_of if each not in heirs] for former, all_of in heirs.items()}
        return {former: present[0] for former, present in last.items() if len(present) == 1}

    def _folder_of_runs(self, project: str) -> str:
        asked = f"SELECT {RUN_FOLDER} FROM runs WHERE project = ? LIMIT 1"
        folder = next((str(row[0] or "") for row in self._state.db.execute(asked, (project,)).fetchall()), "")
        # A run may have been given its project, whatever its folder.
        return folder if project.startswith("git/") or from_folder(folder) == project else ""

    def checked_out(self) -> list[str]:
        """The project of each known checkout that is still there, the last to become known first."""
        rows = self._state.db.execute("SELECT project, root FROM checkouts ORDER BY rowid DESC")
        return [project for project, root in rows if os.path.isdir(root)]

    def names(self, project: str) -> tuple[str, ...]:
        """`project` first, then each name whose notes it gets: those that it had before, and its upstream's."""
        return self.lineage.names(project)

    def own_names(self, project: str) -> tuple[str, ...]:
        """As `names`, without the upstream's, which is another project."""
        return self.lineage.names(project, with_upstream=False)

    def problems_at(self, place: Place) -> list[str]:
        """Why the project may not have the name that it has elsewhere."""
        if not (place.checkout and is_made_up(place.project) and checkout_at(place.checkout)):
            return []
        if remotes.root_commit(place.checkout) != remotes.REFUSED:
            return []
        return [
            f"Git refuses {place.checkout}, which belongs to another user, so kb names it by its folder. "
            f"If you trust it, run `git config --global --add safe.directory {quote(str(place.checkout))}`."
        ]

    def _remember(self, project: str, formers: list[str]) -> None:
        try:
            self.lineage.remember(project, formers)
        except sqlite3.OperationalError:
            self.lineage.assume(project, formers, ())

    def _owner_of_gone(self, path: Path) -> str | None:
        """The project that had a checkout or a worktree at a folder which has since been deleted."""
        self.look_at_checkouts()
        for folder in takewhile(lambda each: not os.path.isdir(each), (path, *path.parents)):
            seen = self._seen(folder)
            heirs = [seen["project"]] if seen else self.lineage.heirs(from_folder(_storable(folder)))
            if heirs:
                return str(heirs[-1])
        return None

    def look_at_checkouts(self) -> None:
        """Once, for the remotes and worktrees that changed since kb was last in each."""
        if not self._has_looked:
            self._has_looked = True
            for (root,) in self._state.db.execute("SELECT root FROM checkouts").fetchall():
                if checkout := checkout_at(Path(root)):
                    self._name_of(checkout)

    def _seen(self, root: Path) -> sqlite3.Row | None:
        found = self._state.db.execute("SELECT * FROM checkouts WHERE root = ?", (_storable(root),))
        return next(iter(found.fetchall()), None)

    def _name_of(self, checkout: Home, hops: int = 3) -> str:
        signature, seen = remotes.signature(checkout), self._seen(checkout.root)
        if seen and seen["signature"] == signature and seen["root_commit"]:
            return str(seen["project"])

        found = remotes.of(checkout)
        commit = remotes.root_commit(checkout.root, seen["root_commit"] if seen else "")
        # Another history in the same folder is another project, not a new name.
        is_same = seen and (
            seen["root_commit"] in ("", commit) or remotes.REFUSED in (seen["root_commit"], commit)
        )
        before = str(seen["project"]) if seen and is_same else ""
        has_history = commit not in ("", remotes.REFUSED)
        if found.names:
            name = found.names[0]
        elif hops and found.source:
            name = self._name_of(found.source, hops - 1)
        elif has_history:
            name = before if before.startswith("git/") else self._name_by_history(checkout, commit)
        else:
            name = before or from_folder(str(checkout.root))

        formers = [*found.names[1:], *(from_folder(str(root)) for root in remotes.worktrees(checkout))]
        if not seen or not seen["root_commit"]:
            formers.append(from_folder(str(checkout.root)))
        # It may have had no remote once. A project that was begun from the same starter looks the same.
        by_history = project_names.from_root_commit(commit)
        is_guessed = (
            has_history and by_history not in (name, before) and not self._is_taken(by_history, checkout)
        )
        if is_guessed:
            formers.append(by_history)
        if before and before not in found.upstream and not self._would_flow_back(before, name, checkout):
            formers.append(before)
        try:
            with self._state.transaction() as db:
                row = (_storable(checkout.root), signature, name, commit)
                db.execute("INSERT OR REPLACE INTO checkouts VALUES (?, ?, ?, ?)", row)
                self.lineage.remember(name, formers)
                if is_guessed:
                    self.lineage.mark_guessed(name, by_history)
                self.lineage.follow(_storable(checkout.root), name, found.upstream)
        except sqlite3.OperationalError:
            # A hook never waits for a writer; the next look records the same.
            self.lineage.assume(name, formers, found.upstream)
        return name

    def _name_by_history(self, checkout: Home, commit: str) -> str:
        """Projects that were begun from one starter share a root commit, and only the first is named by it."""
        asked = "SELECT project, signature FROM checkouts WHERE root_commit = ? AND project LIKE 'git/%'"
        own_config = remotes.signature(checkout).partition(";")[0]
        for project, signature in reversed(self._state.db.execute(asked, (commit,)).fetchall()):
            if signature.partition(";")[0] == own_config or not self._is_taken(project, checkout):
                return str(project)  # It was moved here.
        name = project_names.from_root_commit(commit)
        if not self._is_taken(name, checkout):
            return name
        from hashlib import sha256  # Here, because it is slow to load and every hook names a project.

        return project_names.from_root_commit(
            sha256(os.fsencode(f"{commit}{checkout.common_dir}")).hexdigest()
        )

    def _is_taken(self, name: str, checkout: Home) -> bool:
        """Whether a project had this name before, or another repository on this machine has it now."""
        return bool(self.lineage.heirs(name)) or self._is_elsewhere(name, checkout)

    def _is_elsewhere(self, name: str, checkout: Home) -> bool:
        roots = self._state.db.execute("SELECT root FROM checkouts WHERE project = ?", (name,)).fetchall()
        others = (checkout_at(Path(root)) for (root,) in roots)
        return any(other and other.common_dir != checkout.common_dir for other in others)

    def _would_flow_back(self, before: str, name: str, checkout: Home) -> bool:
        """Whether a checkout went back to where its notes came from, which others take notes from too."""
        if name not in self.names(before):
            return False
        if name not in self.own_names(before):
            return True
        has_other_heirs = bool(set(self.lineage.heirs(name)) - {*self.own_names(before)})
        return has_other_heirs or (not is_made_up(before) and self._is_elsewhere(name, checkout))


def _storable(path: Path) -> str:
    return str(path).encode(errors="replace").decode()


def _folders_above(folder: str) -> list[str]:
    """A plain folder has no top, so it gets the notes of each one above it, short of the home folder."""
    home = Path.home().resolve()
    above = Path(folder).parents if os.path.isabs(folder) else ()
    return [from_folder(str(each)) for each in above if each != home and each not in home.parents]
