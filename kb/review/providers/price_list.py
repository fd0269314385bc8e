"""The list of prices that is bundled with genai-prices, which is slow to load."""

import genai_prices
from genai_prices.types import ModelPrice

from kb.base.model_exchange import Usage

Entry = ModelPrice


def entry_for(name: str, provider: str | None = None, *, address: str = "") -> Entry | None:
    nothing = genai_prices.Usage(input_tokens=0, output_tokens=0)
    try:
        if provider:
            return genai_prices.calc_price(nothing, name, provider_id=provider).model_price
        return genai_prices.calc_price(nothing, name, provider_api_url=address).model_price
    except LookupError:
        return None


def cost(entry: Entry, usage: Usage) -> float:
    cached = usage.cache_read_tokens + usage.cache_write_tokens
    if cached > usage.input_tokens:  # The provider has not counted them as input.
        usage = usage._replace(input_tokens=usage.input_tokens + cached)
    return float(entry.calc_price(genai_prices.Usage(**usage._asdict()))["total_price"])
