"""The reviews that a person asks for. Those that start by themselves are in automatic/."""

from __future__ import annotations

from collections.abc import Callable, Collection

from kb.base.errors import KbError
from kb.candidates.queue import Queue
from kb.review import suggestions
from kb.review.automatic.auto_accept import accept_automatically
from kb.review.models import backlog, preview
from kb.review.result import ReviewResult
from kb.review.review import Review
from kb.review.reviewer_names import BUILT_IN, reviewer_in
from kb.review.reviewers import run_review
from kb.store.local.settings import Settings
from kb.store.repository import Repository


def review_runs(
    open_queue: Callable[[], Queue], settings: Settings, run_ids: Collection[str] | None, everything: bool
) -> ReviewResult:
    queue = open_queue()
    result = run_review(queue, settings, run_ids, everything)
    accept_automatically(open_queue(), settings, result)
    if suggestions.any_held(queue.repository.state):
        result.candidates += suggestions.settle(open_queue()).candidates
    return result


def preview_runs(
    queue: Queue, settings: Settings, run_ids: Collection[str] | None, everything: bool
) -> preview.Preview:
    reviewer = reviewer_in(settings)
    if reviewer == BUILT_IN:
        raise KbError(
            "The built-in reviewer sends nothing and costs nothing. Add --model to see a model's brief."
        )
    return preview.preview(Review(queue, reviewer, run_ids=run_ids, everything=everything), settings)


def offered_backlog(queue: Queue, settings: Settings) -> backlog.Backlog | None:
    return None if reviewer_in(settings) == BUILT_IN else backlog.find_backlog(queue, settings)


def review_backlog(
    open_queue: Callable[[], Queue],
    settings: Settings,
    agreed: backlog.Backlog,
    progress: Callable[[int], None] | None,
) -> ReviewResult:
    queue = open_queue()
    backlog.remember(queue.repository.state, agreed, is_open=True)
    result = run_review(queue, settings, agreed.run_ids, True, capped=True, progress=progress)
    backlog.remember(queue.repository.state, agreed, is_open=result.failed)
    accept_automatically(open_queue(), settings, result)
    return result


def decline_backlog(repository: Repository, declined: backlog.Backlog) -> None:
    backlog.remember(repository.state, declined, is_open=False)
