"""The keyword arguments by which one review differs from the settings."""

from collections.abc import Collection
from dataclasses import asdict, replace
from typing import TypedDict

from kb.review.providers import recorded_routes
from kb.store.local.settings import Settings, validated


class ReviewerChoice(TypedDict, total=False):
    """Each overrides the setting of its name, unless it is None."""

    model: str | None
    cost_limit: float | None
    mode: str | None


class ReviewOptions(ReviewerChoice, total=False):
    run_ids: Collection[str] | None
    all: bool


def overridden(settings: Settings, choice: ReviewerChoice) -> Settings:
    if unknown := sorted(choice.keys() - ReviewerChoice.__optional_keys__):
        raise TypeError(f"A review takes no argument {unknown[0]!r}.")
    given = {key: value for key, value in choice.items() if value is not None}
    if not given:
        return settings
    chosen = validated(asdict(settings) | given)
    if chosen.model == settings.model:
        return chosen
    # A model that is named for one review takes its address and login from this shell.
    return replace(chosen, routes=recorded_routes.routes_chosen(settings.routes, "model", chosen.model))
