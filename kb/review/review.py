"""One call of `kb review`: what a reviewer may see, and the only way in which it leaves a trace."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import Literal

from kb.base.errors import Invalid
from kb.base.layout import GLOBAL
from kb.base.secrets import redact_clipped
from kb.candidates import recovery, traces
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate, new_id
from kb.candidates.statuses import Status
from kb.candidates.traces import Trace
from kb.index.index import Index, Indexed
from kb.index.refresh import consult
from kb.notes import paths
from kb.notes.files import load_note
from kb.notes.note import Note
from kb.review.checks.admission import Admission
from kb.review.checks.shortlist import MOST_CANDIDATES, Sieve, excerpt
from kb.review.proposal import Proposal
from kb.review.result import Dropped, ReviewResult
from kb.runs.review_log import Drop, LoggedReview, ReviewLog, ReviewStatus
from kb.runs.run import Run
from kb.runs.store import Reviewer, RunStore, versions_of
from kb.store import outbound

BUILT_IN = "builtin"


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
        self.runs = RunStore(self.state)
        self.result = ReviewResult()
        self._run_ids = run_ids
        self._stamp: Reviewer = "builtin" if reviewer == BUILT_IN else "model"
        self._early_drops: list[Drop] = []
        self._index_is_fresh = False

    def due(self, limit: int | None = None) -> list[Run]:
        """The selected runs that this kind of reviewer has not stamped, newest first."""
        return list(self.runs.unreviewed(self._stamp, ids=self._run_ids, limit=limit, newest_first=True))

    def count_due(self) -> int:
        return self.runs.count_unreviewed(self._stamp) if self._run_ids is None else len(self.due())

    def has_runs(self) -> bool:
        return bool(self.runs.count() if self._run_ids is None else self._run_ids)

    def search(self, query: str, project: str, limit: int = 8) -> list[Indexed]:
        return self._search_each([query], project, limit)[0]

    def _search_each(self, queries: Sequence[str], project: str, limit: int) -> list[list[Indexed]]:
        place = self.repository.projects.named(project or GLOBAL)
        return consult(
            self.repository.home,
            lambda indexes: [
                [note for index in indexes for note in index.search(query, place, limit)][:limit]
                for query in queries
            ],
            refreshed=self._needs_refresh(),
        )

    def related_notes(self, runs: Sequence[Run], limit: int = 8) -> list[Indexed]:
        """The best match of each of one project's runs, then the second best of each, and so on."""
        found = self._search_each([run.request for run in runs], runs[0].project, limit)
        ranked = (notes[rank] for rank in range(limit) for notes in found if rank < len(notes))
        return list({note.path: note for note in ranked}.values())[:limit]

    def read_note(self, path: str, project: str | None = None) -> Note | None:
        """None for a note that is missing or withheld or, given a `project`, that does not apply there."""
        names = self.repository.projects.named(project or GLOBAL).names
        try:
            paths.require_note(path)
            keepers = (
                self.repository.keeper_of(() if path.startswith("profile/") else names),
                self.repository,
            )
            note = next(
                (load_note(each.root, path) for each in keepers if each.worktree.file(path).is_file()), None
            )
        except Invalid:
            return None
        if note is None or note.errors or (project is not None and not note.applies_in(names)):
            return None
        return note

    def candidates_of(self, project: str, statuses: Collection[Status]) -> list[Candidate]:
        """Those that came from runs of this project, newest first. Purged ones have no text, and are left out."""
        names = self.repository.projects.named(project or GLOBAL).names or (GLOBAL,)
        found = (
            each for each in self.queue.having(statuses) if each.path and (each.project or GLOBAL) in names
        )
        return sorted(found, key=lambda each: each.decided or each.created, reverse=True)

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

        A model gets four candidates a look, and `stamp` says whether another may follow.
        The built-in reviewer can look again for nothing, so the
        runs of its further lessons stay unstamped, unless `everything` asks for further reviews of four now.
        """
        ranked = sorted(proposals, key=lambda proposal: -proposal.score)
        with recovery.locked(self.queue):
            sieve = consult(
                self.repository.home, lambda indexes: self._sift(indexes, runs, ranked), bool(ranked)
            )
            later = {item.run for proposal in sieve.left_over for item in proposal.evidence}
            done = [run for run in runs if run.id not in later]
            first = sieve.entries[0]
            if stamp == "never" or (stamp == "unless_full" and len(first.kept) >= MOST_CANDIDATES):
                done = []
            first.runs, first.requests, first.cost_usd = len(runs), requests, cost_usd
            first.dropped[:0], self._early_drops = self._early_drops, []
            traces.propose(self.queue, sieve.steps, Trace(sieve.entries, self._stamp, versions_of(done)))
        self._count(sieve.entries)
        self.result.strengthened += sieve.strengthened
        return sum(len(entry.kept) for entry in sieve.entries)

    def _sift(self, indexes: list[Index], runs: Sequence[Run], ranked: list[Proposal]) -> Sieve:
        shown = {run.id: run for run in runs}
        is_built_in = self.reviewer == BUILT_IN
        # A model may cite only what it was shown; the built-in reviewer also counts stamped runs.
        find_run = cache(lambda name: shown.get(name) or (self._stored(name) if is_built_in else None))
        sieve = Sieve(Admission(self.queue, indexes, find_run), self._entry)
        sieve.sift(ranked, beyond_four=is_built_in and self.everything)
        if not is_built_in:
            for proposal in sieve.left_over:
                sieve.drop(
                    proposal, Dropped("too_many", f"a review keeps at most {MOST_CANDIDATES} proposals")
                )
            sieve.left_over = []
        return sieve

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

    def _needs_refresh(self) -> bool:
        fresh, self._index_is_fresh = self._index_is_fresh, True
        return not fresh
