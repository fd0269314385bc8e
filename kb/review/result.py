"""How a review ended."""

from dataclasses import asdict, dataclass, field
from typing import Any

from kb.runs.review_log import Drop, ReviewStatus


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
