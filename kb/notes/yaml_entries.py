"""Reads the keys of a front matter block, and where each stands.

PyYAML reads the block. Only if it refuses a line or would cut one short, as it does with
`description: Use when: deploying` and `title: Fix issue #12`, is the block read key by key, and such a value is
taken as typed.
"""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

import yaml

from kb.base.errors import Invalid
from kb.notes.yaml_values import Malformed, Pair, Value, load

LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_KEY = re.compile(r"""[ \t]*+(?:"([^"]+)"|'([^']+)'|(\w[\w.$/@ -]{0,80}?))[ \t]{0,8}:(?!//)""")
# YAML takes `#12` for a comment, `!important` for a tag, and a few characters for line breaks.
_MISREAD = re.compile(r"[ \t][#!]\S|[\x85\u2028\u2029\ufeff]")
_COMMENT = re.compile(r"(?:^|[ \t])#(?:[ \t]|$)")
_CLOSERS = {"[": "]", "{": "}", '"': '"', "'": "'"}


class Entry(NamedTuple):
    value: Value
    written: str
    """The text after the colon."""
    line: int
    start: int
    end: int


def entries_in(block: str, offset: int, first_line: int) -> dict[str, Entry]:
    """By key, in lower case. `offset` and `first_line` say where the block starts in its file."""
    lines = LINE.findall(block)
    pairs = _read_as_yaml(block, lines) or list(_read_key_by_key(lines, first_line))
    entries: dict[str, Entry] = {}
    rows = [*(pair.row for pair in pairs), len(lines)]
    start = offset + len("".join(lines[: rows[0]]))
    for pair, next_row in zip(pairs, rows[1:], strict=True):
        key, line = pair.key.lower(), first_line + pair.row
        if key in entries:
            raise Malformed(line, f"`{key}` is also on line {entries[key].line}. Keep one of them")
        own = _entry_text(lines[pair.row : next_row])
        entries[key] = Entry(pair.value, _after_key(own).strip(), line, start, start + len(own))
        start += len("".join(lines[pair.row : next_row]))
    return entries


def looks_like_key(line: str) -> bool:
    key = _KEY.match(line)
    return key is not None and " " not in key[0].strip(" \t:")


def _entry_text(lines: list[str]) -> str:
    """Without the blank lines and comments that stand before the next key."""
    while len(lines) > 1 and (not lines[-1].strip() or lines[-1].startswith("#")):
        lines.pop()
    return "".join(lines)


def _key_of(line: str) -> str:
    found = _KEY.match(line)
    return (found[1] or found[2] or found[3]) if found else ""


def _after_key(text: str) -> str:
    found = _KEY.match(text)
    return text[found.end() if found else 0 :].replace("\r\n", "\n").replace("\r", "\n")


def _read_as_yaml(block: str, lines: list[str]) -> list[Pair] | None:
    if _MISREAD.search(block):
        return None
    try:
        pairs = load(block)
    except (yaml.YAMLError, UnicodeError, Invalid):
        return None
    # To YAML, `description:Use when: deploying` has the key `description:Use when`.
    return pairs if all(pair.key and pair.key == _key_of(lines[pair.row]) for pair in pairs) else None


def _read_key_by_key(lines: list[str], first_line: int) -> Iterator[Pair]:
    groups: dict[int, list[str]] = {}
    group: list[str] = []
    margin, is_bracketed = None, False
    for row, line in enumerate(lines):
        content = line.lstrip(" \t")
        indent = len(line) - len(content)
        is_remark = not content.strip() or content.startswith("#")
        if margin is None and not is_remark:
            margin = indent
        if indent == margin and _KEY.match(line):
            group = groups[row] = [line]
            is_bracketed = _after_key(line).lstrip()[:1] in _CLOSERS
        elif group and (is_remark or indent > (margin or 0) or content.startswith("-") or is_bracketed):
            group.append(line)
        elif not is_remark:
            cause = "this line is not `key: value`. Give it a key, or indent it under one"
            raise Malformed(first_line + row, cause)
    for row, group in groups.items():
        key, written = _key_of(group[0]), _after_key(_entry_text(group)).removesuffix("\n")
        try:
            value = _value(key.lower(), written, first_line + row)
        except Malformed:
            if key.lower() != "guards":  # A slip there must not cost the lesson. Its reader reports it.
                raise
            value = _as_typed(written)
        yield Pair(key, value, row)


def _value(key: str, written: str, line: int) -> Value:
    first, _, rest = written.partition("\n")
    first = first.strip()
    if first and first[0] not in "[{\"'|>&#":
        return _as_typed(written)
    rest = re.sub(r"(?m)^[ \t]+", lambda margin: margin[0].expandtabs(4), rest)
    try:
        return load(f"key: {first}\n{rest}\n")[0].value
    except Invalid as error:
        raise Malformed(line, str(error)) from None
    except (yaml.YAMLError, UnicodeError) as error:
        problem = getattr(error, "problem", None) or "it is not YAML"
    if first[:1] in _CLOSERS and _CLOSERS[first[0]] not in written.strip()[1:]:
        raise Malformed(line, f"the {first[0]} that opens `{key}` is never closed. Close it")
    if first:
        return _as_typed(written)
    items = [line.strip() for line in rest.split("\n") if _as_typed(line)]
    if all(item.startswith("- ") and ":" not in item for item in items):  # Such as an unquoted `- *.ts`.
        return [_as_typed(item[2:]).strip("\"'") for item in items]
    # Each level of nesting is read again, so only a small block gets this second try.
    if looks_like_key(rest.lstrip()) and rest.count("\n") <= 200 and len(rest) < len(written) + 4096:
        return {name: entry.value for name, entry in entries_in(textwrap.dedent(rest), 0, line + 1).items()}
    raise Malformed(line, f"`{key}` cannot be read: {problem}. Align its lines, or quote the value")


def _as_typed(written: str) -> str:
    lines = (_COMMENT.split(line, maxsplit=1)[0].strip() for line in written.split("\n"))
    return " ".join(filter(None, lines))
