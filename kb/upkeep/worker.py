"""The one background process: reads what is new in the logs, reviews it, syncs, and refreshes the index."""

from __future__ import annotations

import math
import os
import sys
import time
from contextlib import closing, suppress

from kb.base.errors import KbError
from kb.base.git import environment
from kb.base.layout import Home, locate
from kb.candidates import questions, queue, recovery
from kb.hook import jobs, sessions
from kb.hook.jobs import NOTES, SYNC, Job
from kb.hook.skills import refresh_and_relink
from kb.notes import catalog
from kb.review import suggestions
from kb.review.automatic import schedule
from kb.sharing import background
from kb.store.local import settings_file, usage
from kb.store.local.hook_failures import record_failure, reported
from kb.store.repository import Repository
from kb.upkeep import log_sweep, maintenance

# All in seconds. After a longer cooldown, it is the next hook that starts the review.
LONGEST_SLEEP = 1800
_POLL = 0.2
_DAY = 24 * 3600
# Git sets these for its hooks. Inherited, they would sign kb's commits as the project's.
_COMMIT_VARIABLES = (
    "GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE", "GIT_REFLOG_ACTION",
)  # fmt: skip


def main(root: str, descriptor: str) -> None:
    lock: int | None = int(descriptor)
    os.set_inheritable(int(descriptor), False)
    for name in (os.environ.keys() - environment().keys()).union(_COMMIT_VARIABLES):
        os.environ.pop(name, None)
    with suppress(OSError):
        os.nice(10)
    home = locate(root)
    while lock is not None:
        work(home)
        os.close(lock)
        # A hook that came just now saw the lock held, and left its job to this process.
        lock = jobs.take_lock(home.state_dir) if jobs.waiting(home.state_dir) else None


def work(home: Home) -> None:
    """Until no job is queued, and no run waits for the cooldown or for the end of its log."""
    unfinished: list[Job] = []
    wake_at, settings_seen = math.inf, _settings_version(home)
    while home.state_dir.exists():
        taken = jobs.take_all(home.state_dir)
        if taken:
            with reported(home.state_dir, "background refresh"):
                refresh_and_relink(home)
        if any(job.started or job.source == SYNC for job in taken):
            with reported(home.state_dir, "background sync"):
                _sync(home)
        if taken:
            with reported(home.state_dir, "wording of questions"):
                _prepare_questions(home)
        turns = [job for job in taken if job.source not in (NOTES, SYNC)]
        if turns or time.time() >= wake_at or settings_seen != _settings_version(home):
            turns, unfinished = [*unfinished, *turns], []
            wake_at, settings_seen = math.inf, _settings_version(home)
            with reported(home.state_dir, "background work"):
                unfinished, wake_at = _learn(home, turns)
        if not taken:
            if wake_at == math.inf:
                return
            time.sleep(_POLL)


def _sync(home: Home) -> None:
    with closing(Repository(home)) as repository:
        if any(result.pulled for result in background.sync_allowed(repository)):
            refresh_and_relink(home)


def _prepare_questions(home: Home) -> None:
    with closing(Repository(home)) as repository:
        if questions.are_due(repository):
            questions.prepare(
                recovery.open_queue(repository, catalog.load_catalog(home.state_dir, strict=False))
            )


def _learn(home: Home, turns: list[Job]) -> tuple[list[Job], float]:
    """Returns the jobs to look at again, and when to wake."""
    with closing(Repository(home)) as repository:
        recovery.recover_if_free(repository)
        unfinished = log_sweep.gather(repository, turns) if repository.settings.auto_review else []
        times = [job.at + log_sweep.SECOND_LOOK for job in unfinished]
        if (due_in := _review(repository)) is not None and due_in <= LONGEST_SLEEP:
            times.append(time.time() + due_in)
        with reported(home.state_dir, "upkeep"):
            _maintain(repository)
    return unfinished, min(times, default=math.inf)


def _review(repository: Repository) -> float | None:
    """The seconds until a run that still waits can be reviewed."""
    home = repository.home

    def open_queue() -> queue.Queue:
        return recovery.open_queue(repository, catalog.load_catalog(home.state_dir))

    outcome = schedule.review_if_due(repository, repository.settings, open_queue)
    if outcome.result.failed:
        record_failure(home.state_dir, "automatic review", KbError(outcome.result.message))
    suggested = suggestions.settle(open_queue()).candidates if suggestions.any_held(repository.state) else []
    if repository.settings.auto_accept and (outcome.result.candidates or suggested):
        refresh_and_relink(home)
    return outcome.due_in


def _maintain(repository: Repository) -> None:
    maintenance.maintain(repository)
    state = repository.state
    usage.fold(state)
    if not 0 <= time.time() - state.get("worker_pruned", 0) < _DAY:
        state.put("worker_pruned", time.time())
        usage.prune(state)
        sessions.prune(repository.home.state_dir)


def _settings_version(home: Home) -> int:
    try:
        return os.stat(home.state_dir / settings_file.FILE).st_mtime_ns
    except FileNotFoundError:
        return 0


if __name__ == "__main__":
    main(*sys.argv[1:])
