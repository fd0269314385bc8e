"""A possible lesson is kept for as long as one of its runs is."""

from collections.abc import Callable
from contextlib import suppress

from kb.base.errors import Conflict
from kb.candidates.branch import CandidatesBranch, Step
from kb.store.repository import Repository


def expire_possible(repository: Repository, is_stored: Callable[[str], bool]) -> None:
    """`is_stored` says whether kb still has a run."""
    for each in repository.with_teams():
        branch = CandidatesBranch(each)
        # A record that is being edited in a worktree waits for a later try.
        with each.locked(), suppress(Conflict):
            orphans = [
                record for record in branch.records("possible") if not any(map(is_stored, record.runs))
            ]
            branch.write([Step("Expire", record, None) for record in orphans])
