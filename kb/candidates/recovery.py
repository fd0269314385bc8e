"""Crash recovery: finishes or undoes whatever a killed kb, or a full disk, cut short. Start at `open_queue`.

| Cut short | Known by | What happens |
|---|---|---|
| Moving a branch and its files | The journal of store/git/branches.py | Taking the lock rolls it forward or back |
| A Git command that kb ran | kb's lock was never released | Taking the lock removes Git's leftovers |
| An acceptance | Main has its commit | Making a `Queue` moves the record (settlement.py) |
| A review or a lesson | `unfinished/trace` | It is completed if Git has it, and dropped if not |
| A purge, or `kb clear runs` | `unfinished/purge`, `unfinished/clearing` | It starts again |

Every step can itself be cut short and repeated.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from kb.candidates import queue as queues
from kb.candidates import record, traces
from kb.candidates.purge import steps
from kb.runs import review_log
from kb.store.git import git_hooks, history
from kb.store.local import unfinished

if TYPE_CHECKING:
    from kb.candidates.queue import Queue
    from kb.notes.staleness import Catalog
    from kb.store.repository import Repository


def open_queue(repository: Repository, catalog: Catalog | None) -> Queue:
    """The candidates, with everything in the table above put right."""
    for each in repository.with_teams():
        with suppress(*unfinished.WRITE_FAILURES):
            git_hooks.keep_own_hooks_current(each)
    queue = queues.Queue(repository, catalog)
    _recover(queue)
    return queue


def recover_if_free(repository: Repository) -> None:
    """Every command calls this. A holder of the lock finishes its own work, and no failure may stop a search."""
    if unfinished.any_noted(repository.home.state_dir):
        with suppress(*unfinished.WRITE_FAILURES), repository.locked(wait=0):
            open_queue(repository, None)


def _recover(queue: Queue) -> None:
    if unfinished.any_noted(queue.repository.home.state_dir):
        with queue.repository.locked():
            _finish_trace(queue)
            _finish_purge(queue)
            _finish_clearing(queue)


@contextmanager
def locked(queue: Queue) -> Iterator[None]:
    """The lock, for work that spans Git and the local state. Another kb may have died since this one started."""
    with queue.repository.locked():
        _recover(queue)
        try:
            yield
        except Exception:
            # At once, so that a lesson which was refused leaves none of its text on the disk.
            with suppress(*unfinished.WRITE_FAILURES):
                _finish_trace(queue)
            raise


def _finish_trace(queue: Queue) -> None:
    state_dir = queue.repository.home.state_dir
    if details := unfinished.details_of(state_dir, "trace"):
        trace = traces.Trace.from_dict(details["trace"])
        if "lesson" in details:
            _finish_lesson(queue, trace, *details["lesson"])
        else:
            _finish_review(queue, trace, details["before"])
    unfinished.done(state_dir, "trace")


def _finish_review(queue: Queue, trace: traces.Trace, blobs_before: dict[str, str | None]) -> None:
    blobs = traces.record_blobs(queue)
    written = [blobs.get(id) != blob for id, blob in blobs_before.items()]
    if any(written):
        # Where a team's branch was not reached, its lessons come from a second look at the runs.
        _keep_once(queue, trace if all(written) else replace(trace, reviewed=()))


def _finish_lesson(queue: Queue, trace: traces.Trace, root: str, since: str, id: str, text: str) -> None:
    # The person's own repository may have been moved since.
    branch = next((each for each in queue.branches if str(each.repository.root) == root), queue.branches[0])
    repository = branch.repository
    candidate = record.read_record("accepted", f"{id}.md", text.encode(), repository.root)
    with repository.locked():
        span = ("--ignore-missing", repository.main_tip(), f"^{since}", "--")
        for commit in history.commits(repository.root, *span, files=False):
            if commit.trailer("Review") == candidate.review:
                _keep_once(queue, trace)
                if all(stored.id != id for stored in branch.listing("rejected")):
                    traces.write_accepted(branch, replace(candidate, commit=commit.id))


def _keep_once(queue: Queue, trace: traces.Trace) -> None:
    if not review_log.ReviewLog(queue.repository.state).has(trace.entries[0].id):
        traces.keep(queue, trace)


def _finish_purge(queue: Queue) -> None:
    state_dir = queue.repository.home.state_dir
    wanted = unfinished.details_of(state_dir, "purge")
    if wanted is None:
        return
    trees = (branch.repository.worktree for branch in queue.branches)
    if "path" in wanted and any(tree.holds(wanted["path"], wanted["blob"]) for tree in trees):
        unfinished.done(state_dir, "purge")  # The note was never removed.
    else:
        steps.purge(queue, **wanted)


def _finish_clearing(queue: Queue) -> None:
    if unfinished.details_of(queue.repository.home.state_dir, "clearing") is not None:
        steps.clear(queue)
