"""Recognises slash commands that a client stores expanded and unmarked, by the person's template files."""

import json
import os
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kb.base.json_shapes import Record, mapping, string
from kb.logs.discovery import codex_home, gemini_home, opencode_settings_folder

_CODEX_SLOT = r"(?<!\$)\$(?:[1-9]|[A-Z][A-Z0-9_]*+)"
_GEMINI_SLOT = r"\{\{args\}\}|[!@]\{(?>(?:[^{}]|\{\{args\}\}|\{[^{}]*+\})*)\}"
_OPENCODE_SLOT = r"\$ARGUMENTS|\$\d++|!`[^`]*+`"
_JSON_STRING = r'("(?>(?:[^"\\\n]|\\.)*)"?)'
_JSON_COMMENT = r"//.*+|/\*(?>(?:[^*]|\*(?!/))*)(?:\*/)?"
# Fewer fixed characters than this could be part of anything.
_TELLING = 10
_LARGEST = 2**20


class Template(NamedTuple):
    fixed: list[str]
    """The text before, between and after the slots."""
    slots: list[str]

    def arguments_in(self, message: str) -> str | None:
        """What the person typed, or None if `message` is not this template filled in."""
        if not message.startswith(self.fixed[0]):
            return None
        rest = message[len(self.fixed[0]) :]
        if not self.slots:
            # Arguments that have no slot are added on a line of their own.
            return rest.strip() if rest[:1] in ("", "\n") else None
        filled, at = [], 0
        for piece in self.fixed[1:-1]:
            if (start := rest.find(piece, at)) < 0:
                return None
            filled.append(rest[at:start])
            at = start + len(piece)
        last = self.fixed[-1]
        if not all(map(_takes_arguments, self.slots)):
            # Beside the output of a template's commands, the arguments cannot be told for sure.
            return "" if last in rest[at:] else None
        if not rest[at:].endswith(last):
            return None
        filled.append(rest[at:].removesuffix(last))
        return " ".join(dict.fromkeys(filter(None, map(str.strip, filled))))


def typed_part(message: str, known: list[Template]) -> str:
    """The arguments where `message` is the expansion of a known template, and otherwise the message."""
    expansion = message.replace("\r\n", "\n").strip() if known else ""
    for template in known:
        if (arguments := template.arguments_in(expansion)) is not None:
            return arguments
    return message


def codex_templates(client_folder: str) -> list[Template]:
    folders = {codex_home(), Path(client_folder or codex_home())}
    bodies = (_markdown_body(file) for folder in folders for file in _files(folder / "prompts", "*.md"))
    return [
        template._replace(fixed=list(dollars))
        for template in _templates(bodies, _CODEX_SLOT)
        # Versions differ in whether `$$` becomes one dollar sign.
        for dollars in {tuple(template.fixed), tuple(piece.replace("$$", "$") for piece in template.fixed)}
    ]


def gemini_templates(folder: str) -> list[Template]:
    homes = [gemini_home(), *(place / ".gemini" for place in _upwards(folder)[:1])]
    homes += gemini_home().glob("extensions/*")
    files = (file for home in homes for file in _files(home / "commands", "*.toml"))
    return _templates((string(_toml(file).get("prompt")) for file in files), _GEMINI_SLOT)


def opencode_templates(folder: str) -> list[Template]:
    places = _upwards(folder)
    homes = [opencode_settings_folder(), *(place / ".opencode" for place in places)]
    files = (
        file for home in homes for name in ("command", "commands") for file in _files(home / name, "*.md")
    )
    settings = [place / name for place in homes + places for name in ("opencode.json", "opencode.jsonc")]
    if named := os.environ.get("OPENCODE_CONFIG"):
        settings.append(Path(named))
    in_settings = (body for file in settings for body in _opencode_commands(file))
    return _templates([*map(_markdown_body, files), *in_settings], _OPENCODE_SLOT)


def _takes_arguments(slot: str) -> bool:
    return not slot.startswith(("!", "@"))


def _templates(bodies: Iterable[str], slot: str) -> list[Template]:
    """The longest first, since one template may begin with the whole of another."""
    found = []
    for body in sorted({body.strip() for body in bodies}, key=lambda body: (-len(body), body)):
        pieces = re.split(f"({slot})", body)
        # A message is trimmed, so the space beside an empty slot may be gone.
        fixed = [piece.strip() for piece in pieces[::2]]
        if sum(map(len, fixed)) >= _TELLING:
            found.append(Template(fixed, pieces[1::2]))
    return found


def _upwards(folder: str) -> list[Path]:
    return [Path(folder), *Path(folder).parents] if os.path.isabs(folder) and os.path.isdir(folder) else []


def _files(folder: Path, name: str) -> Iterable[Path]:
    return folder.rglob(name) if os.path.isdir(folder) else ()


def _text(path: Path) -> str:
    if os.path.isfile(path):
        with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(_LARGEST)
    return ""


def _markdown_body(path: Path) -> str:
    text = _text(path)
    return text[3:].partition("\n---")[2] if text.partition("\n")[0].rstrip() == "---" else text


def _toml(path: Path) -> Record:
    """A file that the client could not load either defines no command."""
    with suppress(ValueError, RecursionError):
        return tomllib.loads(_text(path))
    return {}


def _opencode_commands(path: Path) -> Iterator[str]:
    text = re.sub(f"{_JSON_STRING}|{_JSON_COMMENT}", r"\1", _text(path))
    with suppress(ValueError, RecursionError):
        settings = mapping(json.loads(re.sub(rf"{_JSON_STRING}|,(?=\s*+[\]}}])", r"\1", text), strict=False))
        for command in mapping(settings.get("command")).values():
            body = string(mapping(command).get("template"))
            included = re.fullmatch(r"\{file:([^}\0]++)\}", body.strip())
            yield _text(path.parent / os.path.expanduser(included[1])) if included else body
