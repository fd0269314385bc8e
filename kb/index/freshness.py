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


def mark_refreshed(home: Home, started: float) -> None:
    _mark(home).touch(0o600)
    os.utime(_mark(home), (started, started))


def is_refresh_due(indexes: Sequence[Index], place: Place) -> bool:
    """After a while, and at once when Git has acted or the likeliest folders have gained or lost a file."""
    for index in (index for index in indexes if not index.is_fresh):
        home = index.home
        if (
            not 0 <= time.time() - _modified(_mark(home)) < _SECONDS_BETWEEN_REFRESHES
            or head_of(home) != _indexed_head(index)
            or shows_change(home, place)
        ):
            return True
    return False


def shows_change(home: Home, place: Place) -> bool:
    """Whether Git has acted since the last refresh, or the likeliest folders have gained or lost a file."""
    folders = [*KINDS, f"memories/{place.project}", f"semantics/{place.project}"]
    watched = [f"{home.git_dir}/index", *(f"{home.root}/{folder}" for folder in folders)]
    return max(map(_modified, watched)) > _modified(_mark(home)) - 0.01  # File times lag the clock by a tick.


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
