"""Counts by day or by week, for a chart."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime, timedelta
from functools import cache
from typing import Literal

from kb.base.clock import local_day, now
from kb.upkeep.stats.report import Period

MOST_DAYS, MOST_WEEKS = 42, 52


def series(amounts: Mapping[str, Iterable[tuple[str, float]]]) -> tuple[Literal["day", "week"], list[Period]]:
    """`amounts` has, for fields of `Period`, each moment and what it adds."""
    today = date.fromisoformat(local_day(now()))
    day_of = cache(_day_of)  # The notes of one opening are given at one moment.
    dated = [
        (day, name, amount)
        for name, moments in amounts.items()
        for moment, amount in moments
        if (day := day_of(moment)) and day <= today
    ]
    if not dated:
        return "day", []
    first = min(day for day, _, _ in dated)
    length = 1 if (today - first).days < MOST_DAYS else 7
    if length == 7:
        first = max(first, today - timedelta(weeks=MOST_WEEKS - 1))
        first -= timedelta(first.weekday())
    periods = [Period(str(first + timedelta(days))) for days in range(0, (today - first).days + 1, length)]
    for day, name, amount in dated:
        if day >= first:
            period = periods[(day - first).days // length]
            setattr(period, name, round(getattr(period, name) + amount, 8))
    return "day" if length == 1 else "week", periods


def _day_of(moment: str) -> date | None:
    """None for a date that was lost in an edit of a record."""
    try:
        return datetime.fromisoformat(moment).astimezone().date()
    except (ValueError, OverflowError):
        return None
