"""Reads front matter as people type it, and edits it without touching the rest of the file.

Each top-level key is read on its own, and every scalar stays text. A value that strict YAML would refuse or
cut short, such as `Use when: deploying` or `Fix issue #12`, is taken as written.
"""

import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

import yaml

from kb.base.errors import Invalid

Value: TypeAlias = "str | list[Value] | dict[str, Value]"
MAX_BYTES = 64 * 1024
_MAX_DEPTH = 16
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_OPENING = re.compile(r"\ufeff?[\r\n]*---[ \t]*(?:\r\n|\r|\n)")
_CLOSING = re.compile(r"[\r\n](?:---|\.\.\.)[ \t]*(?:\r\n|\r|\n|\Z)")
_KEY = re.compile(r"""(?:"([^"]+)"|'([^']+)'|(\w[\w.$/@ -]{0,80}?))[ \t]{0,8}:(?!//)""")
# What kb itself writes, and most people do: one line that holds plain text or a list of plain words.
_WORDS = r"\w[\w./+-]*+(?>(?: [\w./+-]++)*)"
_PLAIN_ENTRY = re.compile(
    rf"([a-z_]{{1,40}}): (\w[^#\r\n]*+(?<!\s)|\[({_WORDS}(?>(?:, {_WORDS})*))\])\r?\n(?=[a-z_]{{1,40}}:\s|\Z)"
)
_CLOSERS = {"[": "]", "{": "}", '"': '"', "'": "'"}


class Malformed(Invalid):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")
        self.line, self.cause = line, cause


class Entry(NamedTuple):
    value: Value
    written: str
    """The text after the colon."""
    line: int
    start: int
    end: int


class Document(NamedTuple):
    entries: dict[str, Entry]
    """By key, in lower case."""
    body: str
    body_start: int
    header_end: int | None
    """Where the closing line starts, or None where there is no front matter."""


def parse(text: str, limit: int = MAX_BYTES) -> Document:
    opening = _OPENING.match(text)
    if opening:
        closing = _CLOSING.search(text, opening.end() - 1)
        header = text[opening.end() : closing.start() + 1 if closing else None]
        # A file may also open with a horizontal rule.
        has_keys = _has_keys(header[:limit], anywhere=closing is not None)
        if has_keys and not closing:
            raise Malformed(1, "the front matter is never closed. Add a line `---` after its last key")
        if closing and (has_keys or not header[:limit].strip()):
            if len(header.encode(errors="replace")) > limit:
                raise Malformed(1, f"the front matter is over {limit // 1024} KB. Move long text to the body")
            entries = _entries(header, opening.end(), line_at(text, opening.end()))
            return Document(entries, text[closing.end() :], closing.end(), closing.start() + 1)
    start = int(text.startswith("\ufeff"))
    return Document({}, text[start:], start, None)


def line_at(text: str, offset: int) -> int:
    return 1 + text.count("\n", 0, offset) + text.count("\r", 0, offset) - text.count("\r\n", 0, offset)


def _has_keys(header: str, anywhere: bool) -> bool:
    if _PLAIN_ENTRY.match(header):
        return True
    lines = [line for line in _LINE.findall(header) if line.strip()]
    return any(map(_looks_like_key, lines if anywhere else lines[:1]))


def _looks_like_key(line: str) -> bool:
    key = _KEY.match(line.strip())
    return key is not None and " " not in key[0].rstrip(" :")


def _entries(header: str, offset: int, line: int) -> dict[str, Entry]:
    """Plain entries need no YAML parser, which would be half the cost of a first index."""
    entries: dict[str, Entry] = {}
    start = 0
    while (plain := _PLAIN_ENTRY.match(header, start)) and plain[1] not in entries:
        key, written, words = plain.groups()
        value: Value = [*words.split(", ")] if words else written
        entries[key] = Entry(value, written, line + len(entries), offset + start, offset + plain.end())
        start = plain.end()
    if start < len(header):
        _add_entries(entries, header[start:], offset + start, line + len(entries))
    return entries


def _add_entries(entries: dict[str, Entry], header: str, offset: int, first_line: int) -> None:
    groups: list[tuple[re.Match[str], int, int, list[str]]] = []
    margin = None
    for number, line in enumerate(_LINE.findall(header), first_line):
        content = line.lstrip(" \t")
        indent = len(line) - len(content)
        is_remark = not content.strip() or content.startswith("#")
        if margin is None and not is_remark:
            margin = indent
        if indent == margin and (key := _KEY.match(content)):
            groups.append((key, number, offset, [line]))
        elif groups and (is_remark or indent > (margin or 0) or _continues(content, groups[-1][0])):
            groups[-1][3].append(line)
        elif not is_remark:
            raise Malformed(number, "this line is not `key: value`. Give it a key, or indent it under one")
        offset += len(line)

    for key, number, start, lines in groups:
        name = (key[1] or key[2] or key[3]).lower()
        if name in entries:
            raise Malformed(number, f"`{name}` is also on line {entries[name].line}. Keep one of them")
        while len(lines) > 1 and (not lines[-1].strip() or lines[-1].startswith("#")):
            lines.pop()
        written = "\n".join(line.rstrip("\r\n") for line in (key.string[key.end() :], *lines[1:]))
        value = _value(name, written, number)
        entries[name] = Entry(value, written.strip(), number, start, start + sum(map(len, lines)))


