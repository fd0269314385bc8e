"""Brings the local database to the format of this kb.

To add or change a table, add the next file to schema/, such as `002-guards.sql`. A database's format is the number
of those files that it has had. A new database gets them all, and an older one gets the rest when it is next opened.
"""

import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

SCHEMA = Path(__file__).with_name("schema")


def latest_format() -> int:
    return len(_files())


def format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def script_from(found_format: int) -> str:
    """The SQL that takes a database from that format to the latest. An empty database has format 0."""
    steps = [(SCHEMA / name).read_text("utf-8") for name in _files()[found_format:]]
    return "\n".join([*steps, f"PRAGMA user_version = {latest_format()};"])


def upgrade(db: sqlite3.Connection) -> None:
    """All the missing steps or none, and only once however many processes try."""
    db.execute("BEGIN IMMEDIATE")
    with db:
        found = format_of(db)
        if found < latest_format():
            # Not `executescript`, which would end the transaction.
            for statement in _statements(script_from(found)):
                db.execute(statement)


def _files() -> list[str]:
    return sorted(name for name in os.listdir(SCHEMA) if name[0].isdigit() and name.endswith(".sql"))


def _statements(script: str) -> Iterator[str]:
    statement = ""
    for part in script.split(";"):
        statement += f"{part};"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
