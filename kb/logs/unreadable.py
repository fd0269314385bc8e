"""The clients' logs that kb found and could not read, kept so that `kb status` can name them."""

import os
from collections.abc import Mapping

from kb.base.display import counted, printable
from kb.store.local.state import State

_KEY = "unread_logs"
_NAMED = 3


def note_unread(state: State, causes: Mapping[str, str]) -> None:
    """`causes` has the path of each log that was tried, with why it failed, or "" if it was read."""
    if not (any(causes.values()) or state.get(_KEY)):
        return
    with state.transaction():
        known = {**state.get(_KEY, {}), **causes}
        state.put(_KEY, {path: cause for path, cause in known.items() if cause and os.path.lexists(path)})


def unread_problems(state: State) -> list[str]:
    unread = [(path, cause) for path, cause in state.get(_KEY, {}).items() if os.path.lexists(path)]
    problems = [f"Lessons may be missed in {printable(path)}: {cause}" for path, cause in unread[:_NAMED]]
    if len(unread) > _NAMED:
        more = counted(len(unread) - _NAMED, "more log")
        problems.append(f"{more} cannot be read. `kb ingest --json` lists them all.")
    return problems
