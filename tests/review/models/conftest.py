import pytest

from tests.review.models.knowledge import Knowledge
from tests.review.models.server import serving


@pytest.fixture(autouse=True)
def server(home, monkeypatch):
    """Every address leads here, and a request meant for any other host fails the test."""
    yield from serving(monkeypatch)


@pytest.fixture
def base(repo):
    """The repository at ~/kb, holding one run, r1, with a correction in it."""
    knowledge = Knowledge(repo)
    knowledge.add_run()
    return knowledge
