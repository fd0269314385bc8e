"""Searches and look-ups across the indexes of a repository and its teams."""

from __future__ import annotations

from collections.abc import Iterator
from heapq import merge
from itertools import islice
from typing import TYPE_CHECKING

from kb.base.errors import NotFound
from kb.base.layout import GLOBAL, Home
from kb.base.place import Place
from kb.index import links, typed_search, verdicts, withheld
from kb.index.index import Index, Indexed
from kb.index.refresh import consult

if TYPE_CHECKING:
    from kb.notes.staleness import Catalog
    from kb.store.repository import Repository

_USUAL_LIMIT = 20


def listed(home: Home, place: Place | None, limit: int | None) -> list[Indexed]:
    """The notes of one project, or of all, by path."""
    notes = consult(home, lambda indexes: [note for index in indexes for note in index.select(place)])
    return sorted(notes, key=lambda note: note.path)[:limit]


def matching(
    home: Home, query: str, place: Place | None, catalog: Catalog | None, limit: int | None
) -> list[Indexed]:
    """Best first. With a `place`, only the notes that agents there may get."""

    def ranked(index: Index) -> Iterator[tuple[int, Indexed]]:
        return enumerate(map(index.by_id, typed_search.found_ids(index, query, place)))

    def best(indexes: list[Index]) -> list[Indexed]:
        # Scores from two repositories cannot be compared, so their results take turns.
        notes = (note for _, note in merge(*map(ranked, indexes), key=lambda pair: pair[0]))
        if place:
            judge = verdicts.Judge(indexes, place, catalog)
            notes = (note for note in notes if _may_be_read(judge, note))
        return list(islice(notes, _USUAL_LIMIT if limit is None else limit))

    return consult(home, best)


def _may_be_read(judge: verdicts.Judge, note: Indexed) -> bool:
    verdict = judge.verdict(note)
    return not verdict or verdict.cause == "duplicate"


def project_scopes(home: Home) -> set[str]:
    """The projects that have notes."""

    def scopes(indexes: list[Index]) -> set[str]:
        query = "SELECT DISTINCT scope FROM notes"
        return {scope for index in indexes for (scope,) in index.db.execute(query)}

    return consult(home, scopes) - {GLOBAL}


def links_of(home: Home, path: str) -> links.Links:
    return consult(home, lambda indexes: _around(indexes, path))


def withheld_at(
    repository: Repository, place: Place, catalog: Catalog | None, path: str
) -> list[withheld.Withheld]:
    return consult(repository.home, lambda indexes: _reasons(indexes, repository, place, catalog, path))


def standing_of(
    repository: Repository, place: Place, catalog: Catalog | None, path: str
) -> tuple[links.Links, list[withheld.Withheld]]:
    def both(indexes: list[Index]) -> tuple[links.Links, list[withheld.Withheld]]:
        return _around(indexes, path), _reasons(indexes, repository, place, catalog, path)

    return consult(repository.home, both)


def _around(indexes: list[Index], path: str) -> links.Links:
    index, inside = _index_holding(indexes, path)
    note = index.get(inside)
    return links.Graph(indexes, None).around(note) if note else links.Links([], [], [], {})


def _reasons(
    indexes: list[Index], repository: Repository, place: Place, catalog: Catalog | None, path: str
) -> list[withheld.Withheld]:
    index, inside = _index_holding(indexes, path)
    found = withheld.withheld_in(indexes, repository, place, catalog, {inside})
    return [each for each in found if each.root == index.home.root]


def _index_holding(indexes: list[Index], path: str) -> tuple[Index, str]:
    """The index, and the note's path within its repository."""
    for index in indexes:
        inside = path.removeprefix(f"{index.home.root}/")
        if index.get(inside) or inside in index.unreadable():
            return index, inside
    raise NotFound(f"There is no note {path!r}. `kb search` lists their paths.")
