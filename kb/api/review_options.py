"""The keyword arguments that the ways to start a review share."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, TypedDict

if TYPE_CHECKING:
    from kb.store.settings import Settings


class ReviewerChoice(TypedDict, total=False):
    """Each overrides the setting of its name, unless it is None."""

    model: str | None
    cost_limit: float | None
    mode: str | None


class ReviewOptions(ReviewerChoice, total=False):
    run_ids: Collection[str] | None
    all: bool


def overridden(settings: Settings, choice: ReviewerChoice) -> Settings:
    from dataclasses import asdict, replace

    from kb.store.settings import validated

    if unknown := sorted(choice.keys() - ReviewerChoice.__optional_keys__):
        raise TypeError(f"A review takes no argument {unknown[0]!r}.")
    given = {key: value for key, value in choice.items() if value is not None}
    if not given:
        return settings
    chosen = validated(asdict(settings) | given)
    if chosen.model == settings.model:
        return chosen
    from kb.review.providers.recorded_routes import routes_chosen

    # A model that is named for one review is chosen here and now.
    return replace(chosen, routes=routes_chosen(settings.routes, "model", chosen.model))
