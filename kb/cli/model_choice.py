"""The question that `kb init` and `kb connect` ask on a terminal: who reviews the runs. It makes no network request."""

import math
import os
import shutil
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

import click

from kb.base.display import one_line, printable
from kb.base.model_exchange import Usage
from kb.base.model_failure import Stopped
from kb.clients.reviewers.reviewer import reviewer_of
from kb.review.providers.choice import SERVICES, Choice, choose, present_route
from kb.review.providers.prices import dollars, price_of
from kb.review.providers.recorded_routes import TURN_ON, installed_clients, provider_of
from kb.store.chosen_model import NO_MODEL, OWN
from kb.store.settings import Settings

# Small models, with which a review fits the suggested limit.
SUGGESTED = {"openai": "gpt-6-luna", "anthropic": "claude-haiku-4-5", "google": "gemini-3.5-flash-lite"}
SUGGESTED_LIMIT = "0.05"


ANSWER_TOKENS = 2500
PAYERS = {
    "subscription": "on your stored login",
    "metered": "billed by use to its API key or account",
    "free": "on your own server",
    "unknown": "on a login that may be billed by use",
    "none": "which is not logged in yet",
}


class Configurable(Protocol):
    @property
    def settings(self) -> Settings: ...

    def configure(self, key: str, value: object, /) -> object: ...


def ask_about_model(knowledge: Configurable) -> bool:
    """Offers the person's own agents, once. False if there is no answer and no agent to offer."""
    settings = knowledge.settings
    if settings.model is not None:
        return True
    choices = []
    for client in installed_clients():
        with suppress(Stopped):  # a client whose settings cannot be followed is no offer
            choices.append(choose(client))
    if not choices:
        return False
    _say("\nA model finds far more lessons than kb's built-in rules, and your own agent can be that model.")
    _say("It gets your requests, the agent's commands, errors and answers, and your notes, all redacted.")
    _say("Each agent reads only its own conversations, in the background:")
    for choice in choices:
        _say(_terms(choice, settings))
    _say(_caps(settings))
    is_bounded = all(_is_bounded(choice, settings) for choice in choices)
    agreed = click.confirm("Let your agent review its own runs?", default=is_bounded, err=True)
    knowledge.configure("model", OWN if agreed else "builtin")
    if agreed:
        _say("`kb review --dry-run` shows what would be sent, and `kb config model builtin` stops it.")
    else:
        _say(f"Nothing will be sent, and kb will not ask again. `{TURN_ON}` changes that.")
    return True


def say_what_was_chosen(settings: Settings) -> None:
    named = settings.model or ""
    if named in NO_MODEL:
        return
    is_own = named == OWN
    for provider in installed_clients() if is_own else [provider_of(named)]:
        try:
            choice = choose(provider if is_own else named)
            _say(
                _terms(choice, settings) if choice.is_client else f"Reviews will go to {choice.destination}."
            )
        except Stopped as stop:
            _say(str(stop))
    if is_own:
        _say(_caps(settings) if installed_clients() else "Found neither `claude` nor `codex` on PATH.")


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


def offer_models(knowledge: Configurable) -> None:
    """For a machine with neither client: the providers whose keys or programs it has."""
    offers = _offers()
    if not offers:
        return
    _say("\nWho should review your agents' work? A model also finds lessons that are only implied.")
    _say("  1. The built-in reviewer: free, and nothing leaves this machine")
    for number, (_, description) in enumerate(offers, 2):
        _say(f"  {number}. {description}")
    _say("A model gets your requests, the agent's commands, errors and answers, and notes, all redacted.")
    picked = click.prompt("Reviewer", type=click.IntRange(1, len(offers) + 1), default=1, err=True)
    if picked == 1:
        return
    try:
        choice = _named(offers[picked - 2][0])
        charges = price_of(choice).charges
    except Stopped as stop:
        _say(f"{stop}\nThe reviewer is unchanged. Choose later with `kb config model PROVIDER:NAME`.")
        return
    if charges:
        limit = click.prompt(
            "The most that one review may cost, in US$", SUGGESTED_LIMIT, value_proc=_amount, err=True
        )
        knowledge.configure("cost_limit", limit)
    knowledge.configure("model", str(choice))
    _say(f"Reviews will go to {choice.destination}. `kb review --dry-run` shows what would be sent.")


def _offers() -> list[tuple[str, str]]:
    """Each provider that could work here, with where it sends the text."""
    offers = []
    for provider, service in SERVICES.items():
        key = next((name for name in service.key_variables if os.environ.get(name, "").strip()), None)
        if key or (provider == "ollama" and shutil.which("ollama")):
            with suppress(Stopped):  # an address that cannot be used is no offer
                account = f"billed to {key}" if key else "free"
                destination = Choice(provider, "", present_route(provider)).destination
                offers.append((provider, f"{provider}, {account}: text goes to {destination}"))
    return offers


def _named(provider: str) -> Choice:
    if find_spec("pydantic_ai") is None:
        raise Stopped(
            "not_configured", 'It needs the `models` extra: run `pip install ".[models]"` in kb\'s folder.'
        )
    name = click.prompt("Model", default=SUGGESTED.get(provider) or _newest_ollama_model(), err=True)
    return choose(f"{provider}:{name.strip().removeprefix(f'{provider}:')}")


def _newest_ollama_model() -> str | None:
    store = Path(os.environ.get("OLLAMA_MODELS") or "~/.ollama/models").expanduser()
    manifests = [path for path in store.glob("manifests/*/library/*/*") if "embed" not in path.parent.name]
    newest = max(manifests, key=lambda path: path.stat().st_mtime, default=None)
    return f"{newest.parent.name}:{newest.name}" if newest else None


def _amount(typed: str) -> float:
    with suppress(ValueError):
        amount = float(typed.strip().removeprefix("US").removeprefix("$"))
        if 0 < amount < math.inf:
            return amount
    raise click.BadParameter(f"{one_line(typed, 20)} is not an amount. Type a number above 0, such as 0.05.")


def _say(text: str) -> None:
    click.echo(printable(text), err=True)
