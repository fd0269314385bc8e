"""The last 30 days of requests, which a model reads in one go if the person agrees."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from kb.base.clock import timestamp
from kb.base.display import counted
from kb.base.model_exchange import Usage, size
from kb.base.model_failure import Stopped
from kb.candidates.queue import Queue
from kb.review.bounds.budget import BYTES_PER_DATA_TOKEN, BYTES_PER_PROSE_TOKEN, Budget
from kb.review.models.access import ModelAccess
from kb.review.models.batches import batches_of
from kb.review.providers.prices import dollars
from kb.review.review import Review
from kb.review.reviewer_names import reviewer_in
from kb.store.local.settings import Settings
from kb.store.local.state import State

DAYS = 30
# Most answers are empty, and a full one is about 600 tokens.
_USUAL_OUTPUT = 300
_ANSWER = "backlog"


@dataclass(frozen=True)
class Backlog:
    run_ids: tuple[str, ...]
    since: str
    reviewer: str
    """The setting that the offer is for. An answer holds for no other."""
    destinations: tuple[str, ...]
    briefs: int
    tokens: int
    cost_usd: float | None
    """An estimate, as `tokens` is. None where kb has no price to go by."""
    bounds: tuple[str, ...]
    is_agreed: bool
    """The person has said yes, and the reading was cut short."""

    def __str__(self) -> str:
        cost = "; kb has no price for them" if self.cost_usd is None else f" and {dollars(self.cost_usd)}"
        return (
            f"The last {DAYS} days have {counted(len(self.run_ids), 'request')} that no model has read.\n"
            f"They would go to {' and '.join(self.destinations)}, in {counted(self.briefs, 'brief')}: "
            f"about {self.tokens:,} tokens{cost}.\n"
            f"It stops at {', at '.join(self.bounds)} or at Ctrl-C. The next `kb review` goes on from there."
        )


def find_backlog(queue: Queue, settings: Settings) -> Backlog | None:
    """None once it was read or declined, where one review reads it anyway, or where no request could be sent."""
    state, reviewer = queue.repository.state, reviewer_in(settings)
    answer = state.get(_ANSWER)
    if answer and answer["reviewer"] != reviewer:
        answer = None
    if answer and not answer["open"]:
        return None
    since = answer["since"] if answer else timestamp(datetime.now(UTC) - timedelta(days=DAYS))
    review, budget = Review(queue, reviewer), Budget(state, settings, capped=True)
    recent = [run for run in review.due() if run.finished_at >= since]
    try:
        batches = batches_of(review, budget, ModelAccess(state, settings), recent)
        for batch in batches:
            budget.require_limit(batch.model)
    except Stopped:
        return None

    briefs, tokens, cost = 0, 0, 0.0
    for batch in batches:
        done = 0
        while done < len(batch.runs):
            turns = batch.next_turns(batch.runs[done:])
            request, brief = batch.request_for(turns, background=False)
            prose = size(request.as_text()) - size(brief.text)
            sent = int(prose / BYTES_PER_PROSE_TOKEN + size(brief.text) / BYTES_PER_DATA_TOKEN)
            done, briefs, tokens = done + len(turns), briefs + 1, tokens + sent + _USUAL_OUTPUT
            cost += batch.model.price.of(Usage(sent, _USUAL_OUTPUT))
    if briefs == 0 or (briefs == 1 and not answer):
        return None
    models = [batch.model for batch in batches]
    bounds = [f"{counted(settings.daily_reviews, 'review')} a day"]
    if cost:
        bounds.append(f"{dollars(settings.daily_cost_limit)} a day")
    if cost and settings.cost_limit is not None:
        bounds.insert(0, f"your cost limit of {dollars(settings.cost_limit)}")
    return Backlog(
        run_ids=tuple(run.id for batch in batches for run in batch.runs),
        since=since,
        reviewer=reviewer,
        destinations=tuple(dict.fromkeys(model.choice.destination for model in models)),
        briefs=briefs,
        tokens=round(tokens, -3),
        cost_usd=None if any(m.choice.is_client and not m.price.charges for m in models) else cost,
        bounds=tuple(bounds),
        is_agreed=answer is not None,
    )


def remember(state: State, backlog: Backlog, *, is_open: bool) -> None:
    """An open backlog is resumed without a question. A closed one is not offered again."""
    state.put(_ANSWER, {"reviewer": backlog.reviewer, "since": backlog.since, "open": is_open})
