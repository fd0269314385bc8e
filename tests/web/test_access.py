import socket
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from tests.cli.terminal import Terminal
from tests.helpers import run_kb, write
from tests.web.processes import kb_web


def status_at(address, **headers):
    parts = urlsplit(address)
    with closing(HTTPConnection(parts.netloc)) as connection:
        connection.request("GET", f"{parts.path}?{parts.query}", headers=headers)
        return connection.getresponse().status


@pytest.mark.parametrize("query", ["", "?token=", "?token=guess", "?token=%C3%A9", "?ticket="])
@pytest.mark.parametrize("path", ["/", "/notes", "/static/keys.js", "/nowhere"])
def test_nothing_is_shown_without_the_token(visitor, candidate, path, query):
    visitor.get()
    response = visitor.client.get(path + query)
    assert response.status_code == 403
    assert visitor.access.token not in response.text


@pytest.mark.parametrize(
    ("host", "code"),
    [("localhost:9000", 200), ("example.test", 403), ("127.0.0.1.example.test:8123", 403), ("", 403)],
)
def test_only_a_loopback_host_is_answered(visitor, host, code):
    assert visitor.client.get(visitor.access.address(), headers={"Host": host}).status_code == code


@pytest.mark.parametrize("origin", [None, "null", "http://example.test", "http://127.0.0.1:8124"])
def test_a_decision_from_another_origin_is_refused_even_with_the_token(visitor, candidate, knowledge, origin):
    response = visitor.client.post(
        visitor.access.address(f"/candidates/{candidate.id}/accept"),
        data={"version": candidate.version},
        headers={"Origin": origin} if origin else {},
    )
    assert response.status_code == 403
    assert knowledge.candidate(candidate.id).is_undecided


def test_following_a_link_decides_nothing(visitor, candidate, knowledge):
    visitor.get(f"/candidates/{candidate.id}/accept", 405, version=candidate.version)
    assert knowledge.candidate(candidate.id).is_undecided


def test_every_answer_has_the_policy_and_none_sets_a_cookie(visitor):
    for response in (visitor.get(), visitor.get("/nowhere", 404), visitor.client.get("/")):
        assert response.headers["content-security-policy"].startswith("default-src 'none'")
        assert "unsafe" not in response.headers["content-security-policy"]
        assert response.headers["cache-control"] == "no-store"
        assert "set-cookie" not in response.headers


def test_it_prints_a_working_loopback_address_and_stops_quietly(repo):
    with kb_web("--no-browser") as web:
        assert urlsplit(web.address).hostname == "127.0.0.1"
        assert status_at(web.address) == 200
        assert status_at(web.address.partition("?")[0]) == 403
    assert web.returncode == 0


def test_a_port_can_be_chosen_and_a_taken_one_is_named(repo):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = run_kb("web", "--port", port)
    assert refused.returncode == 1
    assert f"port {port}: Address already in use" in refused.stderr
    with kb_web("--port", port) as web:
        assert urlsplit(web.address).port == port


def test_a_missing_extra_is_named(repo, kb, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert "needs the `web` extra" in kb("web", code=1).stderr


def test_without_a_repository_it_does_not_start(kb):
    assert "kb init" in kb("web", code=1).stderr


@pytest.fixture
def scripted_browser(home, monkeypatch):
    """Prints the address that it is started with."""
    script = write(home / "browser", f'#!/bin/sh\ntouch "{home}/opened"\necho "opened $1 done"\n')
    script.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(script))
    return home / "opened"


def test_the_browser_is_started_with_an_address_that_works_once(repo, scripted_browser):
    with closing(Terminal("web")) as terminal:
        screen = terminal.shows(" done")
        printed, opened = screen.split()[0], screen.partition("opened ")[2].split()[0]
        assert printed.partition("token=")[2] not in opened
        assert [status_at(opened), status_at(opened)] == [303, 403]


def test_no_browser_is_started_when_told_so_or_without_a_terminal(repo, scripted_browser):
    with closing(Terminal("web", "--no-browser")) as terminal, kb_web() as piped:
        assert status_at(terminal.shows("Ctrl-C").split()[0]) == status_at(piped.address) == 200
    assert not scripted_browser.exists()
