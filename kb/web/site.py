"""What every page shares: the knowledge base, the templates, forms and notices."""

import secrets
import sqlite3
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, NamedTuple
from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from kb import MAX_BYTES, Conflict, Invalid, KbError, KnowledgeBase, NotFound
from kb.web.access import Access
from kb.web.templates import templates

PAGE_SIZE = 50
# A browser spells a line break in six bytes.
_LARGEST_FORM = 7 * MAX_BYTES
_NOTICES_KEPT = 20
_project = ContextVar("project", default="")
"""The project filter of the request that is being answered."""


class Notice(NamedTuple):
    text: str
    tone: Literal["good", "warn", "bad"] = "good"
    details: Sequence[str] = ()
    undoes: str = ""
    """The candidate whose decision a button in the notice takes back."""


class Site:
    def __init__(self, access: Access, open_knowledge: Callable[..., KnowledgeBase]) -> None:
        self.access, self._open = access, open_knowledge
        with open_knowledge() as knowledge:
            self.templates = templates(self.address, knowledge.path)
        self.notices: dict[str, Notice] = {}

    def address(self, path: str = "/", /, **query: object) -> str:
        """Each link keeps the project filter, unless it sets `project` itself."""
        kept = {} if path.startswith("/static/") else {"project": _project.get()}
        return self.access.address(path, **kept | query)

    def route(self, path: str, page: Callable[["Visit"], Response], method: str = "GET") -> Route:
        async def endpoint(request: Request) -> Response:
            body = bytearray()
            async for chunk in request.stream():
                body += chunk
                if len(body) > _LARGEST_FORM:
                    return self.problem("The text is over 1 MB. Nothing was written. Make it shorter.", 413)
            form = dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))
            return await run_in_threadpool(self._answer, page, request, form)

        return Route(path, endpoint, methods=[method])

    def render(self, template: str, code: int = 200, **values: Any) -> Response:
        html = self.templates.get_template(template).render(
            {"notice": None, "token": self.access.token, "project": _project.get(), "project_name": ""}
            | values
        )
        return HTMLResponse(html, code)

    def problem(self, message: str, code: int) -> Response:
        return self.render("problem.html", code, notice=Notice(message, "bad"))

    def _answer(
        self, page: Callable[["Visit"], Response], request: Request, form: dict[str, str]
    ) -> Response:
        _project.set(request.query_params.get("project", ""))
        try:
            # Opened for each request, so that a page never shows what an earlier one had read.
            with self._open(project=_project.get() or None) as knowledge:
                return page(Visit(self, knowledge, request, form))
        except KbError as error:
            return self.problem(str(error), status_code(error))
        except (OSError, sqlite3.DatabaseError) as error:
            return self.problem(
                f"A file of the repository could not be used: {error}. Mend that, and reload.", 500
            )


@dataclass
class Visit:
    site: Site
    knowledge: KnowledgeBase
    request: Request
    form: dict[str, str] = field(default_factory=dict)

    def asked(self, name: str) -> str:
        return str(self.request.path_params.get(name) or self.request.query_params.get(name, ""))

    @property
    def project(self) -> str:
        """The scope that lists keep to. Empty for all."""
        return self.asked("project")

    @property
    def typed_scope(self) -> str:
        if scope := self.form.get("scope", "").strip():
            return scope
        raise Invalid("No project was named. Nothing was written. Give a project's name or its folder.")

    def typed_text(self, like: str) -> str:
        """The editor's text with the line endings of `like`. A browser always sends CRLF."""
        text = self.form.get("content", "").replace("\r\n", "\n")
        return text.replace("\n", "\r\n") if "\r\n" in like else text

    @property
    def skipped(self) -> int:
        """How many items of a list are on earlier pages."""
        given = self.asked("skip")
        return int(given) if given.isdecimal() and len(given) < 9 else 0

    def paged(self, items: Sequence[Any]) -> "Paged":
        return Paged(items[self.skipped : self.skipped + PAGE_SIZE], self.skipped, len(items))

    def render(self, template: str, code: int = 200, **values: Any) -> Response:
        notice = self.site.notices.get(self.asked("notice"))
        shared = {
            "notice": notice,
            "short_name": cache(self.knowledge.short_name),
            "name_of": self.knowledge.name_of,
            "project_name": self.knowledge.short_name(self.project),
        }
        return self.site.render(template, code, **shared | values)

    def go_to(self, path: str, notice: Notice, /, **query: object) -> Response:
        """The address names the notice and does not hold its words, which would stay in the browser's history."""
        notices, name = self.site.notices, secrets.token_hex(4)
        notices[name] = notice
        if len(notices) > _NOTICES_KEPT:
            del notices[next(iter(notices))]
        return RedirectResponse(self.site.address(path, notice=name, **query), 303)


class Paged(NamedTuple):
    shown: Sequence[Any]
    skipped: int
    known: int
    """How many items there are, or at least one more than those up to this page."""

    @property
    def earlier(self) -> int | None:
        return max(self.skipped - PAGE_SIZE, 0) if self.skipped else None

    @property
    def later(self) -> int | None:
        return self.skipped + PAGE_SIZE if self.known > self.skipped + PAGE_SIZE else None


def status_code(error: KbError) -> int:
    return {NotFound: 404, Conflict: 409, Invalid: 422}.get(type(error), 400)
