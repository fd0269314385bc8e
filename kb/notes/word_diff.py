"""What an edit changes, by line and by word, ready to be shown. Its text is already printable."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from kb.base.display import counted, printable
from kb.notes.change import Edit
from kb.text.gaps import Matcher

CONTEXT_LINES = 3
CONTEXT_CHARACTERS = 300
# Scripts written without spaces are compared character by character: Thai, Lao, kana and Han.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
# Accents, vowel signs, skin tones and joined emoji stay with what they modify.
_MODIFIERS = (
    "\u0300-\u036f\u0900-\u0dff\u0e31\u0e34-\u0e3a\u0e47-\u0e4e\u3099\u309a\ufe0f\U0001f3fb-\U0001f3ff"
)
_WORD = rf"\n| +|(?:[^\W{_UNSPACED}]++|.)(?>(?:[{_MODIFIERS}]++[^\W{_UNSPACED}]*+|[\u200c\u200d].)*)"
_LEAST_IN_COMMON = 0.25


class Span(NamedTuple):
    text: str
    mark: Literal["plain", "changed", "skipped"] = "plain"


class Row(NamedTuple):
    kind: Literal["same", "removed", "added", "skipped"]
    old: int | None
    new: int | None
    spans: Sequence[Span]


@dataclass(frozen=True)
class FileDiff:
    path: str
    rows: list[Row]
    remark: str = ""
    """What the rows cannot show."""

    @property
    def added(self) -> int:
        return sum(row.kind == "added" for row in self.rows)

    @property
    def removed(self) -> int:
        return sum(row.kind == "removed" for row in self.rows)


def word_diff(edit: Edit) -> FileDiff:
    before, after = edit.before or b"", edit.after or b""
    if b"\0" in before or b"\0" in after:
        return FileDiff(edit.path, [], "This is a binary file.")
    old, new = _lines(before), _lines(after)
    words = Matcher()
    rows: list[Row] = []
    old_at = new_at = 0
    for gap in Matcher().gaps(old, new):
        rows += _context(old, range(old_at, gap.old.start), new_at - old_at)
        removed, added = _marked(old[gap.old.start : gap.old.stop], new[gap.new.start : gap.new.stop], words)
        rows += [Row("removed", at + 1, None, spans) for at, spans in zip(gap.old, removed, strict=True)]
        rows += [Row("added", None, at + 1, spans) for at, spans in zip(gap.new, added, strict=True)]
        old_at, new_at = gap.old.stop, gap.new.stop
    if not rows:
        unseen = "Only line endings or a byte order mark change." if before != after else "No text changes."
        return FileDiff(edit.path, [], unseen)
    rows += _context(old, range(old_at, len(old)), new_at - old_at)
    endings_change = before and after and (b"\r\n" in before) != (b"\r\n" in after)
    return FileDiff(edit.path, rows, "The line endings change too." if endings_change else "")


def _lines(content: bytes) -> list[str]:
    text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def _context(lines: list[str], same: range, shift: int) -> Iterator[Row]:
    """The unchanged lines next to a change, and a count of the others."""

    def rows(part: range) -> Iterator[Row]:
        return (Row("same", at + 1, at + shift + 1, _shortened(_shown(lines[at]))) for at in part)

    head = CONTEXT_LINES if same.start or shift else 0
    tail = CONTEXT_LINES if same.stop < len(lines) else 0
    skipped = len(same) - head - tail
    if skipped <= CONTEXT_LINES:
        yield from rows(same)
        return
    yield from rows(same[:head])
    yield Row("skipped", None, None, [Span(counted(skipped, "unchanged line"), "skipped")])
    yield from rows(same[len(same) - tail :])


def _shown(text: str) -> str:
    return text if text.isascii() and text.isprintable() else printable(text)


def _shortened(unchanged: str) -> list[Span]:
    skipped = len(unchanged) - 2 * CONTEXT_CHARACTERS
    if skipped < CONTEXT_CHARACTERS:
        return [Span(unchanged)]
    notice = Span(f" … {counted(skipped, 'unchanged character')} … ", "skipped")
    return [Span(unchanged[:CONTEXT_CHARACTERS]), notice, Span(unchanged[-CONTEXT_CHARACTERS:])]


def _marked(old: list[str], new: list[str], matcher: Matcher) -> list[list[list[Span]]]:
    """The spans of each line on both sides. Words are compared across lines, so rewrapping marks nothing."""
    sides = [[_shown(line) for line in lines] for lines in (old, new)]
    if old and new and matcher.effort > 0:
        before, after = ("\n".join(lines) for lines in sides)
        start, end = _common_ends(before, after)
        middles = [text[start : len(text) - end] for text in (before, after)]
        if sum(map(len, middles)) <= matcher.effort:
            old_words, new_words = (re.findall(_WORD, middle) for middle in middles)
            gaps = matcher.gaps(*([word.strip() for word in words] for words in (old_words, new_words)))
            changed = sum(len(word) for gap in gaps for word in old_words[gap.old.start : gap.old.stop])
            # Marking nearly every word of a rewritten passage would only be noise.
            if len(before) - changed >= _LEAST_IN_COMMON * min(len(before), len(after)):
                head, tail = before[:start], before[len(before) - end :]
                return [
                    _by_line(head, old_words, [gap.old for gap in gaps], tail),
                    _by_line(head, new_words, [gap.new for gap in gaps], tail),
                ]
    return [[[Span(line)] for line in lines] for lines in sides]


def _common_ends(old: str, new: str) -> tuple[int, int]:
    """How many characters at each end need no comparison by word. It stops well short of any change."""
    step, limit = 64, min(len(old), len(new))
    start = end = 0
    while start + 2 * step <= limit and old[start : start + 2 * step] == new[start : start + 2 * step]:
        start += step
    while start + end + 2 * step <= limit and (
        old[-end - 2 * step : len(old) - end] == new[-end - 2 * step : len(new) - end]
    ):
        end += step
    return start, end


def _by_line(head: str, words: list[str], changes: list[range], tail: str) -> list[list[Span]]:
    pieces: list[Span] = []
    at = 0
    for change in changes:
        between = "".join(words[at : change.start])
        # A lone space between two changed words reads better as part of one change.
        pieces.append(Span(between, "changed" if pieces and between == " " else "plain"))
        pieces.append(Span("".join(words[change.start : change.stop]), "changed"))
        at = change.stop
    pieces = [Span(head), *pieces, Span("".join(words[at:])), Span(tail)]
    lines: list[list[Span]] = [[]]
    for mark, run in groupby(filter(lambda piece: piece.text, pieces), key=lambda piece: piece.mark):
        for number, text in enumerate("".join(piece.text for piece in run).split("\n")):
            if number:
                lines.append([])
            if text:
                lines[-1] += [Span(text, mark)] if mark == "changed" else _shortened(text)
    return lines
