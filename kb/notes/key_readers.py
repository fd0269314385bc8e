"""Turns what a person wrote after a key into its value. Each reader gives None where nothing is said."""

from __future__ import annotations

import json
import posixpath
import re
from datetime import datetime
from typing import TYPE_CHECKING, Literal

from kb.base import globs, project_names
from kb.base.clock import timestamp
from kb.base.dependency import Dependency
from kb.base.display import one_line

if TYPE_CHECKING:
    from kb.notes.yaml_entries import Entry
    from kb.notes.yaml_values import Value

Severity = Literal["error", "warning"]
ORIGINS = ("owner", "imported", "learned")
_NOTHING = ("null", "~", "[]")
_LONGEST_GLOB = 500


class Unusable(ValueError):
    """A value that kb cannot use. The message goes on from the key's name."""

    def __init__(self, message: str, severity: Severity = "error") -> None:
        super().__init__(message)
        self.severity = severity


def text(entry: Entry) -> str | None:
    if entry.written in _NOTHING:
        return None
    if not isinstance(entry.value, str):
        raise Unusable("must be one value, not a list or a mapping.")
    return entry.value.strip() or None


def sentence(entry: Entry) -> str | None:
    """Any text, on one line, even if YAML takes it for a list."""
    said = entry.value if isinstance(entry.value, str) else entry.written
    return " ".join(said.split()) or None


def flag(entry: Entry) -> bool | None:
    said = text(entry)
    return said.lower() not in ("false", "no") if said else None


def words(entry: Entry) -> tuple[str, ...] | None:
    """A list, or text with commas."""
    if entry.written in _NOTHING:
        return None
    if isinstance(entry.value, dict):
        raise Unusable("must be a list, such as [one, two].")
    items = entry.value.split(",") if isinstance(entry.value, str) else _flattened(entry.value)
    return tuple(filter(None, [item.strip(" []\n") for item in items])) or None


def path_globs(entry: Entry) -> tuple[str, ...] | None:
    """A list, or text with commas. YAML misreads an unquoted `!a` or `{a,b}`, so those are taken as typed."""
    if entry.written in _NOTHING:
        return None
    items = [] if isinstance(entry.value, str | dict) else entry.value
    if items and all(item and isinstance(item, str) for item in items):
        found = [each for item in items for each in globs.split(str(item))]
    else:
        found = _typed_globs(entry.written)
    try:
        return tuple(checked_glob(each) for each in found if each.strip()) or None
    except ValueError as error:
        raise Unusable(f"cannot be used: {error}. Write globs such as [web/**, '*.sql'].") from None


def checked_glob(glob: str) -> str:
    """Raises ValueError with the cause. A backslash before a name or `**` is taken for Windows's separator."""
    glob = re.sub(r"\\(?=[\w.]|\*[*.])", "/", glob.strip())
    if len(glob) > _LONGEST_GLOB or len(globs.choices(glob)) > globs.MOST_CHOICES:
        raise ValueError(f"{one_line(glob, 40)} is too long, or its braces allow too many choices")
    if re.match(r"!?(?:~/|[A-Za-z]:/|\.\.(?:/|$))", glob):
        raise ValueError(f"{one_line(glob, 80)} is outside the project")
    if glob.count("{") != glob.count("}") or not glob.isprintable():
        raise ValueError(f"{one_line(glob, 80)} has a brace that is not closed, or a line break")
    return glob


def _typed_globs(written: str) -> list[str]:
    lines = [re.sub(r"^\s*- |(?:^|\s)#\s.*", "", line).strip() for line in written.splitlines()]
    typed = ",".join(line for line in lines if line and line[0] not in "|>")
    if typed.startswith("[") and typed.endswith("]"):
        typed = typed[1:-1]
    return [each.strip(" \t\"'") for each in globs.split(typed)]


def project(entry: Entry) -> str | None:
    said = text(entry)
    return project_names.normalise(said) if said else None


def origin(entry: Entry) -> str | None:
    said = text(entry)
    if said and said.lower() not in ORIGINS:
        raise Unusable(f"should be one of {', '.join(ORIGINS)}; it counts as owner.", "warning")
    return said and said.lower()


def last_moment(entry: Entry) -> str | None:
    """A timestamp. A date without a time stands for the end of that day."""
    if (said := text(entry)) is None:
        return None
    try:
        moment = datetime.fromisoformat(said)
        if ":" not in said and "T" not in said:
            moment = moment.replace(hour=23, minute=59, second=59)
        return timestamp(moment)
    except (ValueError, OverflowError):
        raise Unusable(f"is {one_line(said, 40)!r}. Write a date as YYYY-MM-DD.") from None


def dependencies(entry: Entry) -> tuple[Dependency, ...] | None:
    try:
        return tuple(map(dependency_from, _items(entry))) or None
    except (ValueError, RecursionError) as error:
        forms = "Write each entry as {path, contains} or {resource, revision}."
        raise Unusable(f"cannot be used: {error}. {forms}") from None


def dependency_from(item: object) -> Dependency:
    """Raises ValueError with the cause. A bare string is a path."""
    item = {"path": item} if isinstance(item, str) else item
    if not isinstance(item, dict) or not all(isinstance(value, str) for value in item.values()):
        raise ValueError("an entry is not a mapping of keys to text")
    if item.keys() == {"resource", "revision"} and all(item.values()):
        return Dependency(resource=item["resource"], revision=item["revision"])
    if not item.get("path") or item.keys() - {"path", "contains"}:
        raise ValueError(f"an entry has the keys {', '.join(item) or '(none)'}")
    path = posixpath.normpath(item["path"].replace("\\", "/"))
    if re.match(r"[/~]|[A-Za-z]:|\.\.(?:/|$)", path) or "\0" in path:
        raise ValueError(f"{one_line(path, 80)} is outside the project")
    return Dependency(path=path, contains=item.get("contains", ""))


def _items(entry: Entry) -> list[Value]:
    """A list of mappings, which a skill holds as JSON text. One item needs no list."""
    value = entry.value
    if isinstance(value, str) and value.startswith(("[", "{")):
        value = json.loads(value)
    if not value or entry.written in _NOTHING:
        return []
    return value if isinstance(value, list) else [value]


def _flattened(value: Value) -> list[str]:
    if isinstance(value, dict):
        return [f"{key}: {item}" for key, item in value.items()]
    return [value] if isinstance(value, str) else [each for item in value for each in _flattened(item)]
