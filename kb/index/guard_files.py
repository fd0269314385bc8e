"""The files beside the index that spare a call the whole hook. They follow the index, and can be deleted.

`before_call.py` is there only while a note has a guard, so without one a client starts no Python. Each `.json`
holds the guards of one folder, and `state` says which notes all of them come from. `unchecked` says that a note
may have a guard which the index lacks.
"""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kb.base.layout import Home
from kb.index.database import has_key, index_file
from kb.index.freshness import refreshed_at
from kb.index.index import Index

_UNCHECKED = "unchecked"
_PACKAGES = str(Path(__file__).parents[2])
_SCRIPT = f"""# Written by kb, and there only while a note has a guard.
import sys
sys.path.append({_PACKAGES!a})
from kb.hook.guards.first_look import main
main()
""".encode()


def guard_script(home: Home) -> Path:
    return index_file(home).parent / "guards" / "before_call.py"


def follow(indexes: Sequence[Index]) -> str:
    """Bring the files in step with the indexes, and return their state. It is empty where no note has a guard."""
    script = guard_script(indexes[0].home)
    with suppress(OSError):
        unchecked = script.with_name(_UNCHECKED)
        if all(index.is_fresh and refreshed_at(index.home) > unchecked.stat().st_mtime for index in indexes):
            unchecked.unlink()
    if not any(_has_guards(index.db) for index in indexes):
        # An index that is in use, or not yet whole, may only seem to have none.
        if script.exists() and not expects_changes(indexes[0].home) and all(map(_tree_of, indexes)):
            _forget(script, "*")
        return ""
    state = ascii([(_tree_of(index), index.team_projects) for index in indexes])
    if _content(script.with_name("state")) != state.encode() or _content(script) != _SCRIPT:
        with suppress(OSError):
            _write(script)
            script.with_name("state").write_text(state)
    return state


def outdate(home: Home, db: sqlite3.Connection) -> None:
    """For a write to one index, where the others are not open."""
    if _has_guards(db):
        with suppress(OSError):
            _write(guard_script(home))


def expect_changes(home: Home) -> None:
    """Until the next look at every file, a call goes to the whole hook, which makes that look."""
    script = guard_script(home)
    with suppress(OSError):
        script.parent.mkdir(mode=0o700, exist_ok=True)
        script.with_name(_UNCHECKED).touch(0o600)
        _provide(script)


def expects_changes(home: Home) -> bool:
    return guard_script(home).with_name(_UNCHECKED).exists()


def _write(script: Path) -> None:
    _forget(script, "*.json")
    _provide(script)


def _provide(script: Path) -> None:
    """A prompt may write it, so it does not wait for the disk. One that a crash empties is written again."""
    if _content(script) != _SCRIPT:
        script.parent.mkdir(mode=0o700, exist_ok=True)
        script.touch(0o600)
        script.write_bytes(_SCRIPT)


def _forget(script: Path, pattern: str) -> None:
    for file in script.parent.glob(pattern):
        with suppress(OSError):
            os.unlink(file)


def _has_guards(db: sqlite3.Connection) -> bool:
    return db.execute(f"SELECT 1 FROM notes WHERE {has_key('guards')} LIMIT 1").fetchone() is not None


def _tree_of(index: Index) -> str:
    return str(index.db.execute("SELECT tree FROM indexed").fetchone()[0])


def _content(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError:
        return b""
