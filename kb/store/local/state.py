"""The local database under .git/kb/: private to its owner and never pushed."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kb.base.databases import as_last_saved, create_database, is_unwritable
from kb.base.errors import KbError, UnknownFormat
from kb.store.local import upgrades

STATE_FILE = "state.sqlite"
RUN_FOLDER = "json_extract(body, '$[5]')"
"""SQL for the folder of a row of `runs`, whose body is a JSON list (see runs/store.py)."""


class State:
    """One connection, in autocommit unless inside `transaction`. To add a table, see upgrades.py."""

    def __init__(self, folder: Path, wait: float = 60) -> None:
        """`wait` is how many seconds a write waits for another process's."""
        folder.mkdir(mode=0o700, exist_ok=True)
        self.path = folder / STATE_FILE
        if not self.path.exists():
            create_database(self.path, f"BEGIN; {upgrades.script_from(0)} COMMIT;")
        self.db = sqlite3.connect(self.path, timeout=wait, isolation_level=None, check_same_thread=False)
        self.db.row_factory = sqlite3.Row
        try:
            found = self._known_format()
            self.db.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
            if found < upgrades.latest_format():
                upgrades.upgrade(self.db)
        except BaseException:
            self.db.close()
            raise

    def _known_format(self) -> int:
        try:
            found = upgrades.format_of(self.db)
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError as error:
            raise KbError(
                f"{self.path} is damaged ({error}). Move it aside and kb starts a new one; "
                "notes and candidates are in Git and are not affected."
            ) from None
        if found > (latest := upgrades.latest_format()):
            raise UnknownFormat(
                f"{self.path} has format {found}, and this kb reads format {latest}. Upgrade kb."
            )
        return found

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, and alone among writers. An inner one joins the outer."""
        if self.db.in_transaction:
            yield self.db
            return
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield self.db

    def get(self, key: str, default: Any = None) -> Any:
        row = self.db.execute("SELECT value FROM facts WHERE key = ?", (key,)).fetchone()
        return json.loads(row[0]) if row else default

    def put(self, key: str, value: Any) -> None:
        self.db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (key, json.dumps(value)))

    def shred_deleted(self) -> None:
        """Leave no deleted row in free pages or in the write-ahead log."""
        self.db.execute("VACUUM")
        self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.db.close()


class _Snapshot(State):
    """The state as it was last saved, or an empty one. Every write to it fails."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / STATE_FILE
        is_saved = self.path.exists()
        address = as_last_saved(self.path) if is_saved else ":memory:"
        self.db = sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False)
        self.db.row_factory = sqlite3.Row
        if not is_saved:
            self.db.executescript(f"{upgrades.script_from(0)} PRAGMA query_only = ON")


def state_for_naming(folder: Path, wait: float = 60) -> State:
    """Enough to name a project, so that agents get their notes even where the state cannot be written.

    The disk may be full or read-only, or another process may be in the middle of an upgrade.
    """
    try:
        return State(folder, wait)
    except (sqlite3.OperationalError, OSError) as error:
        is_busy = getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")
        if not (is_busy or is_unwritable(error)):
            raise
        return _Snapshot(folder)
