"""The history of what was learned, and the log of reviews."""

from pathlib import Path

from starlette.responses import Response

from kb import NotFound
from kb.base.layout import FOLDERS
from kb.web import diffs
from kb.web.charts import daily_spending
from kb.web.site import PAGE_SIZE, Notice, Visit


def history(visit: Visit) -> Response:
    kind = next((kind for kind in FOLDERS if kind == visit.asked("kind")), None)
    run, path, since, until = (visit.asked(name) or None for name in ("run", "path", "since", "until"))
    limit = visit.skipped + PAGE_SIZE + 1
    entries = visit.knowledge.log(kind=kind, run=run, path=path, since=since, until=until, limit=limit)
    chosen = {"run": run, "path": path, "since": since, "until": until}
    return visit.render("history.html", entries=visit.paged(entries), kind=kind, chosen=chosen)


def of_missing_note(visit: Visit, error: NotFound) -> Response:
    """An old link to a note that was since removed or renamed leads to what happened to it."""
    named = Path(visit.asked("path"))
    inside = (named.relative_to(root) for root in visit.knowledge.folders() if named.is_relative_to(root))
    path = next(inside, named)
    is_a_notes = len(path.parts) > 1 and path.parts[0] in FOLDERS.values() and ".." not in path.parts
    if not (is_a_notes and visit.knowledge.log(path=str(path), limit=1)):
        raise error
    return visit.go_to(
        "/history", Notice(f"{path} is no longer there. This is its history.", "warn"), path=path
    )


def commit(visit: Visit) -> Response:
    entry, edits = visit.knowledge.log_entry(visit.asked("id"))
    return visit.render(
        "commit.html",
        entry=entry,
        path=edits[0].path if len(edits) == 1 and (entry.repository / edits[0].path).exists() else "",
        has_record=entry.candidate in visit.knowledge.candidate_ids(),
        # A note that was committed by hand never passed the check for secrets.
        diff=diffs.shown(map(diffs.redacted, edits), bool(visit.asked("whole"))),
    )


def reviews(visit: Visit) -> Response:
    spending = visit.knowledge.spending()
    return visit.render(
        "reviews.html",
        reviews=visit.paged(visit.knowledge.reviews(visit.skipped + PAGE_SIZE + 1)),
        recorded=visit.knowledge.candidate_ids(),
        spending=spending,
        chart=daily_spending(spending),
    )