def _continues(line: str, key: re.Match[str]) -> bool:
    """List items, and the rest of a bracketed or quoted value, may start at the margin."""
    return line.startswith("-") or key.string[key.end() :].lstrip()[:1] in _CLOSERS


def _value(key: str, written: str, line: int) -> Value:
    first, _, rest = written.partition("\n")
    first = first.strip()
    if first and first[0] not in "[{\"'|>&#":
        return _as_written(written)
    indented = re.sub(r"(?m)^[ \t]+", lambda margin: margin[0].expandtabs(4), rest) if "\t" in rest else rest
    try:
        loaded = _load(f"key: {first}\n{indented}\n", line)
    except (yaml.YAMLError, UnicodeError) as error:
        if first and first[0] in _CLOSERS and _CLOSERS[first[0]] not in written.strip()[1:]:
            raise Malformed(line, f"the {first[0]} that opens `{key}` is never closed. Close it") from None
        if first:
            return _as_written(written)
        if _looks_like_key(indented.lstrip().partition("\n")[0]) and len(indented) < len(written) + 4096:
            return _nested(indented, line)
        cause = getattr(error, "problem", None) or "it is not YAML"
        raise Malformed(
            line, f"`{key}` cannot be read: {cause}. Align its lines, or quote the value"
        ) from None
    return loaded["key"] if isinstance(loaded, dict) else ""


def _nested(block: str, line: int) -> Value:
    if block.count("\n") > 200:
        raise Malformed(line, "this block is not valid YAML. Put its values in quotes")
    return {key: entry.value for key, entry in _entries(textwrap.dedent(block), 0, line + 1).items()}


def _as_written(written: str) -> str:
    lines = (re.split(r"(?:^|[ \t])#(?:[ \t]|$)", line, maxsplit=1)[0] for line in written.split("\n"))
    return " ".join(filter(None, map(str.strip, lines)))


def _load(source: str, line: int) -> Value:
    """From parser events, so that an alias or endless nesting is refused before anything is built."""
    events: Iterator[yaml.Event] = yaml.parse(source, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    return _node(next(event for event in events if isinstance(event, yaml.NodeEvent)), events, line, 0)


def _node(event: yaml.Event, events: Iterator[yaml.Event], line: int, depth: int) -> Value:
    if getattr(event, "anchor", None):
        raise Malformed(line, "YAML anchors and aliases are not allowed. Write the value out, or quote it")
    if depth > _MAX_DEPTH:
        raise Malformed(line, f"this value is nested more than {_MAX_DEPTH} deep. Flatten it")
    if isinstance(event, yaml.ScalarEvent):
        return str(event.value)
    items = []
    while not isinstance(inner := next(events), yaml.CollectionEndEvent):
        items.append(_node(inner, events, line, depth + 1))
    if isinstance(event, yaml.SequenceStartEvent):
        return items
    mapping = dict(zip(map(str, items[::2]), items[1::2], strict=True))
    if 2 * len(mapping) != len(items):
        raise Malformed(line, "a key is given twice in this value. Keep one of them")
    return mapping


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.Node:
        # On one line, so that no line of a value can pass for the closing `---`.
        plain = text.isprintable() and text == text.strip()
        return self.represent_scalar("tag:yaml.org,2002:str", text, style=None if plain else '"')

    def represent_words(self, items: list[Any]) -> yaml.Node:
        flat = all(isinstance(item, str) for item in items)
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=flat)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(list, _Dumper.represent_words)


def _dump(values: Mapping[str, object]) -> str:
    from frontmatter.default_handlers import YAMLHandler

    return str(YAMLHandler().export(dict(values), Dumper=_Dumper, sort_keys=False, width=10**9)) + "\n"


def compose(values: Mapping[str, object], body: str) -> str:
    """A new file. Empty values are left out, and the body is kept byte for byte."""
    present = {key: value for key, value in values.items() if value}
    return f"---\n{_dump(present) if present else ''}---\n{body}"


def newline_of(text: str) -> str:
    found = re.search(r"\r\n|\r|\n", text)
    return found[0] if found else "\n"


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
        parent = document.entries.get(under) if under else None
        if under is None:
            text = _set(text, document.entries, document.header_end, key, value)
        elif parent and isinstance(parent.value, dict) and not parent.written.startswith("{"):
            start = parent.start + len(_LINE.findall(text[parent.start : parent.end])[0])
            text = _set(
                text, _entries(text[start : parent.end], start, parent.line + 1), parent.end, key, value
            )
        elif parent and parent.value and not isinstance(parent.value, dict):
            raise Malformed(parent.line, f"`{under}` must be a mapping of keys to text. Make it one")
        else:
            held = parent.value if parent and isinstance(parent.value, dict) else {}
            merged = {name: item for name, item in {**held, key: value}.items() if item is not None}
            text = _set(text, document.entries, document.header_end, under, merged or None)
    return text


def _set(text: str, entries: Mapping[str, Entry], end: int, key: str, value: object) -> str:
    entry, neighbour = entries.get(key), next(iter(entries.values()), None)
    sample = text[neighbour.start : neighbour.end] if neighbour else ""
    margin = sample[: len(sample) - len(sample.lstrip(" \t"))]
    lines = "" if value is None else textwrap.indent(_dump({key: value}), margin)
    start, end = (entry.start, entry.end) if entry else (end, end)
    return text[:start] + lines.replace("\n", newline_of(text)) + text[end:]
