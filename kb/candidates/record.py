"""A candidate, and the Markdown file that records it."""

import hashlib
import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_args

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
_TEXT_KEYS = (
    "base", "why", "review", "created", "project", "agent", "session", "lesson", "fingerprint", "submitted",
    "edited", "commit", "decided", "reason",
)  # fmt: skip
_LIST_KEYS = ("marks", "similar", "conflicts")


@dataclass(frozen=True)
class Candidate:
    id: str
    kind: Kind
    action: Action
    path: str
    content: str
    """The proposed file, byte for byte; empty for a deletion."""
    why: str = ""
    evidence: tuple[Evidence, ...] = ()
    base: str = ""
    """The target's blob when this was proposed; empty where there was no such file."""
    removes: dict[str, str] = field(default_factory=dict)
    """Other files that go with it, and their blobs."""
    review: str = ""
    created: str = ""
    project: str = ""
    """Where the first cited run took place. With `agent` and `session`, it outlives the run."""
    agent: str = ""
    session: str = ""
    score: float = 0.5
    lesson: str = ""
    """What the reviewer proposed, where that is not simply the body."""
    fingerprint: str = ""
    """All that is left of a purged lesson: enough to recognise it, not to read it."""
    submitted: str = ""
    """The branch that was pushed for a pull request."""
    edited: str = ""
    """`yes` once a person has changed the proposed file."""
    commit: str = ""
    decided: str = ""
    reason: str = ""
    marks: tuple[str, ...] = ()
    """What the checks found for the person to judge, a sentence each."""
    similar: tuple[str, ...] = ()
    """Notes and candidates that share many of its words, by path or id."""
    conflicts: tuple[str, ...] = ()
    """The notes, or lines of instruction files, that it contradicts."""
    headless: bool = False
    """It is from an SDK or headless run, so the quoted words may be a program's."""
    other_keys: dict[str, Any] = field(default_factory=dict)

    # Worked out on each read, and not stored:
    status: Status = "awaiting_review"
    obsolete_because: str = ""
    repository: Path | None = None
    team: str = ""
    """The address of the team's repository that it goes to. Empty where it stays the person's own."""
    moved: dict[str, str] = field(default_factory=dict)
    """Those of its files that have changed since it was proposed, and their blobs now."""

    @cached_property
    def note(self) -> Note:
        return read_note(self.path, self.content.encode(errors="replace"))

    @property
    def statement(self) -> str:
        return self.lesson or self.note.body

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
        found = re.fullmatch(r"\w+_([0-9a-f]{40}|)_\w+", version or "")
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
        shown = ("id", "status", "kind", "action", "path", "content", "why", "project", "review", "created")
        return {key: getattr(self, key) for key in shown} | {
            "evidence": [{"run": item.run, "quote": item.quote} for item in self.evidence],
            **{key: list(getattr(self, key)) for key in _LIST_KEYS},
            "headless": self.headless,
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


def write_record(candidate: Candidate) -> bytes:
    values: dict[str, object] = {key: getattr(candidate, key) for key in ("id", "kind", "action", "path")}
    values |= {key: getattr(candidate, key) for key in _TEXT_KEYS}
    values["score"] = round(candidate.score, 2)
    values |= {key: list(getattr(candidate, key)) for key in _LIST_KEYS}
    values["headless"] = "yes" if candidate.headless else ""
    values["removes"] = [{"path": path, "blob": blob} for path, blob in candidate.removes.items()]
    values["evidence"] = [{"run": item.run, "quote": item.quote} for item in candidate.evidence]
    return front_matter.compose(values | candidate.other_keys, candidate.content).encode(errors="replace")


def read_record(folder: Folder, name: str, content: bytes, repository: Path) -> Candidate:
    """A person may have edited the record, so nothing in it is taken for granted."""
    try:
        document = front_matter.parse(content.decode(), limit=4 * MAX_BYTES)
        values: dict[str, Any] = {key: entry.value for key, entry in document.entries.items()}
        texts: dict[str, Any] = {key: str(values.pop(key, "")) for key in _TEXT_KEYS}
        lists: dict[str, Any] = {key: _listed(values.pop(key, "")) for key in _LIST_KEYS}
        path, action, kind = str(values.pop("path", "")), values.pop("action"), values.pop("kind")
        if folder != "rejected":
            kind = paths.require_note(path)
        if action not in get_args(Action) or texts["reason"] not in ("", *REASONS):
            raise ValueError("its `action` or `reason` is unknown")
        values.pop("id", None)
        return Candidate(
            id=name.removesuffix(".md"),
            kind=kind,
            action=action,
            path=path,
            content=document.body,
            evidence=tuple(
                Evidence(str(item["run"]), str(item["quote"])) for item in values.pop("evidence", ())
            ),
            removes={str(item["path"]): str(item["blob"]) for item in values.pop("removes", ())},
            score=float(values.pop("score", 0)),
            headless=str(values.pop("headless", "")).lower() not in ("", "no", "false"),
            other_keys=values,
            status=STATUS_IN[folder],
            repository=repository,
            **texts,
            **lists,
        )
    except (Invalid, KeyError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise Invalid(
            f"{folder}/{name} on the candidates branch cannot be read: {cause}. "
            f"Mend it in a worktree, or run `kb reject {name.removesuffix('.md')} --reason incorrect`."
        ) from None


def _listed(value: object) -> tuple[str, ...]:
    return tuple(str(item) for item in (value if isinstance(value, list) else [value]) if item)
