"""What a review by a model would send and cost. Nothing here sends anything."""

from dataclasses import dataclass, replace

from kb.base.display import counted
from kb.base.model_exchange import size
from kb.base.model_failure import Stopped
from kb.review.bounds.budget import Budget
from kb.review.models.access import ModelAccess
from kb.review.models.reviewer import MOST_LOOKS, due_batches
from kb.review.providers.prices import dollars
from kb.review.review import Review
from kb.store.local.settings import Settings


@dataclass(frozen=True, slots=True)
class Preview:
    """The first request of a review. With no run due, or no usable model, `text` is empty."""

    model: str
    destination: str = ""
    runs: tuple[str, ...] = ()
    text: str = ""
    """Everything that kb would send."""
    requests: int = 0
    """The most that the review would make."""
    input_tokens: int = 0
    output_tokens: int = 0
    worst_cost_usd: float | None = None
    """Of the whole review. None where kb has no price to go by."""
    first_cost_usd: float | None = None
    """The worst case of the first look, which is usually the only one."""
    later_runs: int = 0
    """With `--all`, the runs that further reviews would take, within the same cost limit."""
    status: str = ""
    """Empty if the request would be sent; otherwise how the review would end, with `message`."""
    message: str = ""

    def __str__(self) -> str:
        return f"{self.text}\n\n{self.summary()}".lstrip()

    def summary(self) -> str:
        if not self.text:
            return self.message
        cost = "kb has no price for it."
        if self.worst_cost_usd is not None:
            cost = f"The review would cost at most {dollars(self.worst_cost_usd)}."
        if self.later_runs:
            cost += f" Further reviews would take {counted(self.later_runs, 'more run')}, within the one cost limit."
        runs, requests = counted(len(self.runs), "run"), counted(self.requests, "request")
        return (
            f"Nothing was sent. {runs} would go to {self.destination}, for {self.model}.\n"
            f"That is at most {requests}, starting with at most {self.input_tokens:,} tokens. "
            f"{cost}\n{self.message}"
        ).rstrip()


def preview(review: Review, settings: Settings) -> Preview:
    budget = Budget(review.state, settings, capped=False)
    shown = Preview(settings.model or "")
    try:
        batches = due_batches(review, budget, ModelAccess(review.state, settings))
        if not batches:
            return replace(
                shown, status="already_reviewed", message="No run is waiting for a model's review."
            )
        batch, model = batches[0], batches[0].model
        request, brief = batch.request_for(batch.next_turns(batch.runs))
        worst, steps = model.at_worst(request), settings.max_steps if request.tools else 1
        # A further look also shows what the earlier ones found, so its brief may fill all the room.
        growth = max(0, batch.room(detailed=False) - size(brief.text))
        later = worst._replace(input_tokens=worst.input_tokens + growth)
        shown = Preview(
            model=str(model),
            destination=model.choice.destination,
            runs=tuple(run.id for run in brief.runs),
            text=model.as_sent(request).as_text(),
            requests=steps * MOST_LOOKS,
            input_tokens=worst.input_tokens,
            output_tokens=worst.output_tokens,
            later_runs=sum(len(each.runs) for each in batches) - len(brief.runs) if review.everything else 0,
            worst_cost_usd=budget.worst_looks(model, worst, later, steps, MOST_LOOKS),
            first_cost_usd=budget.worst_review(model, worst, steps),
        )
        budget.check(model, worst)
    except Stopped as stop:
        return replace(shown, status=stop.status, message=str(stop))
    return shown
