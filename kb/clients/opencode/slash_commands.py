"""The person's own slash commands for OpenCode."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from kb.base.json_shapes import mapping, string
from kb.clients.opencode import CLIENT
from kb.clients.readers.templates import (
    Template,
    command_files,
    file_text,
    folders_upwards,
    markdown_body,
    parse_templates,
)

_SLOT = r"\$ARGUMENTS|\$\d++|!`[^`]*+`"
_JSON_STRING = r'("(?>(?:[^"\\\n]|\\.)*)"?)'
_JSON_COMMENT = r"//.*+|/\*(?>(?:[^*]|\*(?!/))*)(?:\*/)?"


def opencode_templates(folder: str) -> list[Template]:
    places = folders_upwards(folder)
    homes = [CLIENT.folder(), *(place / ".opencode" for place in places)]
    files = (
        file
        for home in homes
        for name in ("command", "commands")
        for file in command_files(home / name, "*.md")
    )
    settings = [place / name for place in homes + places for name in ("opencode.json", "opencode.jsonc")]
    if named := os.environ.get("OPENCODE_CONFIG"):
        settings.append(Path(named))
    in_settings = (body for file in settings for body in _opencode_commands(file))
    return parse_templates([*map(markdown_body, files), *in_settings], _SLOT)


def _opencode_commands(path: Path) -> Iterator[str]:
    text = re.sub(f"{_JSON_STRING}|{_JSON_COMMENT}", r"\1", file_text(path))
    with suppress(ValueError, RecursionError):
        settings = mapping(json.loads(re.sub(rf"{_JSON_STRING}|,(?=\s*+[\]}}])", r"\1", text), strict=False))
        for command in mapping(settings.get("command")).values():
            body = string(mapping(command).get("template"))
            included = re.fullmatch(r"\{file:([^}\0]++)\}", body.strip())
            yield file_text(path.parent / os.path.expanduser(included[1])) if included else body
