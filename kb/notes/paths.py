"""Which paths are notes, and what a new note is called."""

import os
import re
import unicodedata
from collections.abc import Callable
from itertools import count
from pathlib import Path

from kb.base.display import first_hidden
from kb.base.errors import Invalid
from kb.base.layout import FOLDERS, GLOBAL, KINDS, Kind

SKILL_FILE = "SKILL.md"
_LONGEST_NAME = 48
_FILLER = frozenset(
    {"a", "an", "the", "please", "always", "that", "we", "i", "you", "is", "are", "should", "be"}
)
_DANGLING = frozenset({"and", "or", "of", "to", "in", "on", "for", "with", "from", "at", "by", "it"})


def kind_of(path: str) -> Kind | None:
    """None for what is not a note, such as the other files of a skill."""
    kind = KINDS.get(path.partition("/")[0])
    if kind == "skill":
        return (
            kind if path.count("/") >= 2 and path.rpartition("/")[2].lower() == SKILL_FILE.lower() else None
        )
    return kind if path.lower().endswith(".md") else None


def name_of(path: str) -> str:
    parts = path.split("/")
    return parts[-2] if kind_of(path) == "skill" else parts[-1][: -len(".md")]


def name_in(own: Path, root: Path, path: str) -> str:
    """What commands call the note at `path` in the repository `root`: a team's goes by its absolute path."""
    return path if root == own else f"{root}/{path}"


def require_inside(path: str) -> None:
    """Refuses a path that leaves the four folders, or that Git or another system would not take."""
    parts = path.split("/")
    if parts[0] not in KINDS or len(parts) < 2:
        cause = f"it is outside {', '.join(f'{folder}/' for folder in KINDS)}"
    elif any(part.lower().rstrip(". ") in ("", ".git", "git~1") for part in parts):
        cause = "it has an empty part, `.`, `..` or `.git` in it"
    elif re.search("[\ud800-\udfff]", path):
        cause = "it is not UTF-8"
    elif first_hidden(path) or re.search(r"[\\\t\n\r\u200c\u200d]", path):
        cause = "it has a backslash or an invisible character in it"
    elif len(path) > 1024 or any(len(part.encode()) > 255 for part in parts):
        cause = "it is too long"
    else:
        return
    raise Invalid(f"{path[:200]!r} cannot be a note's path: {cause}. Choose another.")


def require_note(path: str) -> Kind:
    require_inside(path)
    kind = kind_of(path)
    if kind is None or any(part.startswith(".") for part in path.split("/")):
        raise Invalid(f"{path} is not a note's path. Use <folder>/<name>.md, or skills/<name>/{SKILL_FILE}.")
    return kind


def slug(text: str, ascii_only: bool = False) -> str:
    """A readable file name. Skills need ASCII to be valid for other tools."""
    text = re.sub("['’]", "", unicodedata.normalize("NFKC", text[:400]).lower())
    if ascii_only:
        text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    name: list[str] = []
    for word in re.findall(r"[^\W_]+", text):
        if name and len("-".join([*name, word])) > _LONGEST_NAME:
            break
        if word not in _FILLER:
            name.append(word[:_LONGEST_NAME])
    while len(name) > 1 and name[-1] in _DANGLING:
        name.pop()
    return "-".join(name) or "lesson"


def free_path(kind: Kind, scope: str, name: str, is_taken: Callable[[str], bool]) -> str:
    """Where a new note goes. A name that is taken gets a number."""
    folder = FOLDERS[kind]
    if kind in ("memory", "semantic") and scope != GLOBAL:
        parts = (re.sub(r"[^\w.@+-]+", "-", part).strip(".-")[:80] for part in scope.split("/"))
        folder = "/".join([folder, *filter(None, parts)])
    for number in count(1):
        numbered = name if number == 1 else f"{name}-{number}"
        path = f"{folder}/{numbered}/{SKILL_FILE}" if kind == "skill" else f"{folder}/{numbered}.md"
        if not is_taken(path):
            break
    return path


def is_taken(root: Path, path: str) -> bool:
    """Also by a name that differs only in case, which is the same file on a teammate's Mac."""
    target = (root / path).parent if kind_of(path) == "skill" else root / path
    return target.parent.is_dir() and target.name.lower() in map(str.lower, os.listdir(target.parent))
