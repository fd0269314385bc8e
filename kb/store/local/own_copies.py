"""The person's own notes that were shared with a team, and that go once the team's copy is active."""

from kb.store.local.state import State

_KEY = "shared_notes"


def load(state: State) -> dict[str, list[str]]:
    """For each candidate that `kb share` made: the team's folder, and the path and blob of the own note."""
    return dict(state.get(_KEY, {}))


def save(state: State, copies: dict[str, list[str]]) -> None:
    state.put(_KEY, copies)


def forget_path(state: State, path: str) -> None:
    save(state, {id: copy for id, copy in load(state).items() if copy[1] != path})
