"""Finds the notes whose texts are equal, and those that share many words."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from kb.index.index import Indexed
from kb.text.comparison import are_similar, canonical, content_words

MOST_MERGED = 10
_LONGEST_COMPARED = 4000
"""Longer notes are merged only with exact copies."""
_KEYS_A_NOTE, _NEIGHBOURS_A_KEY = 3, 6


def text_of(note: Indexed) -> str:
    return note.body or note.description


def wording(text: str) -> tuple[str, ...]:
    """The same for equal texts. A merge removes a file, so code and paths must be equal to the letter."""
    if len(text) > _LONGEST_COMPARED:
        return (text.strip(),)
    names = (
        word.strip("*\"'(),;:!?.") for word in text.replace("`", " ").split() if "/" in word or "_" in word
    )
    return canonical(text), *re.split("```|~~~", text)[1::2], *names


def joinable(
    notes: Sequence[Indexed], may_join: Callable[[Indexed, Indexed], bool]
) -> Iterator[list[Indexed]]:
    """Groups of `notes` in which every two may be joined."""
    groups: list[list[Indexed]] = []
    for note in notes:
        for group in groups[-_NEIGHBOURS_A_KEY:]:
            if len(group) < MOST_MERGED and all(may_join(other, note) for other in group):
                group.append(note)
                break
        else:
            groups.append([note])
    return (group for group in groups if len(group) > 1)


def similar_pairs(notes: Sequence[Indexed]) -> Iterator[tuple[Indexed, Indexed]]:
    """Each note with the first earlier one that it is similar to."""
    words = _words(notes)
    # Comparing every pair would take quadratic time, so a note meets only a few that share its rarest words.
    having: dict[str, list[int]] = defaultdict(list)
    for at, keys in enumerate(_rarest_shared(words)):
        near = (other for key in keys for other in having[key][-_NEIGHBOURS_A_KEY:])
        if (
            other := next((other for other in near if are_similar(words[at], words[other])), None)
        ) is not None:
            yield notes[at], notes[other]
        for key in keys:
            having[key].append(at)


def by_topic(notes: Sequence[Indexed]) -> list[Indexed]:
    """In an order that puts notes with the same rare words next to each other."""
    keys = dict(zip((note.path for note in notes), _rarest_shared(_words(notes)), strict=True))
    return sorted(notes, key=lambda note: keys[note.path])


def _words(notes: Sequence[Indexed]) -> list[frozenset[str]]:
    return [content_words(text_of(note)[:_LONGEST_COMPARED]) for note in notes]


def _rarest_shared(words: list[frozenset[str]]) -> list[list[str]]:
    frequency = Counter(chain.from_iterable(words))
    shared = (sorted((frequency[word], word) for word in each if frequency[word] > 1) for each in words)
    return [[word for _, word in each[:_KEYS_A_NOTE]] for each in shared]
