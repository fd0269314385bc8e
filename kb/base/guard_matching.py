"""Whether a call matches a guard. Hooks ask this before every call, so it loads little."""

import os
import shlex
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from kb.base import globs
from kb.base.calls import Call
from kb.base.guard import Guard
from kb.base.patches import FileChange
from kb.base.shell import program_of
from kb.base.shell_steps import Step, absolute, steps_in

_GIT_GROUPS = frozenset({"stash", "remote", "worktree", "submodule"})
"""The word after one is that group's own command: `git stash push` is no `git push`."""
_MOST_BYTES_COMPARED = 4 * 1024 * 1024


def first_match(
    guards: Iterable[Guard], call: Call, root: str, paths: Sequence[str] = (), everywhere: bool = False
) -> Guard | None:
    """The first of a note's guards that the call matches.

    `root` is the project's folder, and `paths` are the note's. Only a global note, for which `everywhere` is
    true, holds for what the call does outside `root`.
    """
    steps = _steps_of(call)
    for guard in guards:
        for step in steps:
            if _is_in_step(guard, step, call.line, root, paths, everywhere):
                return guard
    return None


@lru_cache(maxsize=1)
def _steps_of(call: Call) -> list[Step]:
    folder = "" if call.may_start_elsewhere else call.folder
    return steps_in(call.line, folder) if call.line else [Step(folder, (), (), call.changes)]


def _is_in_step(
    guard: Guard, step: Step, line: str, root: str, paths: Sequence[str], everywhere: bool
) -> bool:
    if (guard.command and not _runs(step, guard.command)) or (line and guard.contains not in line):
        return False
    if line and not guard.path and _holds(absolute("./", step.folder), root, paths, everywhere):
        return True
    for change in step.changes:
        if not (file := absolute(change.path, step.folder)):
            continue
        if guard.path and not _is_covered(guard.path, _from_root(file, root)):
            continue
        if _holds(file, root, paths, everywhere) and _adds(change, guard.contains, file):
            return True
    return False


def _runs(step: Step, command: str) -> bool:
    """Whether the step has the command's words in their order, the first of them as its program."""
    if not step.words:
        return False
    program, *wanted = _words_of(command)
    program = program_of(program)
    if program == program_of(step.words[0]):
        groups = _GIT_GROUPS.difference(wanted) if program == "git" else frozenset()
        words = [word for before, word in pairwise(step.words) if before not in groups]
    elif program in step.wrappers:
        words = [*step.wrappers, program_of(step.words[0]), *step.words[1:]]
    else:
        return False
    rest = iter(words)
    return all(word in rest for word in wanted)


@lru_cache(maxsize=1024)
def _words_of(command: str) -> list[str]:
    return shlex.split(command) if any(sign in command for sign in "'\"\\") else command.split()


def _holds(path: str, root: str, paths: Sequence[str], everywhere: bool) -> bool:
    """Whether the note holds at this file or folder. An unknown folder counts as somewhere in the project."""
    if not path:
        return not paths
    if (inside := _from_root(path, root)) is None:
        return everywhere and not paths
    return not paths or globs.covers(paths, inside)


def _is_covered(glob: str, path: str | None) -> bool:
    """A folder that is deleted takes with it what the glob names inside it."""
    if path is None:
        return False
    if path.endswith("/") and any(each.lstrip("/").startswith(path) for each in globs.choices(glob)):
        return True
    return globs.matches(glob, path)


@lru_cache(maxsize=256)
def _from_root(path: str, root: str) -> str | None:
    """None for a path outside the project."""
    root = f"{root.rstrip('/')}/"
    if not path.startswith(root) and "\0" not in path + root:  # It may lead there through a link.
        root = f"{os.path.realpath(root).rstrip('/')}/"
        path = os.path.realpath(path) + ("/" if path.endswith("/") else "")
    return path.removeprefix(root) if path.startswith(root) else None


def _adds(change: FileChange, text: str, file: str) -> bool:
    """Text that an edit only carries over is not added."""
    if not text:
        return True
    if text not in change.added:
        return False
    removed = _content_of(file) if change.removed is None else change.removed
    return bool(change.added.count(text) > removed.count(text))


def _content_of(file: str) -> str:
    if not os.path.isfile(file):
        return ""
    try:
        with open(file, "rb") as opened:
            return opened.read(_MOST_BYTES_COMPARED).decode(errors="replace")
    except OSError:
        return ""
