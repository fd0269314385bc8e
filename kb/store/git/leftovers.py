"""The lock files and drafts that a killed kb, or a Git that was killed with it, leaves in the repository."""

import time
from contextlib import suppress
from pathlib import Path

# Not index.lock, which Git holds for as long as an editor is open. kb's own is marked: see branches.py.
_HELD_FOR_AN_INSTANT = (
    "HEAD.lock", "packed-refs.lock", "packed-refs.new", "gc.pid.lock", "gc.log.lock", "refs/**/*.lock",
    "logs/**/*.lock", "worktrees/*/HEAD.lock", "worktrees/*/logs/HEAD.lock", "objects/info/**/*.lock",
)  # fmt: skip
_INSTANT = 2.0


def remove_git_locks(common_dir: Path, since: float) -> None:
    """Those made after `since`, when the killed command began, that no living Git lets go of."""
    for lock in [lock for pattern in _HELD_FOR_AN_INSTANT for lock in common_dir.glob(pattern)]:
        with suppress(FileNotFoundError):
            made = lock.stat().st_mtime
            deadline = min(made, time.time()) + _INSTANT
            while made >= since and lock.stat().st_mtime == made:
                if time.time() > deadline:
                    lock.unlink()
                time.sleep(0.02)


def remove_half_written_objects(common_dir: Path) -> None:
    """Git never locks an object, so these are kb's. Hold the lock."""
    for draft in common_dir.glob("objects/??/*.lock"):
        draft.unlink(missing_ok=True)
