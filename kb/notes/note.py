"""A note, as read from its file."""

import json
import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from kb.base import project_names
from kb.base.clock import timestamp
from kb.base.dependency import Dependency
from kb.base.display import first_hidden, one_line, with_line_feeds
from kb.base.errors import Invalid
from kb.base.layout import GLOBAL, Kind
from kb.base.secrets import find_secrets
from kb.notes import front_matter, paths
from kb.notes.front_matter import Entry, Malformed, Value, line_at
from kb.notes.links import links_in

MAX_BYTES = 1024 * 1024
DESCRIPTION_LENGTH = 120
ORIGINS = ("owner", "imported", "learned")
_CONFLICT_MARKERS = re.compile(r"^<{7} .*\n(?>(?:(?!<{7} |>{7} ).*\n)*)>{7} ", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Problem:
    path: str
    line: int
    message: str
    severity: Literal["error", "warning"] = "error"
    """An error withholds the note; a warning does not."""

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {'warning: ' * (self.severity == 'warning')}{self.message}"


@dataclass(slots=True)
class Note:
    path: str
    kind: Kind
    name: str
    text: str = ""
    """The whole file."""
    body: str = ""
    description: str = ""
    scope: str = GLOBAL
    scope_is_stated: bool = False
    origin: str = "owner"
    term: str = ""
    expires: str = ""
    source_digest: str = ""
    """Of the file or section that it was imported from."""
    private: bool | None = None
    """Whether it stays out of exports. None where the note does not say."""
    keywords: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    """From the front matter and the body."""
    supersedes: tuple[str, ...] = ()
    depends_on: tuple[Dependency, ...] = ()
    problems: list[Problem] = field(default_factory=list)

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == "error"]

    def applies_in(self, names: Iterable[str]) -> bool:
        """A note that takes its project from its folder may be in a subfolder of the project's."""
        return any(
            self.scope == name or (not self.scope_is_stated and self.scope.startswith(f"{name}/"))
            for name in (GLOBAL, *names)
        )

    def require_valid(self) -> "Note":
        if self.errors:
            raise Invalid("\n".join(map(str, self.errors)))
        return self


def read_note(path: str, content: bytes) -> Note:
    """Never raises over content: what is wrong is in `problems`."""
    note = Note(path, paths.kind_of(path) or "memory", paths.name_of(path))
    try:
        note.text = decoded(content)
        note.problems += secrets_in(path, note.text)
        if "<<<<<<< " in note.text and (markers := _conflict_markers(note.text)) is not None:
            raise Malformed(markers, "it has unresolved conflict markers. Keep one side and delete them")
        document = front_matter.parse(note.text)
    except Malformed as error:
        note.problems.append(Problem(path, error.line, f"{error.cause}."))
        return note
    note.body = with_line_feeds(document.body).strip("\n").rstrip()
    _Keys(note, document.entries).read()
    if not note.body.strip() and not note.description:
        note.problems.append(
            Problem(path, 1, "it is empty. Write the lesson, or delete the file.", "warning")
        )
    note.description = note.description or summary(note.body)
    if hidden := first_hidden(with_line_feeds(note.text.removeprefix("\ufeff"))):
        message = f"it has the invisible character U+{ord(hidden[0]):04X}. Remove it unless you meant it."
        note.problems.append(Problem(path, line_at(hidden.string, hidden.start()), message, "warning"))
    return note


def summary(body: str) -> str:
    """The first line that says something."""
    lines = (line.strip().lstrip("#>-* \t") for line in body[:2000].splitlines())
    return one_line(next(filter(None, lines), ""), DESCRIPTION_LENGTH)


def secrets_in(path: str, text: str) -> list[Problem]:
    advice = "Remove it, or name an environment variable in its place."
    return [
        Problem(path, line_at(text, found.start), f"this looks like a secret ({found.kind}). {advice}")
        for found in find_secrets(text)[:20]
    ]


def decoded(content: bytes) -> str:
    if len(content) > MAX_BYTES:
        raise Malformed(1, "it is over 1 MB. Split it into smaller notes")
    if b"\0" in content:
        raise Malformed(1, "it is not UTF-8 text (it may be UTF-16). Save it as UTF-8")
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        raise Malformed(
            content.count(b"\n", 0, error.start) + 1, "it is not UTF-8. Save it as UTF-8"
        ) from None


def _conflict_markers(text: str) -> int | None:
    """The line of the first conflict. One shown in a code block is an example."""
    found = _CONFLICT_MARKERS.search(text)
    if found is None or len(re.findall(r"(?m)^ {0,3}(?:```|~~~)", text[: found.start()])) % 2:
        return None
    return line_at(text, found.start())


