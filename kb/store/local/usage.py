"""Which notes agents were given. Hooks append to a file and so never wait; readers fold it into a table."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kb.base.clock import now
from kb.store.local import stops
from kb.store.local.state import State

MOST_ROWS = 200_000
_APPENDED, _FOLDING = "given.jsonl", "given.folding.jsonl"


class Given(NamedTuple):
    path: str
    """Absolute for a team's note, since one's own may have the same path."""
    session: str
    project: str
    at: str
    """The first time in that session."""


def record_given(state_dir: Path, paths: Iterable[str], session: str, project: str) -> None:
    if not (paths := list(paths)):
        return
    # The leading newline ends a line that a full disk cut short.
    line = f"\n{json.dumps([paths, session, project, now()])}".encode()
    while True:
        with open(
            os.open(state_dir / _APPENDED, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "wb", 0
        ) as file:
            file.write(line)
            # A fold may have taken the file away meanwhile. Writing the line twice is harmless.
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(file.fileno()), os.stat(state_dir / _APPENDED)):
                    return


def given(state: State) -> Iterator[Given]:
    """Oldest first."""
    fold(state)
    return map(Given._make, state.db.execute("SELECT * FROM given ORDER BY at, rowid").fetchall())


def forget_path(state: State, path: str) -> None:
    fold(state)
    state.db.execute(
        "DELETE FROM given WHERE path = ?1 OR substr(path, -length(?1) - 1) = '/' || ?1", (path,)
    )
    stops.forget_path(state.path.parent, path)


def prune(state: State, most: int = MOST_ROWS) -> None:
    """Keep the newest rows, and each note's last, so that none comes to look as if it was never given."""
    fold(state)
    state.db.execute(
        """DELETE FROM given WHERE rowid <= (SELECT rowid FROM given ORDER BY rowid DESC LIMIT 1 OFFSET ?)
           AND rowid NOT IN (SELECT max(rowid) FROM given GROUP BY path)""",
        (most,),
    )


def fold(state: State) -> None:
    appended, folding = state.path.with_name(_APPENDED), state.path.with_name(_FOLDING)
    if not (appended.exists() or folding.exists()):
        return
    insert = "INSERT OR IGNORE INTO given VALUES (?, ?, ?, ?)"
    with state.transaction() as db:
        db.executemany(insert, _rows(_content(folding)))  # Left by a crash.
        with suppress(FileNotFoundError):
            appended.replace(folding)
        folded = _content(folding)
        db.executemany(insert, _rows(folded))
    # Only once the rows are committed, and again alone, since another fold may have reused the name.
    with state.transaction() as db:
        if (present := _content(folding)) != folded:
            db.executemany(insert, _rows(present))
        folding.unlink(missing_ok=True)


def _content(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return b""


def _rows(content: bytes) -> Iterator[tuple[str, ...]]:
    for line in content.split(b"\n"):
        with suppress(ValueError, TypeError):
            paths, *rest = json.loads(line)
            session, project, at = map(_storable, rest)
            for path in paths:
                yield _storable(path), session, project, at


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()
