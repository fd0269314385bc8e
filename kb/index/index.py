"""Reads one repository's search index."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice
from pathlib import Path
from typing import NamedTuple

from kb.base.dependency import Dependency
from kb.base.layout import Home, Kind
from kb.base.place import Place
from kb.index.database import PART_BITS, discard_index
from kb.text.words import MOST_QUERY_TERMS, composed, query_terms

__all__ = ["Index", "Indexed", "Match", "discard_index"]

OFF_MAIN = "it differs from main, and another branch is checked out"
_COLUMNS = (
    "path, kind, name, description, body, scope, origin, term, expires, depends_on, signature, digest, id"
)
_SEARCH_POSTINGS, _MOST_RANKED = 12_000, 40


class Indexed(NamedTuple):
    """A readable note."""

    path: str
    kind: Kind
    name: str
    description: str
    body: str
    scope: str
    origin: str
    term: str
    expires: str
    depends_on: tuple[Dependency, ...]
    signature: int
    """Changes whenever the file is saved."""
    root: Path
    """The repository that holds it."""
    digest: int = 0
    """The same for notes that say exactly the same."""
    id: int = 0


class Match(NamedTuple):
    """The passage of a note that suits a query best."""

    note_id: int
    passage_id: int


class Index:
    def __init__(
        self, home: Home, db: sqlite3.Connection, team_projects: Sequence[str] | None = None
    ) -> None:
        """A team's index has `team_projects`: it speaks only there, and never gives a profile."""
        self.home, self.db, self.team_projects = home, db, team_projects
        self.is_fresh = False
        """Whether it has just been compared with every file."""
        self.any_branch = False
        """Whether notes that differ from main count as readable, as they do for a check before merging."""

    def notes(self, place: Place | None = None) -> list[Indexed]:
        """The readable notes that apply at `place`, or of every project; newest first."""
        return list(self.select(place, order="modified DESC, path"))

    def count(self, place: Place | None = None, most: int = -1) -> int:
        where, values = self.applying(place)
        counting = f"SELECT count(*) FROM (SELECT 1 FROM notes WHERE {where} LIMIT {most})"
        return int(self.db.execute(counting, values).fetchone()[0])

    def get(self, path: str) -> Indexed | None:
        return next(self.select(None, "path = ?", [path]), None)

    def by_id(self, note_id: int) -> Indexed:
        return next(self.select(None, "id = ?", [note_id]))

    def search(self, query: str, place: Place | None, limit: int) -> list[Indexed]:
        """Best first. Any text is a valid query."""
        return [self.by_id(match.note_id) for match in islice(self.found(query, place), limit)]

    def found(self, query: str, place: Place | None) -> Iterator[Match]:
        return self.matches(query_terms(query), place, _SEARCH_POSTINGS, MOST_QUERY_TERMS)

    def matches(
        self, terms: Sequence[str], place: Place | None, postings: int, most_common: int = 6
    ) -> Iterator[Match]:
        """One for each note that has any of the terms, best first.

        Ranking takes time for each passage that has a term, and common terms say least. So only the rarest are
        ranked, as far as `postings` passages go. Then come notes with all of the next few, and then with any.
        """
        rare, common = self._by_rarity([f'"{term}"' for term in terms], postings)
        searches = [
            (" OR ".join(rare), "ORDER BY bm25(words, 3, 2, 1), path"),
            (" AND ".join(common[:most_common]), ""),
            (" AND ".join(common[:2]), ""),
            ("{title keywords}: (" + " OR ".join(common[:most_common]) + ")" if common else "", ""),
            (" OR ".join(common[:most_common]), ""),
        ]
        where, values = self.applying(place)
        seen = set()
        for expression, order in dict.fromkeys(search for search in searches if search[0]):
            for note_id, passage_id in self.db.execute(
                f"""SELECT id, words.rowid FROM words CROSS JOIN notes ON id = words.rowid >> {PART_BITS}
                    WHERE words MATCH ? AND {where} {order}""",
                [expression, *values],
            ):
                if note_id not in seen:
                    seen.add(note_id)
                    yield Match(note_id, passage_id)

    def _by_rarity(self, phrases: list[str], postings: int) -> tuple[list[str], list[str]]:
        """The rarest, which together are in at most `postings` passages, and the others that are in any."""
        # Counting takes time too, so the more phrases there are, the sooner each counts as common.
        most = min(postings, 16 * postings // max(len(phrases), 1))
        counting = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
        counts = {phrase: self.db.execute(counting, (phrase, most)).fetchone()[0] for phrase in phrases}
        present = sorted(filter(counts.get, counts), key=counts.__getitem__)
        totals = accumulate(counts[phrase] for phrase in present if counts[phrase] < most)
        rare = min(sum(total <= postings for total in totals), _MOST_RANKED)
        return present[:rare], present[rare:]

    def unreadable(self) -> dict[str, str]:
        """Each note that cannot be given anywhere, and why."""
        rows = self.db.execute(
            "SELECT path, problem FROM notes WHERE problem != '' OR off_main ORDER BY path"
        )
        return {path: problem or OFF_MAIN for path, problem in rows}

    def select(
        self, place: Place | None, condition: str = "1", values: Sequence[object] = (), order: str = ""
    ) -> Iterator[Indexed]:
        """The readable notes that apply at `place` and meet an SQL condition, read as they are asked for."""
        where, names = self.applying(place)
        rows = self.db.execute(
            f"""SELECT {_COLUMNS} FROM notes CROSS JOIN bodies USING (id)
                WHERE {condition} AND {where} {order and f"ORDER BY {order}"}""",
            [*values, *names],
        )
        for *about, held, signature, digest, note_id in rows:
            depends_on = tuple(map(Dependency._make, json.loads(held))) if held else ()
            yield Indexed._make((*about, depends_on, signature, self.home.root, digest, note_id))

    def applying(self, place: Place | None) -> tuple[str, list[str]]:
        """An SQL condition on `notes`, and its values."""
        where = "problem = ''" if self.any_branch else "problem = '' AND NOT off_main"
        if self.team_projects is not None:
            where += " AND kind != 'profile'"
            if place and not set(self.team_projects) & set(place.names):
                return "0", []
        if place is None:
            return where, []
        # A note that takes its project from its folder may be in a subfolder of the project's.
        in_project = " OR scope = ? OR (NOT scope_is_stated AND instr(scope, ?) = 1)" * len(place.names)
        names = [composed(name) + ending for name in place.names for ending in ("", "/")]
        return f"{where} AND (scope = 'global'{in_project})", names

    def close(self) -> None:
        self.db.close()
