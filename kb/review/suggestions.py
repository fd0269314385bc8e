"""Lessons that the working agent suggests when it is corrected.

The log may lag behind the agent's call, so each is held in local state until its quote is found in a request.
"""

import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from kb.base.clock import timestamp
from kb.base.errors import Conflict, Invalid
from kb.base.guard import Guard
from kb.base.layout import Kind
from kb.base.secrets import find_secrets
from kb.candidates.evidence import Evidence
from kb.candidates.queue import Queue
from kb.review.checks import facts
from kb.review.proposal import Proposal
from kb.review.quotes import span_of
from kb.review.result import Dropped, ReviewResult
from kb.review.review import Review
from kb.runs.run import Run
from kb.runs.store import RunStore
from kb.store import outbound
from kb.store.local import held_suggestions
from kb.store.local.state import State
from kb.store.repository import Repository

REVIEWER = "suggest"
MOST_HELD, MOST_FOR_A_RUN, LONGEST = 20, 4, 2000
_DAY = 24 * 3600
"""How long a suggestion waits for its quote, and how old the quoted turn may be."""
_WHY = "The working agent suggested this when you corrected it. The wording is its own."


class Suggestion(NamedTuple):
    lesson: str
    quote: str
    kind: Kind
    everywhere: bool
    project: str
    at: float
    paths: tuple[str, ...] = ()
    guards: tuple[Guard, ...] = ()

    def proposal(self, run: str) -> Proposal:
        evidence = (Evidence(run, self.quote),)
        return Proposal(
            self.kind,
            self.lesson,
            _WHY,
            evidence,
            everywhere=self.everywhere,
            paths=self.paths,
            guards=self.guards,
        )


def hold(repository: Repository, new: Suggestion) -> None:
    """Refuses at once what could never be queued, so that the agent hears why."""
    if outbound.ignored_in(repository).covers(new.project):
        raise Invalid("The user has told kb not to learn from this project. Nothing was written.")
    if not (new.lesson and new.quote) or max(len(new.lesson), len(new.quote)) > LONGEST:
        raise Invalid(f"Give a lesson and a quote of 1 to {LONGEST:,} characters each. Nothing was written.")
    if find_secrets(new.quote):
        raise Invalid("The quote holds what looks like a secret. Nothing was written. Quote other words.")
    try:
        facts.require_clean(new.proposal(""))
    except Dropped as dropped:
        raise Invalid(f"This cannot be suggested: {dropped.detail}. Nothing was written.") from None
    with repository.state.transaction():
        others = [each for each in _held(repository.state) if each._replace(at=new.at) != new]
        if len(others) >= MOST_HELD:
            raise Conflict(
                f"{MOST_HELD} suggestions already wait for their quotes to appear in a log. "
                "Nothing was written. Suggest no more in this session."
            )
        held_suggestions.save(repository.state, [*others, new])


def any_held(state: State) -> bool:
    return bool(held_suggestions.load(state))


def settle(queue: Queue) -> ReviewResult:
    """Take each one whose quote has been found through the checks. None is ever accepted here."""
    review, state = Review(queue, REVIEWER, automatic=True), queue.repository.state
    with queue.repository.locked():
        for suggestion in _held(state):
            if run := _quoted_run(queue.repository, suggestion):
                review.conclude([run], list(_unless_covered(review, suggestion, run)), stamp="never")
            elif time.time() < suggestion.at + _DAY:
                continue
            else:
                # Its text is not logged, since the turn may be missing because it was purged.
                review.drop("quote_not_found", detail="its quote is in none of your requests")
                review.conclude([], [], stamp="never")
            with state.transaction():
                held_suggestions.save(state, [each for each in _held(state) if each != suggestion])
    return review.result


def _held(state: State) -> list[Suggestion]:
    held = (Suggestion(*fields) for fields in held_suggestions.load(state))
    return [
        each._replace(paths=tuple(each.paths), guards=tuple(map(Guard._make, each.guards))) for each in held
    ]


def _quoted_run(repository: Repository, suggestion: Suggestion) -> Run | None:
    """The project's newest turn in which the person typed the quote."""
    names = repository.projects.named(suggestion.project).names or (suggestion.project, "")
    since = timestamp(datetime.fromtimestamp(suggestion.at - _DAY, UTC))
    quoted = [
        run
        for run in RunStore(repository.state).all(names, limit=200)
        if run.speaker == "person" and run.finished_at >= since and span_of(run.request, suggestion.quote)
    ]
    return next(reversed(outbound.readable(repository, quoted)), None)


def _unless_covered(review: Review, suggestion: Suggestion, run: Run) -> Iterator[Proposal]:
    """One correction is put to the person once, even where another reviewer has found it too."""
    citing = [
        each
        for each in review.queue.having(["awaiting_review", "accepted", "rejected"])
        if run.id in each.runs
    ]
    quote = suggestion.quote.rstrip(".!")
    for each in citing:
        if each.why != _WHY and any(span_of(item.quote, quote) for item in each.evidence):
            review.drop("already_pending", detail=f"candidate {each.id} has the same quote")
            return
    if len(citing) >= MOST_FOR_A_RUN:
        review.drop("too_many", detail=f"a turn gives at most {MOST_FOR_A_RUN} candidates")
    else:
        yield suggestion.proposal(run.id)
