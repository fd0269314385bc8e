"""Requests that no model has read, and what would change that."""

from collections.abc import Iterator
from typing import NamedTuple

from kb.base.display import counted
from kb.review.review import BUILT_IN
from kb.review.reviewers import reviewer_in
from kb.runs.store import RunStore
from kb.store.local.chosen_model import OWN
from kb.store.local.connections import AGENTS, connections
from kb.store.local.settings import Settings
from kb.store.outbound import ignored_in
from kb.store.repository import Repository

# The agents that can review their own runs.
_OWN_AGENTS = (AGENTS["claude"], AGENTS["codex"])


class Unread(NamedTuple):
    """Requests that no model reviews, typed where the working agent had no `suggest` tool either."""

    requests: int = 0
    command: str = ""

    def __str__(self) -> str:
        return (
            f"No model has read {counted(self.requests, 'request')}, and the built-in reviewer finds only "
            f"lessons that are stated outright. To change that: {self.command}"
        )


def unread_by_a_model(repository: Repository, settings: Settings) -> Unread:
    if reviewer_in(settings) not in (BUILT_IN, OWN):
        return Unread()
    groups = [group for group in _due(repository) if group.is_persons and not group.had_suggest]
    if settings.model == OWN:
        groups = [group for group in groups if group.agent not in _OWN_AGENTS]
    if any(group.agent in _OWN_AGENTS for group in groups):
        command = f"kb config model {OWN}"
    else:
        command = "kb config model PROVIDER:NAME"
    return Unread(sum(group.runs for group in groups), command)


def count_unreviewed(repository: Repository, settings: Settings) -> int:
    """The runs that `kb review` has yet to read. For a model, the built-in reviewer's stamp does not count."""
    store = RunStore(repository.state)
    if settings.model != OWN:
        return store.count_unreviewed("builtin" if reviewer_in(settings) == BUILT_IN else "model")
    unstamped = store.count_unreviewed("builtin")
    if unstamped == store.count_unreviewed("model"):
        return unstamped

    from kb.review.models.access import Readers

    readers = Readers(repository.state, settings)
    for_model = {run.id for run in store.unreviewed("model") if readers.model_for(run)}
    return len(for_model.union(run.id for run in store.unreviewed("builtin")))


class _Group(NamedTuple):
    agent: str
    is_persons: bool
    had_suggest: bool
    runs: int


def _due(repository: Repository) -> Iterator[_Group]:
    """Counted by SQLite, since loading every run would slow `kb status`."""
    connected = connections(repository.home.state_dir).values()
    since = {AGENTS[each.client]: each.since for each in connected if each.client in AGENTS}
    ignored = ignored_in(repository)
    for project, folder, agent, speaker, _, is_later, count in RunStore(repository.state).tally_due(since):
        if not ignored.covers(project, folder):
            yield _Group(agent, speaker == "person" and agent != "kb-learn", bool(is_later), count)
