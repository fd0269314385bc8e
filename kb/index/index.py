"""Reads one repository's search index."""

import json
import sqlite3
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from heapq import merge
from itertools import accumulate, islice
from pathlib import Path
from typing import Any, NamedTuple

from kb.base.layout import Home, Kind
from kb.base.place import Place
from kb.index.database import PART_BITS, PRECEDENCE, discard_index, has_key
from kb.notes.keys import Keys, set_keys_from_json
from kb.text.words import MOST_QUERY_TERMS, composed, folded, query_terms

__all__ = ["Index", "Indexed", "Match", "Passage", "discard_index", "in_precedence", "notes_named"]

OFF_MAIN = "it differs from main, and another branch is checked out"
_COLUMNS = "keys, id, path, kind, name, body, scope, scope_is_stated, signature, digest"
_SEARCH_POSTINGS, _MOST_RANKED = 12_000, 40


class Indexed(Keys):
    """A readable note, as the index holds it. Each key of the front matter is an attribute too."""

    id: int
    path: str
    kind: Kind
    name: str
    body: str
    scope_is_stated: bool
    signature: int
    """Changes whenever the file is saved."""
    digest: int
    """The same for notes that say exactly the same."""
    root: Path
    """The repository that holds it."""

    def __init__(self, root: Path, row: Sequence[Any]) -> None:
        set_keys_from_json(self, row[0])
        self.id, self.path, self.kind, self.name, self.body, self.scope = row[1:7]
        self.scope_is_stated, self.signature, self.digest = bool(row[7]), row[8], row[9]
        self.root = root

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Indexed):
            return NotImplemented
        return (self.path, self.signature, self.root) == (other.path, other.signature, other.root)

    def __hash__(self) -> int:
        return hash((self.path, self.signature))

    def __repr__(self) -> str:
        return f"Indexed(path={self.path!r}, scope={self.scope!r}, description={self.description!r})"


class Passage(NamedTuple):
    """A part of a note's body, under the note's title and keywords, in the form that is searched."""

    heading: str
    body: str
    start: int
    stop: int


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
        self.is_glanced = False
        """Whether only its folders were, so that a note may have been overwritten."""
        self.any_branch = False
        """Whether notes that differ from main count as readable, as they do for a check before merging."""

    def notes(self, place: Place | None = None) -> list[Indexed]:
        """The readable notes that apply at `place`, or of every project; newest first."""
        return list(self.select(place, order="modified DESC, path"))

    def count(self, place: Place | None = None, most: int = -1) -> int:
        where, values = self.applying(place)
        if place:
            scopes = self.scopes_at(place)
            where = f"scope IN (SELECT value FROM json_each(?)) AND {where}"
            values.insert(0, json.dumps(scopes))
        counting = f"SELECT count(*) FROM (SELECT 1 FROM notes WHERE {where} LIMIT {most})"
        return int(self.db.execute(counting, values).fetchone()[0])

    def copies(self, digest: int) -> int:
        """How many notes of any project have this digest, counted up to two."""
        return len(self.db.execute("SELECT 1 FROM notes WHERE digest = ? LIMIT 2", (digest,)).fetchall())

    def get(self, path: str, place: Place | None = None) -> Indexed | None:
        return next(self.select(place, "path = ?", [path]), None)

    def named(self, name_key: str, place: Place | None) -> Iterator[Indexed]:
        """`name_key` is from `kb.index.links.name_key`."""
        return self.select(place, "name_key = ?", [name_key])

    def defining(self, term: str, place: Place | None) -> Iterator[Indexed]:
        return self.select(place, "term_key != '' AND term_key = ?", [folded(term)], "path")

    def with_key(self, name: str, place: Place | None) -> Iterator[Indexed]:
        """The notes that have a value for this key of the front matter."""
        return self.select(place, has_key(name))

    def limited_to(self, place: Place, wanted: Callable[[list[str]], bool]) -> Iterator[Indexed]:
        """The notes whose `paths` are wanted, in the order of PRECEDENCE. No other note is read."""
        where, values = self.applying(place)
        rows = self.db.execute(
            f"""SELECT id, json_extract(keys, '$.paths') FROM notes
                WHERE {has_key("paths")} AND {where} ORDER BY {PRECEDENCE}""",
            values,
        ).fetchall()
        answers = {paths: wanted(json.loads(paths)) for paths in {paths for _, paths in rows}}
        return (self.by_id(note_id) for note_id, paths in rows if answers[paths])

    def with_links(self) -> Iterator[Indexed]:
        """The notes that link to or supersede another."""
        return self.select(None, "id IN (SELECT source FROM links)")

    def linking_to(self, name_keys: Container[str]) -> set[int]:
        """The ids of the notes that link to any of these names, whether or not a note has the name."""
        rows = self.db.execute("SELECT source, name_key FROM links WHERE relation = 'link'")
        return {source for source, name_key in rows if name_key in name_keys}

    def skills(self, place: Place) -> Iterator[Indexed]:
        # A range of paths, which unlike `kind` has an index. "0" is the character after "/".
        return self.select(place, "path >= 'skills/' AND path < 'skills0'", order="path")

    def scopes(self) -> set[str]:
        return {scope for (scope,) in self.db.execute("SELECT DISTINCT scope FROM notes")}

    def scopes_at(self, place: Place) -> list[str]:
        """Those that a note may have and apply there, found without passing over other projects' notes."""
        scopes = ["global"]
        following = "SELECT min(scope) FROM notes WHERE scope > ? AND scope < ?"
        for name in map(composed, place.names):
            scopes.append(name)
            below = f"{name}/"
            while below := self.db.execute(following, (below, f"{name}0")).fetchone()[0]:
                scopes.append(below)
        return list(dict.fromkeys(scopes))

    def passage(self, match: Match) -> Passage:
        row = self.db.execute(
            """SELECT substr(first.title, 1, 600) || ' ' || substr(first.keywords, 1, 1000),
                   this.body, this.start, this.stop
               FROM words AS first, words AS this WHERE first.rowid = ? AND this.rowid = ?""",
            (match.note_id << PART_BITS, match.passage_id),
        ).fetchone()
        return Passage(*row)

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
        query = f"SELECT {_COLUMNS} FROM notes CROSS JOIN bodies USING (id) WHERE {condition} AND {where}"
        if order:
            query += f" ORDER BY {order}"
        for row in self.db.execute(query, [*values, *names]):
            yield Indexed(self.home.root, row)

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
        # The `+` keeps SQLite from walking all global notes where the caller's condition has a better index.
        return f"{where} AND (+scope = 'global'{in_project})", names

    def close(self) -> None:
        self.db.close()


def in_precedence(indexes: Sequence[Index], place: Place) -> Iterator[Indexed]:
    """The notes of all the indexes in the order of PRECEDENCE, each read as it is asked for."""
    ranked = []
    for number, index in enumerate(indexes):
        where, values = index.applying(place)
        query = f"""SELECT {PRECEDENCE}, {number}, id FROM notes
                    WHERE scope = ? AND {where} ORDER BY {PRECEDENCE}"""
        ranked += [index.db.execute(query, [scope, *values]) for scope in index.scopes_at(place)]
    for *_, number, note_id in merge(*ranked):
        yield indexes[number].by_id(note_id)


def notes_named(indexes: Sequence[Index], place: Place, paths: Iterable[str]) -> Iterator[Indexed]:
    """Those of the notes that apply at `place`. A path may be absolute, as a team's note is named."""
    for path in paths:
        for index in indexes:
            if note := index.get(path.removeprefix(f"{index.home.root}/"), place):
                yield note
