"""How far each log has been read. A cursor holds offsets and hashes, and no text from the log."""

import json
from dataclasses import dataclass, field
from typing import BinaryIO
from zlib import crc32

from kb.clients.readers.reader import Found, Resume
from kb.runs.ids import key_of, run_id
from kb.store.local.state import State

_CHECKED = 4096
# Raise this when the readers learn something that stored runs lack. Each log is then read once more.
_EDITION = 2


@dataclass
class Cursor:
    format: str = ""
    """Empty for a file that is no log."""
    version: tuple[int, ...] = ()
    """The inode, size and time of change that the log had when it was read."""
    done: bool = False
    end: int = 0
    check: int = 0
    """A hash of the log's first bytes and of those before `end`."""
    resume: Resume = field(default_factory=Resume)
    headers: list[int] = field(default_factory=list)
    project: int = 0
    settles_at: float = 0
    """Where the log ends in an unfinished turn, the time from which that turn is taken as it stands."""
    gaps: bool = False
    edition: int = _EDITION


def check_of(file: BinaryIO, end: int) -> int:
    here, check = file.tell(), 0
    for start in (0, max(0, end - _CHECKED)):
        file.seek(start)
        check = crc32(file.read(min(end, _CHECKED)), check)
    file.seek(here)
    return check


class Cursors:
    def __init__(self, state: State) -> None:
        self._db = state.db

    def get(self, log: int) -> Cursor | None:
        row = self._db.execute("SELECT gaps, cursor FROM logs WHERE log = ?", (log,)).fetchone()
        if row is None:
            return None
        cursor = Cursor(**{"edition": 1, **json.loads(row["cursor"])})
        if cursor.edition < _EDITION:
            cursor.done, cursor.format = False, ""
        cursor.version, cursor.resume, cursor.gaps = (
            tuple(cursor.version),
            Resume(*cursor.resume),
            bool(row["gaps"]),
        )
        return cursor

    def put(self, log: int, cursor: Cursor) -> None:
        self._db.execute(
            "INSERT OR REPLACE INTO logs VALUES (?, ?, ?)", (log, cursor.gaps, json.dumps(vars(cursor)))
        )

    def note_runs(self, log: int, runs: list[tuple[str, int]]) -> None:
        rows = [(log, key_of(id), position) for id, position in runs]
        self._db.executemany("INSERT OR REPLACE INTO log_runs VALUES (?, ?, ?)", rows)

    def forget_runs(self, log: int) -> None:
        self._db.execute("DELETE FROM log_runs WHERE log = ?", (log,))

    def prune(self, present: set[int]) -> None:
        """Drop the cursors of logs that are gone, once none of their runs is left."""
        empty = self._db.execute("SELECT log FROM logs WHERE log NOT IN (SELECT log FROM log_runs)")
        if gone := [log for (log,) in empty if log not in present]:
            self._db.execute(
                "DELETE FROM logs WHERE log IN (SELECT value FROM json_each(?))", (json.dumps(gone),)
            )

    def run_ids(self, log: int) -> list[str]:
        query = "SELECT id FROM log_runs JOIN runs USING (key) WHERE log = ? ORDER BY position"
        return [id for (id,) in self._db.execute(query, (log,))]

    def number(self, log: int | None, found: Found, counts: dict[str, int]) -> str:
        """The id of the next of several equal runs. `log` is given where earlier ones were not read now."""
        first = found.run.id
        while True:
            count = counts[first] = counts.get(first, 0) + 1
            id = first if count == 1 else run_id(first, count)
            query = "SELECT 1 FROM log_runs WHERE log = ? AND key = ? AND position < ?"
            if log is None or not self._db.execute(query, (log, key_of(id), found.position)).fetchone():
                return id
