"""Runs the `git` program."""

import os
import signal
import subprocess
from collections.abc import Mapping
from pathlib import Path

from kb.base.errors import KbError

# Git exports these to hooks. Inherited, they would aim kb's commands at the project's repository.
_REPOSITORY_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_CONFIG_PARAMETERS", "GIT_DIR",
    "GIT_GRAFT_FILE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_QUARANTINE_PATH", "GIT_REPLACE_REF_BASE", "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)  # fmt: skip
_IN_UTF8 = ("-c", "i18n.commitEncoding=UTF-8", "-c", "i18n.logOutputEncoding=UTF-8")


class GitError(KbError):
    """Git refused or failed; the message holds its words."""


def environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    return inherited | {"GIT_OPTIONAL_LOCKS": "0"}


def try_git(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    outlive_holding: int | None = None,
) -> subprocess.CompletedProcess[bytes]:
    """Run Git and leave its exit code to the caller. Paths are literal, never patterns.

    With `outlive_holding`, Git keeps that lock descriptor and finishes even if kb is killed.
    """
    try:
        return subprocess.run(
            ["git", "--literal-pathspecs", *_IN_UTF8, "-C", str(folder), *arguments],
            input=stdin,
            capture_output=True,
            env=environment() | dict(env or {}),
            start_new_session=outlive_holding is not None,
            pass_fds=() if outlive_holding is None else (outlive_holding,),
        )
    except FileNotFoundError:
        raise KbError(
            "kb needs the `git` program, which is not on PATH. Install Git and try again."
        ) from None


def try_git_within(
    seconds: float, folder: Path, *arguments: str, env: Mapping[str, str]
) -> subprocess.CompletedProcess[bytes]:
    """Run Git away from the terminal. When the time is up it fails, and so does the `ssh` that it started."""
    command = ["git", *_IN_UTF8, "-C", str(folder), *arguments]
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment() | dict(env),
        start_new_session=True,
    ) as process:
        try:
            output, errors = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGTERM)  # Git removes its locks on this signal.
            output, errors = b"", b"No answer came within %d seconds" % seconds
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def git_bytes(
    folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> bytes:
    done = try_git(folder, *arguments, stdin=stdin, env=env)
    if done.returncode:
        raise GitError(f"`git {arguments[0]}` failed in {folder}: {os.fsdecode(done.stderr).strip()}")
    return done.stdout


def git(folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
    return os.fsdecode(git_bytes(folder, *arguments, stdin=stdin, env=env)).removesuffix("\n")


def git_list(folder: Path, *arguments: str, env: Mapping[str, str] | None = None) -> list[str]:
    """The entries that a command given `-z` prints."""
    return [entry for entry in git(folder, *arguments, env=env).split("\0") if entry]
