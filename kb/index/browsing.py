"""Lists every note for a person, by project and kind, with those marked that need their attention."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import merge
from pathlib import Path
from typing import NamedTuple

from kb.base.errors import KbError
from kb.base.layout import FOLDERS, Kind
from kb.base.place import Place
from kb.index import typed_search
from kb.index.index import Index, Indexed
from kb.index.refresh import consult
from kb.index.withheld import Withheld, withheld_in
from kb.notes.staleness import Catalog
from kb.store.repository import Repository
from kb.text.words import folded

SHELVES = (*FOLDERS, "withheld", "uncommitted")
"""What a list can keep to."""
_GIVEN_ELSEWHERE = ("overridden", "not_here")
_FEW = 200
"""Up to this many notes, it is quicker to ask about each than about all."""


@dataclass(frozen=True)
class Listed:
    root: Path
    path: str
    kind: Kind
    note: Indexed | None
    """None where it cannot be read."""
    withheld: Withheld | None
    is_uncommitted: bool

    @property
    def marks(self) -> list[str]:
        marks = ["uncommitted"] if self.is_uncommitted else []
        if self.withheld is None:
            return marks
        if self.withheld.cause == "unreadable":
            return ["unreadable", *marks]
        return ["withheld in a project" if self.withheld.cause in _GIVEN_ELSEWHERE else "withheld", *marks]


class Listing(NamedTuple):
    notes: list[Listed]
    """The part that was asked for."""
    total: int
    scopes: dict[str, int]
    """How many notes each scope has, whatever project was chosen."""


class _Row(NamedTuple):
    path: str
    id: int
    kind: Kind
    scope: str
    is_readable: bool
    source: Index


def browse(
    repository: Repository,
    here: Place,
    catalog: Catalog | None,
    query: str,
    shelf: str | None,
    project: str | None,
    part: slice,
) -> Listing:
    if shelf not in (None, *SHELVES):
        raise KbError(f"{shelf!r} is not a kind of note. Choose one of {', '.join(SHELVES)}.")

    def withheld(indexes: list[Index], paths: set[str] | None) -> dict[tuple[Path, str], Withheld]:
        return {
            (each.root, each.path): each for each in withheld_in(indexes, repository, here, catalog, paths)
        }

    def uncommitted(paths: Sequence[str]) -> set[tuple[Path, str]]:
        asked = paths if len(paths) <= _FEW else list(FOLDERS.values())
        return {
            (each.root, path) for each in repository.with_teams() for path in each.worktree.uncommitted(asked)
        }

    def listing(indexes: list[Index]) -> Listing:
        rows = _found(indexes, query) if query.strip() else _by_path(indexes)
        if shelf in FOLDERS:
            rows = [row for row in rows if row.kind == shelf]
        elif shelf:
            kept = withheld(indexes, None) if shelf == "withheld" else uncommitted(list(FOLDERS.values()))
            rows = [row for row in rows if (row.source.home.root, row.path) in kept]
        scopes = Counter(row.scope for row in rows)
        if project:
            names = repository.projects.short_names({*scopes, project})
            same = {scope for scope in scopes if names.of(scope) == names.of(project)}
            rows = [row for row in rows if row.scope in same]
        paths = [row.path for row in rows[part]]
        reasons = withheld(indexes, set(paths) if len(paths) <= _FEW else None)
        edited = uncommitted(paths)
        notes = []
        for row in rows[part]:
            key = (row.source.home.root, row.path)
            note = row.source.get(row.path) if row.is_readable else None
            notes.append(Listed(*key, row.kind, note, reasons.get(key), key in edited))
        return Listing(notes, len(rows), dict(scopes))

    return consult(repository.home, listing)


def _rows(index: Index) -> list[_Row]:
    # A team's profile is given to nobody.
    where = "1" if index.team_projects is None else "kind != 'profile'"
    query = f"SELECT path, id, kind, scope, problem = '' AND NOT off_main FROM notes WHERE {where}"
    return [_Row(path, id, kind, scope, ok, index) for path, id, kind, scope, ok in index.db.execute(query)]


def _by_path(indexes: list[Index]) -> list[_Row]:
    return sorted((row for index in indexes for row in _rows(index)), key=lambda row: row.path)


def _found(indexes: list[Index], query: str) -> list[_Row]:
    """Best first. A note that cannot be read is found by its path alone."""
    words = folded(query.replace('"', " ")).split()

    def ranked(index: Index) -> list[_Row]:
        rows = {row.id: row for row in _rows(index)}
        unreadable = (row for row in rows.values() if not row.is_readable)
        return [
            *(rows[id] for id in typed_search.found_ids(index, query, None)),
            *(row for row in unreadable if words and all(word in folded(row.path) for word in words)),
        ]

    # Scores from two repositories cannot be compared, so their results take turns.
    turns = merge(*(enumerate(ranked(index)) for index in indexes), key=lambda pair: pair[0])
    return [row for _, row in turns]
