"""The history of what was learned, and the log of reviews."""

from dataclasses import replace

from starlette.responses import Response

from kb.base.layout import FOLDERS
from kb.base.secrets import redact
from kb.web import diffs
from kb.web.charts import daily_spending
from kb.web.site import PAGE_SIZE, Visit


def history(visit: Visit) -> Response:
    kind = next((kind for kind in FOLDERS if kind == visit.asked("kind")), None)
    run = visit.asked("run") or None
    entries = visit.knowledge.log(kind=kind, run=run, limit=visit.skipped + PAGE_SIZE + 1)
    return visit.render("history.html", entries=visit.paged(entries), kind=kind, kinds=FOLDERS, run=run)


def commit(visit: Visit) -> Response:
    entry, edits = visit.knowledge.log_entry(visit.asked("id"))
    # A note that was committed by hand never passed the check for secrets.
    safe = (replace(edit, before=_redacted(edit.before), after=_redacted(edit.after)) for edit in edits)
    return visit.render("commit.html", entry=entry, diff=diffs.shown(safe, bool(visit.asked("whole"))))


def reviews(visit: Visit) -> Response:
    logged = visit.knowledge.reviews(visit.skipped + PAGE_SIZE + 1)
    spending = visit.knowledge.spending()
    return visit.render(
        "reviews.html", reviews=visit.paged(logged), spending=spending, chart=daily_spending(spending)
    )


def _redacted(content: bytes | None) -> bytes | None:
    return content and redact(content.decode(errors="replace")).encode()
