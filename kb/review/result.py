"""How a review ended."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

ReviewStatus = Literal[
    "completed", "no_eligible_runs", "already_reviewed", "skipped", "not_configured", "cost_limit_required",
    "cost_limit_exceeded", "token_limit_exceeded", "timeout", "provider_failed", "malformed_response",
]  # fmt: skip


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


class Dropped(Exception):
    """Raised by a check."""

    def __init__(self, reason: str, detail: str, note: str = "") -> None:
        super().__init__(detail)
        self.reason, self.detail, self.note = reason, detail, note


@dataclass
class ReviewResult:
    status: ReviewStatus = "completed"
    message: str = ""
    """For any status but `completed`: the cause and the next step."""
    reviewed_runs: int = 0
    remaining_runs: int = 0
    candidates: list[str] = field(default_factory=list)
    strengthened: list[str] = field(default_factory=list)
    """Candidates that were already waiting and got more evidence."""
    possible: list[str] = field(default_factory=list)
    """Lessons that are kept out of the queue until they come up in a second session."""
    dropped: list[Drop] = field(default_factory=list)
    requests: int = 0
    cost_usd: float = 0.0

    @property
    def failed(self) -> bool:
        return self.status not in ("completed", "no_eligible_runs", "already_reviewed", "skipped")

    def as_json(self) -> dict[str, Any]:
        return asdict(self)
