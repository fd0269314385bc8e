"""Edits JSON as text, so that comments, spacing and order stay, and a removal undoes an insertion exactly."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Keys = Sequence[str | int]
_STRING = r'"(?>(?:[^"\\\n]|\\.)*)"?'
_COMMENT = r"//[^\r\n]*+|/\*(?>(?:[^*]|\*(?!/))*)(?:\*/)?"
_SPACE = re.compile(r"[ \t\r\n]*")
_decoder = json.JSONDecoder()


class _Item(NamedTuple):
    key: str | int
    start: int
    value: int
    end: int


class JsonText:
    """`comments` and `trailing_commas` say what the file's own reader accepts."""

    def __init__(self, text: str, *, comments: bool, trailing_commas: bool) -> None:
        """Raises json.JSONDecodeError."""
        self._comments, self._trailing_commas = comments, trailing_commas
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._load(text)

    def get(self, keys: Keys) -> Any:
        """None where there is nothing."""
        found = self.value
        for key in keys:
            if not (isinstance(found, list) and isinstance(key, int)) and not isinstance(found, dict):
                return None
            found = found.get(key) if isinstance(found, dict) else found[int(key)]
        return found

    def put(self, keys: Keys, value: Any) -> None:
        """Replace or add an item of a container that exists. A list's next index appends."""
        opening, items, closing = self._container(keys[:-1])
        old = next((item for item in reversed(items) if item.key == keys[-1]), None)
        whole = self.text.strip()
        is_one_line_file = "\n" not in whole and whole != "{}"
        inline = "\n" not in self.text[opening:closing] and (bool(items) or is_one_line_file)
        if old:
            self._splice(
                (old.value, old.end, self._written(value, None if inline else self._indent(old.start)))
            )
            return
        outer = self._indent(opening)
        on_own_line = items and "\n" in self.text[opening : items[-1].start]
        if inline:
            indent, gap = None, " " if items else ""
        else:
            indent = self._indent(items[-1].start) if on_own_line else outer + self._step()
            gap = self._newline + indent
        label = f"{json.dumps(keys[-1])}: " if isinstance(keys[-1], str) else ""
        added = gap + label + self._written(value, indent)
        # After any comment on the last item's line, which stays with that item.
        at = len(self.text[:closing].rstrip())
        if not items:
            if not inline and at == closing:
                added += self._newline + outer
            self._splice((at, at, added))
        elif self._comma_after(items[-1]):
            self._splice((at, at, f"{added},"))
        else:
            self._splice((at, at, added), (items[-1].end, items[-1].end, ","))

    def remove(self, keys: Keys) -> None:
        opening, items, closing = self._container(keys[:-1])
        position = max(position for position, item in enumerate(items) if item.key == keys[-1])
        item, comma = items[position], self._comma_after(items[position])
        start = len(self.text[: item.start].rstrip())
        shares_line = self.text[comma or item.end :].partition("\n")[0].strip(", \t\r")
        if (
            shares_line
            and self.text[start - 1] != self._plain[start - 1] == " "
            and "\n" in self.text[start : item.start]
        ):
            start = item.start  # Or what follows would join the line before, which may end in a comment.
        cuts = [(comma, comma + 1, "")] if comma else []
        cuts.append((start, item.end, ""))
        if not comma and position and (before := self._comma_after(items[position - 1])):
            cuts.append((before, before + 1, ""))
        rest = self.text[opening + 1 : start] + self.text[item.end : closing]
        self._splice(*([(opening + 1, closing, "")] if len(items) == 1 and not rest.strip() else cuts))

    def _load(self, text: str) -> None:
        self.text = text
        # Blanked and not removed, so that every position is the same in all three.
        plain = re.sub("^\ufeff", " ", text)
        if self._comments:
            plain = re.sub(f"{_STRING}|{_COMMENT}", _blanked, plain)
        self._with_commas = plain
        if self._trailing_commas:
            plain = re.sub(rf"{_STRING}|,(?=\s*+[\]}}])", _blanked, plain)
        self._plain = plain
        self.value = json.loads(plain)

    def _splice(self, *changes: tuple[int, int, str]) -> None:
        """The last in the text first."""
        text = self.text
        for start, end, new in changes:
            text = text[:start] + new + text[end:]
        self._load(text)

    def _skip(self, at: int) -> int:
        found = _SPACE.match(self._plain, at)
        return found.end() if found else at

    def _container(self, keys: Keys) -> tuple[int, list[_Item], int]:
        opening = self._skip(0)
        items, closing = self._items(opening)
        for key in keys:
            opening = next(item.value for item in reversed(items) if item.key == key)
            items, closing = self._items(opening)
        return opening, items, closing

    def _items(self, opening: int) -> tuple[list[_Item], int]:
        items: list[_Item] = []
        start = self._skip(opening + 1)
        while self._plain[start] not in "]}":
            key, value = len(items), start
            if self._plain[opening] == "{":
                key, colon = _decoder.raw_decode(self._plain, start)
                value = self._skip(self._skip(colon) + 1)
            _, end = _decoder.raw_decode(self._plain, value)
            items.append(_Item(key, start, value, end))
            after = self._skip(end)
            start = self._skip(after + (self._plain[after] == ","))
        return items, start

    def _comma_after(self, item: _Item) -> int | None:
        found = re.compile(r"\s*+,").match(self._with_commas, item.end)
        return found.end() - 1 if found else None

    def _indent(self, at: int) -> str:
        line = self.text[self.text.rfind("\n", 0, at) + 1 : at]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _step(self) -> str:
        found = re.search(r'^([ \t]++)"', self._plain, re.MULTILINE)
        return self._indent(found.end() - 1) or "  " if found else "  "

    def _written(self, value: Any, indent: str | None) -> str:
        if indent is None:
            return json.dumps(value, ensure_ascii=False)
        return json.dumps(value, indent=self._step(), ensure_ascii=False).replace(
            "\n", self._newline + indent
        )


def _blanked(found: re.Match[str]) -> str:
    token = found[0]
    is_unclosed = token.startswith("/*") and (len(token) < 4 or not token.endswith("*/"))
    return token if token[0] == '"' or is_unclosed else re.sub(r"[^\r\n]", " ", token)
