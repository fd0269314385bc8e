"""The person's own slash commands for Gemini CLI."""

import tomllib
from contextlib import suppress
from pathlib import Path

from kb.base.json_shapes import Record, string
from kb.clients.gemini import CLIENT
from kb.clients.readers.templates import Template, command_files, file_text, folders_upwards, parse_templates

_SLOT = r"\{\{args\}\}|[!@]\{(?>(?:[^{}]|\{\{args\}\}|\{[^{}]*+\})*)\}"


def gemini_templates(folder: str) -> list[Template]:
    homes = [CLIENT.folder(), *(place / ".gemini" for place in folders_upwards(folder)[:1])]
    homes += CLIENT.folder().glob("extensions/*")
    files = (file for home in homes for file in command_files(home / "commands", "*.toml"))
    return parse_templates((string(_toml(file).get("prompt")) for file in files), _SLOT)


def _toml(path: Path) -> Record:
    """A file that the client could not load either defines no command."""
    with suppress(ValueError, RecursionError):
        return tomllib.loads(file_text(path))
    return {}
