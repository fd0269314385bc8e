"""Reads main's commits, and what their messages say about candidates and runs."""

import os
import re
import subprocess
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path

from kb.base.clock import timestamp
from kb.base.errors import KbError
from kb.base.git import GitError, environment, git, git_list, try_git

# Anywhere in the message, not only in its last paragraph: a squash merge moves and indents trailers.
_TRAILER = re.compile(
    r"^[ \t]*(Candidate|Run|Review|Session|Project|Accepted|Agent-Shell|Edited"
    r"|Reverts|Undoes|Reopens|Reason|Restores): (\S.*)$",
    re.M,
)
_GIT_REVERT = re.compile(r"^This reverts commit ([0-9a-f]{40})", re.M)
_FIELDS = ("%H", "%P", "%an", "%cn", "%ct", "%B")


@dataclass(frozen=True, slots=True)
class FileChange:
    path: str
    before: str
    """A blob, or empty where there was no file."""
    after: str
    was_executable: bool


@dataclass(frozen=True)
class Commit:
    id: str
    parents: list[str]
    author: str
    committer: str
    at: str
    message: str
    files: list[FileChange]

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    def trailers(self, key: str) -> list[str]:
        found = self._trailers.get(key, [])
        if key == "Reverts":
            found = found + _GIT_REVERT.findall(self.message.partition("\n")[2])
        return list(dict.fromkeys(found))

    @cached_property
    def _trailers(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, value in _TRAILER.findall(self.message.partition("\n")[2]):
            found.setdefault(name, []).append(value.strip())
        return found

    def trailer(self, key: str) -> str:
        return next(iter(self.trailers(key)), "")

    def messages(self) -> dict[str, str]:
        """Each candidate's own subject and trailers, out of a message that a squash has joined."""
        found: dict[str, list[str]] = {}
        subject, lines = self.subject, []
        for line in self.message.splitlines()[1:]:
            if (trailer := _TRAILER.match(line)) is None:
                subject = line.strip("* \t") or subject
                continue
            if trailer[1] == "Candidate":
                lines = found.setdefault(trailer[2].strip(), [subject, ""])
            lines.append(line.strip())
        return {candidate: "\n".join(lines) for candidate, lines in found.items()}


def commits(root: Path, *selection: str, files: bool = True) -> Generator[Commit, None, None]:
    """`git log` of a selection, read only as far as the caller goes."""
    shown = ["--raw", "--no-abbrev", "--no-renames"] if files else []
    layout = [
        "-z",
        "--encoding=UTF-8",
        "--no-show-signature",
        "--no-notes",
        "--format=%x00" + "%x00".join(_FIELDS),
    ]
    command = [
        "git",
        "--literal-pathspecs",
        "-c",
        "log.showRoot",
        "-C",
        str(root),
        "log",
        *layout,
        *shown,
        *selection,
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment()
    ) as log:
        assert log.stdout is not None
        words = _nul_separated(log.stdout.fileno())
        try:
            word = next(words, None)
            while word is not None:
                name, parents, author, committer, at, message = (next(words) for _ in _FIELDS)
                changed = []
                while word := next(words, None):
                    mode, _, before, after, status = word.strip().lstrip(":").split()
                    paths = [next(words) for _ in range(2 if status[0] in "RC" else 1)]
                    changed.append(FileChange(paths[-1], _blob(before), _blob(after), mode == "100755"))
                moment = timestamp(datetime.fromtimestamp(int(at), UTC))
                yield Commit(name, parents.split(), author, committer, moment, message, changed)
            if log.wait():
                # An empty answer would pass for a history with no acceptance, or no secret, in it.
                raise GitError(f"`git log` failed in {root}. Run `git fsck` there, and try again.")
        finally:
            log.kill()


def one_commit(root: Path, name: str) -> Commit | None:
    if not re.fullmatch(r"[0-9a-f]{4,40}", name):
        return None
    try:
        return next(commits(root, "-1", "--first-parent", "-m", f"{name}^{{commit}}", "--"), None)
    except GitError:
        return None


def is_ancestor(root: Path, earlier: str, later: str) -> bool:
    return try_git(root, "merge-base", "--is-ancestor", earlier, later).returncode == 0


def objects_in(root: Path, *selection: str, stdin: str = "") -> set[str]:
    """Every commit, tree and blob that a selection of history has."""
    options = ("--objects", "--no-object-names")
    return set(git(root, "rev-list", *options, *selection, "--", stdin=os.fsencode(stdin)).split())


def moves(root: Path, earlier: str, later: str) -> dict[str, str]:
    """The new path of each file that Git takes as renamed."""
    listed = git_list(root, "diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=R", earlier, later)
    return dict(zip(listed[1::3], listed[2::3], strict=True))


def seconds_at(root: Path, when: str, end_of_day: bool = False) -> int:
    """A date as people write it for Git. Git takes what it cannot read as now, which would hide everything."""
    when = date.today().isoformat() if when.strip().lower() == "today" else when.strip()
    try:
        seconds = int(datetime.fromisoformat(when).timestamp())
        return seconds + 86399 if end_of_day and len(when) <= 10 else seconds
    except ValueError:
        started = int(time.time())
    seconds = int(git(root, "rev-parse", f"--since={when}").partition("=")[2])
    if (started <= seconds <= time.time() and when.lower() != "now") or re.fullmatch(r"[\d/.]+", when):
        raise KbError(f'{when!r} is not a date that kb can be sure of. Write 2026-12-01, or "2 weeks ago".')
    return seconds


def _blob(name: str) -> str:
    return name if name.strip("0") else ""


def _nul_separated(descriptor: int) -> Iterator[str]:
    rest = b""
    while chunk := os.read(descriptor, 65536):
        *words, rest = (rest + chunk).split(b"\0")
        yield from (word.decode(errors="replace") for word in words)
