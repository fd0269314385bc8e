"""A review by a model: choose runs, write the brief, ask within the bounds, and hand over the proposals."""

from collections.abc import Callable

from kb.base.display import counted
from kb.base.model_exchange import Backend
from kb.base.model_failure import Stopped
from kb.review.bounds import backoff
from kb.review.bounds.budget import Budget
from kb.review.bounds.conversation import Conversation
from kb.review.checks.shortlist import MOST_CANDIDATES
from kb.review.models.access import ModelAccess
from kb.review.models.batches import Batch, batches_of
from kb.review.models.brief import Turn
from kb.review.models.judge import require_worth_reviewing
from kb.review.models.modes import ask_in_steps, ask_once
from kb.review.review import Review
from kb.runs.run import Run
from kb.store.lock import Busy, lock_at

# More runs than a brief can hold, and enough to fill one where work on several projects is interleaved.
LOOK_AHEAD = 500
MOST_LOOKS = 3
LONGEST_WAIT = 330

Progress = Callable[[int], None]


def review_with_model(review: Review, budget: Budget, access: ModelAccess, progress: Progress | None) -> None:
    """Reads one brief, or with `everything` all of them. `progress` hears how many runs each one held."""
    try:
        for batch in due_batches(review, budget, access):
            budget.require_limit(batch.model)
            if review.automatic:
                backoff.require_no_pause(review.state, str(batch.model))
            backend, waiting = batch.model.connect(), batch.runs
            while waiting:
                read, waiting = _review_next(batch, backend, waiting)
                if progress:
                    progress(read)
                if read and not review.everything:
                    return
    except Stopped as stop:
        has_begun = review.result.reviewed_runs or review.result.candidates
        left = f" {counted(review.count_due(), 'run')} left for next time." if has_begun else ""
        review.stop(stop.status, f"{stop}{left}", *budget.unreported())
    except Busy as busy:
        review.stop("timeout", str(busy), *budget.unreported())
    except KeyboardInterrupt:
        if any(spent := budget.unreported()):
            review.stop("skipped", "The review was cancelled. `kb review` goes on from there.", *spent)
        raise


def due_batches(review: Review, budget: Budget, access: ModelAccess) -> list[Batch]:
    def among(runs: list[Run]) -> list[Batch]:
        if review.automatic:
            runs = [run for run in runs if not backoff.is_passed_over(review.state, run, budget.settings)]
        return batches_of(review, budget, access, runs)

    batches = [] if review.everything else among(review.due(LOOK_AHEAD))
    if not batches:
        batches = among(review.due())
    if not batches and review.automatic and any(map(access.model_for, review.due())):
        raise Stopped(
            "skipped",
            "The judge passed over these runs, or their reviews failed too often. `kb review` still reads them.",
        )
    return batches


def _review_next(batch: Batch, backend: Backend, waiting: list[Run]) -> tuple[int, list[Run]]:
    """Reviews one brief's worth of `waiting`. Returns how many runs that was, and the rest."""
    review, budget, model = batch.review, batch.budget, batch.model
    # Taking turns keeps two processes from paying for the same runs.
    with lock_at(review.state.path.with_name("model-review.lock")).held(wait=LONGEST_WAIT):
        ahead = waiting[:LOOK_AHEAD]
        due = {run.id: run for run in review.runs.unreviewed("model", ids=[run.id for run in ahead])}
        runs = [due[run.id] for run in ahead if run.id in due]
        turns = batch.next_turns(runs)
        if turns and review.automatic and budget.settings.judge != "off":
            # No judge is paid for a review that could not follow.
            request, brief = batch.request_for(turns)
            budget.check_daily_caps(model, budget.check(model, model.at_worst(request)))
            require_worth_reviewing(budget, brief.runs)
            turns = batch.next_turns(brief.runs)
        if turns:
            _look_at(batch, backend, turns)
    return len(turns), runs[len(turns) :] + waiting[LOOK_AHEAD:]


def _look_at(batch: Batch, backend: Backend, turns: list[Turn]) -> None:
    """An answer that is full of new lessons may have had no room for more, so the brief gets another look."""
    review, budget, model = batch.review, batch.budget, batch.model
    for look in range(1, MOST_LOOKS + 1):
        request, brief = batch.request_for(turns)
        ask = ask_in_steps if request.tools else ask_once
        conversation = Conversation(budget, model, backend)
        try:
            proposals = ask(review, conversation, request, brief)
        except Stopped as stop:
            if conversation.requests:
                backoff.record_failure(review.state, str(model), brief.runs, stop)
            raise
        is_last, reviewed = look == MOST_LOOKS, review.result.reviewed_runs
        new = review.conclude(
            brief.runs, proposals, *budget.unreported(), stamp="always" if is_last else "unless_full"
        )
        backoff.record_success(review.state, str(model))
        if is_last or new < MOST_CANDIDATES:
            return
        # They count as reviewed once they are stamped.
        review.result.reviewed_runs = reviewed
