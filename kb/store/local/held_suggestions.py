"""Where an agent's suggestions wait until a log has their quotes. A purge empties it."""

from collections.abc import Sequence
from typing import Any

from kb.store.local.state import State

_KEY = "suggestions"


def load(state: State) -> list[list[Any]]:
    return list(state.get(_KEY, []))


def save(state: State, suggestions: Sequence[Sequence[object]]) -> None:
    state.put(_KEY, suggestions)
