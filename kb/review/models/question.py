"""One tool-free request with a schema, within every bound."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Generic

from kb.base.model_exchange import Request, size
from kb.base.model_failure import Stopped
from kb.base.secrets import redact
from kb.review.bounds.budget import Budget, Conversation
from kb.review.models.access import Readers
from kb.review.models.brief import HEADING
from kb.review.models.lesson_answers import S, Shape, read_answer, schema_of
from kb.review.providers.model import Model
from kb.review.providers.prompts import prompt
from kb.review.result import ReviewResult
from kb.runs.run import Run
from kb.store.settings import Settings
from kb.store.state import State


class Question(Generic[S]):
    """Ask it of as many lists of items as the budget allows. Any failure raises Stopped."""

    def __init__(self, budget: Budget, model: Model, instructions: str, shape: type[S]) -> None:
        self._budget, self._model, self._shape = budget, model, shape
        self._request = Request(instructions, schema=schema_of(shape), max_output=budget.output_limit(model))

    def how_many_fit(self, items: Iterable[object]) -> int:
        """How many of the first `items` one request can hold."""
        room, count = self._budget.room_for_brief(self._model, self._request) - len(HEADING), 0
        for item in items:
            room -= size(self._model.encode(item)) + 1
            if room < 0:
                break
            count += 1
        return count

    def ask(self, items: Iterable[object]) -> S:
        """Each item is sent as one line of JSON. Redact their texts first."""
        model = self._model
        self._budget.require_limit(model)
        request = replace(self._request, brief="\n".join([HEADING, *map(model.encode, items)]))
        conversation = Conversation(self._budget, model, model.connect())
        return read_answer(conversation.ask(request), self._shape, model)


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
    budget = Budget(state, settings, automatic=True)
    budget.spent = result.cost_usd
    items = [*({"quote": redact(quote)} for quote in quotes), {"lesson": redact(text)}]
    try:
        model = Readers(state, settings, automatic=True).model_for(run)
        return (
            model is not None and Question(budget, model, prompt("confirm"), Confirmation).ask(items).faithful
        )
    except Stopped:
        return False
    finally:
        result.requests += budget.requests
        result.cost_usd = budget.spent
