"""`kb init` and `kb config`: a new repository, and changes to its settings."""

from __future__ import annotations

import os
from contextlib import closing
from pathlib import Path

from kb.base.errors import Invalid
from kb.base.model_failure import Stopped
from kb.review.providers import choice, recorded_routes
from kb.store import setup
from kb.store.git import git_hooks
from kb.store.local import settings
from kb.store.local.settings_file import spelled
from kb.store.outbound import ignored
from kb.store.projects import chosen_place
from kb.store.repository import Repository
from kb.upkeep import maintenance


def set_up(root: Path) -> setup.Outcome:
    repository, outcome = setup.initialise(root)
    with closing(repository), repository.locked():
        git_hooks.install_own_hooks(repository)
    return outcome


def change_setting(repository: Repository, key: str, value: object, project: str | None) -> None:
    """None restores the default."""
    state_dir = repository.home.state_dir
    name = spelled(key) if value is None else settings.known_key(key)
    if value is not None:
        value = _checked(repository, name, value, project)
    with repository.locked():
        routes = None
        if name in ("model", "judge"):
            # A model's address and login are those of the shell in which it is chosen.
            routes = recorded_routes.routes_chosen(
                settings.stored_routes(state_dir), "model" if name == "model" else "judge", str(value or "")
            )
        settings.save(state_dir, name, value, routes)
    if name == "retention_days":
        repository.state.put(maintenance.EXPIRED_ON, None)


def _checked(repository: Repository, name: str, value: object, project: str | None) -> object:
    """The value to store for what the person typed."""
    if name == "catalog":
        return os.path.abspath(os.path.expanduser(str(value)))
    if name == "ignore_projects":
        typed = settings.validated({name: value}).ignore_projects
        chosen_place.place_of(repository.projects, project)  # Makes the working directory's project known.
        return ignored.understood(repository.state, typed)
    if name in ("model", "judge"):
        _require_reviewer(name, str(value).strip())
    return value


def _require_reviewer(setting: str, named: str) -> None:
    """A slip would otherwise show only later, as automatic reviews that never run."""
    if named not in ("builtin", "own", "off" if setting == "judge" else "built-in"):
        try:
            choice.Choice.named(named)
        except Stopped as stop:
            raise Invalid(f"`{setting}` was not changed: {stop}") from None
