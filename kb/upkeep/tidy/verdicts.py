"""What a model made of some notes. Each verdict holds the notes as the model saw them."""

from dataclasses import dataclass, field
from typing import NamedTuple

from kb.index.index import Indexed


class Contradiction(NamedTuple):
    notes: tuple[Indexed, Indexed]
    quotes: tuple[str, str]
    """Whole sentences, as they stand in each note."""


@dataclass
class Verdicts:
    same: list[list[Indexed]] = field(default_factory=list)
    """The first of each group says all that the others say."""
    contradictions: list[Contradiction] = field(default_factory=list)
    marks: set[str] | None = None
    """A hash of each note that a model has read, now or earlier. None where no model is set."""
    requests: int = 0
    cost_usd: float = 0.0
    unread: int = 0
    problem: str = ""
    """Why the model stopped early."""
