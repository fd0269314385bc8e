"""Takes the words that a person edited out of a lesson out of the rest of its file, and out of its name."""

import re
import unicodedata

from kb.notes import front_matter
from kb.notes.note import Note, read_note, summary
from kb.notes.note_text import KeyValue, with_keys
from kb.text.words import COMMON, searchable, words_of

_SHORTEST_PART, _LONGEST_PART = 4, 48


class EditedOut:
    """The words that an edit took out of any part of a note, and left neither in its body nor anywhere new."""

    def __init__(self, old: Note, new: Note) -> None:
        parts = list(zip(_words_by_part(old), _words_by_part(new), strict=True))
        self._kept = _words(new.body).union(*(after - before for before, after in parts))
        self._gone = set().union(*(before - after for before, after in parts)) - self._kept - COMMON

    def are_in(self, text: str) -> bool:
        """Also at the start or the end of a longer word, as `acme` is in `acmecorp`."""
        return any(
            word in self._gone
            or any(
                word[:size] in self._gone or word[-size:] in self._gone
                for size in range(_SHORTEST_PART, min(len(word), _LONGEST_PART))
            )
            for word in _words(text) - self._kept
        )


def without_old_words(old: Note, new: Note) -> str:
    """The text of `new`. A value that the person typed in this edit stays as it is."""
    gone = EditedOut(old, new)
    keys: dict[str, KeyValue] = {}
    if new.description == old.description and "description" in front_matter.parse(new.text).entries:
        if gone.are_in(new.description):
            keys["description"] = summary(new.body) if new.kind == "skill" else ""
        elif new.body != old.body and old.description == summary(old.body):
            keys["description"] = summary(new.body)
    if new.term == old.term and gone.are_in(new.term):
        keys["term"] = ""
    for key, before, after in (
        ("keywords", old.keywords, new.keywords),
        ("links", old.links, _listed_links(new)),
        ("paths", old.paths, new.paths),
    ):
        if stale := {item for item in set(before) & set(after) if gone.are_in(item)}:
            keys[key] = tuple(item for item in after if item not in stale)
    rests_on = tuple(
        item
        for item in new.depends_on
        if item not in old.depends_on or not gone.are_in(f"{item.path} {item.contains}")
    )
    if rests_on != new.depends_on:
        keys["depends_on"] = rests_on
    guards = tuple(each for each in new.guards if each not in old.guards or not gone.are_in(" ".join(each)))
    if guards != new.guards:
        keys["guards"] = guards
    return with_keys(new.kind, new.text, keys)


def _listed_links(note: Note) -> tuple[str, ...]:
    head = note.text[: front_matter.parse(note.text).body_start]
    return read_note(note.path, head.encode()).links


def _words_by_part(note: Note) -> list[set[str]]:
    return [_words(part) for part in (note.body, note.description, note.term, " ".join(note.keywords))]


def _words(text: str) -> set[str]:
    """As a text has them, and as a file's name does: without apostrophes or accents."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    in_ascii = plain.encode("ascii", "ignore").decode()
    return set(words_of(searchable("\n".join([plain, re.sub("['’]", "", plain), in_ascii]))))
