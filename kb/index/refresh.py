"""Opens the search indexes and keeps them in step with the work tree. Parsers load only when a file has changed."""

import math
import os
import sqlite3
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TypeVar
from zlib import crc32

from kb.base import git
from kb.base.databases import is_unwritable
from kb.base.layout import Home, checkout_at
from kb.index import guard_files, writer
from kb.index.database import copy_in_memory, discard_index, empty_database, index_file, open_database
from kb.index.freshness import MAIN, head_of, looks_unchanged, mark_refreshed, refreshed_at
from kb.index.index import Index
from kb.notes import paths
from kb.notes.scan import scan, scan_with_folders, signature
from kb.store import repository
from kb.store.format import require_known_format_at
from kb.store.local.settings_file import attached_teams

T = TypeVar("T")
_PATIENT, _HURRIED = 120, 0.02
"""Seconds to wait for another process. A reader meets one only while that closes the database."""
_HURRIED_READING = 2
"""Seconds for which a caller that cannot wait reads changed files."""
_HURRIED_WRITING = 1
"""Seconds for which it lets another process finish with them."""
_FEW_NOTES = 500
"""Looking at so many files takes about two milliseconds."""
_MANY_NOTES = 2000
"""With more, a glance at the folders may stand for a look at every file."""
_IN_USE = ("SQLITE_BUSY", "SQLITE_LOCKED")


def consult(
    home: Home,
    question: Callable[[list[Index]], T],
    refreshed: bool = True,
    wait: bool = True,
    glance_after: float = math.inf,
) -> T:
    """Ask the indexes of a repository and its teams, its own first.

    `refreshed` looks at every file first, and rebuilds a damaged index. Without it nothing is built or waited
    for, and an index that cannot be read is empty. Without `wait`, a refresh that takes long, here or in
    another process, is left unfinished. On a full or read-only disk the files are indexed in memory.

    A large repository counts as refreshed if it was after the time `glance_after`, and its folders are unchanged.
    A `Judge` then checks each note's file, and if it `met_change`, the caller asks again without.
    """
    homes: dict[Home, list[str] | None] = {home: None}
    for project, folder in attached_teams(home.state_dir).items():
        if (team := checkout_at(Path(folder))) and team != home:
            homes[team] = [*(homes.get(team) or ()), project]
    for each in homes:
        require_known_format_at(each.root)
    wait = wait and refreshed
    deadline = None if wait else time.monotonic() + _HURRIED_READING

    def ask(connect: Callable[[Home], sqlite3.Connection], refreshing: bool) -> T:
        with ExitStack() as stack:
            indexes = [
                stack.enter_context(closing(Index(each, connect(each), projects)))
                for each, projects in homes.items()
            ]
            for index in indexes:
                if refreshing and refreshed_at(index.home) > glance_after and looks_unchanged(index):
                    index.is_fresh = index.is_glanced = True
                elif refreshing:
                    refresh(index, deadline)
                index.db.execute("BEGIN")  # One view for the whole question, whatever others write meanwhile.
            if refreshing:
                guard_files.follow(indexes)
            return question(indexes)

    def on_disk(each: Home) -> sqlite3.Connection:
        return open_database(each, _PATIENT if wait else _HURRIED, create=refreshed)

    def from_disk() -> T:
        try:
            return ask(on_disk, refreshed)
        except sqlite3.DatabaseError as error:
            if is_unwritable(error) or (wait and _is(error, _IN_USE)):
                raise
            if _is(error, _IN_USE):
                return ask(lambda _: empty_database(), False)
            for damaged in homes:
                discard_index(damaged)
            return ask(on_disk, refreshed)

    def from_memory() -> T:
        try:
            return ask(copy_in_memory, True)
        except sqlite3.DatabaseError:  # The disk filled up while the index was being saved.
            return ask(lambda _: empty_database(), True)

    try:
        return from_disk()
    except (sqlite3.DatabaseError, OSError) as error:
        if not is_unwritable(error):
            raise
        return from_memory()


