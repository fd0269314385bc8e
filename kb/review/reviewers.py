"""Where every review starts: it hands the due runs to the built-in reviewer or to a model."""

from collections.abc import Callable, Collection

from kb.base.model_failure import Stopped
from kb.candidates.queue import Queue
from kb.review.bounds import budget
from kb.review.builtin import reviewer as builtin_reviewer
from kb.review.models import access
from kb.review.models import reviewer as model_reviewer
from kb.review.providers import recorded_routes
from kb.review.result import ReviewResult
from kb.review.review import Review
from kb.review.reviewer_names import BUILT_IN, reviewer_in
from kb.runs.run import Run
from kb.store.local.chosen_model import OWN
from kb.store.local.settings import Settings
from kb.store.outbound import ignored_in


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
    if review.reviewer != BUILT_IN and not automatic and settings.model == queue.repository.settings.model:
        recorded_routes.record_missing_routes(queue.repository)
    if not review.has_runs():
        return ReviewResult(
            "no_eligible_runs", "There are no runs to review. Name logs with `kb review PATH`."
        )
    if not review.due(1):
        outside = " outside `ignore_projects`" if ignored_in(queue.repository) else ""
        return ReviewResult("already_reviewed", f"Every run{outside} has been reviewed already.")
    if review.reviewer == BUILT_IN:
        return _review_built_in(review, review.due())
    return _review_with_models(review, settings, automatic or capped, progress)


def _review_built_in(review: Review, newest_first: list[Run]) -> ReviewResult:
    runs = newest_first[::-1]
    review.conclude(runs, builtin_reviewer.propose(review.state, runs))
    review.result.remaining_runs = review.count_due()
    return review.result


def _review_with_models(
    review: Review, settings: Settings, capped: bool, progress: Callable[[int], None] | None
) -> ReviewResult:
    """Under `own`, the runs that no client may read go to the built-in reviewer first."""
    models, result = access.ModelAccess(review.state, settings, automatic=review.automatic), review.result
    try:
        skipped = [run for run in review.due() if not models.model_for(run)] if settings.model == OWN else []
    except Stopped as stop:
        review.stop(stop.status, str(stop))
        return result
    built_in = review.by_built_in_reviewer({run.id for run in skipped})
    if skipped and (runs := built_in.due()):
        _review_built_in(built_in, runs)

    model_reviewer.review_with_model(
        review, budget.Budget(review.state, settings, capped=capped), models, progress
    )

    reasons = models.why_skipped(skipped)
    if result.status == "completed" and not result.reviewed_runs:
        if reasons:
            return ReviewResult("skipped", "\n".join(reasons))
        return ReviewResult("already_reviewed", "Every run has been reviewed already.")
    result.message = "\n".join(filter(None, [result.message, *reasons]))
    result.remaining_runs = review.count_due() - len(skipped) + built_in.count_due()
    return result
