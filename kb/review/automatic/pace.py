"""How soon a model's next automatic review may start. The more of the day's caps is used, the longer the wait."""

import math
import time
from typing import NamedTuple

from kb.review.bounds import ledger
from kb.store.local.settings import Settings
from kb.store.local.state import State

_STARTED = "automatic_review_started"
_MOST_STRETCH = 10


class Pace(NamedTuple):
    settings: Settings
    used: float
    """The share of today's reviews or of today's money, whichever is larger."""
    elapsed: float
    """Seconds since the last automatic review started."""

    @property
    def hurries_replies(self) -> bool:
        """Half of the day's caps may go to asking about a correction while the person is still there."""
        return self.used < 1 / 2

    @property
    def least_turns_at_end(self) -> int:
        """How many turns ended sessions must leave unread, so that short ones take a quarter of the caps at most."""
        return 1 if self.used < 1 / 4 else math.ceil(self.settings.turn_interval / 3)

    def wait(self, for_reply: bool) -> float:
        """In the second half of the caps, the cooldown doubles whenever what is left halves."""
        cooldown = self.settings.cooldown
        if for_reply:
            cooldown = min(cooldown, self.settings.reply_cooldown)
        elif 1 / 2 < self.used < 1:  # At the cap, the review itself says that it is reached.
            cooldown *= min(_MOST_STRETCH, 1 / 2 / (1 - self.used))
        return max(cooldown - self.elapsed, 0)


def without_waits(settings: Settings) -> Pace:
    """For the built-in reviewer, which costs nothing."""
    return Pace(settings, 0, math.inf)


def pace_of(state: State, settings: Settings) -> Pace:
    shares = (
        (ledger.reviews_today(state), settings.daily_reviews),
        (ledger.spent_today(state), settings.daily_cost_limit),
    )
    elapsed = time.time() - float(state.get(_STARTED, 0))
    # A start in the future means that the clock was put back.
    return Pace(
        settings, max(used / cap if cap else 0 for used, cap in shares), elapsed if elapsed >= 0 else math.inf
    )


def record_start(state: State) -> None:
    state.put(_STARTED, time.time())
