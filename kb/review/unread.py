"""Requests that no model has read, and what would change that."""

from collections.abc import Iterator
from typing import NamedTuple

from kb.base.display import counted
from kb.clients.registry import NAMES, client_named
from kb.clients.reviewers.reviewer import REVIEWING_CLIENTS
from kb.review.models import access
from kb.review.reviewer_names import BUILT_IN, reviewer_in
from kb.runs.store import RunStore
from kb.store.local.chosen_model import OWN
from kb.store.local.connections import connections
from kb.store.local.settings import Settings
from kb.store.outbound import ignored_in
from kb.store.repository import Repository

_ANY_MODEL = "kb config model PROVIDER:NAME"


class Unread(NamedTuple):
    """Requests that `own` skipped, and those that neither a model nor an agent's `suggest` tool covers."""

    requests: int = 0
    command: str = ""

    def __str__(self) -> str:
        return (
            f"kb has {counted(self.requests, 'request')} that no model has read, and the built-in reviewer finds only "
            f"lessons that are stated outright. To change that: {self.command}"
        )


def unread_by_a_model(repository: Repository, settings: Settings) -> Unread:
    if reviewer_in(settings) not in (BUILT_IN, OWN):
        return Unread()
    typed = [group for group in _due(repository) if group.is_persons]
    uncovered = [group for group in typed if not group.had_suggest]
    if settings.model == OWN:
        others = sum(group.runs for group in uncovered if group.agent not in REVIEWING_CLIENTS)
        # A run that `own` skips goes to the built-in reviewer, so without its stamp none need be loaded.
        if any(group.is_stamped and group.agent in REVIEWING_CLIENTS for group in typed):
            runs = (run for run in RunStore(repository.state).unreviewed("model") if run.speaker == "person")
            if refusals := access.ModelAccess(repository.state, settings).refusals(runs):
                return Unread(others + refusals.total(), max(refusals, key=refusals.__getitem__).command)
        return Unread(others, _ANY_MODEL)
    has_own = any(group.agent in REVIEWING_CLIENTS for group in uncovered)
    return Unread(sum(group.runs for group in uncovered), f"kb config model {OWN}" if has_own else _ANY_MODEL)


def count_unreviewed(repository: Repository, settings: Settings) -> int:
    """The runs that `kb review` has yet to read. For a model, the built-in reviewer's stamp does not count."""
    store = RunStore(repository.state)
    if settings.model != OWN:
        return store.count_unreviewed("builtin" if reviewer_in(settings) == BUILT_IN else "model")
    unstamped = store.count_unreviewed("builtin")
    if unstamped == store.count_unreviewed("model"):
        return unstamped

    models = access.ModelAccess(repository.state, settings)
    for_model = {run.id for run in store.unreviewed("model") if models.model_for(run)}
    return len(for_model.union(run.id for run in store.unreviewed("builtin")))


class _Group(NamedTuple):
    agent: str
    is_persons: bool
    had_suggest: bool
    is_stamped: bool
    """The built-in reviewer has read them."""
    runs: int


def _due(repository: Repository) -> Iterator[_Group]:
    """Counted by SQLite, since loading every run would slow `kb status`."""
    # Reversed, so that a client's first folder counts.
    connected = reversed(connections(repository.home.state_dir).values())
    since = {client_named(each.client).agent: each.since for each in connected if each.client in NAMES}
    ignored = ignored_in(repository)
    for project, folder, agent, speaker, level, is_later, count in RunStore(repository.state).tally_due(
        since
    ):
        if not ignored.covers(project, folder):
            yield _Group(
                agent, speaker == "person" and agent != "kb-learn", bool(is_later), bool(level), count
            )
