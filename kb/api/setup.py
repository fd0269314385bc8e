"""Setting up, settings, and the repository's health."""

from __future__ import annotations

import os
from contextlib import closing
from typing import TYPE_CHECKING, Any, Self

from kb.api.opened import Opened, PathLike
from kb.base.errors import Invalid, KbError
from kb.base.layout import chosen_root

if TYPE_CHECKING:
    from pathlib import Path

    from kb.store.route import Route
    from kb.store.setup import Outcome
    from kb.upkeep.status import Status


class Setup(Opened):
    init_outcome: Outcome = "unchanged"

    @classmethod
    def init(cls, path: PathLike | None = None, *, source: str | None = None, **options: Any) -> Self:
        """Create a repository, or adopt one without changing its files. Harmless twice.

        `source` is the address of an existing one to clone, as on a second machine.
        """
        from kb.store.git_hooks import install_own_hooks
        from kb.store.setup import initialise

        if source:
            from kb.sharing.remote import clone

            clone(source, chosen_root(path))
        repository, outcome = initialise(chosen_root(path))
        with closing(repository), repository.locked():
            install_own_hooks(repository)
        knowledge = cls(repository.root, **options)
        knowledge.init_outcome = outcome
        return knowledge

    def configure(self, key: str, value: object) -> None:
        """Change one setting. None restores its default."""
        from kb.store import ignored, settings
        from kb.store.settings_file import spelled
        from kb.upkeep.maintenance import EXPIRED_ON

        name = spelled(key) if value is None else settings.known_key(key)
        if name == "catalog" and value is not None:
            value = os.path.abspath(os.path.expanduser(str(value)))
        if name in ("model", "judge") and value is not None:
            _require_reviewer(name, str(value).strip())
        if name == "ignore_projects" and value is not None:
            typed = settings.validated({name: value}).ignore_projects
            _ = self.place  # The working directory's project is known from here on.
            value = ignored.understood(self.repository.state, typed)
        with self.repository.locked():
            state_dir = self.repository.home.state_dir
            settings.save(state_dir, name, value, _routes_after(state_dir, name, value))
        if name == "retention_days":
            self.repository.state.put(EXPIRED_ON, None)

    def maintain(self) -> None:
        """Expire old runs and let Git pack its objects, where either is due. Reviews and syncs do this too."""
        from kb.upkeep.maintenance import maintain

        maintain(self.repository)

    def status(self) -> Status:
        from kb.candidates.queue import Queue
        from kb.upkeep.status import status_of

        problems = self.repository.projects.problems_at(self.place)
        try:
            _ = self.catalog
        except KbError as error:
            return status_of(Queue(self.repository, None), self.place, [str(error), *problems])
        return status_of(self.queue(), self.place, problems)


def _routes_after(state_dir: Path, setting: str, value: object) -> dict[str, Route] | None:
    """A model's address and login are those of the shell in which it is chosen."""
    from kb.store.settings import stored_routes

    if setting not in ("model", "judge"):
        return None
    from kb.review.providers.recorded_routes import routes_chosen

    return routes_chosen(
        stored_routes(state_dir), "model" if setting == "model" else "judge", str(value or "")
    )


def _require_reviewer(setting: str, named: str) -> None:
    """A slip would otherwise show only later, as automatic reviews that never run."""
    from kb.base.model_failure import Stopped
    from kb.review.providers.choice import Choice

    if named not in ("builtin", "own", "off" if setting == "judge" else "built-in"):
        try:
            Choice.named(named)
        except Stopped as stop:
            raise Invalid(f"`{setting}` was not changed: {stop}") from None
