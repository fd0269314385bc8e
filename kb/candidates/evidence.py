"""The quote on which a candidate rests."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Evidence:
    """Words found in a run. Candidates from `kb tidy` cite a note instead, as `note:<path>`."""

    run: str
    quote: str
