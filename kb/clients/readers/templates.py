"""Recognises slash commands that a client stores expanded and unmarked, by the person's template files."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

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


def _takes_arguments(slot: str) -> bool:
    return not slot.startswith(("!", "@"))


def parse_templates(bodies: Iterable[str], slot: str) -> list[Template]:
    """The longest first, since one template may begin with the whole of another."""
    found = []
    for body in sorted({body.strip() for body in bodies}, key=lambda body: (-len(body), body)):
        pieces = re.split(f"({slot})", body)
        # A message is trimmed, so the space beside an empty slot may be gone.
        fixed = [piece.strip() for piece in pieces[::2]]
        if sum(map(len, fixed)) >= _TELLING:
            found.append(Template(fixed, pieces[1::2]))
    return found


def folders_upwards(folder: str) -> list[Path]:
    return [Path(folder), *Path(folder).parents] if os.path.isabs(folder) and os.path.isdir(folder) else []


def command_files(folder: Path, name: str) -> Iterable[Path]:
    return folder.rglob(name) if os.path.isdir(folder) else ()


def file_text(path: Path) -> str:
    if os.path.isfile(path):
        with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(_LARGEST)
    return ""


def markdown_body(path: Path) -> str:
    text = file_text(path)
    return text[3:].partition("\n---")[2] if text.partition("\n")[0].rstrip() == "---" else text
