"""A candidate, and the Markdown file that records it."""

import hashlib
import os
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from kb.base.errors import Invalid
from kb.base.layout import GLOBAL, Kind
from kb.candidates.evidence import Evidence
from kb.candidates.statuses import REASONS, Action, Status
from kb.notes import front_matter, paths
from kb.notes.note import MAX_BYTES, Note, read_note

Folder = Literal["pending", "possible", "accepted", "rejected"]
STATUS_IN: dict[Folder, Status] = {
    "pending": "awaiting_review",
    "possible": "possible",
    "accepted": "accepted",
    "rejected": "rejected",
}
ONLY_GUARDS = "Add a guard that stops "
"""How the `lesson` begins of a candidate that changes no word of its note."""
_IN_JSON = {"in_json": True}
_NOT_A_KEY = {"is_key": False}


@dataclass(frozen=True)
class Candidate:
    """Each field is a key of the record, written and read according to its type (see `_FORMS`).

    `_IN_JSON` also puts it in the output of `--json`, and `_NOT_A_KEY` keeps it out of the front matter.
    """

    id: str = field(metadata=_IN_JSON)
    kind: Kind = field(metadata=_IN_JSON)
    action: Action = field(metadata=_IN_JSON)
    path: str = field(metadata=_IN_JSON)
    content: str = field(metadata=_IN_JSON | _NOT_A_KEY)
    """The proposed file, byte for byte; empty for a deletion. It is the record's body."""
    base: str = ""
    """The target's blob when this was proposed; empty where there was no such file."""
    why: str = field(default="", metadata=_IN_JSON)
    review: str = field(default="", metadata=_IN_JSON)
    created: str = field(default="", metadata=_IN_JSON)
    project: str = field(default="", metadata=_IN_JSON)
    """Where the first cited run took place. With `agent` and `session`, it outlives the run."""
    agent: str = ""
    session: str = ""
    lesson: str = ""
    """What the reviewer proposed, where that is not simply the body."""
    fingerprint: str = ""
    """All that is left of a purged lesson: enough to recognise it, not to read it."""
    submitted: str = ""
    """The branch that was pushed for a pull request."""
    edited: str = ""
    """`yes` once a person has changed the proposed file."""
    commit: str = ""
    offered: str = ""
    """The file as it was proposed, where it was accepted without its guard. An undo offers that again."""
    undone: str = ""
    """The commits of earlier acceptances that were taken back, with spaces between. They no longer decide it."""
    decided: str = ""
    reason: str = ""
    score: float = 0.5
    marks: tuple[str, ...] = field(default=(), metadata=_IN_JSON)
    """What the checks found for the person to judge, a sentence each."""
    similar: tuple[str, ...] = field(default=(), metadata=_IN_JSON)
    """Notes and candidates that share many of its words, by path or id."""
    conflicts: tuple[str, ...] = field(default=(), metadata=_IN_JSON)
    """The notes, or lines of instruction files, that it contradicts."""
    conflict_digests: tuple[str, ...] = ()
    """Of those lines, in their order. By these they are found again in a file that was edited."""
    headless: bool = field(default=False, metadata=_IN_JSON)
    """It is from an SDK or headless run, so the quoted words may be a program's."""
    removes: dict[str, str] = field(default_factory=dict)
    """Other files that go with it, and their blobs."""
    evidence: tuple[Evidence, ...] = field(default=(), metadata=_IN_JSON)
    other_keys: dict[str, Any] = field(default_factory=dict, metadata=_NOT_A_KEY)
    """The rest of the front matter, which is written back as it was."""

    # Worked out on each read:
    status: Status = field(default="awaiting_review", metadata=_IN_JSON | _NOT_A_KEY)
    obsolete_because: str = field(default="", metadata=_NOT_A_KEY)
    repository: Path | None = field(default=None, metadata=_NOT_A_KEY)
    team: str = field(default="", metadata=_NOT_A_KEY)
    """The address of the team's repository that it goes to. Empty where it stays the person's own."""
    moved: dict[str, str] = field(default_factory=dict, metadata=_NOT_A_KEY)
    """Those of its files that have changed since it was proposed, and their blobs now."""

    @cached_property
    def note(self) -> Note:
        return read_note(self.path, self.content.encode(errors="replace"))

    @property
    def statement(self) -> str:
        return self.lesson or self.note.body

    @property
    def only_guards(self) -> bool:
        """It adds a guard to a note, and nothing else."""
        return self.action == "update" and not self.edited and self.lesson.startswith(ONLY_GUARDS)

    @property
    def title(self) -> str:
        if not self.path:
            return "(purged)"
        return f"Remove {self.path}" if self.action == "delete" else self.note.description

    @property
    def runs(self) -> list[str]:
        cited = dict.fromkeys(item.run for item in self.evidence)
        return [run for run in cited if not run.startswith("note:")]

    @property
    def trailers(self) -> tuple[tuple[str, str], ...]:
        """For the acceptance commit. A global note does not tell in which project it was learned."""
        scope = self.note.scope if self.content and self.note.scope != GLOBAL else ""
        named = [("Candidate", self.id), *(("Run", run) for run in self.runs), ("Review", self.review)]
        return tuple(
            (key, value)
            for key, value in [*named, ("Session", self.session), ("Project", scope), ("Edited", self.edited)]
            if value
        )

    @property
    def is_undecided(self) -> bool:
        return self.status in ("awaiting_review", "obsolete", "possible")

    @property
    def version(self) -> str:
        """Changes with what an acceptance would write, and with the notes that it would write over."""
        if not self.moved:
            return self._proposal
        return "_".join([self._proposal, self.moved.get(self.path, self.base), _digest(self.moved)])

    def proposes_as_in(self, version: str) -> bool:
        """Whether nobody has edited the candidate since `version`. Its notes may have changed."""
        return version.partition("_")[0] == self._proposal

    def note_blob_at(self, version: str | None) -> str:
        """The blob that its target had in `version`; empty where there was no such file."""
        found = re.fullmatch(r"[^_]+_([0-9a-f]{40}|)_[^_]+", version or "")
        return found[1] if found else self.base

    @property
    def _proposal(self) -> str:
        written = (
            self.action,
            self.path,
            self.base,
            self.content,
            sorted(self.removes.items()),
            self.repository,
        )
        return _digest(written)

    def as_json(self) -> dict[str, Any]:
        values = asdict(self)
        shown = {each.name: values[each.name] for each in fields(self) if each.metadata.get("in_json")}
        return {key: list(value) if isinstance(value, tuple) else value for key, value in shown.items()} | {
            "team": self.team or None,
            "reason": self.reason or None,
            "obsolete_because": self.obsolete_because or None,
            "submitted": self.submitted or None,
            "version": self.version,
        }


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def new_id() -> str:
    return os.urandom(4).hex()


