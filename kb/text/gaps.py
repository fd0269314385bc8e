"""Finds where two sequences differ, in time that grows about linearly whatever they hold."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

# Steps that one comparison may take. Past them a stretch shows as replaced whole: coarser, and still true.
_EFFORT = 400_000
_SMALL = 10_000


class Gap(NamedTuple):
    """Where two sequences differ."""

    old: range
    new: range


class Matcher:
    """Patience diff with bounded effort. Only small stretches go to difflib, which can take cubic time."""

    def __init__(self) -> None:
        self.effort = _EFFORT

    def gaps(self, old: Sequence[str], new: Sequence[str]) -> list[Gap]:
        found: list[Gap] = []
        waiting = [Gap(range(len(old)), range(len(new)))]
        while waiting:
            gap = _trimmed(old, new, waiting.pop())
            if parts := self._split(old, new, gap):
                waiting += reversed(parts)
            elif gap.old or gap.new:
                found += self._compared(old, new, gap)
        return found

    def _split(self, old: Sequence[str], new: Sequence[str], gap: Gap) -> list[Gap]:
        """Cut a large stretch at the items that occur once on each side, and in the same order."""
        if len(gap.old) * len(gap.new) <= _SMALL or self.effort <= 0:
            return []
        self.effort -= len(gap.old) + len(gap.new)
        in_new = _places_of_unique(new, gap.new)
        pairs = [(at, in_new[item]) for item, at in _places_of_unique(old, gap.old).items() if item in in_new]
        if not pairs:
            return []
        edges = [(gap.old.start - 1, gap.new.start - 1), *_rising(pairs), (gap.old.stop, gap.new.stop)]
        return [
            Gap(range(old_from + 1, old_to), range(new_from + 1, new_to))
            for (old_from, new_from), (old_to, new_to) in pairwise(edges)
            if old_to - old_from > 1 or new_to - new_from > 1
        ]

    def _compared(self, old: Sequence[str], new: Sequence[str], gap: Gap) -> list[Gap]:
        size = len(gap.old) * len(gap.new)
        if not 1 < size <= min(_SMALL, self.effort):
            return [gap]
        self.effort -= size + 50
        sides = old[gap.old.start : gap.old.stop], new[gap.new.start : gap.new.stop]
        return [
            Gap(gap.old[old_from:old_to], gap.new[new_from:new_to])
            for tag, old_from, old_to, new_from, new_to in SequenceMatcher(
                lambda item: not item, *sides, autojunk=False
            ).get_opcodes()
            if tag != "equal"
        ]


def _trimmed(old: Sequence[str], new: Sequence[str], gap: Gap) -> Gap:
    old_from, old_to, new_from, new_to = gap.old.start, gap.old.stop, gap.new.start, gap.new.stop
    while old_from < old_to and new_from < new_to and old[old_from] == new[new_from]:
        old_from, new_from = old_from + 1, new_from + 1
    while old_from < old_to and new_from < new_to and old[old_to - 1] == new[new_to - 1]:
        old_to, new_to = old_to - 1, new_to - 1
    return Gap(range(old_from, old_to), range(new_from, new_to))


def _places_of_unique(items: Sequence[str], within: range) -> dict[str, int]:
    counts = Counter(items[within.start : within.stop])
    return {items[at]: at for at in within if counts[items[at]] == 1}


def _rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest selection of the pairs in which the second number rises."""
    ends: list[int] = []
    lengths = []
    for _, value in pairs:
        length = bisect_left(ends, value)
        ends[length : length + 1] = [value]
        lengths.append(length)
    chosen, wanted = [], len(ends) - 1
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == wanted:
            chosen.append(pair)
            wanted -= 1
    return chosen[::-1]
