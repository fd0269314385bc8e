"""Reading, editing, accepting and rejecting candidates. Any unique prefix of an id works."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal, get_args

from kb.api.opened import Opened
from kb.base.agent_shells import agent_shell
from kb.base.errors import KbError
from kb.base.layout import GLOBAL
from kb.candidates.statuses import Status

if TYPE_CHECKING:
    from kb.candidates.purge.removal import Purge
    from kb.candidates.record import Candidate
    from kb.notes.change import Change


class Deciding(Opened):
    def candidates(self, status: Status | Literal["all"] | None = None) -> list[Candidate]:
        """By default the undecided ones, in the order to review them. Of one project only if one was given."""
        if status not in (None, "all", *get_args(Status)):
            raise KbError(f"{status!r} is not a status. Choose one of {', '.join(get_args(Status))}.")
        wanted: Sequence[Status] = (
            get_args(Status) if status == "all" else [status] if status else ["awaiting_review", "obsolete"]
        )
        found = self.queue().having(wanted)
        return [each for each in found if not self._project or each.note.applies_in(self.place.names)]

    def candidate(self, id: str) -> Candidate:
        return self.queue().get(id)

    def change(self, candidate: Candidate | str) -> Change:
        """What accepting it writes; `.diff` is a patch."""
        from kb.candidates.decisions import change_of

        queue = self.queue()
        found = queue.get(candidate) if isinstance(candidate, str) else candidate
        repository = queue.branch_of(found).repository
        return replace(change_of(repository, found), team=queue.team_of(repository))

    def draft(self, id: str) -> str:
        """The text to start an edit from. For an obsolete candidate it is merged with the present notes."""
        from kb.candidates.rebase import draft

        queue = self.queue()
        candidate = queue.undecided(id)
        self._drafted[candidate.id] = candidate.version
        return draft(queue.branch_of(candidate).repository, candidate).decode(errors="replace")

    def edit_candidate(self, id: str, content: str | bytes, *, version: str | None = None) -> Candidate:
        """Replace the proposed file. It still has to be accepted.

        `version` is the candidate's when the edit began; by default that of this object's last `draft`.
        What its note gained since is merged in, and a change to the same lines raises Conflict.
        """
        from kb.candidates.revisions import revise

        queue = self.queue()
        candidate = queue.undecided(id, version)
        drafted = self._drafted.get(candidate.id, "")
        if version is None and candidate.proposes_as_in(drafted):
            version = drafted
        text = content.encode() if isinstance(content, str) else content
        return revise(queue, candidate.id, text, version, self.resolve_scope)

    @cached_property
    def _drafted(self) -> dict[str, str]:
        """The version of each candidate that a draft was last made from."""
        return {}

    def rescope(self, id: str, scope: str, *, version: str | None = None) -> Candidate:
        """Make a candidate apply `everywhere`, or in a project. An update then becomes a new note."""
        from kb.candidates.revisions import rescope

        return rescope(self.queue(), id, self.resolve_scope(scope or GLOBAL), version)

    def projects(self) -> list[str]:
        """This project, then the others that kb has seen a checkout of on this machine."""
        known = dict.fromkeys([self.place.project, *self.repository.projects.checked_out()])
        return [project for project in known if project != GLOBAL]

    def out_of_reach(self, candidate: Candidate) -> str:
        """Why no agent here would get it, or nothing. A project that is named by its folder goes with it."""
        scope = candidate.note.scope if candidate.content else ""
        if not scope.startswith("local/") or not candidate.runs:
            return ""
        from kb.runs.store import RunStore

        run = RunStore(self.repository.state).get(candidate.evidence[0].run)
        if not run or run.project != scope or not run.folder or os.path.isdir(run.folder):
            return ""
        if any(scope in self.repository.projects.names(project) for project in self.projects()):
            return ""
        return f"It applies only in {run.folder}, which is not on this machine."

    def accept(self, id: str, *, version: str | None = None) -> Candidate:
        """Ask the approver, and commit. With `version`, refuse a candidate that was edited since it was read."""
        from kb.candidates.decisions import accept

        return accept(self.queue(), id, self.approve, version, shell=agent_shell())

    def reject(self, id: str, reason: str) -> Purge | None:
        """The lesson is not proposed again. `sensitive` also purges it, and says where any copy remains."""
        from kb.candidates.decisions import reject, require_reason

        require_reason(reason)
        if reason == "sensitive":
            from kb.candidates.purge.removal import purge_candidate

            return purge_candidate(self.queue(), id)
        reject(self.queue(), id, reason)
        return None

    def clear_rejected(self) -> int:
        """Forget the rejections, so that those lessons may be proposed again. Returns their count."""
        from kb.candidates.decisions import clear_rejected

        return clear_rejected(self.queue())

    def clear_runs(self) -> tuple[int, int]:
        """Remove all runs, candidates and stamps, and leave the notes. Returns the counts of the first two."""
        from kb.candidates.purge.removal import clear_runs

        return clear_runs(self.queue())