def refresh(index: Index, deadline: float | None = None) -> None:
    """Look at every file, and read those that changed. With a `deadline`, the rest is left for next time."""
    home, db, started = index.home, index.db, time.time()
    (on_disk, folders), head = scan_with_folders(home.root), head_of(home)
    off_main = set() if head == MAIN else _differing_from_main(home, on_disk)
    tree = str(_digest(on_disk) + _digest(dict.fromkeys(off_main, -1)))
    if db.execute("SELECT head, tree FROM indexed").fetchone() != (head, tree):
        if deadline:
            # The worker may be indexing the very note that this caller has come for.
            db.execute(f"PRAGMA busy_timeout = {_HURRIED_WRITING * 1000}")
        try:
            db.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if deadline and _is(error, ("SQLITE_BUSY",)):
                return
            raise
        with db:
            is_complete = _catch_up(index, on_disk, deadline)
            db.execute("UPDATE notes SET off_main = 0 WHERE off_main")
            db.executemany("UPDATE notes SET off_main = 1 WHERE path = ?", [(path,) for path in off_main])
            db.execute("UPDATE indexed SET head = ?, tree = ?", (head, tree if is_complete else ""))
        if not is_complete:
            return
    index.is_fresh = True
    with suppress(OSError):
        mark_refreshed(home, started, tree, folders if len(on_disk) > _MANY_NOTES else ())


def may_lack_changes(index: Index) -> bool:
    """False only if no note was saved since it was indexed. It is quick, so it looks only where the notes are few."""
    if index.is_fresh:
        return index.is_glanced
    if not has_few_notes(index) or head_of(index.home) != MAIN:
        return True
    tree = index.db.execute("SELECT tree FROM indexed").fetchone()[0]
    return bool(tree != str(_digest(scan(index.home.root))))


def has_few_notes(index: Index) -> bool:
    return index.count(most=_FEW_NOTES + 1) <= _FEW_NOTES


def index_written(home: Home, written: Collection[str]) -> None:
    """Index files that kb has just written or removed, so that the very next prompt knows of them.

    It looks at no other file, and where it cannot be done at once it is left to the next refresh.
    """
    if not index_file(home).exists() or head_of(home) != MAIN:
        return
    signatures = {
        path: signature(home.root, path) if os.path.lexists(home.root / path) else None
        for path in written
        if paths.kind_of(path)
    }
    with suppress(sqlite3.DatabaseError), closing(open_database(home, 0.2, create=False)) as db, db:
        db.execute("BEGIN IMMEDIATE")
        asked = "SELECT path, signature FROM notes WHERE path = ?"
        before = dict(row for path in signatures for row in db.execute(asked, (path,)))
        after = {path: signed for path, signed in signatures.items() if signed is not None}
        writer.rewrite(db, home.root, signatures, None)
        if tree := db.execute("SELECT tree FROM indexed").fetchone()[0]:
            db.execute("UPDATE indexed SET tree = ?", (str(int(tree) - _digest(before) + _digest(after)),))
        guard_files.outdate(home, db)


def _digest(signatures: Mapping[str, int]) -> int:
    """A sum, so that one file's part can be replaced without looking at the others."""
    return sum(map(hash, zip(map(crc32, map(str.encode, signatures)), signatures.values(), strict=True)))


def _catch_up(index: Index, on_disk: dict[str, int], deadline: float | None) -> bool:
    indexed = dict(index.db.execute("SELECT path, signature FROM notes"))
    changed: dict[str, int | None] = dict.fromkeys(indexed.keys() - on_disk.keys())
    changed.update((path, signed) for path, signed in on_disk.items() if indexed.get(path) != signed)
    if not changed:
        return True
    return writer.rewrite(index.db, index.home.root, changed, deadline)


def _differing_from_main(home: Home, notes: Collection[str]) -> set[str]:
    opened = repository.Repository(home)
    if opened.worktree.branch() == opened.main or not opened.branches.tip(opened.main):
        return set()
    changed = git.git_list(
        home.root, "diff", "--name-only", "--no-renames", "-z", f"refs/heads/{opened.main}", "--"
    )
    changed += git.git_list(home.root, "ls-files", "--others", "-z")
    folders = {str(folder) for path in changed if path.startswith("skills/") for folder in Path(path).parents}
    differing = set(changed)
    return {path for path in notes if path in differing or os.path.dirname(path) in folders}


def _is(error: sqlite3.DatabaseError, names: tuple[str, ...]) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(names)
