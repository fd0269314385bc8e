"""The page's addresses."""

from collections.abc import Callable

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from kb import KnowledgeBase
from kb.base.layout import shipped
from kb.web.access import Access, Guard
from kb.web.pages import editor, history, mending, notes, queue
from kb.web.pages.stats import StatsPage
from kb.web.site import Site


def application(access: Access, open_knowledge: Callable[..., KnowledgeBase]) -> ASGIApp:
    site = Site(access, open_knowledge)

    def no_such_page(request: Request, error: Exception) -> Response:
        return site.problem("There is no such page. The queue is a good place to start.", 404)

    routes = [
        site.route("/", queue.first),
        site.route("/candidates/{id}", queue.one),
        site.route("/candidates/{id}/accept", queue.accept, "POST"),
        site.route("/candidates/{id}/undo", queue.undo, "POST"),
        site.route("/candidates/{id}/reject", queue.reject, "POST"),
        site.route("/candidates/{id}/purge", queue.confirm_purge),
        site.route("/candidates/{id}/scope", queue.rescope, "POST"),
        site.route("/candidates/{id}/edit", editor.start),
        site.route("/candidates/{id}/edit", editor.save, "POST"),
        site.route("/candidates/{id}/preview", editor.preview, "POST"),
        site.route("/notes", notes.listing),
        site.route("/note", notes.one),
        site.route("/note/file", notes.skill_file),
        site.route("/note/edit", mending.start_edit),
        site.route("/note/edit", mending.save, "POST"),
        site.route("/note/preview", mending.preview, "POST"),
        site.route("/note/pin", mending.pin, "POST"),
        site.route("/note/scope", mending.rescope, "POST"),
        site.route("/note/remove", mending.confirm_removal),
        site.route("/note/remove", mending.remove, "POST"),
        site.route("/history", history.history),
        site.route("/history/{id}", history.commit),
        site.route("/reviews", history.reviews),
        site.route("/stats", StatsPage(open_knowledge)),
        Mount("/static", StaticFiles(directory=shipped("templates/pages/static"))),
    ]
    return Guard(Starlette(routes=routes, exception_handlers={404: no_such_page}), access)
