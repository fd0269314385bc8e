"""A note, as read from its file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from kb.base import project_names
from kb.base.display import first_hidden, one_line, with_line_feeds
from kb.base.errors import Invalid
from kb.base.layout import GLOBAL, Kind
from kb.base.secrets import find_secrets
from kb.base.secrets.file_text import text_in
from kb.notes import front_matter, key_readers, markdown, paths
from kb.notes.front_matter import Malformed, line_at
from kb.notes.key_readers import Severity, Unusable
from kb.notes.keys import KEYS, SKILL_KEYS, Keys
from kb.notes.links import links_in
from kb.notes.yaml_entries import Entry

MAX_BYTES = 1024 * 1024
DESCRIPTION_LENGTH = 120
_CONFLICT_MARKERS = re.compile(r"^<{7} .*\n(?>(?:(?!<{7} |>{7} ).*\n)*)>{7} ", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Problem:
    path: str
    line: int
    message: str
    severity: Severity = "error"
    """An error withholds the note; a warning does not."""

    def __str__(self) -> str:
        label = "warning: " if self.severity == "warning" else ""
        return f"{self.path}:{self.line}: {label}{self.message}"


@dataclass
class Note(Keys):
    """Each key of the front matter is an attribute too."""

    path: str
    kind: Kind
    name: str
    text: str = ""
    """The whole file."""
    body: str = ""
    scope_is_stated: bool = False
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
    entries = key_entries(note.kind, document.entries)
    _read_keys(note, entries)
    note.scope_is_stated = "scope" in vars(note)
    if not note.scope_is_stated:
        note.scope = _scope_from_folder(note)
    if links := (*note.links, *links_in(path, note.body)):
        note.links = tuple(dict.fromkeys(links))
    if note.kind == "skill":
        _check_skill(note, entries)
    if not note.body.strip() and not note.description:
        note.problems.append(
            Problem(path, 1, "it is empty. Write the lesson, or delete the file.", "warning")
        )
    note.description = note.description or summary(note.body)
    if hidden := first_hidden(with_line_feeds(note.text.removeprefix("\ufeff"))):
        message = f"it has the invisible character U+{ord(hidden[0]):04X}. Remove it unless you meant it."
        note.problems.append(Problem(path, line_at(hidden.string, hidden.start()), message, "warning"))
    return note


def key_entries(kind: Kind, entries: dict[str, Entry]) -> dict[str, Entry]:
    """The top-level entries and, for a skill, those under `metadata`."""
    metadata = entries.get("metadata")
    if kind != "skill" or metadata is None or not isinstance(metadata.value, dict):
        return entries
    return entries | {
        key.lower(): metadata._replace(value=value, written=str(value))
        for key, value in metadata.value.items()
        if key not in SKILL_KEYS
    }


def errors_in(path: str, content: bytes | None) -> list[Problem]:
    """What keeps a note, or another file beside the notes, from being committed."""
    if content is None:
        return []
    if find_secrets(path):
        return [Problem(path.partition("/")[0], 1, "a file's name looks like a secret. Choose another name.")]
    if paths.kind_of(path):
        return read_note(path, content).errors
    return secrets_in(path, text_in(content))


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
    if found is None:
        return None
    line = line_at(text, found.start())
    return None if markdown.is_in_code_block(text, line) else line


def _read_keys(note: Note, entries: dict[str, Entry]) -> None:
    for name, entry in entries.items():
        try:
            if name in KEYS and (value := KEYS[name].reader(entry)) is not None:
                setattr(note, name, value)
        except Unusable as error:
            note.problems.append(Problem(note.path, entry.line, f"`{name}` {error}", error.severity))
            if error.rest is not None:
                setattr(note, name, error.rest)


def _scope_from_folder(note: Note) -> str:
    folder = note.path.rpartition("/")[0].partition("/")[2]
    if note.kind in ("memory", "semantic") and project_names.is_project_folder(folder):
        return folder.lower()
    return GLOBAL


def _check_skill(note: Note, entries: dict[str, Entry]) -> None:
    def report(key: str, message: str, severity: Severity = "warning") -> None:
        line = entries[key].line if key in entries else 1
        note.problems.append(Problem(note.path, line, f"`{key}` {message}", severity))

    named = None
    try:
        named = key_readers.text(entries["name"]) if "name" in entries else None
    except Unusable as error:
        report("name", str(error), error.severity)
    if named != note.name:
        state = f"is {one_line(named, 64)!r}" if named else "is missing"
        report("name", f"{state}. Some agents need `name: {note.name}`, as the folder.")
    if not note.description:
        report("description", "is missing. Agents choose a skill by it.")
