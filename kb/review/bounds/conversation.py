"""Sends a request to a model: checked against the budget before, and entered in the ledger after."""

import os
import time

from kb.base.model_exchange import Backend, Reply, Request, Usage
from kb.base.model_failure import Stopped, timed_out
from kb.review.bounds import ledger
from kb.review.bounds.budget import RAISE_LIMIT, Budget
from kb.review.providers.model import Model
from kb.review.providers.prices import dollars


class Conversation:
    """The requests of one review, which share its tokens and its clock."""

    def __init__(self, budget: Budget, model: Model, backend: Backend, *, judging: bool = False) -> None:
        self.budget, self.model, self._backend = budget, model, backend
        settings = budget.settings
        self._seconds = (
            settings.judge_timeout if judging else settings.timeout or model.choice.default_timeout
        )
        self._deadline = time.monotonic() + self._seconds
        self._id = "" if judging else os.urandom(8).hex()
        self._tokens = 0
        self.requests = 0

    def ask(self, request: Request) -> Reply:
        budget, model = self.budget, self.model
        worst = model.at_worst(request)
        reserved = budget.check(model, worst, self._tokens)
        if time.monotonic() >= self._deadline:
            raise timed_out(model, self._seconds)
        entry = ledger.reserve(
            budget.state, self._id, str(model), reserved, worst.total, budget.daily_caps(model)
        )
        budget.requests += 1
        self.requests += 1
        # Unless the reply says otherwise, the worst is taken to have happened.
        cost, used = reserved, worst
        try:
            reply = self._backend.send(model.as_sent(request), self._deadline - time.monotonic())
            if reply.usage:
                cost, used = model.price.of(reply.usage), reply.usage
            cost = cost if reply.cost_usd is None else reply.cost_usd
        except TimeoutError:
            raise timed_out(model, self._seconds) from None
        except Stopped as stop:
            if stop.unbilled:
                cost, used = 0.0, Usage(0, 0)
            raise
        finally:
            ledger.settle(budget.state, entry, cost, used.total)
            budget.spent += cost
            budget.dearest = max(budget.dearest, cost)
            self._tokens += used.total
        self._check_reported(used)
        return model.with_calls(reply) if request.tools else reply

    def _check_reported(self, used: Usage) -> None:
        model, settings = self.model, self.budget.settings
        for key, tokens in (("request_tokens", used.total), ("total_tokens", self._tokens)):
            if tokens > getattr(settings, key):
                raise Stopped(
                    "token_limit_exceeded",
                    f"{model} reported {tokens:,} tokens, past {key} ({getattr(settings, key):,}), so "
                    f"its answer was not used. Choose another model, or raise it with `kb config {key} N`.",
                )
        if model.price.charges and self.budget.left < -1e-9:
            raise Stopped(
                "cost_limit_exceeded",
                f"{model} reported more than its worst case and passed the limit of "
                f"{dollars(settings.cost_limit or 0)}, so its answer was not used. {RAISE_LIMIT}",
            )
        if (window := model.choice.window) and window - 1 <= used.input_tokens <= window:
            raise Stopped(
                "token_limit_exceeded",
                f"Ollama cut the prompt to its window of {window:,} tokens, so the answer was not used. "
                "Set OLLAMA_CONTEXT_LENGTH=16384 for both `ollama serve` and kb.",
            )
