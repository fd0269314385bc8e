"""Lets in only the person who started `kb web`.

The token travels in each address. A cookie would also go to every other server on this host, whatever its port.
"""

import re
import secrets
from hmac import compare_digest
from urllib.parse import urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, because a tunnel may give the page another one.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    # `no-referrer` would also blank the Origin of the page's own forms.
    "Referrer-Policy": "same-origin",
    # Purged text must not live on in a browser's cache.
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Access:
    def __init__(self, project: str = "") -> None:
        """`project` is what the page is filtered by at first."""
        self.token = secrets.token_urlsafe(24)
        self.first_address = self.address(project=project)
        self._ticket = ""

    def address(self, path: str = "/", /, **query: object) -> str:
        given = {key: value for key, value in query.items() if value}
        return f"{path}?{urlencode(given | {'token': self.token}, safe='/', errors='replace')}"

    def single_use_address(self) -> str:
        """For starting a browser, whose command line every user of the machine can read."""
        self._ticket = secrets.token_urlsafe(24)
        return f"/?ticket={self._ticket}"

    def redeem(self, ticket: str) -> bool:
        if not (self._ticket and _same(ticket, self._ticket)):
            return False
        self._ticket = ""
        return True


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._intercept(Request(scope)) or self._app)(scope, receive, send_with_headers)

    def _intercept(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not _LOOPBACK.fullmatch(host):
            return _refusal("This page answers only at 127.0.0.1 and localhost.")
        if origin != f"http://{host}" and (origin is not None or request.method not in ("GET", "HEAD")):
            return _refusal("The request did not come from kb's own page, so nothing was done.")
        if _same(request.query_params.get("token", ""), self._access.token):
            return None
        if self._access.redeem(request.query_params.get("ticket", "")):
            return RedirectResponse(self._access.first_address, 303)
        return _refusal("The token is missing, or is from an earlier start.")


def _same(given: str, expected: str) -> bool:
    return compare_digest(given.encode(), expected.encode())


def _refusal(cause: str) -> Response:
    return PlainTextResponse(f"{cause} Open the whole address that `kb web` printed.\n", 403)
