"""Cuts a long note into the passages that are searched, and given, one at a time."""

from collections.abc import Iterator

LONGEST = 1400
_BREAKS = ("\n#", "\n\n", "\n", ". ", "。", " ")


def passages(body: str) -> Iterator[tuple[int, int]]:
    """Where each starts and stops: before a heading if possible, else at a paragraph, line or sentence."""
    start = 0
    while len(body) - start > LONGEST:
        stop = start + LONGEST
        for mark in _BREAKS:
            if (found := body.rfind(mark, start + LONGEST // 4, stop)) > 0:
                stop = found + 1
                break
        yield start, stop
        start = stop
    yield start, len(body)
