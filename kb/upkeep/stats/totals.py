"""`kb stats`: counts each note's recurrences, the decisions and the spending."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from kb.base.place import Place
from kb.candidates.evidence import Evidence
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate
from kb.candidates.squashes import with_lost_trailers
from kb.index.index import Index, Indexed
from kb.index.refresh import consult
from kb.notes.paths import name_in
from kb.review.bounds import ledger
from kb.review.typed_lessons import AGENT as KB_LEARN
from kb.store.git import history
from kb.store.git.history import Commit
from kb.store.local import usage
from kb.upkeep.stats.contradicted import Contradictions
from kb.upkeep.stats.guarded_calls import GuardedCalls
from kb.upkeep.stats.recurrence import Recurrence, Seen
from kb.upkeep.stats.report import Count, Decisions, NoteStats, Stats, trend
from kb.upkeep.stats.series import series
from kb.upkeep.stats.start_dates import Start, starts_of
from kb.upkeep.stats.timeline import Reach, Timeline


def stats(queue: Queue, place: Place | None) -> Stats:
    """With `place`, the notes and runs are that project's. Decisions and spending are always the whole."""
    repository = queue.repository
    timeline = Timeline(repository, place.project if place and place.names else None)
    reaches = consult(repository.home, lambda indexes: dict(_with_reach(indexes, place, timeline)))
    counter = _NoteCounter(queue, timeline, place, reaches)
    logs: dict[Path, list[Commit]] = {}
    notes: list[NoteStats] = []
    for keeper in (branch.repository for branch in queue.branches):
        commits = history.commits(keeper.root, "--no-merges", keeper.main_tip(), "--", files=False)
        log = logs[keeper.root] = list(with_lost_trailers(keeper, commits))
        kept = [note for note in reaches if note.root == keeper.root]
        for note, start in zip(kept, starts_of(keeper, kept, log), strict=True):
            notes.append(counter.count(note, reaches[note], start))
    notes.sort(key=_by_need)

    decisions, accepted_at, rejected_at = _decisions(queue, logs)
    spending = ledger.spending(repository.state, ledger.KEPT_DAYS)
    turns = timeline.turns
    moments: dict[str, Iterable[str]] = {
        "runs": (turn.finished_at for turn in turns.values()),
        "given": (each.at for rows in counter.given.values() for each in rows),
        "corrections": (turns[run].finished_at for run in counter.corrected),
        "repeated": (turns[run].finished_at for run in counter.repeated),
        "accepted": accepted_at,
        "rejected": rejected_at,
    }
    step, periods = series(
        {name: [(moment, 1) for moment in each] for name, each in moments.items()}
        | {"cost_usd": [(row.day, row.cost_usd) for row in spending]}
    )
    return Stats(len(turns), notes, decisions, spending, step, periods)


def _by_need(note: NoteStats) -> tuple[object, ...]:
    trouble = (-note.broken, -note.repeated_when_given, -len(note.contradicted_by))
    return (*trouble, -note.stopped, -note.before.occurred - note.after.occurred, -note.given, note.name)


