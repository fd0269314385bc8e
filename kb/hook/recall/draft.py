"""The text for an agent while it is being filled. Nothing is added that would take it past its size.

Each thing that is given has a number, its mark. A session keeps the marks, so that nothing is given twice.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple
from zlib import crc32

from kb.hook.recall import excerpts, phrases
from kb.hook.recall.instructions import Instructions
from kb.hook.recall.phrases import size
from kb.hook.recall.relevance import Relevant, Topic
from kb.index.index import Indexed
from kb.index.verdicts import Judge
from kb.text.words import folded

_SMALLEST_PART = 160
_MOST_NOTICES = 3


class Context(NamedTuple):
    text: str
    """Empty where there is nothing to give."""
    notes: list[Indexed]
    """Those given in full or in part, and the skills named for a prompt."""
    marks: list[int]
    """To add to `given` for the session's later prompts."""
    refresh_due: bool
    """Whether the index may be behind the files, so that the caller should refresh it in the background."""


def _line_mark(full_mark: int) -> int:
    """A note in full is marked by its signature, and its line in the index by this."""
    return ~full_mark


class Draft:
    def __init__(
        self, judge: Judge, limit: int, given: Collection[int], instructions: Instructions | None
    ) -> None:
        self.judge, self._limit, self._given, self._instructions = judge, limit, set(given), instructions
        self.room = limit - size(phrases.OPENING + phrases.CLOSING)
        # Notes in full or in part, lines of the index, and the notes that count as given; each by its mark.
        self._texts: dict[int, str] = {}
        self._lines: dict[int, str] = {}
        self._notes: dict[int, Indexed] = {}
        self._wordings: dict[Indexed, str | None] = {}
        self._notices = 0
        self._places = ""
        self._points_to_more = False

    def admits(self, note: Indexed) -> bool:
        """Whether the note may be given. A conflict over a term is told instead, once."""
        verdict = self.judge.verdict(note)
        if verdict and verdict.cause == "conflict" and note.term and self._notices < _MOST_NOTICES:
            names = sorted(map(self.judge.name, (note, *verdict.others)))
            notice = phrases.conflict_notice(note.term, names)
            if self._add(self._texts, notice, crc32(folded(note.term).encode())):
                self._notices += 1
        return verdict is None

    def lacks(self, note: Indexed) -> bool:
        """Whether the agent has yet to get the note in full, from kb or from its client's own files."""
        if note.signature not in self._given and self._instructions and self._instructions.have(note):
            self._given.add(note.signature)
        return note.signature not in self._given

    def mentions(self, note: Indexed) -> bool:
        return note.signature in self._texts or _line_mark(note.signature) in self._lines

    def has_room_for(self, notes: Sequence[Indexed]) -> bool:
        """Whether all of them can be given in full."""
        return sum(map(self.full_size, notes)) <= self.room

    def full_size(self, note: Indexed) -> int:
        """One that is never given in full counts as the whole limit."""
        text = self._full(note)
        return size(text) if text else self._limit

    def _full(self, note: Indexed) -> str | None:
        """None for a skill, which the agent loads itself, and for a note that could never fit."""
        if note not in self._wordings:
            can_fit = note.kind != "skill" and len(note.body) < self._limit
            self._wordings[note] = phrases.lesson(note) if can_fit else None
        return self._wordings[note]

    def line(self, note: Indexed) -> str:
        return phrases.index_line(self.judge.short_name(note), note)

    def add_full(self, note: Indexed, room: int) -> bool:
        text = self._full(note)
        if text is None or size(text) > room or not self._add(self._texts, text, note.signature):
            return False
        self._notes[note.signature] = note
        return True

    def add_part(self, found: Relevant, topic: Topic, room: int) -> bool:
        """True also where that part was given before."""
        note, name = found.note, self.judge.short_name(found.note)
        room = min(room, self.room) - size(phrases.in_part(name, note, ""))
        if room < _SMALLEST_PART:
            return False
        passage = phrases.harmless(note.body[found.start : found.stop])
        part = excerpts.excerpt(passage, room, topic.weights_in)
        # Marked by its heaviest line, so that the same matter with other margins is not given again.
        core = excerpts.heaviest(part.splitlines() or [""], topic.weights_in)
        mark = hash((note.signature, found.start, crc32(core.encode())))
        if self._add(self._texts, phrases.in_part(name, note, part), mark):
            self._notes[mark] = note
        return mark in self._given

    def add_skill(self, note: Indexed) -> None:
        """Agents load a skill themselves, so naming it for a prompt is giving it."""
        if self.add_line(note):
            self._notes[_line_mark(note.signature)] = note

    def add_line(self, note: Indexed) -> bool:
        if size(phrases.index_line(note.name, note)) > self.room:
            return False  # Even under its shortest name, which spares a search for namesakes.
        heading = 0 if self._lines else size(phrases.INDEX_HEADING)
        return self._add(self._lines, self.line(note), _line_mark(note.signature), heading)

    def keep_room_for_more(self, left_out: str = "") -> None:
        """Call before a part or a line is added, so that the agent can be told how to read the rest."""
        if not self._points_to_more:
            self.room -= size(phrases.way_to_more(self.judge.root, left_out))
        self._points_to_more = True

    def point_to_places(self, paths: Sequence[str]) -> None:
        """Tell the agent where further notes hold."""
        self._places = phrases.way_to_places(self.judge.root, paths)
        self.room -= size(self._places)

    def drop(self, marks: Collection[int]) -> None:
        """Take out what a resumed session has already, and the index line of a note that it has in full."""
        for mark in marks:
            for section in (self._texts, self._lines, self._notes):
                section.pop(mark, None)
            self._lines.pop(_line_mark(mark), None)
        if crc32(self._places.encode()) in marks:
            self._places = ""

    def finished(self, refresh_due: bool, left_out: str = "") -> Context:
        text = phrases.joined(self._texts.values())
        if self._lines:
            text += phrases.INDEX_HEADING + "".join(self._lines.values())
        if text and self._points_to_more:
            text += phrases.way_to_more(self.judge.root, left_out)
        marks = [*self._texts, *self._lines]
        if self._places:
            text += self._places
            marks.append(crc32(self._places.encode()))
        if text:
            text = f"{phrases.OPENING}{text}{phrases.CLOSING}"
        return Context(
            text,
            list(self._notes.values()),
            marks,
            refresh_due or self.judge.met_change,
        )

    def _add(self, section: dict[int, str], text: str, mark: int, extra: int = 0) -> bool:
        if mark in self._given or size(text) + extra > self.room:
            return False
        section[mark] = text
        self.room -= size(text) + extra
        self._given.add(mark)
        return True
