"""Keeps the repository and the local state from growing without bound."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from kb.base.clock import now, timestamp
from kb.base.git import try_git
from kb.candidates.expiry import expire_possible
from kb.runs.store import RunStore
from kb.store.local.settings_file import stored_settings
from kb.store.lock import Busy
from kb.store.repository import Repository

EXPIRED_ON = "runs_expired_on"
_FIRST_SEEN = "maintained_since"
# Git's default is 6,700, but each acceptance in a folder of thousands of notes leaves a large loose tree.
_LOOSE_OBJECTS = 1500


def maintain(repository: Repository) -> None:
    """Cheap unless something is due, and it gives way to any other kb process."""
    with suppress(Busy), repository.locked(wait=0):
        if repository.state.get(EXPIRED_ON) != now()[:10]:
            _expire(repository)
            repository.state.put(EXPIRED_ON, now()[:10])
        for each in repository.with_teams():
            # In the foreground and under the lock, so that it cannot repack what a purge is removing.
            threshold = [] if "gc.auto" in each.git_config else ["-c", f"gc.auto={_LOOSE_OBJECTS}"]
            try_git(each.root, *threshold, "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet")


def _expire(repository: Repository) -> None:
    state, days = repository.state, repository.settings.retention_days
    since = state.get(_FIRST_SEEN) or now()
    state.put(_FIRST_SEEN, since)
    horizon = timestamp(datetime.now(UTC) - timedelta(days=days))
    # By default, old logs that a newcomer has only just read in get their full time too.
    if days and (since < horizon or "retention_days" in stored_settings(repository.home.state_dir)):
        with state.transaction() as db:
            RunStore(state).expire(horizon)
            db.execute("DELETE FROM reviews WHERE at < ?", (horizon,))
        expire_possible(repository, lambda run: RunStore(state).project_of(run) is not None)
