"""A real, small model. It shows that the wire format and the checks hold, and nothing about judgement."""

import pytest

from kb import ToolCall
from kb.review.quotes import locate_quote
from tests.real import ollama
from tests.review.models.knowledge import Knowledge

pytestmark = ollama.needs_ollama
SETTINGS = {"model": f"ollama:{ollama.MODEL}", "cost_limit": None, "timeout": 1500}


@pytest.fixture(scope="module")
def address():
    with ollama.serving() as served:
        yield served


@pytest.fixture
def base(home, address, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", address)
    return Knowledge(home / "kb")


def test_every_quote_is_verified_or_its_proposal_dropped(base):
    base.add_run()
    failure = ToolCall("bash", "npm test", ok=False, output="ENOENT package.json")
    base.add_run(
        "Run the tests", tools=[failure, ToolCall("bash", "cd web && npm test")], answer="They pass in web/."
    )
    # So small a model may run into the output limit. That must stamp nothing, and a person may ask again.
    for _ in range(3):
        result = base.review(**SETTINGS)
        print(
            result,
            *(candidate.content for candidate in base.candidates),
            base.api.spending(),
            sep="\n",
        )
        if result.status != "malformed_response":
            break
        assert (len(base.due), base.candidates) == (2, [])
    assert (result.status, result.requests, result.cost_usd, base.due) == ("completed", 1, 0, [])
    assert result.candidates or result.dropped
    assert all(drop.reason and drop.detail for drop in result.dropped)
    for candidate in base.candidates:
        assert candidate.evidence
        assert all(locate_quote(base.api.run(item.run), item.quote) for item in candidate.evidence)


def test_a_prompt_that_ollama_cuts_is_noticed(base, monkeypatch):
    base.add_run()
    with ollama.serving(OLLAMA_CONTEXT_LENGTH="256") as narrow:
        monkeypatch.setenv("OLLAMA_HOST", narrow)
        monkeypatch.setenv("OLLAMA_CONTEXT_LENGTH", "256")
        result = base.review(**SETTINGS)
    assert (result.status, base.due) == ("token_limit_exceeded", ["r1"])


def test_a_model_that_is_not_there_is_named(base):
    base.add_run()
    result = base.review(model="ollama:absent")
    assert result.status == "provider_failed"
    assert "ollama pull absent" in result.message


def test_the_timeout_stops_a_real_request(base):
    base.add_run()
    assert (base.review(**SETTINGS | {"timeout": 0.05}).status, base.due) == ("timeout", ["r1"])
