"""The record of every request to a model. It holds the daily caps across processes and crashes."""

from datetime import date, timedelta
from typing import NamedTuple

from kb.base.clock import local_day, now
from kb.base.model_failure import Stopped
from kb.review.providers.prices import dollars
from kb.store.local.state import State

KEPT_DAYS = 400


class Caps(NamedTuple):
    cost_usd: float
    reviews: int


class Spending(NamedTuple):
    day: str
    """YYYY-MM-DD, in this machine's time zone."""
    model: str
    reviews: int
    requests: int
    tokens: int
    cost_usd: float


def today() -> str:
    return local_day(now())


def days_ago(days: int) -> str:
    return (date.fromisoformat(today()) - timedelta(days)).isoformat()


def spending(state: State, days: int = 30) -> list[Spending]:
    """What each model cost on each of the last `days` days, newest first."""
    rows = state.db.execute(
        "SELECT day, model, count(DISTINCT nullif(review, '')), count(*), sum(tokens),"
        " round(total(cost_usd), 8) FROM spending WHERE day > ? GROUP BY day, model ORDER BY day DESC, model",
        (days_ago(days),),
    )
    return [Spending(*row) for row in rows]


def spent_today(state: State) -> float:
    return float(
        state.db.execute("SELECT total(cost_usd) FROM spending WHERE day = ?", (today(),)).fetchone()[0]
    )


def reviews_today(state: State) -> int:
    asked = "SELECT count(DISTINCT review) FROM spending WHERE day = ? AND review != ''"
    return int(state.db.execute(asked, (today(),)).fetchone()[0])


def check_caps(state: State, review: str, cost_usd: float, caps: Caps) -> None:
    others = state.db.execute(
        "SELECT count(DISTINCT review), total(review = ?) FROM spending WHERE day = ? AND review != ''",
        (review, today()),
    )
    reviews, begun = others.fetchone()
    if reviews >= caps.reviews and not begun:
        raise Stopped(
            "cost_limit_exceeded",
            f"The daily cap on reviews with a model ({caps.reviews}) is reached. They go on tomorrow, "
            "or raise it with `kb config daily_reviews N`.",
        )
    spent = spent_today(state)
    if cost_usd and spent + cost_usd > caps.cost_usd:
        raise Stopped(
            "cost_limit_exceeded",
            f"The next request could cost {dollars(cost_usd)}, and {dollars(spent)} of the daily cap of "
            f"{dollars(caps.cost_usd)} is spent. Reviews go on tomorrow, or raise it with "
            "`kb config daily_cost_limit USD`.",
        )


def reserve(state: State, review: str, model: str, cost_usd: float, tokens: int, caps: Caps | None) -> int:
    """Checks and records in one transaction, so two processes cannot both take the last of a cap."""
    with state.transaction() as db:
        if caps:
            check_caps(state, review, cost_usd, caps)
        db.execute("DELETE FROM spending WHERE day < ?", (days_ago(KEPT_DAYS),))
        entry = db.execute(
            "INSERT INTO spending (day, review, model, cost_usd, tokens) VALUES (?, ?, ?, ?, ?)",
            (today(), review, model, cost_usd, tokens),
        )
        return entry.lastrowid or 0


def settle(state: State, entry: int, cost_usd: float, tokens: int) -> None:
    state.db.execute("UPDATE spending SET cost_usd = ?, tokens = ? WHERE id = ?", (cost_usd, tokens, entry))