class _Keys:
    """Fills a note from its front matter. A skill holds kb's keys as strings under `metadata`."""

    def __init__(self, note: Note, entries: dict[str, Entry]) -> None:
        self._note, self._entries = note, dict(entries)
        metadata = entries.get("metadata")
        if note.kind == "skill" and metadata and isinstance(metadata.value, dict):
            for key, value in metadata.value.items():
                if key not in ("name", "description"):
                    self._entries[key.lower()] = Entry(value, str(value), metadata.line, 0, 0)

    def read(self) -> None:
        note = self._note
        if described := self._entries.get("description"):
            text = described.value if isinstance(described.value, str) else described.written
            note.description = " ".join(text.split())
        self._read_scope()
        note.origin = self._text("origin").lower() or "owner"
        if note.origin not in ORIGINS:
            self._report(
                "origin", f"`origin` should be one of {', '.join(ORIGINS)}; it counts as owner.", True
            )
            note.origin = "owner"
        note.term, note.source_digest = self._text("term"), self._text("source_digest")
        if stated := self._text("private").lower():
            note.private = stated not in ("false", "no")
        note.keywords = self._list("keywords")
        note.supersedes = self._list("supersedes")
        note.links = tuple(dict.fromkeys([*self._list("links"), *links_in(note.path, note.body)]))
        self._read_expiry()
        if entry := self._entries.get("depends_on"):
            self._read_dependencies(entry.value)
        if note.kind == "skill":
            self._check_skill()

    def _read_scope(self) -> None:
        note = self._note
        if stated := self._text("scope"):
            note.scope, note.scope_is_stated = project_names.normalise(stated), True
        elif note.kind in ("memory", "semantic"):
            folder = note.path.rpartition("/")[0].partition("/")[2]
            note.scope = folder.lower() if project_names.is_project_folder(folder) else GLOBAL

    def _read_expiry(self) -> None:
        if written := self._text("expires"):
            try:
                moment = datetime.fromisoformat(written)
                # A note that expires on a day holds through that day.
                whole_day = ":" not in written and "T" not in written
                self._note.expires = timestamp(
                    moment.replace(hour=23, minute=59, second=59) if whole_day else moment
                )
            except (ValueError, OverflowError):
                self._report(
                    "expires", f"`expires` is {one_line(written, 40)!r}. Write a date as YYYY-MM-DD."
                )

    def _read_dependencies(self, value: Value) -> None:
        try:
            if isinstance(value, str) and value.startswith(("[", "{")):
                value = json.loads(value)
            items = value if isinstance(value, list) else [value] * bool(value)
            self._note.depends_on = tuple(map(dependency_from, items))
        except (ValueError, RecursionError) as error:
            forms = "Write each entry as {path, contains} or {resource, revision}."
            self._report("depends_on", f"`depends_on` cannot be used: {error}. {forms}")

    def _check_skill(self) -> None:
        note, named = self._note, self._text("name")
        if named != note.name:
            state = f"is {one_line(named, 64)!r}" if named else "is missing"
            self._report(
                "name", f"`name` {state}. Some agents need `name: {note.name}`, as the folder.", True
            )
        if not note.description:
            self._report("description", "`description` is missing. Agents choose a skill by it.", True)

    def _text(self, key: str) -> str:
        entry = self._entries.get(key)
        if entry is None or entry.written in ("null", "~", "[]"):
            return ""
        if isinstance(entry.value, str):
            return entry.value.strip()
        self._report(key, f"`{key}` must be one value, not a list or a mapping.")
        return ""

    def _list(self, key: str) -> tuple[str, ...]:
        entry = self._entries.get(key)
        if entry is None or entry.written in ("null", "~"):
            return ()
        if isinstance(entry.value, dict):
            self._report(key, f"`{key}` must be a list, such as [one, two].")
            return ()
        items = entry.value.split(",") if isinstance(entry.value, str) else _flattened(entry.value)
        return tuple(filter(None, [item.strip(" []\n") for item in items]))

    def _report(self, key: str, message: str, warning: bool = False) -> None:
        line = self._entries[key].line if key in self._entries else 1
        self._note.problems.append(Problem(self._note.path, line, message, "warning" if warning else "error"))


def _flattened(value: Value) -> list[str]:
    if isinstance(value, dict):
        return [f"{key}: {item}" for key, item in value.items()]
    return [value] if isinstance(value, str) else [text for item in value for text in _flattened(item)]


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
