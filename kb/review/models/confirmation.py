"""For `auto_accept`: asks a model whether a lesson says what the person said, and no more."""

from collections.abc import Sequence

from kb.base.model_failure import Stopped
from kb.base.secrets import redact
from kb.review.bounds.budget import Budget
from kb.review.models.access import ModelAccess
from kb.review.models.question import Question
from kb.review.providers.json_answers import Shape
from kb.review.providers.prompts import prompt
from kb.review.result import ReviewResult
from kb.runs.run import Run
from kb.store.local.settings import Settings
from kb.store.local.state import State


class Confirmation(Shape):
    # First, so that a model looks before it decides.
    added_or_changed: str = ""
    faithful: bool


def confirm_wording(
    state: State, settings: Settings, result: ReviewResult, run: Run, text: str, quotes: Sequence[str]
) -> bool:
    """Whether the model that reads `run` finds that `text` says what the `quotes` say, and no more.

    It shares the cost limit of the review that gave `result`, and adds its cost there. The daily caps hold.
    With no model, or on any failure, the answer is no.
    """
    budget = Budget(state, settings, capped=True)
    budget.spent = result.cost_usd
    items = [*({"quote": redact(quote)} for quote in quotes), {"lesson": redact(text)}]
    try:
        model = ModelAccess(state, settings, automatic=True).model_for(run)
        return (
            model is not None and Question(budget, model, prompt("confirm"), Confirmation).ask(items).faithful
        )
    except Stopped:
        return False
    finally:
        result.requests += budget.requests
        result.cost_usd = budget.spent
