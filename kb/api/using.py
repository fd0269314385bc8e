"""Searching notes, the context that an agent gets, and what it does not get."""

from __future__ import annotations

from heapq import merge
from itertools import islice
from typing import TYPE_CHECKING

from kb.api.opened import Opened
from kb.base.errors import NotFound

if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

    from kb.hook.recall.context import Context
    from kb.index.index import Index, Indexed
    from kb.index.links import Links
    from kb.index.withheld import Withheld
    from kb.notes.note import Problem

_USUAL_LIMIT = 20


class Using(Opened):
    def search(self, query: str = "", *, limit: int | None = None, everywhere: bool = False) -> list[Indexed]:
        """The notes that agents in this project may get, best first.

        With `everywhere`, or with no query, also those of other projects and readable ones that are withheld.
        """
        from kb.index.refresh import consult
        from kb.index.verdicts import Judge

        place = None if everywhere or not (query.strip() or self._project) else self.place

        def listed(indexes: list[Index]) -> list[Indexed]:
            notes = (note for index in indexes for note in index.select(place))
            return sorted(notes, key=lambda note: note.path)[:limit]

        def ranked(index: Index) -> Iterator[tuple[int, Indexed]]:
            # Scores from two repositories cannot be compared, so their results take turns.
            return enumerate(index.by_id(match.note_id) for match in index.found(query, place))

        def matching(indexes: list[Index]) -> list[Indexed]:
            notes = (note for _, note in merge(*map(ranked, indexes), key=lambda pair: pair[0]))
            if place:
                verdict_on = Judge(indexes, place, self.catalog).verdict
                notes = (
                    note
                    for note in notes
                    if not (verdict := verdict_on(note)) or verdict.cause == "duplicate"
                )
            return list(islice(notes, _USUAL_LIMIT if limit is None else limit))

        return consult(self.repository.home, matching if query.strip() else listed)

    def recall(self, text: str | None = None, *, given: Collection[int] = ()) -> Context:
        """What an agent gets for a prompt or, without one, at the start of a session.

        `given` holds the `marks` of the session's earlier contexts, so that nothing is given twice.
        """
        from kb.hook.recall.context import at_start, for_prompt
        from kb.index.refresh import consult

        home, place, catalog = self.repository.home, self.place, self.catalog
        if text is None:
            return consult(home, lambda indexes: at_start(indexes, place, catalog, given))
        return consult(home, lambda indexes: for_prompt(indexes, place, text, given, catalog))

    def links(self, path: str) -> Links:
        """The notes that a note links to or supersedes, those that do so to it, and its broken links.

        A team's note may be named by its absolute path. A note that cannot be read has no links.
        """
        from kb.index.refresh import consult

        return consult(self.repository.home, lambda indexes: _links(indexes, *_holder_of(indexes, path)))

    def about(self, path: str) -> tuple[Links, Withheld | None]:
        """A note's links, and why it is withheld if it is. Quicker than `links` and `withheld` together."""
        from kb.index.refresh import consult
        from kb.index.withheld import withheld_in

        def ask(indexes: list[Index]) -> tuple[Links, Withheld | None]:
            index, inside = _holder_of(indexes, path)
            withheld = withheld_in(indexes, self.repository, self.place, self.catalog, inside)
            own = (each for each in withheld if each.root == index.home.root)
            return _links(indexes, index, inside), next(own, None)

        return consult(self.repository.home, ask)

    def check(self) -> list[Problem]:
        """Every problem of the notes, and every note that is withheld, with its file and line."""
        from kb.upkeep.check import check_repository

        return check_repository(self.repository, self.place, self.catalog)

    def withheld(self) -> list[Withheld]:
        """Every note that agents do not get, and why, each judged in its own project's checkout."""
        from kb.index.withheld import withheld_notes

        return withheld_notes(self.repository, self.place, self.catalog)


def _holder_of(indexes: list[Index], path: str) -> tuple[Index, str]:
    for index in indexes:
        inside = path.removeprefix(f"{index.home.root}/")
        if index.get(inside) or inside in index.unreadable():
            return index, inside
    raise NotFound(f"There is no note {path!r}. `kb search` lists their paths.")


def _links(indexes: list[Index], index: Index, path: str) -> Links:
    from kb.index.links import Graph, Links

    note = index.get(path)
    return Graph(indexes, None).around(note) if note else Links([], [], [], {})
