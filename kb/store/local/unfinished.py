"""Work that spans Git and the local state is written down first, so that candidates/recovery.py can finish it.

Call `begin` and `done` only while holding the repository's lock.
"""

import json
import os
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from kb.base.errors import KbError
from kb.base.files import write_durably

Work = Literal["trace", "purge", "clearing"]
WRITE_FAILURES = (OSError, sqlite3.DatabaseError, KbError)
_FOLDER = "unfinished"


def begin(state_dir: Path, work: Work, details: dict[str, Any]) -> None:
    folder = state_dir / _FOLDER
    folder.mkdir(exist_ok=True)
    (folder / "draft").unlink(missing_ok=True)
    write_durably(folder / "draft", json.dumps(details).encode())
    (folder / "draft").replace(folder / work)


def details_of(state_dir: Path, work: Work) -> dict[str, Any] | None:
    try:
        return dict(json.loads((state_dir / _FOLDER / work).read_bytes()))
    except FileNotFoundError:
        return None


def done(state_dir: Path, work: Work) -> None:
    for name in (work, "draft"):
        (state_dir / _FOLDER / name).unlink(missing_ok=True)
    with suppress(OSError):
        (state_dir / _FOLDER).rmdir()


def any_noted(state_dir: Path) -> bool:
    return os.path.exists(state_dir / _FOLDER)
