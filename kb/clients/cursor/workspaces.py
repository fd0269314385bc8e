"""Finds a workspace from the name of its folder of logs, which is its path with dashes for all punctuation."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from kb.base.json_shapes import mapping, parsed, string
from kb.clients.readers.templates import file_text


def workspace_of(logs: Path) -> str:
    """Where no folder or several fit the name, the logs' own, so that their lessons stay out of any project."""
    if stated := string(mapping(parsed(file_text(logs / ".workspace-trusted"))).get("workspacePath")):
        return stated
    found = {os.path.realpath(folder) for folder in _folders_named(_dashed(logs.name), "/")}
    return found.pop() if len(found) == 1 else str(logs)


def _folders_named(rest: str, parent: str) -> Iterator[str]:
    with suppress(OSError):
        for name in os.listdir(parent):
            part, folder = _dashed(name), os.path.join(parent, name)
            if part == rest and os.path.isdir(folder):
                yield folder
            elif part and rest.startswith(f"{part}-"):
                yield from _folders_named(rest[len(part) + 1 :], folder)


def _dashed(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")
