"""Every note that agents do not get, each judged in its own project."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from kb.base.layout import GLOBAL
from kb.base.place import Place
from kb.index.database import has_key
from kb.index.index import OFF_MAIN, Index, Indexed
from kb.index.links import name_key
from kb.index.refresh import consult
from kb.index.verdicts import Cause, Judge
from kb.notes.staleness import Catalog
from kb.store.repository import Repository
from kb.text.words import composed

_NOWHERE = Place(GLOBAL, (), None)


class Withheld(NamedTuple):
    path: str
    root: Path
    """The repository that holds it."""
    cause: Cause
    """`overridden` and `not_here` mean a global note that some project does not get, and others do."""
    reason: str


def withheld_notes(repository: Repository, here: Place | None, catalog: Catalog | None) -> list[Withheld]:
    """`here` is the checkout to judge its project in. Each other is judged where kb last saw it, if anywhere."""
    return consult(repository.home, lambda indexes: withheld_in(indexes, repository, here, catalog))


def withheld_in(
    indexes: Sequence[Index],
    repository: Repository,
    here: Place | None,
    catalog: Catalog | None,
    only: Collection[str] | None = None,
) -> list[Withheld]:
    """With `only`, just the notes at those paths."""
    found = [
        Withheld(path, index.home.root, "off_main" if reason == OFF_MAIN else "unreadable", reason)
        for index in indexes
        for path, reason in index.unreadable().items()
        if only is None or path in only
    ]
    survey = _Survey(indexes, _known_places(repository, here), here, catalog)
    named = ((index.get(path), index) for index in indexes for path in only or ())
    suspects = _suspects(indexes) if only is None else named
    found += filter(None, (survey.withheld(note, index) for note, index in suspects if note))
    return sorted(found, key=lambda each: (each.root != repository.root, each.root, each.path))


def _suspects(indexes: Sequence[Index]) -> Iterator[tuple[Indexed | None, Index]]:
    """The notes that could be withheld somewhere. Most have nothing that could count against them."""
    copies = Counter(
        digest for index in indexes for (digest,) in index.db.execute("SELECT digest FROM notes")
    )
    superseded = {
        name
        for index in indexes
        for (name,) in index.db.execute("SELECT name_key FROM links WHERE relation = 'supersedes'")
    }
    for index in indexes:
        conditional = " OR ".join(map(has_key, ("expires", "depends_on", "term")))
        for path, name, digest, is_conditional in index.db.execute(
            f"SELECT path, name_key, digest, {conditional} FROM notes"
        ):
            if is_conditional or name in superseded or copies[digest] > 1:
                yield index.get(path), index


def _known_places(repository: Repository, here: Place | None) -> dict[str, Place]:
    """By each name that the project has had."""
    projects = repository.state.db.execute("SELECT project FROM checkouts GROUP BY 1 ORDER BY max(rowid)")
    places = [repository.projects.named(project) for (project,) in projects.fetchall()]
    return {composed(name): place for place in (*places, here or _NOWHERE) for name in place.names}


class _Survey:
    def __init__(
        self, indexes: Sequence[Index], places: dict[str, Place], here: Place | None, catalog: Catalog | None
    ) -> None:
        self._indexes, self._places, self._here, self._catalog = indexes, places, here, catalog
        self._scopes = {scope for index in indexes for scope in index.scopes()}
        self._judges: dict[Place, Judge] = {}

    def withheld(self, note: Indexed, index: Index) -> Withheld | None:
        if (place := self._place_of(note, index)) is None:
            return None
        verdict, is_global = self._judge(place).verdict(note), note.scope == GLOBAL
        # A team's global note is judged in one of the team's projects, which says little of the others.
        if verdict and not (is_global and any(other.scope != GLOBAL for other in verdict.others)):
            return Withheld(note.path, note.root, verdict.cause, verdict.reason)
        return self._in_one_project(note, index) if is_global else None

    def _in_one_project(self, note: Indexed, index: Index) -> Withheld | None:
        for place in (self._here, *self._places_of_rivals(note)):
            if not (place and place.names and index.get(note.path, place)):
                continue
            if verdict := self._judge(place).verdict(note):
                cause: Cause = "overridden" if verdict.others else "not_here"
                where = place.names[0]
                return Withheld(note.path, note.root, cause, f"in {where}, {verdict.reason}")
        return None

    def _places_of_rivals(self, note: Indexed) -> Iterator[Place | None]:
        """Of the notes that may supersede it, or that define the same term."""
        superseding = "id IN (SELECT source FROM links WHERE name_key = ? AND relation = 'supersedes')"
        for index in self._indexes:
            for rival in (
                *index.select(None, superseding, [name_key(note.path)]),
                *index.defining(note.term, None),
            ):
                yield self._place_of(rival, index)

    def _place_of(self, note: Indexed, index: Index) -> Place | None:
        """None for a team's note about a project that is not attached."""
        if note.scope == GLOBAL:
            return Place(GLOBAL, tuple(index.team_projects or ())[:1], None)
        # The note may be in a subfolder of its project's.
        parts = note.scope.split("/")
        names = ["/".join(parts[:length]) for length in range(1, len(parts) + 1)]
        known = [self._places[name] for name in reversed(names) if name in self._places]
        guessed = [Place(name, (name,), None) for name in names if name in self._scopes]
        attached = [Place(name, (name,), None) for name in index.team_projects or ()]
        return next(
            (place for place in (*known, *guessed, *attached) if index.get(note.path, place)),
            None,
        )

    def _judge(self, place: Place) -> Judge:
        if place not in self._judges:
            self._judges[place] = Judge(self._indexes, place, self._catalog)
        return self._judges[place]
