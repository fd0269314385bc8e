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
from kb.notes import edit_merges
from kb.notes.change import Change, Edit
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
    found = [each for each in queue.having(wanted) if place is None or each.note.applies_in(place.names)]
    return _project_by_project(found) if status in (None, "awaiting_review", "possible") else found


def _project_by_project(candidates: list[Candidate]) -> list[Candidate]:
    """The project with the best attested candidate comes first. Obsolete ones stay at the end."""
    scopes = dict.fromkeys(each.note.scope for each in candidates)
    rank = {scope: number for number, scope in enumerate(scopes)}
    return sorted(candidates, key=lambda each: (each.status == "obsolete", rank[each.note.scope]))


def proposed_change(queue: Queue, candidate: Candidate | str) -> Change:
    found = queue.get(candidate) if isinstance(candidate, str) else candidate
    repository = queue.branch_of(found).repository
    change = replace(decisions.change_of(repository, found), team=queue.team_of(repository))
    if not found.moved:
        return change
    return replace(change, edits=tuple(_from_present(repository, found, edit) for edit in change.edits))


def _from_present(repository: Repository, candidate: Candidate, edit: Edit) -> Edit:
    """An obsolete candidate is compared with its note as that is now, and keeps what the note has gained."""
    if edit.path not in candidate.moved:
        return edit
    present = repository.worktree.read(edit.path)
    if present is None or edit.after is None:
        return replace(edit, before=present)
    both, is_clean = edit_merges.merged(edit.before or b"", present, edit.after)
    return replace(edit, before=present, after=both if is_clean else edit.after)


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
