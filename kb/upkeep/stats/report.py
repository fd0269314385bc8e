"""What `kb stats` reports, and when the counts are enough to tell anything."""

from dataclasses import dataclass
from math import exp, lgamma
from pathlib import Path
from typing import Any, Literal, NamedTuple

from kb.base.clock import local_day
from kb.base.display import counted
from kb.base.layout import Kind
from kb.review.bounds.ledger import Spending

Trend = Literal["less_often", "no_less_often", "too_few_runs", "never_seen"]
TRENDS: dict[Trend, str] = {
    "less_often": "less often",
    "no_less_often": "no less often",
    "too_few_runs": "too few runs to tell",
    "never_seen": "never seen in a run",
}
Concern = Literal["broken", "repeated", "contradicted", "never_given"]
_ADVICE: dict[Concern, str] = {
    "broken": "`kb show NOTE` lists the calls. With `enforce: block`, a guard stops them every time.",
    "repeated": "A clearer wording or a guard may help: `kb edit NOTE`.",
    "contradicted": "Read both with `kb show`, and keep one.",
    "never_given": "`kb status` tells if an agent is connected, and `kb pin NOTE` gives a note at every start.",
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
    name: str
    """What commands call it. A team's note goes by its absolute path."""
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
    stopped: int
    """The calls that its guards stopped."""
    broken: int
    """The calls since it was accepted that match its guards, and ran all the same."""
    last_broken: str
    contradicted_by: list[str]
    """Ids of waiting candidates, and names of newer notes."""

    @property
    def concerns(self) -> dict[Concern, str]:
        """Why it needs attention, the gravest first. Each text goes on from the note's name."""
        found: dict[Concern, str] = {}
        if self.broken:
            found["broken"] = (
                f"was broken by {counted(self.broken, 'call')}, last on {local_day(self.last_broken)}"
            )
        if self.flagged:
            found["repeated"] = f"was given, and still repeated in {counted(self.repeated_when_given, 'run')}"
        if self.contradicted_by:
            found["contradicted"] = f"is contradicted by {', '.join(self.contradicted_by)}"
        # A client reads a skill by itself, so kb cannot count that.
        if not (self.given or self.stopped) and self.after.runs >= FEWEST_RUNS_AFTER and self.kind != "skill":
            found["never_given"] = f"was never given, in {counted(self.after.runs, 'run')}"
        return found

    @property
    def has_counts(self) -> bool:
        return bool(self.given or self.stopped or self.broken) or self.trend != "never_seen"

    @property
    def flagged(self) -> bool:
        return self.repeated_when_given > 0

    def as_json(self) -> dict[str, Any]:
        counts = {"before": _fields(self.before), "after": _fields(self.after)}
        judged = {"flagged": self.flagged, "concerns": list(self.concerns)}
        return _fields(self) | counts | judged | {"repository": str(self.repository)}


class Attention(NamedTuple):
    concern: Concern
    advice: str
    notes: list[tuple[NoteStats, str]]
    """Each with what is the matter."""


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
    """The broken, repeated and contradicted ones first; then those that stopped, occurred and were given most."""
    decisions: Decisions
    spending: list[Spending]
    """By day and model, newest first."""
    step: Literal["day", "week"]
    series: list[Period]
    """Oldest first and without gaps, up to today."""

    @property
    def cost_usd(self) -> float:
        return round(sum((row.cost_usd for row in self.spending), 0.0), 8)

    @property
    def stopped(self) -> int:
        return sum(note.stopped for note in self.notes)

    @property
    def broken(self) -> int:
        return sum(note.broken for note in self.notes)

    @property
    def attention(self) -> list[Attention]:
        """What needs it, the gravest first."""
        groups = {concern: Attention(concern, advice, []) for concern, advice in _ADVICE.items()}
        for note in self.notes:
            for concern, text in note.concerns.items():
                groups[concern].notes.append((note, text))
        return [group for group in groups.values() if group.notes]

    def as_json(self) -> dict[str, Any]:
        return {
            "runs": self.runs,
            "stopped": self.stopped,
            "broken": self.broken,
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
