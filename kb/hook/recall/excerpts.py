"""Picks the part of a long passage that has most to do with the prompt."""

import re
from collections.abc import Callable

from kb.hook.recall.phrases import size

Weigher = Callable[[list[str]], list[float]]


def excerpt(text: str, room: int, weights_in: Weigher) -> str:
    """The run of lines or sentences, of at most `room` bytes, that weighs most."""
    if size(text) <= room:
        return text
    pieces = [
        piece
        for line in text.splitlines(keepends=True)
        for piece in (re.split(r"(?<=[.!?] )|(?<=。)", line) if size(line) > room // 2 else [line])
    ]
    weights, sizes = weights_in(pieces), list(map(size, pieces))
    best, span = -1.0, (0, 0)
    stop, used, weight = 0, 0, 0.0
    for start in range(len(pieces)):
        while stop < len(pieces) and (stop <= start or used + sizes[stop] <= room):
            used, weight, stop = used + sizes[stop], weight + weights[stop], stop + 1
        # Of equal runs, one that opens with what matters has most room for what follows it.
        score = weight + 0.01 if weights[start] else weight
        if score > best + 1e-6:
            best, span = score, (start, stop)
        used, weight = used - sizes[start], weight - weights[start]
    chosen = "".join(pieces[slice(*span)])
    if size(chosen) > room:
        return _heaviest_words(chosen, room, weights_in)
    return chosen


def _heaviest_words(sentence: str, room: int, weights_in: Weigher) -> str:
    encoded, step = sentence.encode(), max(room // 2, 1)
    starts = range(0, len(encoded), step)
    windows = [encoded[start : start + room - size("……")].decode(errors="ignore") for start in starts]
    return f"…{heaviest(windows, weights_in)}…"


def heaviest(texts: list[str], weights_in: Weigher) -> str:
    weights = weights_in(texts)
    return texts[weights.index(max(weights))]
