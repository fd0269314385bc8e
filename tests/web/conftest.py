import re
import threading
from functools import partial
from html import unescape

import pytest
from starlette.testclient import TestClient

from kb import KnowledgeBase
from kb.web.access import Access
from kb.web.app import application
from kb.web.server import listen, server_for

ORIGIN = "http://127.0.0.1:8123"


class Visitor:
    """Asks the application in this process, as the page's own links and forms do."""

    def __init__(self, repository=None):
        self.access = Access()
        self.client = TestClient(
            application(self.access, partial(KnowledgeBase, repository, approve=lambda _: True)), ORIGIN
        )

    def get(self, where="/", code=200, **query):
        return self.opened(self.client.get(self.access.address(where, **query)), code)

    def post(self, candidate, action, code=200, **form):
        address = self.access.address(f"/candidates/{candidate.id}/{action}")
        data = {"version": candidate.version} | form
        return self.opened(self.client.post(address, data=data, headers={"Origin": ORIGIN}), code)

    def mend(self, note, action, code=200, seen=None, **form):
        """Sends a form about a note, from the page `seen` or else from the note's page as it is now."""
        version = re.search(r'name="version" value="(\w*)"', (seen or self.get("/note", path=note)).text)[1]
        address = self.access.address(f"/note/{action}", path=note)
        data = {"version": version} | form
        return self.opened(self.client.post(address, data=data, headers={"Origin": ORIGIN}), code)

    @staticmethod
    def opened(response, code=200):
        assert response.status_code == code, response.text
        response.words = " ".join(unescape(re.sub("<[^>]*>", "", response.text)).split())
        response.addresses = [
            unescape(found) for found in re.findall('(?:href="|src="|; url=)([^"]*)"', response.text)
        ]
        return response


class PageServer:
    """Serves the application on loopback, from a thread."""

    def __enter__(self):
        access, listener = Access(), listen(0)
        self.address = f"http://127.0.0.1:{listener.getsockname()[1]}{access.address('/')}"
        self._server = server_for(application(access, partial(KnowledgeBase, approve=lambda _: True)))
        self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
        self._thread.start()
        return self

    def stop(self):
        self._server.should_exit = True
        self._thread.join()

    def __exit__(self, *_):
        self.stop()


@pytest.fixture
def visitor(repo):
    return Visitor()


@pytest.fixture
def candidate(propose):
    return propose(
        "Deploys freeze on Fridays.",
        said="Wait. Deploys freeze on Fridays. Ship on Monday.",
        quote="Deploys freeze on Fridays.",
        run="r42",
    )
