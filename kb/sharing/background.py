"""Syncing that nobody waits for: at a session's start and after a commit, with the remotes that were allowed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from kb.candidates import recovery
from kb.hook import jobs
from kb.notes import catalog
from kb.sharing import consent, shared_notes, sync
from kb.store.repository import Repository


@contextmanager
def commits_sent_on(repository: Repository) -> Iterator[None]:
    """Around work that may commit. The worker pushes, so that a slow remote holds up nobody."""
    allowed = [each for each in repository.with_teams() if consent.was_given(each)]
    before = [each.branches.tip(each.main) for each in allowed]
    try:
        yield
    finally:
        if before != [each.branches.tip(each.main) for each in allowed]:
            with suppress(OSError):  # The commit stands, and the next session's start pushes it.
                jobs.submit(repository.home, jobs.Job(jobs.SYNC))


def sync_allowed(repository: Repository) -> list[sync.Synced]:
    """What stops a sync is kept for `kb status`."""
    if not any(map(consent.was_given, repository.with_teams())):
        return []
    queue = recovery.open_queue(repository, catalog.load_catalog(repository.home.state_dir, strict=False))
    allowed = [
        replace(remote, reported_to=repository.home)
        for remote in consent.remotes_of(repository)
        if consent.answer_for(remote)
    ]
    # The teams' go first, so that a shared note's removal can go along with the person's own.
    results = []
    for remote in reversed(allowed):
        results.append(sync.sync(queue.branch_in(remote.repository), remote))
        shared_notes.retire_own_copies(repository)
    return results[::-1]
