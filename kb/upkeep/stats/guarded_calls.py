"""For each note with guards, the calls that kb stopped and those that broke the lesson anyway."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from kb.base.place import Place
from kb.candidates.trials import rule_of
from kb.index.index import Indexed
from kb.runs.guard_matches import matches_of
from kb.store.local.stops import stops
from kb.store.repository import Repository
from kb.upkeep.stats.start_dates import Start
from kb.upkeep.stats.timeline import Reach, Timeline


class Calls(NamedTuple):
    stopped: int = 0
    broken: int = 0
    last_broken: str = ""


class GuardedCalls:
    def __init__(
        self, repository: Repository, notes: Iterable[Indexed], timeline: Timeline, place: Place | None
    ) -> None:
        self._turns = timeline.turns
        self._rules = {
            note: rule_of(repository, note.guards, note.scope, note.paths) for note in notes if note.guards
        }
        self._matches = matches_of(repository.state, set(self._rules.values()))
        self._stops = Counter(
            (stop.root, stop.path)
            for stop in stops(repository.home.state_dir)
            if not (place and place.names) or stop.project in place.names
        )

    def of(self, note: Indexed, reach: Reach, start: Start) -> Calls:
        recorded = sum(self._stops[str(note.root), path] for path in start.paths) if self._stops else 0
        if not note.guards:
            return Calls(recorded)
        later = [
            match
            for match in self._matches[self._rules[note]]
            if match.finished_at >= start.at
            and match.run not in start.runs
            and match.run in self._turns
            and (reach is None or self._turns[match.run].project in reach)
        ]
        broken = [match.finished_at for match in later if match.outcome == "ran"]
        # A stop is both recorded by the hook and in the log, which may be unread, gone or another machine's.
        logged = sum(match.outcome == "stopped_by_kb" for match in later)
        return Calls(max(recorded, logged), len(broken), max(broken, default=""))
