"""The project files that a lesson rests on. A wrong one would withhold a good note, so doubt means none."""

import json
import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from kb.base.dependency import Dependency
from kb.base.git import try_git
from kb.base.layout import checkout_at
from kb.runs.places import checkout_root
from kb.text.sentences import sentences

MOST_DEPENDENCIES = 3
_LARGEST_FILE = 1_000_000

_LOCK_FILES = {
    "pnpm": ("pnpm-lock.yaml",), "yarn": ("yarn.lock",), "bun": ("bun.lock", "bun.lockb"), "uv": ("uv.lock",),
    "poetry": ("poetry.lock",), "pipenv": ("Pipfile.lock",), "pdm": ("pdm.lock",),
}  # fmt: skip
_TASK = r"\b(?P<tool>npm|pnpm|yarn|bun|make|just|mise)(?: run)? (?P<task>\w[\w:-]*+)"
_TASK_FILES = {
    "make": ("Makefile", "GNUmakefile"),
    "just": ("justfile", "Justfile"),
    "mise": ("mise.toml", ".mise.toml"),
}
# After one of these, a clause names what to stay away from or what is no longer there.
_AGAINST = (
    r"(?i)\b(?:not|never|no|don'?t|doesn'?t|avoid|stop|instead of|rather than|without|e\.g|for example|"
    r"such as|like|if|unless|nunca|nicht|nie|pas|jamais|não)\b|n['’]t\b|不要|别|禁止"
)
# "Never use npm, always use pnpm" names the side chosen last.
_BEFORE_THE_CHOICE = (
    r"(?i)^(?:never|do not|don['’]?t|avoid|stop) [^,]+, (?=(?:(?:always|only|just) )?(?:use|run) )"
)
# A rule that is to be written into one of these does not rest on it.
_PROSE = r"(?i)(?:agents|claude|gemini|readme|changelog|contributing)\.md$"
_PASSING = (
    r"(?i)\b(?:gone|delet\w+|remov\w+|renam\w+|moved?|deprecat\w+|obsolete|legacy|replaced|retired|dropped|"
    r"no longer|used to|any ?more|(?:not|n't|never) exist)\b|删除|削除"
)


def dependencies(text: str, folder: str) -> tuple[Dependency, ...]:
    """`folder` is where the run took place."""
    root = checkout_root(folder)
    if root is None or re.search(_PASSING, text):
        return ()
    start = os.path.relpath(folder, root)
    found: dict[str, Dependency] = {}
    for clause in (part for sentence in sentences(text[:5000]) for part in sentence.split("; ")):
        asked = re.split(_AGAINST, re.sub(_BEFORE_THE_CHOICE, "", clause), maxsplit=1)[0]
        # A correction's failing command, and the files that a skill happened to edit, carry nothing.
        if " fails" in asked or asked.startswith("Update `"):
            continue
        for dependency in _resting_on(asked, root, start):
            if _is_shared(root, dependency.path):
                found.setdefault(dependency.path, dependency)
    return tuple(found.values())[:MOST_DEPENDENCIES]


def _resting_on(clause: str, root: Path, start: str) -> Iterator[Dependency]:
    """Files that are there now, whether or not a fresh clone has them."""
    words = [word.rstrip(".:!?") for word in re.findall(r"[^\s`'\"(),]++", clause)]
    paths = [word for word in words if re.search(r"/|\.\w", word)]
    named = [path for word in paths for base in (".", start) if (path := _inside(root, base, word))]
    # A command runs in the folder that the clause names, else at the root or where the session began.
    folders = [path for path in named if (root / path).is_dir()][:1] or [".", start]
    tasks = [
        task
        for tool, name in re.findall(_TASK, clause)
        if (task := next(filter(None, (_task(root, folder, tool, name) for folder in folders)), None))
    ]
    locks = [
        Dependency(path)
        for word in words
        for name in _LOCK_FILES.get(word, ())
        for folder in (*folders, ".")
        if (path := _inside(root, folder, name))
    ]
    # "Use pnpm" outlives any one script, and "run the tests in web/" any one package manager.
    yield from (locks or tasks)[:1] if re.search(r"(?i)\buses?\b", clause) else tasks or locks[:1]
    yield from (Dependency(path) for path in named if (root / path).is_file() and not re.search(_PROSE, path))


def _task(root: Path, folder: str, tool: str, task: str) -> Dependency | None:
    for path in filter(
        None, (_inside(root, folder, file) for file in _TASK_FILES.get(tool, ["package.json"]))
    ):
        # A file that cannot be read, or is not what its name says, defines nothing.
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            if (root / path).is_file() and (root / path).stat().st_size < _LARGEST_FILE:
                content = (root / path).read_text("utf-8-sig", "replace")
                if words := _definition(content, tool, task):
                    return Dependency(path, words)
    return None


def _definition(content: str, tool: str, task: str) -> str:
    if tool not in _TASK_FILES:
        return f'"{task}"' if task in json.loads(content)["scripts"] else ""
    name = re.escape(task)
    found = re.search(rf'(?m)^{name}(?::(?!=)|(?= [\w *+]*+:(?!=)))|^\[tasks\."?{name}"?\]', content)
    return found[0] if found else ""


def _inside(root: Path, folder: str, name: str) -> str | None:
    """The path from the root, if it exists and neither `..` nor a link takes it elsewhere."""
    path = posixpath.relpath(posixpath.join(root, folder, name), root)
    if path == "." or path.split("/")[0] in ("..", ".git") or not os.path.exists(root / path):
        return None
    return path if os.path.realpath(root / path) == os.path.join(os.path.realpath(root), path) else None


def _is_shared(root: Path, path: str) -> bool:
    """Whether a fresh clone has the file, or will once the project has its first commit."""
    checkout = checkout_at(root)
    index = checkout.git_dir / "index" if checkout else None
    if index and index.exists():
        return _is_tracked(root, path, index.stat().st_mtime_ns)
    return bool(try_git(root, "ls-files", "--others", "--exclude-standard", "--", path).stdout)


@lru_cache(maxsize=1024)
def _is_tracked(root: Path, path: str, index_changed: int) -> bool:
    """`index_changed` only keeps the cache from outliving the index."""
    return bool(try_git(root, "ls-files", "--", path).stdout)
