"""Links skills into the clients' own folders, so that an edit in the work tree is live."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from kb.base.layout import GLOBAL, Home
from kb.base.place import Place
from kb.hook import small_files
from kb.hook.skill_links import Linker
from kb.index.index import Index
from kb.index.refresh import consult
from kb.store.local.connections import GIT, Connection, connections
from kb.store.local.state import State
from kb.store.lock import Busy, lock_at
from kb.store.projects.registry import Projects

_LEDGER = "skill-links.json"


def relink(home: Home) -> list[str]:
    """Make every link match the notes. Returns what kept a skill from being linked; never raises over that."""
    if not _has_links(home):
        return []
    return refresh_and_relink(home) or []


def refresh_and_relink(home: Home, wait: bool = True) -> list[str] | None:
    """The problems, or None where it is left undone because that would have meant waiting."""

    def link_everywhere(indexes: list[Index]) -> list[str] | None:
        if not all(index.is_fresh for index in indexes):
            return None
        if not _has_links(home):
            return []
        with (
            _linker(indexes, 30 if wait else 0) as linker,
            closing(State(home.state_dir, wait=0.05)) as state,
        ):
            if linker is None:
                return None
            linker.link(None)
            # Known checkouts too, since a client may list its skills before it calls the start hook.
            known = [root for (root,) in state.db.execute("SELECT root FROM checkouts")]
            for root in dict.fromkeys([*linker.checkouts, *known]):
                place = Projects(state).at(root) if os.path.isdir(root) else None
                # A folder that has since become part of another checkout loses its links.
                is_current = place and place.checkout == Path(root)
                linker.link(place if is_current else Place(GLOBAL, (), Path(root)))
            return linker.problems

    return consult(home, link_everywhere, wait=wait)


def link_at(indexes: Sequence[Index], place: Place) -> bool:
    """For a session that is starting: the skills that hold everywhere, and this project's. True on a change."""
    if not _has_links(indexes[0].home):
        return False
    with _linker(indexes, wait=0) as linker:
        if linker:
            linker.link(None)
            linker.link(place)
        return bool(linker and linker.changed)


def _clients(home: Home) -> list[Connection]:
    found = connections(home.state_dir).values()
    return [each for each in found if each.client != GIT]


def _has_links(home: Home) -> bool:
    """A second worktree of the repository shares its state, and is not where the links lead."""
    connected = _clients(home)
    if home.git_dir != home.common_dir and all(each.root != str(home.root) for each in connected):
        return False
    return bool(connected) or (home.state_dir / _LEDGER).exists()


@contextmanager
def _linker(indexes: Sequence[Index], wait: float) -> Iterator[Linker | None]:
    """None while another process is linking."""
    home = indexes[0].home
    clients, file = _clients(home), home.state_dir / _LEDGER
    with ExitStack() as stack:
        try:
            stack.enter_context(lock_at(home.state_dir / "skills.lock").held(wait))
        except Busy:
            yield None
            return
        saved = small_files.load(file)
        linker = Linker(indexes, clients, saved)
        try:
            yield linker
        finally:
            if not (clients or linker.checkouts or linker.folders):
                file.unlink(missing_ok=True)
            elif linker.ledger() != saved:
                small_files.store(file, linker.ledger())
