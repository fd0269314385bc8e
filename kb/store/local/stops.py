"""The calls that guards stopped. It holds nothing of the call itself, and a hook never waits to add to it."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kb.base.clock import now
from kb.base.files import write_atomically

_FILE = "stops.jsonl"


class Stop(NamedTuple):
    root: str
    """The repository that holds the note."""
    path: str
    session: str
    """As in the client's log."""
    project: str
    at: str


def record_stop(state_dir: Path, root: Path, path: str, session: str, project: str) -> None:
    with open(os.open(state_dir / _FILE, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "wb", 0) as file:
        file.write(_line(Stop(str(root), path, session, project, now())))


def stops(state_dir: Path) -> list[Stop]:
    """Oldest first."""
    found = []
    with suppress(FileNotFoundError), open(state_dir / _FILE, "rb") as lines:
        for line in lines:
            with suppress(ValueError, TypeError):
                found.append(Stop(*json.loads(line)))
    return found


def forget_path(state_dir: Path, path: str) -> None:
    recorded = stops(state_dir)
    if any(stop.path == path for stop in recorded):
        write_atomically(state_dir / _FILE, b"".join(_line(stop) for stop in recorded if stop.path != path))


def _line(stop: Stop) -> bytes:
    # The leading newline ends a line that a full disk cut short.
    return f"\n{json.dumps(stop)}".encode()
