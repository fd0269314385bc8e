"""Turns what a person wrote after a key into its value. Each reader gives None where nothing is said."""

from __future__ import annotations

import json
import posixpath
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Literal

from kb.base import globs, project_names, shell
from kb.base.clock import timestamp
from kb.base.dependency import Dependency
from kb.base.display import one_line
from kb.base.guard import Guard
from kb.notes import typed_guards

if TYPE_CHECKING:
    from kb.notes.yaml_entries import Entry
    from kb.notes.yaml_values import Value

Severity = Literal["error", "warning"]
ORIGINS = ("owner", "imported", "learned")
_NOTHING = ("null", "~", "[]")
_LONGEST_GLOB = 500
_LONGEST_GUARD, _MOST_GUARDS = 500, 50


class Unusable(ValueError):
    """A value that kb cannot use. The message goes on from the key's name."""

    def __init__(self, message: str, severity: Severity = "error", rest: object = None) -> None:
        """`rest` is the part of the value that can still be used."""
        super().__init__(message)
        self.severity, self.rest = severity, rest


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
    """A timestamp, or a local time where no zone is given. A date stands for the end of that day."""
    if (said := text(entry)) is None:
        return None
    try:
        moment = datetime.fromisoformat(said)
        if ":" not in said and "T" not in said:
            moment = moment.replace(hour=23, minute=59, second=59)
        return timestamp(moment) if moment.tzinfo else moment.isoformat(timespec="seconds")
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


def guards(entry: Entry) -> tuple[Guard, ...] | None:
    """One that cannot be read stops nothing. The others hold, and the note is still given."""
    usable, causes = [], []
    for number, item in enumerate(_guard_items(entry), 1):
        try:
            if number > _MOST_GUARDS:
                causes.append(f"a note can have only {_MOST_GUARDS}")
                break
            usable.append(guard_from(item))
        except ValueError as error:
            causes.append(f"in number {number}, {error}")
    found = tuple(dict.fromkeys(usable)) or None
    if causes:
        forms = "Write each as `- command: npm install`, `- path: dist/**` or `- contains: TEXT`."
        message = f"has a guard that cannot be read, and so stops nothing: {'; '.join(causes[:3])}. {forms}"
        raise Unusable(message, "warning", found)
    return found


def guard_from(item: object) -> Guard:
    """Raises ValueError with the cause."""
    if not item or not isinstance(item, dict):
        raise ValueError(f"{one_line(str(item), 40)!r} is not `key: text`")
    values = {str(key).lower(): value for key, value in item.items()}
    for key, value in values.items():
        if key not in Guard._fields:
            raise ValueError(f"`{one_line(key, 40)}` is none of command, path and contains")
        if not isinstance(value, str) or not value.strip():
            raise ValueError(f"`{key}` must be one text, and not empty")
        if len(value) > _LONGEST_GUARD:
            raise ValueError(f"`{key}` is over {_LONGEST_GUARD} characters")
    command, path = values.get("command", "").strip(), values.get("path", "").strip()
    if path.startswith("!"):
        raise ValueError("`path` names what to stop, so it cannot start with `!`")
    if command[:1] + command[-1:] in ("``", "“”", "‘’") and command[1:-1].strip():
        command = command[1:-1].strip()  # Marked as code, or quoted by an editor that curls quotes.
    if command:
        _check_command(command)
    return Guard(command, checked_glob(path), values.get("contains", ""))


def _check_command(command: str) -> None:
    try:
        words = shlex.split(command)
    except ValueError:
        raise ValueError("`command` has a quote that is not closed") from None
    commands = shell.commands_in(command)
    if (
        len(commands) != 1
        or commands[0].env
        or commands[0].then != "\n"
        or commands[0].writes
        or not words[0]
    ):
        raise ValueError("`command` must be a program and its words, with no `|`, `&&`, `>` or NAME=value")


def enforcement(entry: Entry) -> str | None:
    said = entry.value.strip().lower() if isinstance(entry.value, str) else entry.written
    if entry.written and entry.written not in _NOTHING and said not in ("remind", "block"):
        raise Unusable("should be remind or block; it counts as remind.", "warning")
    return "block" if said == "block" else None


def _guard_items(entry: Entry) -> Sequence[object]:
    if entry.written in _NOTHING:
        return []
    if isinstance(entry.value, str):
        with suppress(ValueError, RecursionError):
            if entry.value.startswith(("[", "{")):
                return _items(entry)
    elif not typed_guards.is_misread(entry.written):
        return _items(entry)
    return typed_guards.items_in(entry.written)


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
