"""One question to a model about a list of items, without tools and within every bound."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Generic

from kb.base.model_exchange import Request, size
from kb.review.bounds.budget import Budget
from kb.review.bounds.conversation import Conversation
from kb.review.models.brief import HEADING
from kb.review.providers.json_answers import S, read_answer, schema_of
from kb.review.providers.model import Model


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
