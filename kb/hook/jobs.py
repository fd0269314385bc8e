"""The queue between hooks and the one worker. A job says where to look, and holds nothing that was said."""

import fcntl
import os
import time
from pathlib import Path
from typing import NamedTuple

from kb.base.launcher import python_command
from kb.base.layout import Home
from kb.hook import small_files

NOTES, SYNC = "notes", "sync"
_QUEUE, _LOCK = "queue", "worker.lock"


class Job(NamedTuple):
    source: str
    """A client, `git`, NOTES where only the index and the links need a look, or SYNC after a commit."""
    transcript: str = ""
    folder: str = ""
    """Where Git committed."""
    turn_ended: bool = False
    """So a new run is about to be in the log."""
    at: float = 0
    ended: str = ""
    """The session that is over."""
    started: bool = False
    """A session has begun."""


def submit(home: Home, job: Job) -> None:
    """Queue the job, and start the worker unless it runs. The same job twice is one."""
    file = home.state_dir / _QUEUE / small_files.name_for(repr(job))
    small_files.store(file, job._replace(at=time.time())._asdict())
    if (lock := take_lock(home.state_dir)) is not None:
        try:
            _detach(python_command("kb.upkeep.worker", str(home.root), str(lock)), lock)
        finally:
            os.close(lock)


def waiting(state_dir: Path) -> list[Path]:
    try:
        return [state_dir / _QUEUE / name for name in os.listdir(state_dir / _QUEUE) if name[0] != "."]
    except OSError:
        return []


def take_all(state_dir: Path) -> list[Job]:
    """Oldest first. What a crash loses here, the next sweep finds."""
    jobs = []
    for file in waiting(state_dir):
        fields = small_files.load(file)
        file.unlink(missing_ok=True)
        if {"source"} <= fields.keys() <= set(Job._fields):
            jobs.append(Job(**fields))
    return sorted(jobs, key=lambda job: job.at)


def take_lock(state_dir: Path) -> int | None:
    """A descriptor that holds the worker's lock until it is closed, or None while a worker has it."""
    opened = os.open(state_dir / _LOCK, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(opened, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # Above the standard streams, which a caller may have closed.
        return fcntl.fcntl(opened, fcntl.F_DUPFD_CLOEXEC, 3)
    except BlockingIOError:
        return None
    finally:
        os.close(opened)


def _detach(command: list[str], lock: int) -> None:
    """The worker is born with the lock, so a burst of hooks starts one. `subprocess` takes too long to load."""
    if os.fork():
        return
    try:
        os.setsid()
        os.chdir("/")
        # Whoever called the hook waits until every copy of its pipes is closed.
        nothing = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):
            os.dup2(nothing, stream)
            os.set_inheritable(stream, True)
        os.closerange(3, lock)
        os.closerange(lock + 1, 1024)
        os.set_inheritable(lock, True)
        os.execv(command[0], command)
    finally:
        os._exit(1)
