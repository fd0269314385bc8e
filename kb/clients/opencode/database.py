"""Reads OpenCode's sessions in place, since starting `opencode export` for each takes seconds.

The database also holds logins. It is opened read-only, never copied, and only its sessions are queried.
"""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from kb.base.errors import KbError
from kb.clients.client import folder_from
from kb.clients.readers.reader import SessionDatabase, StoredSession


def find_database() -> SessionDatabase:
    folder = folder_from("XDG_DATA_HOME", "~/.local/share") / "opencode"
    database = folder / (os.environ.get("OPENCODE_DB") or "opencode.db")
    sessions, problem = [], ""
    if database.is_file():
        try:
            if _has_newer_sessions(database):
                problem = "it holds sessions of OpenCode 2, which kb cannot read"
            sessions = _sessions(database)
        except KbError as error:
            problem = problem or str(error)
    return SessionDatabase(database, sessions, problem)


@contextmanager
def _opened(database: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True, timeout=2)) as db:
            yield db
    except sqlite3.Error as error:
        advice = "Save a session with `opencode export ID > FILE` and ingest that."
        raise KbError(f"Cannot read {database} ({error}). {advice}") from None


def _sessions(database: Path) -> list[StoredSession]:
    """The sessions that a person started."""
    query = """
        SELECT id, coalesce(directory, ''), max(session.time_updated, changed) FROM session
        JOIN (SELECT session_id, max(time_updated) AS changed FROM message GROUP BY 1) ON session_id = id
        WHERE parent_id IS NULL ORDER BY time_created"""
    with _opened(database) as db:
        return [
            StoredSession(id, folder, updated, partial(_as_export, database, id, folder))
            for id, folder, updated in db.execute(query)
        ]


def _has_newer_sessions(database: Path) -> bool:
    """OpenCode 2 writes to tables of its own, and leaves the old ones as they were."""
    with _opened(database) as db:
        return bool(_columns(db, "session_v2") and db.execute("SELECT 1 FROM session_v2").fetchone())


def _columns(db: sqlite3.Connection, table: str) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))}


def _permission(db: sqlite3.Connection, session: str) -> str | None:
    if "permission" not in _columns(db, "session"):
        return None
    row = db.execute("SELECT CAST(permission AS TEXT) FROM session WHERE id = ?", (session,)).fetchone()
    return row[0] if row else None


def _as_export(database: Path, session: str, folder: str) -> bytes:
    """The session in the shape that `opencode export` prints, less the attachments and diffs."""
    in_order = "SELECT id, json_remove(data, '$.summary.diffs') FROM message WHERE session_id = ?"
    parts = """
        SELECT json_remove(data, '$.url', '$.state.attachments', '$.state.metadata.filediff') FROM part
        WHERE message_id = ? AND json_valid(data) ORDER BY id"""
    messages = []
    with _opened(database) as db:
        db.execute("BEGIN")
        info = json.dumps({"id": session, "directory": folder, "permission": _permission(db, session)})
        for id, data in db.execute(f"{in_order} AND json_valid(data) ORDER BY time_created, id", (session,)):
            its_parts = ",".join(part for (part,) in db.execute(parts, (id,)))
            messages.append(f'{{"info":{data},"parts":[{its_parts}]}}')
    return f'{{"info":{info},"messages":[{",".join(messages)}]}}'.encode()
