"""Choosing a model records its route, so that no project's environment can change it later."""

import shutil
from contextlib import suppress
from typing import Literal

from kb.base.model_failure import Stopped
from kb.clients.reviewers.reviewer import REVIEWING_CLIENTS
from kb.review.providers.choice import SERVICES, Choice, present_route
from kb.store.local.chosen_model import NO_MODEL, OWN
from kb.store.local.route import Route
from kb.store.local.settings import Settings, save, stored_routes
from kb.store.repository import Repository

Role = Literal["model", "judge"]
ROLES: tuple[Role, ...] = ("model", "judge")
TURN_ON = f"kb config model {OWN}"


def provider_of(named: str) -> str:
    return Choice.named(named).provider


def installed_clients() -> list[str]:
    return [name for name, client in REVIEWING_CLIENTS.items() if shutil.which(client.name)]


def routes_chosen(routes: dict[str, Route], role: Role, named: str | None) -> dict[str, Route]:
    """`routes`, with those of `role` as this process's environment gives them for the model `named`."""
    kept = {key: route for key, route in routes.items() if not key.startswith(f"{role}:")}
    named = (named or "").strip()
    if named in (*NO_MODEL, "off"):
        return kept
    for each in installed_clients() if named.lower() == OWN else [named]:
        # What cannot be used yet is recorded by the first review that can use it.
        with suppress(Stopped):
            provider = provider_of(each)
            route = present_route(provider)
            if provider in SERVICES and SERVICES[provider].address_variable not in route.variables:
                Choice(provider, "", route).key()
            kept[f"{role}:{provider}"] = route
    return kept


def unrecorded(settings: Settings) -> list[Role]:
    """The settings that name a model and have no route, as earlier versions of kb wrote them."""
    found: list[Role] = []
    for role in ROLES:
        named = named_as(settings, role)
        with suppress(Stopped):
            providers = list(REVIEWING_CLIENTS) if named == OWN else [provider_of(named)]
            if not any(f"{role}:{provider}" in settings.routes for provider in providers):
                found.append(role)
    return found


def record_missing_routes(repository: Repository) -> None:
    """For a review that the person runs by hand, in their own shell."""
    state_dir, settings = repository.home.state_dir, repository.settings
    for role in unrecorded(settings):
        with repository.locked():
            named = named_as(repository.settings, role)
            save(state_dir, role, named, routes_chosen(stored_routes(state_dir), role, named))


def route_problems(settings: Settings) -> list[str]:
    problems = [
        f"The address and login of the {role} {named_as(settings, role)} are not recorded, so automatic "
        "reviews use only the provider's own address. `kb review` records them."
        for role in unrecorded(settings)
    ]
    for key, route in settings.routes.items():
        role, _, provider = key.partition(":")
        try:
            Choice(provider, "", route, f"kb config {role} {getattr(settings, role, '')}").environment()
        except Stopped as stop:
            problems.append(str(stop))
    return problems


def named_as(settings: Settings, role: Role) -> str:
    named = str(getattr(settings, role) or "").strip()
    return OWN if named.lower() == OWN else named
