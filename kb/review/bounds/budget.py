"""The bounds on money, tokens and time. Every request to a model goes through `Conversation.ask`."""

import math
import os
import time
from bisect import bisect_right

from kb.base.model_exchange import Backend, Reply, Request, Usage, size
from kb.base.model_failure import Stopped, timed_out
from kb.review.bounds import ledger
from kb.review.models.brief import MAX_BYTES, MIN_BYTES
from kb.review.providers.model import Model
from kb.review.providers.prices import dollars
from kb.store.settings import Settings
from kb.store.state import State

MAX_OUTPUT = 2500
# A brief is not made smaller than this to save money: a paid look at scraps would still stamp the runs.
WORTHWHILE_BYTES = 4000
# Tokens that the brief leaves free in steps mode, for calls and their results.
LATER_STEPS = 2000
# Estimates, used only to fit Ollama's window. A prompt that was cut anyway is noticed afterwards.
BYTES_PER_PROSE_TOKEN = 4
BYTES_PER_DATA_TOKEN = 2.5
RAISE_LIMIT = "Raise it with --cost-limit or `kb config cost_limit USD`, or choose a cheaper model."


class Budget:
    """What one call of `kb review` may spend, over all its batches and its judge."""

    def __init__(self, state: State, settings: Settings, *, automatic: bool) -> None:
        """`automatic` work, and the reading of a backlog, also stop at the daily caps."""
        self.state, self.settings, self.automatic = state, settings, automatic
        self.spent = 0.0
        self.requests = 0
        self.dearest = 0.0
        """The highest cost of a request so far: the worst case where only a client knows the price."""
        self._reported = (0, 0.0)

    @property
    def left(self) -> float:
        return math.inf if self.settings.cost_limit is None else self.settings.cost_limit - self.spent

    def unreported(self) -> tuple[int, float]:
        """The requests and cost since this was last asked."""
        (requests, spent), self._reported = self._reported, (self.requests, self.spent)
        return self.requests - requests, round(self.spent - spent, 8)

    def daily_caps(self, model: Model) -> ledger.Caps | None:
        if self.automatic:
            return ledger.Caps(self.settings.daily_cost_limit, self.settings.daily_reviews)
        # What a person asks for is bounded by its cost limit. Without one, only this cap can end `--all`.
        is_later_batch = self._reported[0] > 0
        if is_later_batch and (self.settings.cost_limit is None or not model.price.charges):
            return ledger.Caps(math.inf, self.settings.daily_reviews)
        return None

    def check_daily_caps(self, model: Model, cost: float) -> None:
        if caps := self.daily_caps(model):
            ledger.check_caps(self.state, "next", cost, caps)

    def require_limit(self, model: Model) -> None:
        if model.price.charges and self.settings.cost_limit is None and not model.choice.is_client:
            raise Stopped(
                "cost_limit_required",
                f"{model} costs money and no limit is set, so nothing was sent. "
                "Give one with `--cost-limit 0.05` or `kb config cost_limit 0.05`.",
            )

    def output_limit(self, model: Model) -> int:
        return max(
            1, min(MAX_OUTPUT, self._request_tokens // 4, (model.choice.window or MAX_OUTPUT * 4) // 4)
        )

    def tokens_for_request(self, model: Model) -> int:
        return min(self._request_tokens, model.choice.window or self._request_tokens)

    def worst_review(self, model: Model, first: Usage, requests: int) -> float | None:
        """The most that a review can cost, if each request after the first is as large as it may be."""
        if not model.price.charges:
            return None if model.choice.is_client else 0.0
        cost, tokens = model.price.at_worst(first), self.settings.total_tokens - first.total
        later = Usage(self._request_tokens - first.output_tokens, first.output_tokens)
        # Output is the dearer part, so the worst use of the tokens is every step with its whole output.
        steps = max(0, min(requests - 1, tokens // first.output_tokens))
        if steps:
            share = min(later.input_tokens, tokens // steps - first.output_tokens)
            rest = steps * model.price.at_worst(later._replace(input_tokens=share))
            cost += max(0.0, min(rest, self.left - cost))
        return cost

    def worst_looks(
        self, model: Model, first: Usage, later: Usage, requests: int, looks: int
    ) -> float | None:
        """The most that all looks at one brief can cost, where those after the first start as `later`."""
        cost = self.worst_review(model, first, requests)
        if not cost:
            return cost
        rest = (looks - 1) * (self.worst_review(model, later, requests) or 0.0)
        return cost + max(0.0, min(rest, self.left - cost))

    def room_for_brief(self, model: Model, request: Request) -> int:
        """The bytes that a brief may have in `request`, which has none yet."""
        bare = model.at_worst(request)
        room = min(MAX_BYTES, self._request_tokens - bare.total - (LATER_STEPS if request.tools else 0))
        if window := model.choice.window:
            fixed = size(request.instructions) + sum(size(str(tool)) for tool in request.tools)
            room = min(
                room,
                int((window - request.max_output - fixed / BYTES_PER_PROSE_TOKEN) * BYTES_PER_DATA_TOKEN),
            )

        def cost(brief_bytes: int) -> float:
            return model.price.at_worst(bare._replace(input_tokens=bare.input_tokens + max(brief_bytes, 0)))

        if cost(room) > self.left:
            affordable = bisect_right(range(0, MAX_BYTES + 1, 100), self.left, key=cost) * 100 - 100
            room = min(room, max(affordable, WORTHWHILE_BYTES))
        # With less room than the least brief, the check before sending names the bound that is too low.
        return max(MIN_BYTES, room)

    def check(self, model: Model, worst: Usage, tokens_used: int = 0) -> float:
        """The most that the request can cost, if every bound allows it."""
        settings = self.settings
        for key, needed in (("request_tokens", worst.total), ("total_tokens", tokens_used + worst.total)):
            if needed > getattr(settings, key):
                raise Stopped(
                    "token_limit_exceeded",
                    f"The next request could bring {key} to {needed:,}, and the limit is "
                    f"{getattr(settings, key):,}, so it was not sent. Raise it with `kb config {key} N`.",
                )
        self.require_limit(model)
        cost = model.price.at_worst(worst)
        if model.choice.provider == "claude-code" and not cost:
            cost = self.dearest or 0.000001
        if cost and cost > self.left:
            raise Stopped(
                "cost_limit_exceeded",
                f"The next request to {model} could cost {dollars(cost)}, and {dollars(max(self.left, 0))} "
                f"of the limit of {dollars(settings.cost_limit or 0)} is left, so it was not sent. "
                + RAISE_LIMIT,
            )
        return cost

    @property
    def _request_tokens(self) -> int:
        return min(self.settings.request_tokens, self.settings.total_tokens)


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
