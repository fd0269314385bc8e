"""Runs a review when a trigger fires and the cooldown allows, and remembers why it did or did not."""

import math
from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple

from kb.base.clock import now
from kb.base.display import counted
from kb.candidates.queue import Queue
from kb.review.automatic.auto_accept import accept_automatically
from kb.review.automatic.pace import Pace, pace_of, record_start, without_waits
from kb.review.automatic.status import LAST_CHECK, LAST_REVIEW, OFF
from kb.review.automatic.triggers import Positions, Trigger, find_trigger, newest_seq
from kb.review.result import ReviewResult
from kb.review.reviewer_names import BUILT_IN, reviewer_in
from kb.review.reviewers import run_review
from kb.runs.review_log import STATUS_WORDS
from kb.store.local.settings import Settings
from kb.store.lock import Busy, lock_at
from kb.store.repository import Repository

_POSITIONS = "automatic_marks"


class Outcome(NamedTuple):
    result: ReviewResult
    due_in: float | None = None
    """Where a run that qualifies still waits, the seconds until it can be reviewed."""


def review_if_due(repository: Repository, settings: Settings, open_queue: Callable[[], Queue]) -> Outcome:
    if not settings.auto_review:
        return _skipped(repository, OFF)
    with ExitStack() as stack:
        try:
            stack.enter_context(lock_at(repository.home.state_dir / "automatic.lock").held(wait=0))
        except Busy:
            return Outcome(ReviewResult("skipped", "Another automatic review is running."), due_in=30)
        return _review_if_due(repository, settings, open_queue)


def _review_if_due(repository: Repository, settings: Settings, open_queue: Callable[[], Queue]) -> Outcome:
    state = repository.state
    positions, newest = Positions(*state.get(_POSITIONS, ())), newest_seq(repository)
    pace = _pace(repository, settings)
    trigger = find_trigger(repository, settings, positions, pace)
    if not trigger.run_ids:
        return _skipped(repository, trigger.reason)._replace(due_in=_next_check_in(trigger, settings))
    if wait := pace.wait(trigger.is_reply):
        left = counted(math.ceil(wait / 60), "minute") if wait > 90 else counted(math.ceil(wait), "second")
        reason = f"A review is due, because {trigger.reason}. It waits {left} for the cooldown to end."
        return _skipped(repository, reason)._replace(due_in=wait)

    # Before the review, so that one that crashes is not started again at every turn.
    record_start(state)
    queue = open_queue()
    result = run_review(queue, settings, trigger.run_ids, automatic=True)
    # Turns for which a model's brief had no room go on counting towards the next review.
    if result.status == "completed" and (reviewer_in(settings) == BUILT_IN or not result.remaining_runs):
        positions = (
            positions._replace(history=newest) if trigger.is_history else positions._replace(review=newest)
        )
        state.put(_POSITIONS, positions)
    accepted = accept_automatically(queue, settings, result)
    with state.transaction():
        for key in (LAST_CHECK, LAST_REVIEW):
            state.put(key, [now(), _summary(trigger, result, len(accepted))])

    moved_on = result.status == "completed" and (
        result.candidates or result.remaining_runs < len(trigger.run_ids)
    )
    if not moved_on:
        return Outcome(result)
    pace = _pace(repository, settings)
    following = find_trigger(repository, settings, positions, pace)
    return Outcome(
        result,
        pace.wait(following.is_reply) if following.run_ids else _next_check_in(following, settings),
    )


def _next_check_in(trigger: Trigger, settings: Settings) -> float | None:
    """The built-in reviewer finds little in turns that did not qualify, so nothing stays awake for it."""
    return None if reviewer_in(settings) == BUILT_IN else trigger.quiet_in


def _pace(repository: Repository, settings: Settings) -> Pace:
    return (
        without_waits(settings) if reviewer_in(settings) == BUILT_IN else pace_of(repository.state, settings)
    )


def _skipped(repository: Repository, reason: str) -> Outcome:
    repository.state.put(LAST_CHECK, [now(), reason])
    return Outcome(ReviewResult("skipped", reason))


def _summary(trigger: Trigger, result: ReviewResult, accepted: int) -> str:
    if result.status != "completed":
        return f"A review was due, because {trigger.reason}. {STATUS_WORDS[result.status]}. {result.message}"
    found = counted(len(result.candidates), "candidate")
    if accepted:
        found += f", {accepted} accepted"
    return f"Reviewed {counted(result.reviewed_runs, 'run')}, because {trigger.reason}: {found}."
