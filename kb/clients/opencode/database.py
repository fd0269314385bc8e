"""Reads OpenCode's sessions in place, since starting `opencode export` for each takes seconds.

The database also holds logins. It is opened read-only, never copied, and only its sessions are queried.
"""

import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from kb.base.errors import KbError
from kb.clients.client import folder_from
from kb.clients.readers.reader import SessionDatabase, StoredSession


def find_databases() -> list[SessionDatabase]:
    return [_read(file) for file in _files()]


def has_version_2() -> bool:
    """Whether OpenCode 2 has been run here."""
    for file in _files():
        with suppress(KbError), _opened(file) as db:
            if _columns(db, "session_v2"):
                return True
    return False


def _files() -> list[Path]:
    """Each release channel has its own, such as `opencode-beta.db`."""
    folder = folder_from("XDG_DATA_HOME", "~/.local/share") / "opencode"
    named = folder / (os.environ.get("OPENCODE_DB") or "opencode.db")
    return [file for file in sorted({named, *folder.glob("opencode*.db")}) if file.is_file()]


def _read(database: Path) -> SessionDatabase:
    sessions: list[StoredSession] = []
    try:
        with _opened(database) as db:
            tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
            if "session" in tables:
                sessions += _sessions(db, database)
            if "session_v2" in tables:
                sessions += _newer_sessions(db, database)
    except KbError as error:
        return SessionDatabase(database, sessions, str(error))
    # A new version makes tables of its own, and leaves the old ones as they were.
    versions = {table for table in tables if re.fullmatch(r"session(_v\d+)?", table)}
    if unknown := versions - {"session", "session_v2"} if versions else tables:
        problem = f"it has tables that kb does not know, such as `{min(unknown)}`. A newer kb may read them"
        return SessionDatabase(database, sessions, problem)
    return SessionDatabase(database, sessions, "")


@contextmanager
def _opened(database: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True, timeout=2)) as db:
            yield db
    except sqlite3.Error as error:
        advice = (
            "Ingest what `opencode export ID` prints instead, or `opencode session export ID` in OpenCode 2."
        )
        raise KbError(f"Cannot read {database} ({error}). {advice}") from None


def _sessions(db: sqlite3.Connection, database: Path) -> list[StoredSession]:
    """The sessions that a person started."""
    query = """
        SELECT id, coalesce(directory, ''), max(session.time_updated, changed) FROM session
        JOIN (SELECT session_id, max(time_updated) AS changed FROM message GROUP BY 1) ON session_id = id
        WHERE parent_id IS NULL ORDER BY time_created"""
    return [
        StoredSession(f"{database.name} {id}", folder, updated, partial(_as_export, database, id, folder))
        for id, folder, updated in db.execute(query)
    ]


def _newer_sessions(db: sqlite3.Connection, database: Path) -> list[StoredSession]:
    query = """
        SELECT id, coalesce(directory, ''), changed FROM session_v2
        JOIN (SELECT session_id, max(time_updated) AS changed FROM session_message GROUP BY 1)
            ON session_id = id
        WHERE parent_id IS NULL ORDER BY time_created"""
    return [
        StoredSession(
            f"{database.name} v2 {id}", folder, updated, partial(_as_newer_export, database, id, folder)
        )
        for id, folder, updated in db.execute(query)
    ]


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


def _as_newer_export(database: Path, session: str, folder: str) -> bytes:
    """The session in the shape that `opencode session export` prints, less the attachments."""
    query = """
        SELECT json_replace(json_set(data, '$.type', type), '$.files', json('[]')) FROM session_message
        WHERE session_id = ? AND json_valid(data) ORDER BY seq"""
    info = json.dumps({"id": session, "location": {"directory": folder}})
    with _opened(database) as db:
        messages = ",".join(message for (message,) in db.execute(query, (session,)))
    return f'{{"info":{info},"messages":[{messages}]}}'.encode()
