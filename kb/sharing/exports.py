"""How an export marks what it wrote: a block in a person's file, each lesson in that block, and whole files."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from kb.base.display import with_line_feeds
from kb.base.errors import KbError

BEGIN, END = "<!-- kb:begin -->", "<!-- kb:end -->"
_NOTICE = "<!-- `kb export` rewrites this block. Change the notes in kb, not here. -->"
_HEADING = "## Lessons from earlier work"
_ENTRY = re.compile(r"^[^\S\n]*<!--\skb:note\s(\w+)\s(\w+)\s-->[^\S\n]*$", re.M)
_WHOLE_FILE = re.compile(r"^<!-- kb:exported (\w+) (\w+) -->[ \t\r]*$\n?", re.M)


class Mark(NamedTuple):
    """Says whose a lesson is, without naming anybody."""

    note: str
    """Four digits for the knowledge repository, and six for the note's path there."""
    version: str
    """The start of the note's blob."""


UNMARKED = Mark("older", "export")
"""Stands before what a block held from the time when lessons had no marks."""
WAY_IN = Mark("see", "also")
"""Stands before a line that leads to another instruction file."""


class Entry(NamedTuple):
    mark: Mark
    text: str


def entries_in(name: str, text: str) -> list[Entry]:
    span = _block_in(name, text)
    if span is None:
        return []
    inside = with_line_feeds(text[span[0] + len(BEGIN) : span[1] - len(END)])
    if re.search(r"^<{7} ", inside, re.M) and re.search(r"^>{7} ", inside, re.M):
        raise KbError(
            f"kb's block in {name} has a merge conflict. Nothing was written. Keep the lines of both sides."
        )
    unmarked, *parts = _ENTRY.split(inside)
    unmarked = unmarked.replace(_NOTICE, "", 1).strip().removeprefix(_HEADING)
    marked = (Entry(Mark(*parts[at : at + 2]), parts[at + 2].strip()) for at in range(0, len(parts), 3))
    return [entry for entry in (Entry(UNMARKED, unmarked.strip()), *marked) if entry.text]


def with_entries(name: str, text: str, entries: list[Entry]) -> str:
    """Every character outside the block stays as it is, and so does a block that has these entries already."""
    if sorted(entries) == sorted(entries_in(name, text)):
        return text
    newline = next((ending for ending in ("\r\n", "\n", "\r") if ending in text), "\n")
    block = _block(entries).replace("\n", newline)
    if span := _block_in(name, text):
        return text[: span[0]] + block + text[span[1] :]
    if not text:
        return block + newline
    gap = newline if text.endswith(("\n", "\r")) else 2 * newline
    return text + gap + block + newline


def has_block(text: str) -> bool:
    return re.search(_on_own_line(BEGIN), text) is not None


def without_block(text: str) -> str:
    """For importing: kb's own block is blanked, and the other lines keep their numbers. Line ends are Unix's."""
    begin, end = (re.search(_on_own_line(mark), text) for mark in (BEGIN, END))
    if not (begin and end and begin.start() < end.start()):
        return text
    return text[: begin.start()] + "\n" * text.count("\n", begin.start(), end.end()) + text[end.end() :]


def as_whole_file(text: str, mark: Mark) -> str:
    return f"{text.rstrip()}\n\n<!-- kb:exported {mark.note} {mark.version} -->\n"


def mark_of_file(text: str) -> Mark | None:
    found = _WHOLE_FILE.findall(text)
    return Mark(*found[-1]) if found else None


def is_exported(text: str) -> bool:
    """Whether an export wrote this whole file: a scoped rule, or a skill's SKILL.md."""
    return mark_of_file(text) is not None


def say_the_same(first: str, second: str) -> bool:
    """Of two whole files, apart from their marks and line ends."""
    return with_line_feeds(_WHOLE_FILE.sub("", first)) == with_line_feeds(_WHOLE_FILE.sub("", second))


def _block_in(name: str, text: str) -> tuple[int, int] | None:
    begins, ends = (list(re.finditer(_on_own_line(mark), text)) for mark in (BEGIN, END))
    if len(begins) == len(ends) == 1 and begins[0].start() < ends[0].start():
        return begins[0].start(1), ends[0].end(1)
    if begins or ends:
        raise KbError(
            f"{name} needs one `{BEGIN}` and one `{END}` after it. Nothing was written. Mend its markers."
        )
    return None


def _on_own_line(mark: str) -> str:
    return rf"(?<![^\r\n\ufeff])({mark})[ \t]*+(?![^\r\n])"


def _block(entries: Iterable[Entry]) -> str:
    """In the order of their marks, so that two people's exports seldom touch the same lines."""

    def place(entry: Entry) -> tuple[object, ...]:
        # A list item would fall under any heading before it.
        return entry.mark != WAY_IN, "\n" in entry.text, entry.mark

    ordered = sorted(entries, key=place)
    parts = [f"{BEGIN}\n{_NOTICE}"]
    if any(entry.mark != WAY_IN for entry in ordered):
        parts.append(_HEADING)
    parts += [f"<!-- kb:note {entry.mark.note} {entry.mark.version} -->\n{entry.text}" for entry in ordered]
    return "\n\n".join([*parts, END])
