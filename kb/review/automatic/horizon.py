"""Tells new runs from history: what finished before its client, or its project's Git, was connected."""

import os
from functools import cache

from kb.clients.registry import client_of_agent
from kb.runs.run import Run
from kb.store.local.connections import connections
from kb.store.local.state import State
from kb.store.repository import Repository

_FIRST_HEARD = "hooks_first_heard"


def heard_from(state: State, source: str, at: str) -> None:
    """Hooks that someone installed by hand count from their first call. `source` is a client or a project."""
    if source not in state.get(_FIRST_HEARD, {}):
        with state.transaction():
            state.put(_FIRST_HEARD, {source: at} | state.get(_FIRST_HEARD, {}))


def forget_source(state: State, source: str) -> None:
    with state.transaction():
        heard = state.get(_FIRST_HEARD, {})
        state.put(_FIRST_HEARD, {name: at for name, at in heard.items() if name != source})


class Horizon:
    def __init__(self, repository: Repository) -> None:
        connected = sorted(connections(repository.home.state_dir).values(), key=lambda each: each.since)
        self.since: dict[str, str] = repository.state.get(_FIRST_HEARD, {})
        """For each client and project."""
        self.since |= {each.project or each.client: each.since for each in reversed(connected)}
        self.earliest = min(self.since.values(), default="")
        self._folders = {os.path.realpath(each.folder): each.since for each in connected if each.is_further}
        self._names = cache(repository.projects.names)

    def is_new(self, run: Run) -> bool:
        client = client_of_agent(run.agent)
        if client is None or not self.since:
            # An agent of one's own has nothing to connect, nor has someone who only types `kb review --auto`.
            return run.finished_at >= self.earliest
        # A client's second folder has a history of its own.
        own = self._folders.get(run.client_folder) or self.since.get(client.name)
        starts = (own, *map(self.since.get, self._names(run.project)))
        return any(run.finished_at >= start for start in starts if start)
