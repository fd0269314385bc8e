"""How far an index can be trusted without looking at every file."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

from kb.base.layout import KINDS, Home
from kb.base.place import Place
from kb.index.database import index_file
from kb.index.index import Index
from kb.store.local.main_branch import recorded_main

MAIN = "main"
_SECONDS_BETWEEN_REFRESHES = 10
_CLOCK_TICK = 0.01
"""Seconds by which file times lag the clock."""


def head_of(home: Home) -> str:
    """MAIN where that is plain to see, and otherwise what Git's HEAD holds."""
    head = (home.git_dir / "HEAD").read_bytes().strip().decode(errors="replace")
    if recorded := recorded_main(home):
        return MAIN if head == f"ref: refs/heads/{recorded}" else head
    if head == "ref: refs/heads/main" or (head == "ref: refs/heads/master" and not _has_main(home)):
        return MAIN
    return head


def is_on_indexed_branch(index: Index) -> bool:
    """On a branch that the index has not seen, any note may differ from main."""
    return head_of(index.home) in (MAIN, _indexed_head(index))


def mark_refreshed(home: Home, started: float, tree: str, folders: Sequence[str]) -> None:
    """The mark's time is that of the refresh. It holds what `looks_unchanged` is to look at, if anything."""
    draft = _mark(home).with_name(f"{_mark(home).name}-{os.urandom(4).hex()}")
    try:
        draft.touch(0o600)
        draft.write_bytes(os.fsencode("\0".join([tree, *folders])))
        os.utime(draft, (started, started))
        draft.replace(_mark(home))
    finally:
        draft.unlink(missing_ok=True)


def refreshed_at(home: Home) -> float:
    """When the last look at every file began."""
    return _modified(_mark(home))


def looks_unchanged(index: Index) -> bool:
    """Whether no folder has gained or lost a file since the last refresh. A file may be overwritten, though."""
    home = index.home
    try:
        with open(_mark(home), "rb") as mark:
            refreshed = os.fstat(mark.fileno()).st_mtime
            tree, *folders = os.fsdecode(mark.read()).split("\0")
    except OSError:
        return False
    is_of_this_index = index.db.execute("SELECT head, tree FROM indexed").fetchone() == (MAIN, tree)
    if not (folders and is_of_this_index and head_of(home) == MAIN and refreshed <= time.time()):
        return False
    return all(_changed(f"{home.root}/{folder}") < refreshed - _CLOCK_TICK for folder in folders)


def is_refresh_due(indexes: Sequence[Index], place: Place) -> bool:
    """After a while, and at once when Git has acted or the likeliest folders have gained or lost a file."""
    for index in (index for index in indexes if not index.is_fresh):
        home = index.home
        if (
            not 0 <= time.time() - refreshed_at(home) < _SECONDS_BETWEEN_REFRESHES
            or head_of(home) != _indexed_head(index)
            or _shows_change(home, place)
        ):
            return True
    return False


def _shows_change(home: Home, place: Place) -> bool:
    """Whether Git has acted since the last refresh, or the likeliest folders have gained or lost a file."""
    folders = [*KINDS, f"memories/{place.project}", f"semantics/{place.project}"]
    watched = [f"{home.git_dir}/index", *(f"{home.root}/{folder}" for folder in folders)]
    return max(map(_modified, watched)) > refreshed_at(home) - _CLOCK_TICK


def _indexed_head(index: Index) -> str:
    return str(index.db.execute("SELECT head FROM indexed").fetchone()[0])


def _has_main(home: Home) -> bool:
    packed = home.common_dir / "packed-refs"
    return (home.common_dir / "refs/heads/main").exists() or (
        packed.exists() and b" refs/heads/main\n" in packed.read_bytes()
    )


def _mark(home: Home) -> Path:
    return index_file(home).with_name("index.sqlite-refreshed")


def _modified(path: str | Path) -> float:
    try:
        return os.stat(path).st_mtime
    except (OSError, ValueError):
        return 0


def _changed(folder: str) -> float:
    """Unlike the time of modification, a copy or an archive cannot set this back."""
    try:
        return os.lstat(folder).st_ctime
    except OSError:
        return 0
