"""Whether the lessons help. Counting can take seconds, so it runs beside the pages and never holds one up."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

from starlette.responses import Response

from kb import REASONS, TRENDS, KnowledgeBase, Stats
from kb.web.charts import over_time
from kb.web.site import Visit

_SECONDS_BEFORE_SAYING_SO = 0.15
_SECONDS_KEPT = 60


class StatsPage:
    def __init__(self, open_knowledge: Callable[..., KnowledgeBase]) -> None:
        self._open = open_knowledge
        self._worker = ThreadPoolExecutor(1)
        self._count: Future[Stats] | None = None
        self._started, self._project = 0.0, ""

    def __call__(self, visit: Visit) -> Response:
        """With `counted`, it waits for the count that was begun, which the later pages of the list also use."""
        goes_on = bool(visit.asked("counted"))
        is_recent = time.monotonic() - self._started < _SECONDS_KEPT
        count = self._count
        if count is None or visit.project != self._project or (count.done() and not (goes_on and is_recent)):
            self._count = count = self._worker.submit(self._counted, visit.project)
            self._started, self._project = time.monotonic(), visit.project
        if not goes_on and wait([count], _SECONDS_BEFORE_SAYING_SO).not_done:
            return visit.render("counting.html", skipped=visit.skipped)
        stats = count.result()
        return visit.render(
            "stats.html",
            stats=stats,
            notes=visit.paged(stats.notes),
            charts=over_time(stats),
            trends=TRENDS,
            reasons=REASONS,
        )

    def _counted(self, project: str) -> Stats:
        with self._open(project=project or None) as knowledge:
            return knowledge.stats()
