"""What `kb stats` reports, and when the counts are enough to tell anything."""

from dataclasses import dataclass
from math import exp, lgamma
from pathlib import Path
from typing import Any, Literal

from kb.base.layout import Kind
from kb.review.bounds.ledger import Spending

Trend = Literal["less_often", "no_less_often", "too_few_runs", "never_seen"]
TRENDS: dict[Trend, str] = {
    "less_often": "less often",
    "no_less_often": "no less often",
    "too_few_runs": "too few runs to tell",
    "never_seen": "never seen in a run",
}
FEWEST_RUNS_AFTER = 10
CHANCE = 0.05


@dataclass(frozen=True, slots=True)
class Count:
    occurred: int
    """The runs in which the person gave the note's instruction, or its failure happened."""
    runs: int
    """All the runs in the note's scope."""


@dataclass(frozen=True, slots=True)
class NoteStats:
    path: str
    repository: Path
    kind: Kind
    scope: str
    description: str
    since: str
    """When it was accepted, or came to say what it says now."""
    given: int
    """In how many sessions."""
    last_given: str
    before: Count
    after: Count
    repeated_when_given: int
    """The runs in which it occurred although that session had been given the note."""
    trend: Trend

    @property
    def flagged(self) -> bool:
        return self.repeated_when_given > 0

    def as_json(self) -> dict[str, Any]:
        counts = {"before": _fields(self.before), "after": _fields(self.after)}
        return _fields(self) | counts | {"repository": str(self.repository), "flagged": self.flagged}


@dataclass(frozen=True, slots=True)
class Decisions:
    accepted: int
    """By the person. Those that were reverted later count as rejected."""
    rejected: int
    undecided: int
    accepted_automatically: int
    taught: int
    """With `kb learn`. Nobody proposed these, so they say nothing about the reviewer."""
    reasons: dict[str, int]
    """The commonest first."""

    @property
    def acceptance_rate(self) -> float | None:
        decided = self.accepted + self.rejected
        return self.accepted / decided if decided else None


@dataclass(slots=True)
class Period:
    start: str
    """A day in UTC, as YYYY-MM-DD. A week starts on Monday."""
    runs: int = 0
    given: int = 0
    corrections: int = 0
    """The runs in which any note's instruction or failure occurred, before or after its acceptance."""
    repeated: int = 0
    """Those of them that came after it."""
    accepted: int = 0
    rejected: int = 0
    cost_usd: float = 0.0


@dataclass(frozen=True, slots=True)
class Stats:
    runs: int
    notes: list[NoteStats]
    """The flagged ones first, then those that occurred most, then those that were given most."""
    decisions: Decisions
    spending: list[Spending]
    """By day and model, newest first."""
    step: Literal["day", "week"]
    series: list[Period]
    """Oldest first and without gaps, up to today."""

    @property
    def cost_usd(self) -> float:
        return round(sum((row.cost_usd for row in self.spending), 0.0), 8)

    def as_json(self) -> dict[str, Any]:
        return {
            "runs": self.runs,
            "notes": [note.as_json() for note in self.notes],
            "decisions": _fields(self.decisions) | {"acceptance_rate": self.decisions.acceptance_rate},
            "cost_usd": self.cost_usd,
            "spending": [row._asdict() for row in self.spending],
            "step": self.step,
            "series": [_fields(period) for period in self.series],
        }


def trend(before: Count, after: Count) -> Trend:
    """`less_often` only where chance would give so few after the acceptance one time in twenty, or less."""
    if not before.occurred and not after.occurred:
        return "never_seen"
    if after.runs < FEWEST_RUNS_AFTER or not before.runs:
        return "too_few_runs"
    if after.occurred * before.runs >= before.occurred * after.runs:
        return "no_less_often" if after.occurred > 1 else "too_few_runs"
    return "less_often" if _chance_of_so_few(before, after) <= CHANCE else "too_few_runs"


def _chance_of_so_few(before: Count, after: Count) -> float:
    """Fisher's exact test, one-sided."""
    occurred = before.occurred + after.occurred
    all_ways = _log_ways(before.runs + after.runs, occurred)
    return sum(
        exp(_log_ways(after.runs, later) + _log_ways(before.runs, occurred - later) - all_ways)
        for later in range(max(0, occurred - before.runs), after.occurred + 1)
    )


def _log_ways(among: int, chosen: int) -> float:
    return lgamma(among + 1) - lgamma(chosen + 1) - lgamma(among - chosen + 1)


def _fields(record: Count | NoteStats | Decisions | Period) -> dict[str, Any]:
    # Unlike `asdict`, this copies nothing, which counts with 10,000 notes.
    return {name: getattr(record, name) for name in record.__slots__}
