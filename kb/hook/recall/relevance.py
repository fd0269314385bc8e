"""Which notes a prompt is about, and whether it is about any.

BM25 only proposes passages: its scores mean nothing by themselves, least of all among three notes. Each is then
weighed by how much of the prompt it accounts for, and given only if that is more than chance would bring.
The numbers were chosen with tests/benchmarks/recall.py.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from math import log
from typing import NamedTuple

from kb.base.place import Place
from kb.hook.recall.weak_words import EMPTY, is_vague
from kb.index.index import Index, Indexed, Passage
from kb.index.word_counts import Counts, counts_in
from kb.text.words import searchable, words_of

_PROMPT_EDGE = 1500
"""Of a long prompt only this many characters at each end are read: the middle is usually pasted."""
_MOST_TERMS, _MOST_POSTINGS, _MOST_PASSAGES = 96, 1000, 20

# A word weighs 1 at most: when it is telling, few notes have it, and it stands in a heading or a keyword.
_VAGUE = 0.25
_COMMON_LOSS = 0.35
_IN_SHORT_BODY, _IN_LONG_BODY, _PER_REPEAT = 0.75, 0.45, 0.15

_BAR, _BAR_AMONG_FEW, _MANY_NOTES = 0.46, 0.36, 16
_BAR_GROWTH = 0.45
_SHARE_OF_BAR, _SHARE_OF_BEST = 0.6, 0.35
"""Once one passage has passed its bar, what each further one must weigh."""


class Relevant(NamedTuple):
    note: Indexed
    start: int
    stop: int
    """The part of its body that is most relevant."""


class Topic:
    """The words of a prompt that say what it is about, and their weights."""

    def __init__(self, prompt: str) -> None:
        if len(prompt) > 2 * _PROMPT_EDGE:
            prompt = f"{prompt[:_PROMPT_EDGE]}\n{prompt[-_PROMPT_EDGE:]}"
        said = [word for word in words_of(searchable(prompt)) if word not in EMPTY and len(word) < 60]
        # A request stands at the start or the end of a prompt, so words are taken from both ends inwards.
        inwards = dict.fromkeys(word for pair in zip(said, reversed(said), strict=True) for word in pair)
        self._vague = set(filter(is_vague, inwards))
        words = sorted(inwards, key=self._vague.__contains__)[:_MOST_TERMS]
        self.weights = {word: _VAGUE if word in self._vague else 1.0 for word in words}

    def weights_in(self, texts: Sequence[str]) -> list[float]:
        found = counts_in(list(self.weights), [("", searchable(text)) for text in texts])
        return [self.weight_of(counts, 0) for counts in found]

    def weight_of(self, counts: Counts, body_length: int) -> float:
        in_body = max(_IN_SHORT_BODY - body_length / 4000, _IN_LONG_BODY)
        return sum(
            self.weights[word] * (1 if in_heading else min(in_body + _PER_REPEAT * (times - 1), 1))
            for word, (in_heading, times) in counts.items()
        )

    def is_met_by(self, counts: Counts) -> bool:
        """Vague words alone count only where they are most of the prompt, as in "start the app"."""
        if counts.keys() - self._vague:
            return True
        met = sum(self.weights[word] for word in counts)
        return len(counts) > 1 and met > 0.6 * sum(self.weights.values())

    def bar(self, body_length: int, notes: int) -> float:
        """The weight that is more than chance. Chance grows with the prompt, the passage and the number of notes."""
        base = _BAR_AMONG_FEW + (_BAR - _BAR_AMONG_FEW) * min(notes / _MANY_NOTES, 1)
        # A one-line note could never account for much of a long prompt.
        return float(base * min(sum(self.weights.values()), 8 + body_length / 40) ** _BAR_GROWTH)


class _Found(NamedTuple):
    passage: Passage
    found_in: Index
    note_id: int


def relevant(indexes: Sequence[Index], place: Place, topic: Topic) -> Iterator[Relevant]:
    """Best first. Words that many of the notes have lose weight in `topic`."""
    words = list(topic.weights)
    found = [
        _Found(index.passage(match), index, match.note_id)
        for index in indexes
        for match in islice(index.matches(words, place, _MOST_POSTINGS), _MOST_PASSAGES)
    ]
    if not found:
        return
    all_counts = counts_in(words, [(each.passage.heading, each.passage.body) for each in found])
    for word, passages in Counter(word for counts in all_counts for word in counts).items():
        topic.weights[word] *= 1 - _COMMON_LOSS * min(log(passages, _MOST_PASSAGES), 1)

    notes = sum(index.count(place, _MANY_NOTES) for index in indexes)
    weighed = []
    for each, counts in zip(found, all_counts, strict=True):
        if topic.is_met_by(counts):
            length = len(each.passage.body)
            weighed.append((topic.weight_of(counts, length), topic.bar(length, notes), each))
    best = max((weight for weight, bar, _ in weighed if weight >= bar), default=0)
    if not best:
        return
    for weight, bar, each in sorted(weighed, key=lambda scored: -scored[0] / scored[1]):
        if weight >= max(bar * _SHARE_OF_BAR, best * _SHARE_OF_BEST):
            yield Relevant(each.found_in.by_id(each.note_id), each.passage.start, each.passage.stop)
