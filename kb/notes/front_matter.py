"""Splits a file into its front matter and body, and edits a key without touching the rest of the file."""

import re
import textwrap
from collections.abc import Mapping
from typing import NamedTuple

from kb.notes.yaml_entries import LINE, Entry, entries_in, looks_like_key
from kb.notes.yaml_values import HANDLER, Malformed, dump

__all__ = ["Document", "Malformed", "compose", "line_at", "newline_of", "parse", "splice"]

MAX_BYTES = 64 * 1024


class Document(NamedTuple):
    entries: dict[str, Entry]
    """By key, in lower case."""
    body: str
    body_start: int
    header_end: int | None
    """Where the closing line starts, or None where there is no front matter."""


def parse(text: str, limit: int = MAX_BYTES) -> Document:
    if not HANDLER.detect(text):
        return _all_body(text)
    start = LINE.match(text, text.index("---")).end()  # type: ignore[union-attr]
    try:
        header, body = HANDLER.split(text)
    except ValueError:
        if looks_like_key(text[start : start + limit].lstrip()):
            cause = "the front matter is never closed. Add a line `---` after its last key"
            raise Malformed(1, cause) from None
        return _all_body(text)
    if header[:limit].strip() and not any(looks_like_key(line[0]) for line in LINE.finditer(header[:limit])):
        return _all_body(text)  # It opens with a horizontal rule.
    if len(header.encode(errors="replace")) > limit:
        raise Malformed(1, f"the front matter is over {limit // 1024} KB. Move long text to the body")
    entries = entries_in(header, start, line_at(text, start))
    return Document(entries, body, len(text) - len(body), start + len(header))


def _all_body(text: str) -> Document:
    body = text.removeprefix("\ufeff")
    return Document({}, body, len(text) - len(body), None)


def line_at(text: str, offset: int) -> int:
    return 1 + text.count("\n", 0, offset) + text.count("\r", 0, offset) - text.count("\r\n", 0, offset)


def newline_of(text: str) -> str:
    found = re.search(r"\r\n|\r|\n", text)
    return found[0] if found else "\n"


def compose(values: Mapping[str, object], body: str) -> str:
    """A new file. Empty values are left out, and the body is kept byte for byte."""
    present = {key: value for key, value in values.items() if value}
    return f"---\n{dump(present) if present else ''}---\n{body}"


def splice(text: str, values: Mapping[str, object], under: str | None = None) -> str:
    """Set keys or, for None, remove them; with `under`, keys of that mapping. Every other byte stays."""
    for key, value in values.items():
        document = parse(text)
        if document.header_end is None and value is not None:
            start, newline = document.body_start, newline_of(text)
            text = f"{text[:start]}---{newline}---{newline}{text[start:]}"
            document = parse(text)
        if document.header_end is None:
            continue
        if under is None:
            text = _set(text, document.entries, document.header_end, key, value)
        else:
            text = _set_under(text, document.entries, document.header_end, under, key, value)
    return text


def _set_under(text: str, entries: Mapping[str, Entry], end: int, under: str, key: str, value: object) -> str:
    parent = entries.get(under)
    held: dict[str, object] = {}
    if parent and isinstance(parent.value, dict):
        if not parent.written.startswith("{"):
            start = parent.start + len(LINE.findall(text[parent.start : parent.end])[0])
            children = entries_in(text[start : parent.end], start, parent.line + 1)
            return _set(text, children, parent.end, key, value)
        held.update(parent.value)
    elif parent and parent.value:
        raise Malformed(parent.line, f"`{under}` must be a mapping of keys to text. Make it one")
    held[key] = value
    kept = {name: item for name, item in held.items() if item is not None}
    return _set(text, entries, end, under, kept or None)


def _set(text: str, entries: Mapping[str, Entry], end: int, key: str, value: object) -> str:
    """A new key goes at `end`, indented like the others."""
    entry, neighbour = entries.get(key), next(iter(entries.values()), None)
    sample = text[neighbour.start : neighbour.end] if neighbour else ""
    margin = sample[: len(sample) - len(sample.lstrip(" \t"))]
    lines = "" if value is None else textwrap.indent(dump({key: value}), margin)
    start, end = (entry.start, entry.end) if entry else (end, end)
    return text[:start] + lines.replace("\n", newline_of(text)) + text[end:]
