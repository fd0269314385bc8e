"""What a person looks at before deciding: the list, a candidate's change, and the text to edit."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, get_args

from kb.base.errors import KbError
from kb.base.place import Place
from kb.candidates import decisions, rebase
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate
from kb.candidates.statuses import Status
from kb.notes.change import Change
from kb.runs import store as run_store
from kb.store.repository import Repository


def listed(queue: Queue, status: Status | Literal["all"] | None, place: Place | None) -> list[Candidate]:
    wanted: Sequence[Status]
    if status is None:
        wanted = ["awaiting_review", "obsolete"]
    elif status == "all":
        wanted = get_args(Status)
    elif status in get_args(Status):
        wanted = [status]
    else:
        raise KbError(f"{status!r} is not a status. Choose one of {', '.join(get_args(Status))}.")
    return [each for each in queue.having(wanted) if place is None or each.note.applies_in(place.names)]


def proposed_change(queue: Queue, candidate: Candidate | str) -> Change:
    found = queue.get(candidate) if isinstance(candidate, str) else candidate
    repository = queue.branch_of(found).repository
    return replace(decisions.change_of(repository, found), team=queue.team_of(repository))


def draft_text(queue: Queue, candidate: Candidate) -> str:
    return rebase.draft(queue.branch_of(candidate).repository, candidate).decode(errors="replace")


def why_out_of_reach(repository: Repository, candidate: Candidate, projects: Callable[[], list[str]]) -> str:
    """A project that is named by its folder cannot be found once that folder is gone."""
    scope = candidate.note.scope if candidate.content else ""
    if not scope.startswith("local/") or not candidate.runs:
        return ""
    run = run_store.RunStore(repository.state).get(candidate.evidence[0].run)
    if not run or run.project != scope or not run.folder or os.path.isdir(run.folder):
        return ""
    if any(scope in repository.projects.names(project) for project in projects()):
        return ""
    return f"It applies only in {run.folder}, which is not on this machine."
