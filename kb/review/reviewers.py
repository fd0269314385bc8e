"""Chooses the reviewer and runs it."""

from collections.abc import Callable, Collection
from contextlib import suppress

from kb.candidates.queue import Queue
from kb.review.result import ReviewResult
from kb.review.review import BUILT_IN, Review
from kb.runs.run import Run
from kb.store.chosen_model import OWN
from kb.store.outbound import ignored_in
from kb.store.settings import Settings
from kb.store.state import State


def reviewer_in(settings: Settings) -> str:
    return BUILT_IN if settings.model in (None, "", "built-in") else str(settings.model)


def is_due_in(state: State, settings: Settings) -> Callable[[Run, bool], bool]:
    """Tells whether an automatic review would read a run, given whether the built-in reviewer has."""
    if reviewer_in(settings) == BUILT_IN:
        return lambda run, is_stamped: not is_stamped

    from kb.base.model_failure import Stopped
    from kb.review.bounds.backoff import is_passed_over
    from kb.review.models.access import Readers

    readers = Readers(state, settings, automatic=True)

    def is_due(run: Run, is_stamped: bool) -> bool:
        with suppress(Stopped):  # The review itself says what is wrong with the setting.
            if settings.model == OWN and readers.model_for(run) is None:
                return not is_stamped
        return not is_passed_over(state, run, settings)

    return is_due


def run_review(
    queue: Queue,
    settings: Settings,
    run_ids: Collection[str] | None = None,
    everything: bool = False,
    automatic: bool = False,
    *,
    capped: bool = False,
    progress: Callable[[int], None] | None = None,
) -> ReviewResult:
    """A `capped` review stops at the daily caps, as an automatic one does."""
    review = Review(queue, reviewer_in(settings), run_ids=run_ids, everything=everything, automatic=automatic)
    if review.reviewer != BUILT_IN and not automatic:
        from kb.review.providers.recorded_routes import record_missing_routes

        if settings.model == queue.repository.settings.model:
            record_missing_routes(queue.repository)
    if not review.has_runs():
        return ReviewResult(
            "no_eligible_runs", "There are no runs to review. Name logs with `kb review PATH`."
        )
    if not review.due(1):
        if ignored_in(queue.repository):
            return ReviewResult(
                "already_reviewed", "Every run outside `ignore_projects` has been reviewed already."
            )
        return _already_reviewed()
    if review.reviewer == BUILT_IN:
        _review_built_in(review, review.due())
        review.result.remaining_runs = review.count_due()
        return review.result

    from kb.base.model_failure import Stopped
    from kb.review.bounds.budget import Budget
    from kb.review.models.access import Readers
    from kb.review.models.reviewer import review_with_model

    readers, result = Readers(review.state, settings, automatic=automatic), review.result
    free = Review(queue, BUILT_IN, run_ids=run_ids, everything=everything, automatic=automatic)
    free.result = result
    without_model: set[str] = set()
    if settings.model == OWN:
        try:
            without_model = {run.id for run in review.due() if readers.model_for(run) is None}
        except Stopped as stop:
            review.stop(stop.status, str(stop))
            return result
        if runs := [run for run in free.due() if run.id in without_model]:
            _review_built_in(free, runs)
    review_with_model(
        review, Budget(review.state, settings, automatic=automatic or capped), readers, progress
    )
    unread = (
        readers.why_unread(run for run in review.due() if run.id in without_model) if without_model else []
    )
    if result.status == "completed" and not result.reviewed_runs:
        return ReviewResult("skipped", "\n".join(unread)) if unread else _already_reviewed()
    result.message = "\n".join(filter(None, [result.message, *unread]))
    result.remaining_runs = review.count_due() - len(without_model)
    if without_model:
        result.remaining_runs += sum(run.id in without_model for run in free.due())
    return result


def _already_reviewed() -> ReviewResult:
    return ReviewResult("already_reviewed", "Every run has been reviewed already.")


def _review_built_in(review: Review, newest_first: list[Run]) -> None:
    from kb.review.builtin.reviewer import propose

    runs = newest_first[::-1]
    review.conclude(runs, propose(review.state, runs))
