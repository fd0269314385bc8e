"""python-frontmatter's YAML handler, set up so that every scalar stays the text that was written."""

import re
from typing import Any, NamedTuple, TypeAlias

import yaml
from frontmatter.default_handlers import YAMLHandler

from kb.base.errors import Invalid

Value: TypeAlias = "str | list[Value] | dict[str, Value]"
_MAX_DEPTH = 16


class Malformed(Invalid):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")
        self.line, self.cause = line, cause


class Pair(NamedTuple):
    """A top-level key, its value, and the index of the line that it stands on."""

    key: str
    value: Value
    row: int


class _Loader(yaml.CBaseLoader):
    """Builds from libyaml's events, so that an alias or endless nesting is refused before anything is built."""

    def get_single_data(self) -> list[Pair]:
        _stream, _document, root = self.get_event(), self.get_event(), self.get_event()
        if not isinstance(root, yaml.MappingStartEvent) or root.flow_style:
            raise yaml.YAMLError("not lines of `key: value`")
        pairs = []
        while not isinstance(key := self.get_event(), yaml.MappingEndEvent):
            line = key.start_mark.line if key and key.start_mark else 0
            pairs.append(Pair(str(self._value(key, 1)), self._value(self.get_event(), 1), line))
        _document_end, after = self.get_event(), self.get_event()
        if not isinstance(after, yaml.StreamEndEvent):
            raise yaml.YAMLError("more than one document")
        return pairs

    def _value(self, event: Any, depth: int) -> Value:
        if event.anchor:
            raise Invalid("YAML anchors and aliases are not allowed. Write the value out, or quote it")
        if depth > _MAX_DEPTH:
            raise Invalid(f"this value is nested more than {_MAX_DEPTH} deep. Flatten it")
        if isinstance(event, yaml.ScalarEvent):
            return str(event.value)
        items = []
        while not isinstance(inner := self.get_event(), yaml.CollectionEndEvent):
            items.append(self._value(inner, depth + 1))
        if isinstance(event, yaml.SequenceStartEvent):
            return items
        mapping = dict(zip(map(str, items[::2]), items[1::2], strict=True))
        if 2 * len(mapping) != len(items):
            raise Invalid("a key is given twice in this value. Keep one of them")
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

HANDLER = YAMLHandler(re.compile(r"(?:\A\ufeff?[\r\n]*---|(?<=[\r\n])(?:---|\.\.\.))[ \t]*(?:\r\n|\r|\n|\Z)"))
"""Used directly, since `frontmatter.loads` and `dumps` strip the body and change its line endings."""


def load(source: str) -> list[Pair]:
    """Raises YAMLError where YAML refuses the text, and Invalid where kb does."""
    pairs: list[Pair] = HANDLER.load(source, Loader=_Loader)
    return pairs


def dump(values: dict[str, object]) -> str:
    return f"{HANDLER.export(values, Dumper=_Dumper, sort_keys=False, width=10**9)}\n"
