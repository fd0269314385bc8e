"""The numbers behind a bar chart. A template draws it, with a table for those who cannot see it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import floor, log10

from kb import Spending, Stats, days_ago, dollars

SPENDING_DAYS = 30


@dataclass(frozen=True)
class Chart:
    title: str
    days: Sequence[str]
    """The first day of each period."""
    series: Mapping[str, Sequence[float]]
    spelled: Callable[[float], str] = "{:,.0f}".format
    least_step: float = 1

    @property
    def top(self) -> float:
        """The end of the scale, such that it and its half are round numbers."""
        half = max([self.least_step, *(value / 2 for values in self.series.values() for value in values)])
        power = 10.0 ** floor(log10(half))
        return 2 * next(step * power for step in (1, 2, 3, 5, 10) if step * power >= half)


def daily_spending(spending: Sequence[Spending]) -> Chart:
    days = [days_ago(ago) for ago in reversed(range(SPENDING_DAYS))]
    costs = [sum(each.cost_usd for each in spending if each.day == day) for day in days]
    return Chart("Spent each day", days, {"Spent": costs}, dollars, least_step=0.001)


def over_time(stats: Stats) -> list[Chart]:
    def chart(title: str, **fields: str) -> Chart:
        series = {label: [getattr(period, name) for period in stats.series] for name, label in fields.items()}
        return Chart(f"{title} each {stats.step}", [period.start for period in stats.series], series)

    if not stats.series:
        return []
    return [
        chart("Runs with a correction", corrections="All", repeated="After its note was accepted"),
        chart("Use", runs="Runs", given="Notes given"),
        chart("Decisions", accepted="Accepted", rejected="Rejected"),
    ]
