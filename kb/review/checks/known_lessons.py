"""Whether a lesson is already a note, waits for review, or was decided. Only equal texts are the same."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from kb.base import globs
from kb.base.layout import GLOBAL
from kb.base.place import Place
from kb.candidates.evidence import Evidence
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate, Folder
from kb.index.index import Index, Indexed
from kb.index.verdicts import Judge
from kb.review.checks.wordings import Wordings
from kb.runs.run import Run
from kb.runs.store import RunStore
from kb.text.comparison import are_similar, content_words, equal, says
from kb.text.sentences import sentences
from kb.text.words import folded

_NEIGHBOURS = 12
_MOST_SIMILAR = 3


class KnownLessons:
    def __init__(self, queue: Queue, indexes: Sequence[Index]) -> None:
        self._queue, self._indexes = queue, indexes
        self._runs = RunStore(queue.repository.state)
        self._undecided = Wordings((*self._records("pending"), *self._records("possible")), self._runs)
        self.undecided = self._undecided.by_id
        """Waiting and possible candidates, by id."""
        self._words_of = cache(content_words)

    def add(self, candidate: Candidate) -> None:
        """A candidate that this review has made or changed."""
        self._undecided.add(candidate)

    def note_saying(self, text: str, place: Place, paths: Sequence[str]) -> Indexed | None:
        """One that holds wherever a lesson with these `paths` would."""
        reaching = (note for note in self._neighbours(text, place) if globs.includes(note.paths, paths))
        return next((note for note in reaching if says(note.body, text)), None)

    def definition_of(self, term: str, place: Place, paths: Sequence[str]) -> Indexed | None:
        """The note with which a further definition of `term` would conflict."""
        judge = Judge(self._indexes, place, self._queue.catalog)
        for index in self._indexes:
            for note in index.defining(term, place):
                verdict = judge.verdict(note)
                is_in_force = verdict is None or verdict.cause == "conflict"
                is_as_wide = (note.scope == GLOBAL) == (place.project == GLOBAL)
                if is_in_force and is_as_wide and set(note.paths) == set(paths):
                    return note
        return None

    def paths_held(self, term: str, scope: str) -> set[str]:
        """Those of waiting candidates. Definitions of one term share theirs, so that only one gets to create it."""
        return {
            other.path
            for other in self.undecided.values()
            if not (term and folded(other.note.term) == folded(term) and other.note.scope == scope)
        }

    def same_undecided(
        self, text: str, evidence: Sequence[Evidence], place: Place, paths: Sequence[str] | None = None
    ) -> Candidate | None:
        """Without `paths`, it may be limited to any."""
        same = (
            other
            for other in self._undecided.same(text, evidence)
            if paths is None or _reaches(other, paths, evidence)
        )
        return next((other for other in same if other.note.applies_in(place.names)), None)

    def same_rejected(self, text: str, evidence: Sequence[Evidence], place: Place) -> Candidate | None:
        same = self._rejected.same(text, evidence)
        return next((other for other in same if _rejection_holds(other, place)), None)

    def same_accepted(
        self, text: str, evidence: Sequence[Evidence], place: Place, paths: Sequence[str] = ()
    ) -> Candidate | None:
        """The acceptance that took this lesson, perhaps in other words, while its note is still there."""
        for other in self._accepted.same(text, evidence):
            is_there = other.repository is not None and (other.repository / other.path).exists()
            if is_there and other.note.applies_in(place.names) and _reaches(other, paths, evidence):
                return other
        return None

    def was_offered(self, guards: str, path: str, run: Run, place: Place) -> bool:
        """Whether this guard was rejected, one for the note waits, or the note was accepted from this very run."""
        return (
            self.same_rejected(guards, (), place) is not None
            or any(other.path == path and other.only_guards for other in self.undecided.values())
            or any(other.path == path and run.id in other.runs for other in self._accepted.by_id.values())
        )

    def decided(self, id: str) -> Candidate | None:
        return self._rejected.by_id.get(id) or self._accepted.by_id.get(id)

    def same_change(self, candidate: Candidate, place: Place) -> Candidate | None:
        """For deletions and changes of links, which add no text to compare."""
        rejected = (other for other in self._rejected.by_id.values() if _rejection_holds(other, place))
        change = (candidate.path, candidate.base, candidate.content)
        others = (*rejected, *self.undecided.values())
        return next((other for other in others if (other.path, other.base, other.content) == change), None)

    def other_projects_saying(self, text: str, place: Place) -> list[str]:
        """Those in which a note or a waiting candidate of the person's own has exactly this text."""
        if self._rejected.same(text):
            return []
        root = self._queue.repository.root
        notes = (note for note in self._neighbours(text, None) if note.root == root)
        waiting = (other for other in self._undecided.same(text) if equal(other.statement, text))
        scopes = [note.scope for note in notes if equal(note.body, text)]
        scopes += [other.note.scope for other in waiting if other.repository == root]
        return sorted(set(scopes) - {GLOBAL, *place.names})

    def similar(self, text: str, place: Place) -> tuple[str, ...]:
        """The paths of notes, and the ids of waiting candidates, that share many of its words."""
        words = content_words(text)
        found = [
            note.path
            for note in self._neighbours(text, place)
            if any(are_similar(words, content_words(part)) for part in (note.body, *sentences(note.body)))
        ]
        for other in self.undecided.values():
            is_shown = other.status != "possible" and other.note.applies_in(place.names)
            if is_shown and are_similar(words, self._words_of(other.statement)):
                found.append(other.id)
        return tuple(found[:_MOST_SIMILAR])

    def note_at(self, path: str, place: Place) -> Indexed | None:
        found = (index.get(path, place) for index in self._indexes)
        return next(filter(None, found), None)

    def _neighbours(self, text: str, place: Place | None) -> list[Indexed]:
        return [note for index in self._indexes for note in index.search(text, place, _NEIGHBOURS)]

    def _records(self, folder: Folder) -> Iterator[Candidate]:
        return (record for branch in self._queue.branches for record in branch.records(folder))

    @cached_property
    def _rejected(self) -> Wordings:
        return Wordings(self._records("rejected"), self._runs)

    @cached_property
    def _accepted(self) -> Wordings:
        return Wordings(self._records("accepted"), self._runs)


def _reaches(other: Candidate, paths: Sequence[str], evidence: Sequence[Evidence]) -> bool:
    """One from the same run is this very lesson, however it was limited."""
    return globs.includes(other.note.paths, paths) or any(item.run in other.runs for item in evidence)


def _rejection_holds(rejected: Candidate, place: Place) -> bool:
    return rejected.reason != "wrong_scope" or (rejected.project or GLOBAL) in place.names
