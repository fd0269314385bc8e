"""One review: the runs that are due, and `conclude`, through which every reviewer's proposals become candidates."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import Literal

from kb.base.secrets import redact_clipped
from kb.candidates import recovery, traces
from kb.candidates.queue import Queue
from kb.candidates.record import new_id
from kb.candidates.traces import Trace
from kb.index.index import Index
from kb.index.refresh import consult
from kb.review.checks.admission import Admission
from kb.review.checks.shortlist import MOST_CANDIDATES, Shortlist, excerpt
from kb.review.note_lookup import NoteLookup
from kb.review.proposal import Proposal
from kb.review.result import Dropped, ReviewResult
from kb.review.reviewer_names import BUILT_IN
from kb.runs.review_log import Drop, LoggedReview, ReviewLog, ReviewStatus
from kb.runs.run import Run
from kb.runs.store import Reviewer, RunStore, versions_of
from kb.store import outbound


class Review:
    def __init__(
        self,
        queue: Queue,
        reviewer: str = BUILT_IN,
        *,
        run_ids: Collection[str] | None = None,
        everything: bool = False,
        automatic: bool = False,
    ) -> None:
        """`reviewer` is `builtin` or a model's name. `run_ids` limits the review to those runs."""
        self.queue, self.repository, self.state = queue, queue.repository, queue.repository.state
        self.reviewer, self.everything, self.automatic = reviewer, everything, automatic
        self.runs, self.notes = RunStore(self.state), NoteLookup(self.repository)
        self.result = ReviewResult()
        self._run_ids = run_ids
        self._stamp: Reviewer = "builtin" if reviewer == BUILT_IN else "model"
        self._early_drops: list[Drop] = []

    def due(self, limit: int | None = None) -> list[Run]:
        """The selected runs that this kind of reviewer has not stamped, newest first."""
        return list(self.runs.unreviewed(self._stamp, ids=self._run_ids, limit=limit, newest_first=True))

    def count_due(self) -> int:
        return self.runs.count_unreviewed(self._stamp) if self._run_ids is None else len(self.due())

    def has_runs(self) -> bool:
        return bool(self.runs.count() if self._run_ids is None else self._run_ids)

    def by_built_in_reviewer(self, run_ids: Collection[str]) -> "Review":
        """The part of this review that no model may do. It counts towards the same result."""
        part = Review(self.queue, run_ids=run_ids, everything=self.everything, automatic=self.automatic)
        part.result = self.result
        return part

    def drop(self, reason: str, text: str = "", detail: str = "") -> None:
        """Record a proposal that could not even be built. It is logged with the next outcome."""
        self._early_drops.append(Drop(reason, excerpt(detail), excerpt(text)))

    def stop(self, status: ReviewStatus, message: str, requests: int = 0, cost_usd: float = 0.0) -> None:
        """Any outcome but `completed`: no candidate and no stamp, but what was spent counts."""
        self.result.status, self.result.message = status, redact_clipped(message, 1000)
        entry = self._entry(status=status, message=self.result.message, requests=requests, cost_usd=cost_usd)
        entry.dropped, self._early_drops = self._early_drops, []
        ReviewLog(self.state).add(entry)
        self._count([entry])

    def conclude(
        self,
        runs: Sequence[Run],
        proposals: Iterable[Proposal],
        requests: int = 0,
        cost_usd: float = 0.0,
        stamp: Literal["always", "unless_full", "never"] = "always",
    ) -> int:
        """Check the proposals, best first, write those that pass as candidates, and stamp the runs.

        Returns how many it kept, which is at most four. For a model, `stamp` says whether another look may
        follow. The built-in reviewer is free, so where it found more than four, their runs stay due for its
        next review. With `everything` it keeps them all now, and each four are logged as one review.
        """
        ranked = sorted(proposals, key=lambda proposal: -proposal.score)
        with recovery.locked(self.queue):
            shortlist = consult(
                self.repository.home, lambda indexes: self._shortlist(indexes, runs, ranked), bool(ranked)
            )
            later = {item.run for proposal in shortlist.left_over for item in proposal.evidence}
            done = [run for run in runs if run.id not in later]
            first = shortlist.entries[0]
            if stamp == "never" or (stamp == "unless_full" and len(first.kept) >= MOST_CANDIDATES):
                done = []
            first.runs, first.requests, first.cost_usd = len(runs), requests, cost_usd
            first.dropped[:0], self._early_drops = self._early_drops, []
            traces.propose(
                self.queue, shortlist.steps, Trace(shortlist.entries, self._stamp, versions_of(done))
            )
        self._count(shortlist.entries)
        self.result.strengthened += shortlist.strengthened
        return sum(len(entry.kept) for entry in shortlist.entries)

    def _shortlist(self, indexes: list[Index], runs: Sequence[Run], ranked: list[Proposal]) -> Shortlist:
        shown = {run.id: run for run in runs}
        is_built_in = self.reviewer == BUILT_IN
        # A model may cite only what it was shown; the built-in reviewer also counts stamped runs.
        find_run = cache(lambda name: shown.get(name) or (self._stored(name) if is_built_in else None))
        shortlist = Shortlist(Admission(self.queue, indexes, find_run), self._entry)
        shortlist.consider(ranked, beyond_four=is_built_in and self.everything)
        if not is_built_in:
            for proposal in shortlist.left_over:
                shortlist.drop(
                    proposal, Dropped("too_many", f"a review keeps at most {MOST_CANDIDATES} proposals")
                )
            shortlist.left_over = []
        return shortlist

    def _stored(self, id: str) -> Run | None:
        run = self.runs.get(id)
        return run if run and outbound.readable(self.repository, [run]) else None

    def _entry(
        self, status: ReviewStatus = "completed", message: str = "", requests: int = 0, cost_usd: float = 0.0
    ) -> LoggedReview:
        return LoggedReview(new_id(), self.reviewer, self.automatic, status, message, 0, requests, cost_usd)

    def _count(self, entries: Sequence[LoggedReview]) -> None:
        for entry in entries:
            self.result.reviewed_runs += entry.runs
            self.result.candidates += [kept.id for kept in entry.kept if not kept.possible]
            possible = (*self.result.possible, *(kept.id for kept in entry.kept))
            self.result.possible = [id for id in possible if id not in self.result.candidates]
            self.result.dropped += entry.dropped
            self.result.requests += entry.requests
            self.result.cost_usd += entry.cost_usd
