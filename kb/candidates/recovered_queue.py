"""Opens the queue, after finishing whatever a crash cut short."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from kb.candidates import queue, recovery
from kb.store.git import git_hooks
from kb.store.local import unfinished

if TYPE_CHECKING:
    from kb.notes.staleness import Catalog
    from kb.store.repository import Repository


def open_queue(repository: Repository, catalog: Catalog | None) -> queue.Queue:
    for each in repository.with_teams():
        with suppress(*unfinished.WRITE_FAILURES):
            git_hooks.keep_own_hooks_current(each)
    opened = queue.Queue(repository, catalog)
    recovery.recover(opened)
    return opened


def recover_if_free(repository: Repository) -> None:
    """A holder of the lock is alive and finishes its own work. A failure here must not stop a search."""
    if unfinished.any_noted(repository.home.state_dir):
        with suppress(*unfinished.WRITE_FAILURES), repository.locked(wait=0):
            open_queue(repository, None)
