"""Runs a kb command in a forked process, and finds its steps from outside: kb's source has no crash points.

A step is anything that changes a file, writes to SQLite, or starts a Git command that is not known only to read.
"""

import errno
import io
import os
import resource
import signal
import sqlite3
import subprocess
import sys
import time
import traceback
from contextlib import suppress
from typing import NamedTuple

import click

from kb.base.layout import locate
from kb.cli.main import cli
from kb.hook import jobs
from kb.upkeep import answers, worker

_CHANGES = {
    "os.mkdir", "os.symlink", "os.link", "os.rename", "os.remove", "os.rmdir", "os.truncate", "os.utime",
    "os.chmod",
}  # fmt: skip
_NEED_SPACE = {"create", "os.mkdir", "os.symlink", "os.link"}
_GIT_READS = {
    "config", "var", "status", "rev-parse", "rev-list", "log", "diff-tree", "diff-index", "merge-base",
    "check-attr", "check-ignore", "cat-file", "ls-files", "ls-tree", "ls-remote", "for-each-ref", "remote",
}  # fmt: skip
_SQL_READS = (
    "SELECT",
    "WITH",
    "--",
    "PRAGMA user_version",
    "PRAGMA synchronous",
    "PRAGMA secure",
    "PRAGMA '",
)
RUNNING = "running git"


@click.group()
def _started_by_the_hook():
    pass


@_started_by_the_hook.command()
@click.argument("asked", nargs=-1)
def answer(asked):
    sys.exit(answers.main(*asked))


@_started_by_the_hook.command()
def background():
    """What the worker does to sync."""
    home = locate(None)
    jobs.take_lock(home.state_dir)  # So that no other worker starts.
    jobs.submit(home, jobs.Job(jobs.SYNC))
    worker.work(home)


def program_for(arguments):
    """`answer` stands for the process that the hook starts for `kb yes`, which makes all of its changes."""
    return _started_by_the_hook if arguments[0] in _started_by_the_hook.commands else cli


class Ended(NamedTuple):
    code: int
    output: str
    steps: list[str]

    @property
    def was_killed(self):
        return self.code == -signal.SIGKILL


def kill_at(wanted, group=False):
    def fault(number, *_):
        if number == wanted:
            (os.killpg if group else os.kill)(os.getpid(), signal.SIGKILL)

    return fault


def disk_full_from(wanted, can_create=False):
    """No write to a file works, in SQLite or Git either, and Python may get ENOSPC for whatever it creates."""

    def fault(number, kind, path):
        if number == wanted:
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGXFSZ])
            resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
        if number >= wanted and not can_create and kind in _NEED_SPACE and not os.path.lexists(path):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), path)

    return fault


class Victim:
    """`fault(number, kind, subject)` is called before each step."""

    def __init__(self, *arguments, fault=lambda *_: None, env=()):
        self._output, writing = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            code = 70
            try:
                os.setsid()
                os.environ.update(env, VICTIM=str(os.getpid()))
                sys.dont_write_bytecode = True
                sys.stdin = io.StringIO()
                sys.stdout = sys.stderr = open(writing, "w", buffering=1)  # noqa: SIM115
                _watch(fault, writing)
                program_for(arguments)(list(map(str, arguments)), prog_name="kb")
            except SystemExit as ending:
                code = ending.code or 0
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(code)
        os.close(writing)

    def kill_after(self, seconds, group):
        time.sleep(seconds)
        with suppress(ProcessLookupError):  # It has not made its group yet.
            if group:
                os.killpg(self.pid, signal.SIGKILL)
        os.kill(self.pid, signal.SIGKILL)
        return self

    def wait(self):
        """Until it has ended, and so has every process that it started."""
        with open(self._output, errors="replace") as pipe:
            output, *rest = pipe.read().split("\0")
        code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        return Ended(code, output + "".join(rest[1::2]), rest[::2])


def _watch(fault, pipe):
    number = 0

    def step(kind, subject):
        nonlocal number
        os.write(pipe, f"\0{kind} {str(subject)[-70:]}\0".encode(errors="replace"))
        number += 1
        fault(number - 1, kind, subject)

    def audit(event, details):
        if event == "open" and details[2] & (os.O_CREAT | os.O_TRUNC) and not isinstance(details[0], int):
            step("create", details[0])
        elif event in _CHANGES:
            step(event, details[1] if event in ("os.symlink", "os.link") else details[0])

    def opened(file, mode="r", *rest, real=io.open, **options):
        handle = real(file, mode, *rest, **options)
        if "w" in mode and not isinstance(file, int):
            step("write", file)
        return handle

    def fsync(descriptor, real=os.fsync):
        step("fsync", "")
        real(descriptor)

    def connect(*given, real=sqlite3.connect, **options):
        db = real(*given, **options)

        def trace(statement):
            # Inside a transaction, only its end can leave anything different behind.
            statement = statement.strip()
            if statement.startswith("COMMIT") or not (db.in_transaction or statement.startswith(_SQL_READS)):
                step("sql", statement[:50])

        if given[0] != ":memory:":
            db.set_trace_callback(trace)
        return db

    def start(process, command, real=subprocess.Popen.__init__, pass_fds=(), **options):
        words = [str(word) for word in command[1:] if str(word)[:1] not in "-/" and "." not in str(word)]
        writes = command[0] == "git" and words[0] not in _GIT_READS
        if writes:
            step("git", words[0])
        real(process, command, pass_fds=(*pass_fds, pipe), **options)
        if writes:
            step(RUNNING, words[0])

    io.open, os.fsync, sqlite3.connect, subprocess.Popen.__init__ = opened, fsync, connect, start
    sys.addaudithook(audit)
