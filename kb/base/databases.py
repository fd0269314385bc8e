"""What the local state and the search index both need of SQLite."""

import errno
import os
import sqlite3
from pathlib import Path

# SQLite writes beside a database even to read it, so these also meet a reader.
CANNOT_WRITE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")


def is_unwritable(error: Exception) -> bool:
    """Whether the error is that of a full or read-only disk."""
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES)
    return getattr(error, "sqlite_errorname", "").startswith(CANNOT_WRITE)


def as_last_saved(path: Path) -> str:
    """An address at which SQLite reads a database and writes nothing. Its latest changes may be missing."""
    return f"{path.absolute().as_uri()}?immutable=1"


def create_database(path: Path, schema: str) -> None:
    """Built aside and linked into place, so that no process ever opens half a schema. One that is there stays."""
    draft = path.with_name(f".{path.stem}.{os.urandom(4).hex()}.tmp")
    draft.touch(0o600)
    try:
        db = sqlite3.connect(draft, isolation_level=None)
        db.executescript(f"{schema} PRAGMA journal_mode = WAL")
        db.close()
        os.link(draft, path)
    except FileExistsError:
        pass
    finally:
        draft.unlink()
