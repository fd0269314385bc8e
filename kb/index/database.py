"""The index's file: a cache of the work tree's notes that can be deleted at any time."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from zlib import crc32

from kb.base.databases import as_last_saved, create_database
from kb.base.layout import Home
from kb.notes.keys import KEYS

PART_BITS = 12
"""A row of `words` is one passage. Its rowid is the note's id, then this many bits for the passage's number."""
TOKENIZER = "porter unicode61 remove_diacritics 2"
PRECEDENCE = "standing, kind != 'profile', scope = 'global', NOT supersedes, -modified, path"
"""The order at the start of a session. Of one standing: the profile, the project, the rest; corrections first,
then the newest."""
FIRST_COPY = "standing, kind != 'profile', scope = 'global', path"
"""The order that decides which of several exact duplicates is given."""


def has_key(name: str) -> str:
    """The SQL condition that a note has a value for this key of the front matter."""
    return f"json_extract(keys, '$.{name}') IS NOT NULL"


_KEY_INDEXES = "\n".join(
    f"CREATE INDEX notes_with_{name} ON notes (id) WHERE {has_key(name)};"
    for name, key in KEYS.items()
    if key.indexed
)
_TABLES = f"""
CREATE TABLE notes (
    id INTEGER PRIMARY KEY,
    scope TEXT, scope_is_stated INTEGER, kind TEXT,
    problem TEXT,  -- why the file cannot be read, or ''
    off_main INTEGER,  -- it differs from main, and another branch is checked out
    standing INTEGER,  -- 0 if it is pinned, 1 if it has a guard, else 2
    modified INTEGER, path TEXT, signature INTEGER, name TEXT,
    digest INTEGER,  -- the same for exact duplicates
    name_key TEXT, term_key TEXT, supersedes INTEGER,
    folder TEXT,  -- set where the folder may be a project's: see kb.index.folder_scopes
    keys TEXT  -- the front matter as JSON: see kb.notes.keys
);
CREATE UNIQUE INDEX notes_by_path ON notes (path);
CREATE INDEX notes_by_precedence ON notes (scope, {PRECEDENCE});
CREATE INDEX notes_by_name ON notes (name_key);
CREATE INDEX notes_by_digest ON notes (digest, {FIRST_COPY});
CREATE INDEX notes_by_term ON notes (term_key) WHERE term_key != '';
CREATE INDEX notes_by_folder ON notes (folder, scope_is_stated, scope) WHERE folder != '';
{_KEY_INDEXES}
CREATE TABLE bodies (id INTEGER PRIMARY KEY, body TEXT);
CREATE TABLE links (source INTEGER, relation TEXT, written TEXT, name_key TEXT);
CREATE INDEX links_by_source ON links (source);
CREATE INDEX links_by_name ON links (name_key, relation);
CREATE TABLE indexed (head TEXT, tree TEXT);  -- what was checked out, and a digest of every signature
INSERT INTO indexed VALUES ('', '');
CREATE VIRTUAL TABLE words USING fts5 (
    title, keywords, body, start UNINDEXED, stop UNINDEXED,
    tokenize = '{TOKENIZER}'
);
"""
_REVISION = 7
"""Raise it when the same file would be stored differently. A new column or key rebuilds the index by itself."""
_VERSION = crc32(f"{_REVISION} {_TABLES} {list(KEYS)}".encode()) >> 1
_SCHEMA = f"BEGIN; {_TABLES} PRAGMA user_version = {_VERSION}; COMMIT;"


def index_file(home: Home) -> Path:
    # Each worktree of the repository has its own files, so its own index.
    return home.git_dir / "kb" / "index.sqlite"


def open_database(home: Home, wait: float, create: bool) -> sqlite3.Connection:
    """Without `create`, a missing index is an empty one. `wait` is in seconds."""
    path = index_file(home)
    if not path.exists():
        if not create:
            return empty_database()
        path.parent.mkdir(mode=0o700, exist_ok=True)
        create_database(path, _SCHEMA)
    db = sqlite3.connect(path, timeout=wait, isolation_level=None, check_same_thread=False)
    try:
        if db.execute("PRAGMA user_version").fetchone()[0] != _VERSION:
            raise sqlite3.DatabaseError("the index is from another version of kb")
        db.execute("PRAGMA synchronous = NORMAL")
    except sqlite3.DatabaseError:
        db.close()
        raise
    return db


def empty_database() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.executescript(_SCHEMA)
    return db


def copy_in_memory(home: Home) -> sqlite3.Connection:
    """For a disk that takes no write. It is as far behind the files as the saved index, or empty."""
    if not index_file(home).exists():
        return empty_database()
    with (
        suppress(sqlite3.DatabaseError),
        closing(sqlite3.connect(as_last_saved(index_file(home)), uri=True)) as saved,
    ):
        if saved.execute("PRAGMA user_version").fetchone()[0] == _VERSION:
            db = sqlite3.connect(":memory:", isolation_level=None)
            saved.backup(db)
            return db
    return empty_database()


def discard_index(home: Home) -> None:
    for file in index_file(home).parent.glob("guards/*.json"):  # See `guard_files`.
        file.unlink(missing_ok=True)
    # The database goes last, so that a new one never meets the old write-ahead log.
    for file in sorted(index_file(home).parent.glob("index.sqlite*"), reverse=True):
        file.unlink(missing_ok=True)