class _Form(NamedTuple):
    """How a value is read from front matter, where a missing one is "", and how it is written there."""

    read: Callable[[Any], object]
    write: Callable[[Any], object]


def _read_list(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list) else [value]
    return tuple(str(item) for item in items if item)


_TEXT, _LIST = _Form(str, str), _Form(_read_list, list)
_FORMS: dict[object, _Form] = {
    str: _TEXT,
    Kind: _TEXT,
    Action: _TEXT,
    tuple[str, ...]: _LIST,
    float: _Form(lambda value: float(value or 0), lambda number: round(number, 2)),
    bool: _Form(
        lambda value: str(value).lower() not in ("", "no", "false"), lambda is_set: "yes" if is_set else ""
    ),
    dict[str, str]: _Form(
        lambda items: {str(item["path"]): str(item["blob"]) for item in items},
        lambda blobs: [{"path": path, "blob": blob} for path, blob in blobs.items()],
    ),
    tuple[Evidence, ...]: _Form(
        lambda items: tuple(Evidence(str(item["run"]), str(item["quote"])) for item in items),
        lambda evidence: [asdict(item) for item in evidence],
    ),
}
_KEYS = {each.name: _FORMS[each.type] for each in fields(Candidate) if each.metadata.get("is_key", True)}
LIST_FIELDS = [name for name, form in _KEYS.items() if form is _LIST]
"""The fields that are lists of texts. A purge looks through each."""


def write_record(candidate: Candidate) -> bytes:
    values = {key: form.write(getattr(candidate, key)) for key, form in _KEYS.items()}
    return front_matter.compose(values | candidate.other_keys, candidate.content).encode(errors="replace")


def read_record(folder: Folder, name: str, content: bytes, repository: Path) -> Candidate:
    """A person may have edited the record, so nothing in it is taken for granted."""
    try:
        document = front_matter.parse(content.decode(), limit=4 * MAX_BYTES)
        written = {key: entry.value for key, entry in document.entries.items()}
        for required in ("action", "kind"):
            if required not in written:
                raise KeyError(required)
        values: dict[str, Any] = {key: form.read(written.pop(key, "")) for key, form in _KEYS.items()}
        values["id"] = name.removesuffix(".md")
        if folder != "rejected":
            values["kind"] = paths.require_note(values["path"])
        if values["action"] not in get_args(Action) or values["reason"] not in ("", *REASONS):
            raise ValueError("its `action` or `reason` is unknown")
        return Candidate(
            **values,
            content=document.body,
            other_keys=written,
            status=STATUS_IN[folder],
            repository=repository,
        )
    except (Invalid, KeyError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise Invalid(
            f"{folder}/{name} on the candidates branch cannot be read: {cause}. "
            f"Mend it in a worktree, or run `kb reject {name.removesuffix('.md')} --reason incorrect`."
        ) from None
