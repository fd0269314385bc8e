"""What a request costs, from the list bundled with genai-prices or from the settings."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from kb.base.model_exchange import Usage
from kb.base.model_failure import Stopped
from kb.review.providers import price_list
from kb.review.providers.choice import Choice


class Rates(NamedTuple):
    """US$ per million tokens."""

    input: float
    output: float


@dataclass(frozen=True, slots=True)
class Price:
    """With both a listed and a stated price, the higher counts. With neither, a request counts as free."""

    listed: price_list.Entry | None = None
    stated: Rates | None = None

    def of(self, usage: Usage) -> float:
        costs = [0.0]
        if self.stated:
            costs.append(
                (usage.input_tokens * self.stated.input + usage.output_tokens * self.stated.output) / 1e6
            )
        if self.listed:
            costs.append(price_list.cost(self.listed, usage))
        return max(costs)

    def at_worst(self, usage: Usage) -> float:
        # Some providers cache a prompt unasked, and charge more for writing it.
        return max(self.of(usage), self.of(usage._replace(cache_write_tokens=usage.input_tokens)))

    @property
    def charges(self) -> bool:
        return self.of(Usage(1000, 1000)) > 0


def price_of(choice: Choice, input_price: float | None = None, output_price: float | None = None) -> Price:
    stated = None if input_price is None or output_price is None else Rates(input_price, output_price)
    if choice.provider == "ollama":
        return Price()
    if reviewer := choice.reviewer:
        name = reviewer.priced_as(choice.name, choice.route)
        if name is None:
            return Price()
        listed = price_list.entry_for(name, reviewer.maker.lower())
        return Price(listed, None if listed else stated)
    if choice.at_own_address:
        # A price left in the settings for another model must not make this one look cheaper.
        price = Price(price_list.entry_for(choice.name, choice.provider), stated)
    elif stated:
        price = Price(stated=stated)
    else:
        price = Price(
            price_list.entry_for(choice.name, address=choice.address)
            or price_list.entry_for(choice.name, choice.provider)
        )
    if price.charges or (stated and not choice.at_own_address):
        return price
    raise Stopped(
        "not_configured",
        f"kb knows no price for {choice}, so it cannot hold a cost limit and sent nothing. Check the name, "
        "or give US$ per million tokens with `kb config input_price N` and `kb config output_price N`.",
    )


def dollars(amount: float) -> str:
    """`US$0.05`, `US$0.0123`, `US$1.00`."""
    whole, _, cents = f"{amount:.{4 if amount >= 0.001 else 6}f}".partition(".")
    return f"US${whole}.{cents.rstrip('0'):0<2}"
