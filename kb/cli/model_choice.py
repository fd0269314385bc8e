"""The question that `kb init` and `kb connect` ask on a terminal: who reviews the runs."""

import math
from contextlib import suppress

import click

from kb import Invalid, KnowledgeBase
from kb.base.display import one_line
from kb.cli.terminal import say

SUGGESTED_LIMIT = "0.05"


def ask_about_model(knowledge: KnowledgeBase) -> bool:
    """Offers the person's own agents, once. False if there is no answer and no agent to offer."""
    if knowledge.settings.model is not None:
        return True
    offer = knowledge.own_agent_offer()
    if offer is None:
        return False
    say("\nA model finds far more lessons than kb's built-in rules, and your own agent can be that model.")
    say("It gets your requests, the agent's commands, errors and answers, and your notes, all redacted.")
    say("Each agent reads only its own conversations, in the background:")
    for line in offer.terms:
        say(line)
    agreed = click.confirm("Let your agent review its own runs?", default=offer.is_bounded, err=True)
    knowledge.configure("model", "own" if agreed else "builtin")
    if agreed:
        say("`kb review --dry-run` shows what would be sent, and `kb config model builtin` stops it.")
    else:
        say("Nothing will be sent, and kb will not ask again. `kb config model own` changes that.")
    return True


def offer_models(knowledge: KnowledgeBase) -> None:
    """For a machine with neither client: the providers whose keys or programs it has."""
    offers = knowledge.provider_offers()
    if not offers:
        return
    say("\nWho should review your agents' work? A model also finds lessons that are only implied.")
    say("  1. The built-in reviewer: free, and nothing leaves this machine")
    for number, offer in enumerate(offers, 2):
        say(f"  {number}. {offer.description}")
    say("A model gets your requests, the agent's commands, errors and answers, and notes, all redacted.")
    picked = click.prompt("Reviewer", type=click.IntRange(1, len(offers) + 1), default=1, err=True)
    if picked == 1:
        return
    offer = offers[picked - 2]
    try:
        if offer.obstacle:
            raise Invalid(offer.obstacle)
        name = click.prompt("Model", default=offer.suggested_model, err=True)
        model = knowledge.model_offer(f"{offer.provider}:{name.strip().removeprefix(f'{offer.provider}:')}")
    except Invalid as error:
        say(f"{error}\nThe reviewer is unchanged. Choose later with `kb config model PROVIDER:NAME`.")
        return
    if model.charges:
        limit = click.prompt(
            "The most that one review may cost, in US$", SUGGESTED_LIMIT, value_proc=_amount, err=True
        )
        knowledge.configure("cost_limit", limit)
    knowledge.configure("model", model.name)
    say(f"Reviews will go to {model.destination}. `kb review --dry-run` shows what would be sent.")


def _amount(typed: str) -> float:
    with suppress(ValueError):
        amount = float(typed.strip().removeprefix("US").removeprefix("$"))
        if 0 < amount < math.inf:
            return amount
    raise click.BadParameter(f"{one_line(typed, 20)} is not an amount. Type a number above 0, such as 0.05.")
