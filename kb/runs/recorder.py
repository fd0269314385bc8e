"""Stores the runs that a program hands over."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from kb.base.clock import moment
from kb.base.errors import Invalid
from kb.runs import schema
from kb.runs.cleanup import clean
from kb.runs.places import Placer
from kb.runs.run import Run
from kb.runs.store import RunStore, content_id
from kb.store.local.state import State


def record(
    state: State,
    runs: Iterable[Run | Mapping[str, Any]],
    *,
    project: str | None = None,
    default_folder: Path | None = None,
) -> list[Run]:
    """Store runs from a program, all or none, and return them as stored.

    A run with neither an id nor a time has just happened, so recording it twice makes two runs.
    """
    cleaned = [clean(_validated(run)) for run in runs]
    placer, store = Placer(state, project, default_folder), RunStore(state)
    for run in cleaned:
        run.id = run.id or (content_id(run) if run.finished_at else os.urandom(6).hex())
        run.project = placer.stated(run) or store.project_of(run.id) or placer.at(run.folder)
    cleaned = [run for run in cleaned if not placer.is_ignored(run)]
    with state.transaction():
        return [stored for id, _ in store.put(cleaned) if (stored := store.get(id))]


def _validated(run: Run | Mapping[str, Any]) -> Run:
    if not isinstance(run, Run):
        return schema.validated(run)
    if not isinstance(run.request, str):
        raise Invalid("Not a valid run: `request` must be the person's words, as a string.")
    if run.status not in ("completed", "interrupted", "failed"):
        raise Invalid("Not a valid run: `status` must be completed, interrupted or failed.")
    if run.finished_at and not moment(run.finished_at):
        raise Invalid("Not a valid run: `finished_at`: write a time such as 2026-12-01T09:30:00Z.")
    return replace(run, finished_at=moment(run.finished_at))
