"""How much money and how many tokens a review may use, and so how large its brief may be."""

import math
from bisect import bisect_right

from kb.base.model_exchange import Request, Usage, size
from kb.base.model_failure import Stopped
from kb.review.bounds import ledger
from kb.review.providers.model import Model
from kb.review.providers.prices import dollars
from kb.store.local.settings import Settings
from kb.store.local.state import State

MAX_OUTPUT = 2500
# The size of a brief.
MAX_BYTES = 24_000
MIN_BYTES = 1_200
# A brief is not made smaller than this to save money: a paid look at scraps would still stamp the runs.
WORTHWHILE_BYTES = 4000
# Tokens that the brief leaves free in steps mode, for calls and their results.
LATER_STEPS = 2000
# Estimates, used only to fit Ollama's window. A prompt that was cut anyway is noticed afterwards.
BYTES_PER_PROSE_TOKEN = 4
BYTES_PER_DATA_TOKEN = 2.5
RAISE_LIMIT = "Raise it with --cost-limit or `kb config cost_limit USD`, or choose a cheaper model."


class Budget:
    """What one call of `kb review` may spend, over all its briefs and its judge."""

    def __init__(self, state: State, settings: Settings, *, capped: bool) -> None:
        """`capped` work also stops at the daily caps: automatic reviews, and the reading of a backlog."""
        self.state, self.settings, self.capped = state, settings, capped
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
        if self.capped:
            return ledger.Caps(self.settings.daily_cost_limit, self.settings.daily_reviews)
        # What a person asks for is bounded by its cost limit. Without one, only this cap can end `--all`.
        is_later_brief = self._reported[0] > 0
        if is_later_brief and (self.settings.cost_limit is None or not model.price.charges):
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
        reviewer = model.choice.reviewer
        if reviewer and reviewer.reports_cost and not cost:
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
