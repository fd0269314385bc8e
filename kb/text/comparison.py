"""Whether two texts are equal, or share many words. Whether they mean the same is for a model to judge."""

import hashlib
import re
from functools import lru_cache

from kb.text.lead_ins import without_lead_in
from kb.text.sentences import sentences
from kb.text.words import COMMON, composed, searchable, words_of

_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_)([^\s*_][^*\n]{0,300}?)(?<!\s)\1(?![\w*])")
_UNSPACED = re.compile(r" ?([^\x00-\u2e7f]) ?")
_IGNORED = str.maketrans("—–", "  ", "`'’‘\"“”„«»「」。、，！？¿¡…")
_SIMILAR_SHARE = 0.5


def canonical(text: str) -> str:
    """`text` without its case, spacing, prose punctuation, Markdown and lead-ins."""
    return " ".join(canonical_sentences(text))


def canonical_sentences(text: str) -> list[str]:
    return [form for sentence in sentences(composed(text)) if (form := _canonical_sentence(sentence))]


def equal(first: str, second: str) -> bool:
    return canonical(first) == canonical(second)


def says(note: str, lesson: str) -> bool:
    """Whether `note` equals `lesson`, or has each of its sentences."""
    held, wanted = canonical_sentences(note), canonical_sentences(lesson)
    return bool(wanted) and (" ".join(held) == " ".join(wanted) or set(wanted) <= set(held))


def fingerprint(text: str) -> str:
    """A hash that equal texts share."""
    return hashlib.sha256(canonical(text).encode(errors="replace")).hexdigest()[:32]


def content_words(text: str) -> frozenset[str]:
    return frozenset(words_of(searchable(without_lead_in(text)))) - COMMON


def are_similar(first: frozenset[str], second: frozenset[str]) -> bool:
    """Whether two texts, given by their `content_words`, have at least half of all their words in common."""
    shared = len(first & second)
    return shared >= max(2, _SIMILAR_SHARE * (len(first) + len(second) - shared))


def _canonical_sentence(sentence: str) -> str:
    if "*" in sentence or "_" in sentence:
        sentence = _EMPHASIS.sub(r"\2", sentence)
    plain = without_lead_in(sentence).translate(_IGNORED)
    form = " ".join([_canonical_word(word) for word in plain.split() if word not in ("-", ",", ";", ":")])
    return form if form.isascii() else _UNSPACED.sub(r"\1", form)


@lru_cache(maxsize=4096)
def _canonical_word(word: str) -> str:
    # Signs that stand alone or inside a word count, as in `git add .` and 3.11, and so does a flag's case.
    bare = word.lstrip("(").rstrip(").,;:!?") or word[0]
    return bare if bare.startswith("-") else bare.casefold()
