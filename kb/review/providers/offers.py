"""The models that could review on this machine, and the terms of each. This makes no network request."""

import os
import shutil
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from kb.base.errors import Invalid
from kb.base.model_exchange import Usage
from kb.base.model_failure import Stopped
from kb.clients.reviewers.reviewer import reviewer_of
from kb.review.providers.choice import SERVICES, Choice, choose, present_route
from kb.review.providers.prices import dollars, price_of
from kb.review.providers.recorded_routes import installed_clients, provider_of
from kb.store.local.chosen_model import NO_MODEL, OWN
from kb.store.local.settings import Settings

# Small models, with which a review fits the suggested limit.
SUGGESTED = {"openai": "gpt-6-luna", "anthropic": "claude-haiku-4-5", "google": "gemini-3.5-flash-lite"}
ANSWER_TOKENS = 2500
PAYERS = {
    "subscription": "on your stored login",
    "metered": "billed by use to its API key or account",
    "free": "on your own server",
    "unknown": "on a login that may be billed by use",
    "none": "which is not logged in yet",
}


class OwnAgentOffer(NamedTuple):
    terms: list[str]
    """Where each agent sends the text and what that costs, and then the daily caps."""
    is_bounded: bool
    """Whether kb can bound the bill."""


class ProviderOffer(NamedTuple):
    provider: str
    description: str
    suggested_model: str | None
    obstacle: str
    """Why it cannot be used yet, if so."""


class ModelOffer(NamedTuple):
    name: str
    """As the `model` setting takes it."""
    destination: str
    charges: bool


def own_agents(settings: Settings) -> OwnAgentOffer | None:
    choices = []
    for client in installed_clients():
        with suppress(Stopped):  # a client whose settings cannot be followed is no offer
            choices.append(choose(client))
    if not choices:
        return None
    terms = [_terms(choice, settings) for choice in choices]
    return OwnAgentOffer([*terms, _caps(settings)], all(_is_bounded(choice, settings) for choice in choices))


def providers() -> list[ProviderOffer]:
    obstacle = ""
    if find_spec("pydantic_ai") is None:
        obstacle = 'It needs the `models` extra: run `pip install ".[models]"` in kb\'s folder.'
    offers = []
    for provider, service in SERVICES.items():
        key = next((name for name in service.key_variables if os.environ.get(name, "").strip()), None)
        if key or (provider == "ollama" and shutil.which("ollama")):
            with suppress(Stopped):  # an address that cannot be used is no offer
                account = f"billed to {key}" if key else "free"
                destination = Choice(provider, "", present_route(provider)).destination
                description = f"{provider}, {account}: text goes to {destination}"
                suggested = SUGGESTED.get(provider) or _newest_ollama_model()
                offers.append(ProviderOffer(provider, description, suggested, obstacle))
    return offers


def model_named(name: str) -> ModelOffer:
    try:
        choice = choose(name)
        return ModelOffer(str(choice), choice.destination, price_of(choice).charges)
    except Stopped as stop:
        raise Invalid(str(stop)) from None


def terms_of_chosen(settings: Settings) -> list[str]:
    named = settings.model or ""
    if named in NO_MODEL:
        return []
    is_own = named == OWN
    lines = []
    for provider in installed_clients() if is_own else [provider_of(named)]:
        try:
            choice = choose(provider if is_own else named)
            lines.append(
                _terms(choice, settings) if choice.is_client else f"Reviews will go to {choice.destination}."
            )
        except Stopped as stop:
            lines.append(str(stop))
    if is_own:
        lines.append(
            _caps(settings) if installed_clients() else "Found neither `claude` nor `codex` on PATH."
        )
    return lines


def _terms(choice: Choice, settings: Settings) -> str:
    """Where the text goes, what it costs, and what cannot be bounded."""
    route, price = choice.route, price_of(choice, settings.input_price, settings.output_price)
    reviewer = reviewer_of(choice.provider)
    lines = [f"  Text goes to {choice.destination} ({choice.name}), {PAYERS[route.login]}."]
    if price.charges:
        answer = min(ANSWER_TOKENS, settings.request_tokens // 4)
        full = dollars(price.at_worst(Usage(settings.request_tokens - answer, answer)))
        lines.append(
            f"A request costs {'at most' if reviewer.limits_answer else 'about'} {full} at list price."
        )
    elif route.login in ("metered", "unknown"):
        lines.append("kb knows no price for this model, so it cannot bound the cost.")
    if route.login == "subscription":
        lines.append("On a subscription it uses your plan's allowance, which kb cannot see.")
    if not reviewer.limits_answer:
        unbounded = "length or its cost" if route.login in ("metered", "unknown") else "length"
        lines.append(
            f"{reviewer.client.title} takes no limit on an answer, so kb cannot bound its {unbounded}."
        )
    for key in route.keys.keys() & reviewer.keys_hidden_from_hooks:
        lines.append(f"Hooks do not get {key}, so only a `kb review` that you run can use it.")
    return "\n    ".join(lines)


def _caps(settings: Settings) -> str:
    return f"Automatic reviews stop at {settings.daily_reviews} a day, or at {dollars(settings.daily_cost_limit)}."


def _is_bounded(choice: Choice, settings: Settings) -> bool:
    if choice.route.login not in ("metered", "unknown"):
        return True
    return (
        reviewer_of(choice.provider).limits_answer
        and price_of(choice, settings.input_price, settings.output_price).charges
    )


def _newest_ollama_model() -> str | None:
    store = Path(os.environ.get("OLLAMA_MODELS") or "~/.ollama/models").expanduser()
    manifests = [path for path in store.glob("manifests/*/library/*/*") if "embed" not in path.parent.name]
    newest = max(manifests, key=lambda path: path.stat().st_mtime, default=None)
    return f"{newest.parent.name}:{newest.name}" if newest else None
