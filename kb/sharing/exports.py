"""Writes a project's notes into a marked block of its AGENTS.md, for agents without kb."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kb.base.errors import KbError
from kb.base.files import read_whole, write_atomically
from kb.index.index import Indexed

BEGIN, END = "<!-- kb:begin -->", "<!-- kb:end -->"
_NOTICE = "<!-- `kb export` rewrites this block. Change the notes in kb, not here. -->"


@dataclass(frozen=True)
class Exported:
    file: Path
    notes: list[str]
    changed: bool
    private: tuple[str, ...] = ()
    """The notes that were left out because they came from a private file."""


def export(file: Path, notes: Sequence[Indexed]) -> Exported:
    """Every byte outside the block stays as it is."""
    target = file.resolve()
    if not target.is_relative_to(file.parent.resolve()):
        raise KbError(
            f"{file} is a link to {target}, outside its folder. Nothing was written. Name that file instead."
        )
    old = read_whole(target) if target.exists() else b""
    if b"\0" in old:
        raise KbError(f"{file} is not UTF-8 text (it may be UTF-16). Nothing was written. Save it as UTF-8.")
    newline = next((ending for ending in (b"\r\n", b"\n", b"\r") if ending in old), b"\n")
    block = _block(notes).encode().replace(b"\n", newline)
    begins, ends = (list(re.finditer(_on_own_line(mark).encode(), old)) for mark in (BEGIN, END))
    if len(begins) == len(ends) == 1 and begins[0].start() < ends[0].start():
        new = old[: begins[0].start(1)] + block + old[ends[0].end(1) :]
    elif begins or ends:
        raise KbError(
            f"{file} needs one `{BEGIN}` and one `{END}` after it. Nothing was written. Mend its markers."
        )
    else:
        gap = b"" if not old else newline if old.endswith((b"\n", b"\r")) else 2 * newline
        new = old + gap + block + newline if notes else old
    if new != old:
        write_atomically(target, new, target.stat().st_mode & 0o777 if target.exists() else 0o666)
    return Exported(file, [note.path for note in notes], new != old)


def without_block(text: str) -> str:
    """For importing: kb's own block is blanked, and the other lines keep their numbers. Line ends are Unix's."""
    begin, end = (re.search(_on_own_line(mark), text) for mark in (BEGIN, END))
    if not (begin and end and begin.start() < end.start()):
        return text
    return text[: begin.start()] + "\n" * text.count("\n", begin.start(), end.end()) + text[end.end() :]


def is_exported(text: str) -> bool:
    """Whether an export wrote this whole file: a scoped rule, or a skill's SKILL.md."""
    return re.search(r"^<!-- kb:exported \w+ \w+ -->\s*$", text, re.M) is not None


def _on_own_line(mark: str) -> str:
    return rf"(?:(?<![^\r\n])|(?<=\xef\xbb\xbf))({mark})[ \t]*+(?![^\r\n])"


def _block(notes: Sequence[Indexed]) -> str:
    short = [note for note in notes if "\n" not in note.body and note.kind != "skill"]
    parts = ["\n".join(f"- {note.body or note.description}" for note in short)]
    for note in (note for note in notes if "\n" in note.body or note.kind == "skill"):
        title = f"{note.name}: {note.description}" if note.kind == "skill" else note.description
        parts.append(
            note.body if note.body.startswith("#") and note.kind != "skill" else f"### {title}\n\n{note.body}"
        )
    text = "\n\n".join(filter(None, parts)).replace("<!-- kb:", "<!-- kb :")
    return f"{BEGIN}\n{_NOTICE}\n" + f"\n## Lessons from earlier work\n\n{text}\n\n" * bool(text) + END
