"""What `kb connect` has set up, and since when. Hooks read this, so it needs no database."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from kb.base.errors import KbError
from kb.base.files import write_atomically

FILE = "connections.json"
GIT = "git"


class Connection(NamedTuple):
    client: str
    """A client's name, or GIT."""
    since: str
    python: str
    """The interpreter that its hooks start."""
    root: str
    """The knowledge repository that they name."""
    hook_file: str = ""
    """The client's file that holds the hooks."""
    skills: str = ""
    """The client's folder for skills that hold everywhere."""
    checkout: str = ""
    project: str = ""
    """With `checkout`, for Git only."""
    before: Mapping[str, Any] = {}
    """For each file that kb changed, what it takes to put it back. Never a setting's value."""
    settings: str = ""
    is_further: bool = False
    """Another of the client's folders was connected before, and goes by the client's name alone."""

    @property
    def folder(self) -> str:
        """The client's configuration folder. Older records name only the file of hooks in it."""
        return self.settings or os.path.dirname(self.hook_file)

    @property
    def name(self) -> str:
        if self.client == GIT:
            return f"{GIT} in {self.checkout}"
        return f"{self.client} in {self.folder}" if self.is_further else self.client


def connections(state_dir: Path) -> dict[str, Connection]:
    path = state_dir / FILE
    try:
        found = [Connection(**entry) for entry in json.loads(path.read_bytes())]
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError):
        raise KbError(f"{path} is damaged. Delete it, and run `kb connect` again.") from None
    return {connection.name: connection for connection in found}


def save_connections(state_dir: Path, connected: Mapping[str, Connection]) -> None:
    entries = [connection._asdict() for connection in connected.values()]
    write_atomically(state_dir / FILE, json.dumps(entries, indent=2).encode() + b"\n")
