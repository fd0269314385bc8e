"""Sorts due runs into batches that may share a brief, and writes each batch's next request."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from kb.base.layout import GLOBAL
from kb.base.model_exchange import Request
from kb.candidates.record import Candidate
from kb.candidates.statuses import Status
from kb.review.bounds.budget import Budget
from kb.review.instruction_lines import InstructionLines
from kb.review.models.access import ModelAccess
from kb.review.models.brief import FULL, SKIM, Background, Brief, Turn, turns_that_fit, write_brief
from kb.review.models.modes import first_request
from kb.review.providers.model import Model
from kb.review.review import Review
from kb.runs.run import Run
from kb.text.comparison import content_words

RELATED_NOTES = 24
RELATED_INSTRUCTIONS = 30
MOST_CANDIDATES_SHOWN = 40
REJECTIONS = 8


@dataclass
class Batch:
    """Runs of one project that one model may read. Nothing from outside it gets into its briefs."""

    review: Review
    budget: Budget
    access: ModelAccess
    model: Model
    runs: list[Run]
    """The latest session first, and in a session the newest run first."""

    def next_turns(self, runs: Iterable[Run]) -> list[Turn]:
        """As many of `runs` as one brief holds."""
        turns = turns_that_fit(self._turns(runs), self.room(detailed=False), self.model.encode)
        if _is_detailed(turns):
            # The instructions on tool work take room, so they are counted only where a turn needs them.
            turns = turns_that_fit(turns, self.room(detailed=True), self.model.encode)
        return turns

    def request_for(self, turns: Sequence[Turn], *, background: bool = True) -> tuple[Request, Brief]:
        """The background is read afresh, so a further look sees what the last one found."""
        detailed = _is_detailed(turns)
        known = self._background([turn.run for turn in turns]) if background else Background()
        brief = write_brief(turns, self.room(detailed), known, self.model.encode)
        return replace(self._first_request(detailed), brief=brief.text), brief

    def room(self, detailed: bool) -> int:
        return self.budget.room_for_brief(self.model, self._first_request(detailed))

    def _first_request(self, detailed: bool) -> Request:
        return first_request(self.budget.settings, self.budget.output_limit(self.model), detailed=detailed)

    def _turns(self, runs: Iterable[Run]) -> Iterator[Turn]:
        for run in runs:
            has_failure = any(not call.ok and not call.stopped for call in run.tools)
            detail = FULL if has_failure or len(run.tools) >= self.budget.settings.min_tools else SKIM
            before = self.review.runs.before(run)
            if before is None or self._may_quote(before):
                yield Turn(run, detail, before.tools if before else ())
            else:
                # The session came here from another project, and the agent's last words were about that one.
                yield Turn(run, detail._replace(before=0))

    def _may_quote(self, run: Run) -> bool:
        return (run.project or GLOBAL) in self._names and self.access.model_for(run) == self.model

    @cached_property
    def _names(self) -> Sequence[str]:
        return self.review.repository.projects.named(self.runs[0].project or GLOBAL).names or (GLOBAL,)

    def _background(self, runs: list[Run]) -> Background:
        shown = {run.id for run in runs}
        said = frozenset().union(*(content_words(run.request[:2000]) for run in runs))

        def relevance(candidate: Candidate) -> tuple[bool, float]:
            words = content_words(candidate.statement)
            return not shown.isdisjoint(candidate.runs), len(words & said) / (len(words) or 1)

        def best(candidates: list[Candidate], most: int) -> list[Candidate]:
            return list(filter(self._may_show, sorted(candidates, key=relevance, reverse=True)[:most]))

        # A short request matches a note for a reason; a pasted log matches many by chance.
        by_length = sorted(runs, key=lambda run: len(run.request))
        return Background(
            self.review.notes.related(by_length, RELATED_NOTES),
            best(self._candidates(["awaiting_review", "possible"]), MOST_CANDIDATES_SHOWN),
            best(self._candidates(["rejected"]), REJECTIONS),
            InstructionLines(self.review.repository.projects, runs).related(
                RELATED_INSTRUCTIONS, lambda run: self.access.is_own_client(self.model, run)
            ),
        )

    def _candidates(self, statuses: Collection[Status]) -> list[Candidate]:
        """Those that came from runs of this project, newest first. Purged ones have no text, and are left out."""
        found = (
            each
            for each in self.review.queue.having(statuses)
            if each.path and (each.project or GLOBAL) in self._names
        )
        return sorted(found, key=lambda each: each.decided or each.created, reverse=True)

    def _may_show(self, candidate: Candidate) -> bool:
        """Its text may be the very words of its run. One that cites only notes may be about any project."""
        if not candidate.runs:
            return False
        origin = self.review.runs.get(candidate.runs[0])
        return self._may_quote(origin or Run("", agent=candidate.agent, project=candidate.project))


def batches_of(review: Review, budget: Budget, access: ModelAccess, runs: Iterable[Run]) -> list[Batch]:
    """`runs` are newest first, and so are the batches. Runs that no model may read are left out."""
    sessions: dict[tuple[str, str], dict[str, list[Run]]] = {}
    models = {}
    for run in runs:
        if model := access.model_for(run):
            key = (run.project, str(model))
            models[key] = model
            sessions.setdefault(key, {}).setdefault(run.session or run.id, []).append(run)
    return [
        Batch(review, budget, access, models[key], [run for session in each.values() for run in session])
        for key, each in sessions.items()
    ]


def _is_detailed(turns: Sequence[Turn]) -> bool:
    return any(turn.detail.calls for turn in turns)
