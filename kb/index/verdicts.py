"""Whether a readable note is given at one place, and if not, why."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from kb.base.dependency import Dependency
from kb.base.layout import GLOBAL
from kb.base.place import Place
from kb.index.database import FIRST_COPY
from kb.index.freshness import is_on_indexed_branch
from kb.index.index import Index, Indexed
from kb.index.links import Graph, name_key
from kb.notes.scan import signature
from kb.notes.staleness import Catalog, why_stale
from kb.text.words import folded

Cause = Literal[
    "unreadable", "off_main", "changed", "expired", "stale", "superseded", "conflict", "duplicate",
    "overridden", "not_here",
]  # fmt: skip
_MOST_NAMED = 3
_LONGEST_CHAIN = 64


class Verdict(NamedTuple):
    cause: Cause
    reason: str
    others: tuple[Indexed, ...] = ()
    """The notes that take its place or, in a conflict, that disagree with it."""


class Judge:
    """Looks only at the notes that it is asked about, and at those that bear on them."""

    def __init__(self, indexes: Sequence[Index], place: Place, catalog: Catalog | None = None) -> None:
        self._indexes, self._place, self._catalog = indexes, place, catalog
        self.root = indexes[0].home.root
        """The person's own repository."""
        self.graph = Graph(indexes, place)
        self.met_change = False
        """Whether a file turned out to differ from the index."""
        self._unchecked = {
            index.home.root: is_on_indexed_branch(index)
            for index in indexes
            if index.is_glanced or not index.is_fresh
        }
        self._causes: dict[Dependency, str | None] = {}
        self._superseders: dict[Indexed, tuple[Indexed, ...]] = {}
        self._definitions: dict[str, dict[bool, dict[int, Indexed]]] = {}
        self._first_copies: dict[int, Indexed | None] = {}

    def verdict(self, note: Indexed) -> Verdict | None:
        """None where the note, which must apply at the place, is given."""
        return (
            self._changed(note)
            or self._superseded(note)
            or self._stale(note)
            or self._defined_otherwise(note)
            or self._duplicate(note)
        )

    def successor(self, note: Indexed) -> Indexed:
        """The note that speaks for `note`: itself, or the end of the chain of those that take its place."""
        seen = {note}
        while (verdict := self.verdict(note)) and verdict.cause != "conflict" and verdict.others:
            note = next((other for other in verdict.others if not self.verdict(other)), verdict.others[0])
            if note in seen or len(seen) > _LONGEST_CHAIN:
                break
            seen.add(note)
        return note

    def name(self, note: Indexed) -> str:
        """Its path, which for a team's note starts at the root of the disk."""
        return note.path if note.root == self.root else f"{note.root}/{note.path}"

    def short_name(self, note: Indexed) -> str:
        """The least that `kb show` needs: its name alone, unless another note has that too."""
        namesakes = (other for index in self._indexes for other in index.named(name_key(note.path), None))
        # A name of hexadecimal digits could be taken for a candidate's id.
        is_plain = note.name.strip("0123456789abcdef") and all(other == note for other in namesakes)
        return note.name if is_plain else self.name(note)

    def _changed(self, note: Indexed) -> Verdict | None:
        if note.root not in self._unchecked or (
            self._unchecked[note.root] and signature(note.root, note.path) == note.signature
        ):
            return None
        self.met_change = True
        return Verdict("changed", "it changed after it was indexed")

    def _stale(self, note: Indexed) -> Verdict | None:
        if note.expires and (reason := why_stale((), note.expires, None, None)):
            return Verdict("expired", reason)
        for dependency in note.depends_on:
            if dependency not in self._causes:
                self._causes[dependency] = why_stale([dependency], "", self._place.checkout, self._catalog)
            if reason := self._causes[dependency]:
                return Verdict("stale", reason)
        return None

    def _superseded(self, note: Indexed) -> Verdict | None:
        """A correction that has gone stale, or been corrected in turn, does not make the old note true again."""
        if not (newer := self._superseding(note)):
            return None
        if self._is_in_open_cycle(note):
            return Verdict("conflict", f"it and {self._names(newer)} supersede each other in a circle", newer)
        return Verdict("superseded", f"it is superseded by {self._names(newer)}", newer)

    def _superseding(self, note: Indexed) -> tuple[Indexed, ...]:
        if note not in self._superseders:
            self._superseders[note] = tuple(dict.fromkeys(self.graph.incoming(note, "supersedes")))
        return self._superseders[note]

    def _is_in_open_cycle(self, note: Indexed) -> bool:
        """Whether following its superseders leads back to it, and to no note that has the last word."""
        reached: set[Indexed] = set()
        waiting = [note]
        while waiting and len(reached) < _LONGEST_CHAIN:
            if not (newer := self._superseding(waiting.pop())):
                return False
            waiting += [other for other in newer if other not in reached]
            reached.update(newer)
        return note in reached

    def _defined_otherwise(self, note: Indexed) -> Verdict | None:
        if note.kind != "semantic" or not note.term:
            return None
        definitions, is_global = self._definitions_of(folded(note.term)), note.scope == GLOBAL
        if is_global and definitions[False]:
            own = tuple(definitions[False].values())
            return Verdict("overridden", f"the project has its own definition in {self._names(own)}", own)
        rivals = []
        for digest, other in definitions[is_global].items():
            if digest != note.digest and other.paths == note.paths:
                rivals.append(other)
            if len(rivals) > _MOST_NAMED:
                break
        if rivals:
            reason = f"it conflicts with {self._names(rivals)} over what `{note.term}` means"
            return Verdict("conflict", reason, tuple(rivals))
        return None

    def _definitions_of(self, term_key: str) -> dict[bool, dict[int, Indexed]]:
        """One note for each wording that still holds, by whether it is global."""
        if term_key not in self._definitions:
            found = self._definitions[term_key] = {False: {}, True: {}}
            for other in self._select("term_key != '' AND term_key = ?", term_key):
                if not (self._superseded(other) or self._stale(other)):
                    found[other.scope == GLOBAL].setdefault(other.digest, other)
        return self._definitions[term_key]

    def _duplicate(self, note: Indexed) -> Verdict | None:
        if sum(index.copies(note.digest) for index in self._indexes) < 2:
            return None
        if note.digest not in self._first_copies:
            copies = self._select("digest = ?", note.digest, FIRST_COPY)
            self._first_copies[note.digest] = next(
                (copy for copy in copies if copy == note or self._is_given_but_for_copies(copy)), None
            )
        first = self._first_copies[note.digest]
        if first is None or first == note:
            return None
        return Verdict("duplicate", f"it says the same as {self.name(first)}, which is given", (first,))

    def _is_given_but_for_copies(self, note: Indexed) -> bool:
        return not (
            self._changed(note)
            or self._superseded(note)
            or self._stale(note)
            or self._defined_otherwise(note)
        )

    def _select(self, condition: str, value: object, order: str = "path") -> Iterator[Indexed]:
        for index in self._indexes:
            yield from index.select(self._place, condition, [value], order)

    def _names(self, notes: Sequence[Indexed]) -> str:
        names = ", ".join(map(self.name, notes[:_MOST_NAMED]))
        return f"{names} and others" if len(notes) > _MOST_NAMED else names
