"""Splits a log into JSON records, whether it has one a line or is printed over many lines."""

import io
import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any, BinaryIO

from kb.base.json_shapes import Record
from kb.logs.messages import is_message

MAX_BYTES = 64 * 2**20
BULK_BYTES = 16 * 2**20
_PIECE = 2**20
_decoder = json.JSONDecoder(strict=False)

Line = tuple[int, bytes | None]
Parser = Callable[[bytes], Any]


def parser_for(size: int) -> Parser:
    """Pydantic's parser takes half the time, which repays importing it only on many bytes."""
    if size < BULK_BYTES:
        return json.loads
    from pydantic_core import from_json

    return partial(from_json, cache_strings="keys")


class Records:
    """Yields each record's position and the record, or None in place of one that cannot be read."""

    def __init__(self, stream: BinaryIO, start: int = 0, parse: Parser = json.loads) -> None:
        """`parse` takes the usual line. What it refuses is tried again more leniently."""
        self._parse = parse
        self._stream = stream
        self.end = start
        """Where the last line that was read ends."""
        self.whole_end = start
        """The same, but before a last line that is only half written."""
        self.line = 0
        self.is_document = False
        self.is_one_a_line = True
        """So far, each record's position has been the start of a line."""
        self.fault = ""
        """Why the last record could not be read."""
        self.document_fault = ""

    def __iter__(self) -> Iterator[tuple[int, Record | None]]:
        lines: Iterator[Line] = self._lines(self._stream, self.end)
        if self.end == 0:
            values, lines = self._document(lines)
            if values is not None:
                self.is_document, self.is_one_a_line = True, False
                for index, record in enumerate(_records(values)):
                    self.line, self.fault = index + 1, "not a JSON object"
                    yield index, record
                return
        parse = self._parse
        for position, line in lines:
            self.line += 1
            try:
                value = parse(line or b"")
                if type(value) is not dict:
                    raise ValueError
            except (ValueError, RecursionError):
                yield from self._unusual(position, line)
            else:
                self.whole_end = self.end
                yield position, value

    def _unusual(self, position: int, line: bytes | None) -> Iterator[tuple[int, Record | None]]:
        values: list[Any] = []
        if line is None:
            self.fault, values = "longer than 64 MB", [None]
        else:
            try:
                values = _values(line.decode("utf-8-sig"))
                self.fault = "not a JSON object"
            except (ValueError, RecursionError) as error:
                self.fault = _fault(error)
                values = [None]
        if values != [None] or line is None or line.endswith(b"\n"):
            self.whole_end = self.end
        for index, record in enumerate(_records(values)):
            self.is_one_a_line &= index == 0
            yield position + index, record

    def _lines(self, stream: BinaryIO, position: int) -> Iterator[Line]:
        while line := stream.readline(_PIECE):
            size = len(line)
            whole: bytes | None = line
            if size == _PIECE and not line.endswith(b"\n"):
                size, whole = _long_line(stream, line)
            self.end = position + size
            yield position, whole
            position += size

    def _document(self, lines: Iterator[Line]) -> tuple[list[Any] | None, Iterator[Line]]:
        """The values of a log that is not one record a line. Otherwise None, and its lines."""
        first = next(lines, None)
        while first and first[1] and first[1].isspace():
            self.line, first = self.line + 1, next(lines, None)
        if first is None or first[1] is None or not _opens_document(first[1]):
            return None, chain([first] if first else [], lines)
        data, rest = bytearray(first[1]), []
        for position, line in lines:
            if line is None or len(data) + len(line) > MAX_BYTES:
                self.document_fault = "over 64 MB and not one JSON record a line"
                rest = [(position, line)]
                break
            data += line
        else:
            try:
                return _values(data.decode(json.detect_encoding(data))), lines
            except (ValueError, RecursionError) as error:
                self.document_fault = _fault(error)
                if isinstance(error, json.JSONDecodeError):
                    self.document_fault += f" at line {self.line + error.lineno}, column {error.colno}"
        return None, chain(self._lines(io.BytesIO(data), first[0]), rest, lines)


def _fault(error: Exception) -> str:
    return "not UTF-8" if isinstance(error, UnicodeError) else "not valid JSON"


def _opens_document(line: bytes) -> bool:
    if json.detect_encoding(line).startswith(("utf-16", "utf-32")):
        return True
    if not line[:100].removeprefix(b"\xef\xbb\xbf").lstrip().startswith((b"{", b"[")):
        return False
    try:
        _values(line.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return True
    return False


def _values(text: str) -> list[Any]:
    values, position, gap = [], 0, re.compile(r"[\s,\0]*")
    while (skipped := gap.match(text, position)) and skipped.end() < len(text):
        value, position = _decoder.raw_decode(text, skipped.end())
        values.append(value)
    return values


def _records(values: list[Any]) -> Iterator[Record | None]:
    """A list of messages is one conversation, and any other list holds records."""
    for value in values:
        for item in value if type(value) is list and not _is_conversation(value) else [value]:
            yield {"messages": item} if _is_conversation(item) else item if type(item) is dict else None


def _is_conversation(value: Any) -> bool:
    return type(value) is list and any(map(is_message, value))


def _long_line(stream: BinaryIO, start: bytes) -> tuple[int, bytes | None]:
    """The size of the line that begins with `start`, and the line if it is within the limit."""
    # A file is measured first, so that a line over the limit is never held. A pipe cannot be.
    can_return, pieces, size, piece = stream.seekable(), [start], len(start), start
    while piece and not piece.endswith(b"\n"):
        piece = stream.readline(_PIECE)
        size += len(piece)
        if size > MAX_BYTES:
            pieces.clear()
        elif not can_return:
            pieces.append(piece)
    if size > MAX_BYTES:
        return size, None
    if not can_return:
        return size, b"".join(pieces)
    stream.seek(-size, io.SEEK_CUR)
    return size, stream.read(size)
