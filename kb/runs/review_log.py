"""The log of what each review kept and why."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from kb.base.clock import now
from kb.store.local.repeats import repeats
from kb.store.local.state import State

ReviewStatus = Literal[
    "completed", "no_eligible_runs", "already_reviewed", "skipped", "not_configured", "cost_limit_required",
    "cost_limit_exceeded", "token_limit_exceeded", "timeout", "provider_failed", "malformed_response",
]  # fmt: skip
STATUS_WORDS: dict[ReviewStatus, str] = {
    "completed": "Completed",
    "no_eligible_runs": "No runs to review",
    "already_reviewed": "Already reviewed",
    "skipped": "Skipped",
    "not_configured": "The model is not set up",
    "cost_limit_required": "It needs a cost limit",
    "cost_limit_exceeded": "A limit on cost was reached",
    "token_limit_exceeded": "The limit on tokens was reached",
    "timeout": "It ran out of time",
    "provider_failed": "The model could not be asked",
    "malformed_response": "The model's answer could not be read",
}


@dataclass(frozen=True, slots=True)
class Drop:
    """A proposal that did not become a candidate."""

    reason: str
    detail: str = ""
    text: str = ""
    """The start of what was proposed, redacted."""
    run: str = ""
    note: str = ""
    """The note that the person repeated in that run."""

    @property
    def reason_in_words(self) -> str:
        return self.reason.replace("persons", "person's").replace("_", " ")


@dataclass(frozen=True, slots=True)
class Kept:
    id: str
    title: str
    why: str
    possible: bool = False
    """It stays out of the queue until it comes up in a second session."""


@dataclass
class LoggedReview:
    id: str
    reviewer: str
    automatic: bool = False
    status: ReviewStatus = "completed"
    message: str = ""
    runs: int = 0
    requests: int = 0
    cost_usd: float = 0.0
    kept: list[Kept] = field(default_factory=list)
    dropped: list[Drop] = field(default_factory=list)
    at: str = field(default_factory=now)

    @property
    def status_in_words(self) -> str:
        return STATUS_WORDS[self.status]

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "LoggedReview":
        review = cls(**values)
        review.kept = [Kept(**item) for item in values["kept"]]
        review.dropped = [Drop(**item) for item in values["dropped"]]
        return review


class ReviewLog:
    def __init__(self, state: State) -> None:
        self._state = state

    def add(self, review: LoggedReview) -> None:
        row = asdict(review)
        row |= {key: json.dumps(row[key]) for key in ("kept", "dropped")}
        self._state.db.execute(
            f"INSERT INTO reviews ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", list(row.values())
        )

    def recent(self, limit: int | None = None) -> list[LoggedReview]:
        """Newest first."""
        reviews = []
        for row in self._state.db.execute("SELECT * FROM reviews ORDER BY seq DESC LIMIT ?", (limit or -1,)):
            values = dict(row)
            del values["seq"]
            values["automatic"] = bool(row["automatic"])
            values |= {key: json.loads(row[key]) for key in ("kept", "dropped")}
            reviews.append(LoggedReview.from_dict(values))
        return reviews

    def repeats(self) -> dict[str, set[str]]:
        """For the path of each note, the runs in which a review found the person saying it again."""
        return repeats(self._state)

    def blank(self, is_private: Callable[[dict[str, str]], bool]) -> None:
        """Remove the text of each kept or dropped entry that matches. The counts stay."""

        def blanked(entries: str) -> str:
            texts = ("title", "why", "detail", "text", "note")
            return json.dumps(
                [
                    {key: "" if key in texts else value for key, value in entry.items()}
                    if is_private(entry)
                    else entry
                    for entry in json.loads(entries)
                ]
            )

        with self._state.transaction() as db:
            for seq, kept, dropped in db.execute("SELECT seq, kept, dropped FROM reviews").fetchall():
                update = "UPDATE reviews SET kept = ?, dropped = ? WHERE seq = ?"
                db.execute(update, (blanked(kept), blanked(dropped), seq))

    def has(self, id: str) -> bool:
        return self._state.db.execute("SELECT 1 FROM reviews WHERE id = ?", (id,)).fetchone() is not None
