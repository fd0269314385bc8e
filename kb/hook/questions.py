"""The waiting candidates as a hook can read them: each already worded, by kb/candidates/questions.py."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from kb.base import git
from kb.base.layout import Home
from kb.hook import small_files
from kb.store.local import settings_file

# Two files, so that a prompt reads only the small one.
_QUESTIONS, _STAMP = "questions.json", "questions-stamp.json"
_LEFT = "left-for-inbox.json"

Stamp = dict[str, list[int]]


class Question(NamedTuple):
    id: str
    version: str
    """Of the candidate that `text` describes."""
    repository: str
    record: str
    """The blob of its record on that repository's candidates branch."""
    project: str
    """Where it applies or, if that is everywhere, where it was learned."""
    sessions: Sequence[str]
    """Those that it cites."""
    text: str
    answers: Sequence[str]
    """None where it takes the inbox to judge it."""

    @property
    def key(self) -> str:
        return f"{self.id} {self.version}"


def stamp_of(homes: Sequence[Home]) -> Stamp:
    """Changes when a branch of one of the repositories moves, or a team is attached to the first."""
    refs = ("refs/heads", "refs/heads/candidates", "packed-refs")
    files = [homes[0].state_dir / settings_file.FILE, *(h.common_dir / name for h in homes for name in refs)]
    return {str(file): _version_of(str(file)) for file in files}


def store(state_dir: Path, questions: Iterable[Question], stamp: Stamp) -> None:
    small_files.store(state_dir / _QUESTIONS, {each.id: each for each in questions})
    small_files.store(state_dir / _STAMP, stamp)


def discard(state_dir: Path) -> None:
    """They hold the text of lessons and of calls, which a purge must not leave behind."""
    for file in (state_dir / _QUESTIONS, *state_dir.glob(".*.tmp")):
        file.unlink(missing_ok=True)


def stored(state_dir: Path) -> list[Question]:
    """In the order of the queue."""
    try:
        return [Question(*fields) for fields in small_files.load(state_dir / _QUESTIONS).values()]
    except TypeError:
        return []


def are_current(state_dir: Path, stamp: Stamp) -> bool:
    return small_files.load(state_dir / _STAMP) == stamp and (state_dir / _QUESTIONS).exists()


def are_behind(state_dir: Path) -> bool:
    return any(_version_of(file) != known for file, known in small_files.load(state_dir / _STAMP).items())


def still_waiting(state_dir: Path, questions: list[Question]) -> list[Question]:
    """Without those that were decided or edited since they were worded. Git is asked only if a branch moved."""
    if not questions or not are_behind(state_dir):
        return questions
    listing = ("ls-tree", "refs/heads/candidates:pending")
    roots = {each.repository for each in questions}
    pending = {word for root in roots for word in git.try_git(Path(root), *listing).stdout.split()}
    return [each for each in questions if each.record.encode() in pending]


def left_for_inbox(state_dir: Path) -> set[str]:
    return set(small_files.load(state_dir / _LEFT))


def leave_for_inbox(state_dir: Path, id: str) -> None:
    waiting = left_for_inbox(state_dir).intersection(each.id for each in stored(state_dir))
    small_files.store(state_dir / _LEFT, dict.fromkeys([*waiting, id], True))


def _version_of(file: str) -> list[int]:
    try:
        found = os.stat(file)
    except OSError:
        return []
    return [found.st_ino, found.st_mtime_ns]