class _NoteCounter:
    def __init__(
        self, queue: Queue, timeline: Timeline, place: Place | None, notes: Iterable[Indexed]
    ) -> None:
        repository = queue.repository
        self._own = repository.root
        self._calls = GuardedCalls(repository, notes, timeline, place)
        accepted = [record for branch in queue.branches for record in branch.records("accepted")]
        self._contradictions = Contradictions(queue, accepted)
        self._quotes: dict[str, list[Evidence]] = defaultdict(list)
        for record in accepted:
            self._quotes[record.path] += record.evidence
        self._timeline, self._recurrence = timeline, Recurrence(repository.state, timeline)
        self.given: dict[str, list[usage.Given]] = defaultdict(list)
        for each in usage.given(repository.state):
            if not (place and place.names) or each.project in place.names:
                self.given[each.path].append(each)
        self.corrected: set[str] = set()
        self.repeated: set[str] = set()

    def count(self, note: Indexed, reach: Reach, start: Start) -> NoteStats:
        turns, since = self._timeline.turns, start.at
        # A skill's runs did its task. They are no corrections, and they are meant to go on.
        cited = set(start.runs if note.kind != "skill" else ())
        quotes = (each for path in start.paths for each in self._quotes.get(path, ()))
        seen = self._recurrence.of(note, start.paths, reach, cited, quotes)
        occurred = seen.said | seen.failed
        late = {run for run in occurred if turns[run].finished_at >= since}
        # A run that it was learned from came before it, whatever the clocks say.
        repeated, misplaced = late - cited, len(late & cited)
        runs_before, runs_after = self._timeline.split(reach, since)
        before = Count(len(occurred - repeated), runs_before + misplaced)
        after = Count(len(repeated), runs_after - misplaced)
        self.corrected |= occurred
        self.repeated |= repeated

        rows = [
            each
            for path in start.paths
            for name in self._given_as(note, path)
            for each in self.given.get(name, ())
        ]
        given_at = {each.session: each.at for each in sorted(rows, key=lambda each: each.at, reverse=True)}
        calls = self._calls.of(note, reach, start)
        return NoteStats(
            path=note.path,
            repository=note.root,
            name=name_in(self._own, note.root, note.path),
            kind=note.kind,
            scope=note.scope,
            description=note.description,
            since=since,
            given=len(given_at),
            last_given=max(given_at.values(), default=""),
            before=before,
            after=after,
            repeated_when_given=sum(self._had_been_given(run, seen, given_at, since) for run in repeated),
            trend=trend(before, after),
            stopped=calls.stopped,
            broken=calls.broken,
            last_broken=calls.last_broken,
            contradicted_by=self._contradictions.of(note, since),
        )

    def _given_as(self, note: Indexed, path: str) -> set[str]:
        """Older records have a team's note by its path alone, which is clear unless one's own has that path too."""
        name = name_in(self._own, note.root, path)
        return {name} if name == path or (self._own / path).exists() else {name, path}

    def _had_been_given(self, run: str, seen: Seen, given_at: dict[str, str], since: str) -> bool:
        turn = self._timeline.turns[run]
        # The prompt that repeats a note also recalls it, too late for the turn that the person is correcting.
        in_time = turn.finished_at if run in seen.failed else self._timeline.previous_end.get(run)
        return bool(turn.session) and since <= given_at.get(turn.session, "") <= (in_time or turn.finished_at)


def _with_reach(
    indexes: list[Index], place: Place | None, timeline: Timeline
) -> Iterator[tuple[Indexed, Reach]]:
    for index in indexes:
        for note in index.select(place):
            yield note, timeline.reach_of(note, index, note.scope_is_stated)


def _decisions(queue: Queue, logs: dict[Path, list[Commit]]) -> tuple[Decisions, list[str], list[str]]:
    """Those made on this machine, and the moments of the acceptances and of the rejections."""
    acceptances: list[Commit] = []
    rejections: list[Candidate] = []
    undecided = 0
    for branch in queue.branches:
        commits = {name: each for each in logs[branch.repository.root] for name in each.trailers("Candidate")}
        acceptances += [commits[stored.id] for stored in branch.listing("accepted") if stored.id in commits]
        rejections += branch.records("rejected")
        undecided += len(branch.listing("pending"))
    asked = [commit for commit in acceptances if commit.trailer("Accepted") != "automatically"]
    decided = [commit for commit in asked if not commit.author.startswith(f"{KB_LEARN} ")]
    decisions = Decisions(
        accepted=len(decided),
        rejected=len(rejections),
        undecided=undecided,
        accepted_automatically=len(acceptances) - len(asked),
        taught=len(asked) - len(decided),
        reasons=dict(Counter(each.reason or "reverted" for each in rejections).most_common()),
    )
    return decisions, [commit.at for commit in decided], [each.decided for each in rejections]
