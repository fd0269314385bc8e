"""The sessions whose client has said that they are over."""

from kb.store.local.state import State

_KEY, _MOST = "ended_sessions", 500


def ended_sessions(state: State) -> dict[str, str]:
    """When each ended, by its id. A run that finished later belongs to the session as it was resumed."""
    return dict(state.get(_KEY, {}))


def record_end(state: State, session: str, at: str) -> None:
    with state.transaction():
        ended = ended_sessions(state) | {session: at}
        state.put(_KEY, dict(sorted(ended.items(), key=lambda pair: pair[1])[-_MOST:]))
