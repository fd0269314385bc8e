"""Finds a reviewer's quote in the run that it cites."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Literal, NamedTuple

from kb.runs.run import Run
from kb.text.sentences import sentence_spans
from kb.text.words import searchable, words_of

Source = Literal["request", "command", "answer", "output"]

_FEWEST_WORDS = 3
_STRAIGHT = str.maketrans("‘’‚ʼ“”„", "''''\"\"\"")


class Found(NamedTuple):
    text: str
    """The quote exactly as it stands in the run."""
    source: Source


def locate_quote(run: Run, quote: str) -> Found | None:
    """Where `quote` stands in `run`, whatever its white space, Unicode form, quotation marks and case.

    A word or two show nothing by themselves, so they come with their sentence.
    """
    for source, text in _fields(run):
        if span := span_of(text, quote):
            is_short = len(words_of(searchable(quote))) < _FEWEST_WORDS
            start, end = sentence_around(text, span) if is_short else span
            return Found(text[start:end], source)
    return None


def sentence_around(text: str, span: tuple[int, int]) -> tuple[int, int]:
    """`span`, widened to whole sentences."""
    touched = [each for each in sentence_spans(text) if each[0] < span[1] and span[0] < each[1]] or [span]
    return min(span[0], touched[0][0]), max(span[1], touched[-1][1])


def span_of(text: str, quote: str) -> tuple[int, int] | None:
    """The first place where `quote` stands in `text` without starting or ending inside a word."""
    wanted = _folded(quote)
    start = text.find(quote := quote.strip())
    if wanted and start >= 0 and _is_whole(text, start, start + len(quote)):
        return start, start + len(quote)
    folded = _folded(text)
    at = folded.find(wanted) if wanted else -1
    if at < 0:
        return None
    lengths = {character: len(_folded(character)) for character in set(text)}
    ends = list(accumulate(map(lengths.__getitem__, text)))
    while at >= 0:
        start, end = bisect_right(ends, at), bisect_right(ends, at + len(wanted) - 1) + 1
        if _is_whole(text, start, end):
            return start, end
        at = folded.find(wanted, at + len(wanted))
    return None


def _fields(run: Run) -> Iterator[tuple[Source, str]]:
    yield "request", run.request
    yield from (("command", tool.input) for tool in run.tools)
    yield "answer", run.answer
    yield from (("output", tool.output) for tool in run.tools)


def _folded(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold()).translate(
            _STRAIGHT
        )
    return "".join(text.lower().split())


def _is_whole(text: str, start: int, end: int) -> bool:
    """False for "safe to run" inside "unsafe to run", and for "is 20" inside "is 200"."""
    edges = (text[at - 1 : at + 1] for at in (start, end) if 0 < at < len(text))
    return not any(edge.isalnum() and edge.isascii() for edge in edges)
