"""Finds and lists the candidates of a repository and its teams, with their present status."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from kb.base import project_names
from kb.base.errors import Conflict, Invalid, KbError, NotFound
from kb.base.layout import GLOBAL
from kb.candidates import grounds
from kb.candidates.branch import CandidatesBranch, Stored
from kb.candidates.record import STATUS_IN, Candidate
from kb.candidates.settlement import settle
from kb.candidates.statuses import Status
from kb.notes.staleness import Catalog, why_stale
from kb.store.git.worktree import blob_id
from kb.store.repository import Repository


class Queue:
    def __init__(self, repository: Repository, catalog: Catalog | None = None) -> None:
        self.repository, self.catalog = repository, catalog
        self.branches = [CandidatesBranch(each) for each in repository.with_teams()]
        for branch in self.branches:
            settle(branch)

    def branch_in(self, repository: Repository) -> CandidatesBranch:
        return next(branch for branch in self.branches if branch.repository.root == repository.root)

    def branch_of(self, candidate: Candidate) -> CandidatesBranch:
        return next(branch for branch in self.branches if branch.repository.root == candidate.repository)

    def having(self, statuses: Collection[Status]) -> list[Candidate]:
        """What awaits review comes first, the best attested at the top; decided ones go by date."""
        folders = [folder for folder, status in STATUS_IN.items() if status in statuses]
        if "obsolete" in statuses and "pending" not in folders:
            folders.append("pending")
        found = [
            self.judged(record)
            for branch in self.branches
            for name in folders
            for record in branch.records(name)
        ]
        return sorted((candidate for candidate in found if candidate.status in statuses), key=_place_in_queue)

    def locate(self, prefix: str) -> tuple[CandidatesBranch, Stored]:
        wanted = prefix.strip().lower()
        found = {
            stored.id: (branch, stored)
            for branch in self.branches
            for stored in branch.listing()
            if wanted and stored.id.startswith(wanted)
        }
        if wanted in found or len(found) == 1:
            return found.get(wanted) or found.popitem()[1]
        if found:
            raise KbError(f"{prefix!r} could be {' or '.join(sorted(found)[:5])}. Give more of the id.")
        raise NotFound(f"There is no candidate {prefix!r}. `kb candidates` lists them.")

    def get(self, prefix: str) -> Candidate:
        branch, stored = self.locate(prefix)
        return self.judged(branch.read(stored))

    def undecided(self, prefix: str, version: str | None = None) -> Candidate:
        """With `version`, refuses a candidate that is no longer the one that the person saw."""
        candidate = self.get(prefix)
        if not candidate.is_undecided:
            raise Conflict(
                f"{candidate.id} is already {candidate.status}. Nothing was written. `kb candidates` lists what waits."
            )
        if version is not None and not candidate.proposes_as_in(version):
            raise Conflict(
                f"{candidate.id} was edited after you saw it. Nothing was written. "
                f"Read it again with `kb show {candidate.id}`."
            )
        return candidate

    def team_of(self, repository: Repository) -> str:
        """How a team's repository is named to the person; nothing for their own."""
        if repository.root == self.repository.root:
            return ""
        address = repository.git_config.get("remote.origin.url", "")
        return project_names.from_remote(address) or (
            address if address.startswith("/") else str(repository.root)
        )

    def judged(self, candidate: Candidate) -> Candidate:
        if team := self.team_of(self.branch_of(candidate).repository):
            candidate = replace(candidate, team=team)
        cause = self._why_obsolete(candidate) if candidate.is_undecided else None
        if not cause:
            return candidate
        # Going out of date must not bring a possible lesson into the queue.
        status: Status = "possible" if candidate.status == "possible" else "obsolete"
        return replace(candidate, status=status, obsolete_because=cause, moved=self._moved(candidate))

    def _moved(self, candidate: Candidate) -> dict[str, str]:
        worktree, moved = self.branch_of(candidate).repository.worktree, {}
        for path, blob in {candidate.path: candidate.base, **candidate.removes}.items():
            with suppress(Invalid):
                if not worktree.holds(path, blob):
                    content = worktree.read(path)
                    # Git may store other line endings than the file has.
                    is_plain = content is not None and b"\r" not in content
                    moved[path] = blob_id(content or b"") if is_plain else worktree.blob(path)
        return moved

    def _why_obsolete(self, candidate: Candidate) -> str | None:
        worktree = self.branch_of(candidate).repository.worktree
        for path, blob in {candidate.path: candidate.base, **candidate.removes}.items():
            try:
                if not worktree.holds(path, blob):
                    return f"{path} {'changed' if blob else 'was created'} after this was proposed"
            except Invalid as error:
                return str(error).rstrip(".")
        if candidate.action == "delete" or candidate.other_keys:
            repository = self.branch_of(candidate).repository
            if cause := grounds.why_groundless(candidate, repository, self.catalog):
                return cause
        if "depends_on" not in candidate.content and "expires" not in candidate.content:
            return None
        note = candidate.note
        checkout = self.repository.projects.named(note.scope).checkout if note.scope != GLOBAL else None
        return why_stale(note.depends_on, note.expires, checkout, self.catalog)


def _place_in_queue(candidate: Candidate) -> tuple[object, ...]:
    if not candidate.is_undecided:
        return (2, candidate.decided, candidate.id)
    runs = len(candidate.runs)
    return (candidate.status == "obsolete", -runs, -candidate.score, candidate.created, candidate.id)
