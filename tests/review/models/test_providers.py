"""The providers' real SDKs against the scripted server."""

import asyncio
import json
import socket
import sys

import pytest

from kb.review.providers import choice
from kb.review.providers.choice import choose
from tests.review.models.knowledge import LESSON, PROVIDERS, lesson
from tests.review.models.server import Answer, calls, proposes

each_provider = pytest.mark.parametrize("model", PROVIDERS)


@pytest.fixture
def as_openai_itself(server, monkeypatch):
    own = choice.SERVICES["openai"]._replace(address=f"{server.url}/v1")
    monkeypatch.setitem(choice.SERVICES, "openai", own)


@each_provider
def test_one_request_without_tools_gives_a_candidate(base, server, model):
    server.script(proposes(lesson()))
    result = base.review(model=model)
    assert (result.status, result.requests, result.reviewed_runs) == ("completed", 1, 1)
    assert [candidate.note.body for candidate in base.candidates] == [LESSON]
    (request,) = server.requests
    assert request.tools == []
    assert '"required": ["evidence"' in json.dumps(request.body)
    assert not list(base.root.glob("memories/**/*.md"))


@pytest.mark.parametrize(
    ("model", "sent"),
    [
        ("openai:gpt-4o-mini", '"max_completion_tokens": 2500'),
        ("openai:another-vendors-model", '"max_tokens": 2500'),
        ("anthropic:claude-haiku-4-5", '"max_tokens": 2500'),
        ("google:gemini-3.5-flash-lite", '"maxOutputTokens": 2500'),
        ("ollama:llama3.2", '"max_tokens": 1024'),
    ],
)
def test_the_output_limit_is_sent_under_the_name_that_the_server_reads(base, server, model, sent):
    base.review(model=model, input_price=1, output_price=1)
    assert sent in json.dumps(server.requests[0].body)


def test_openai_itself_is_told_not_to_store_the_request(base, server, as_openai_itself):
    server.script(proposes(lesson()))
    assert len(base.review(model="openai:gpt-6-luna").candidates) == 1
    (request,) = server.requests
    assert (request.path, request.body["store"], request.body["max_output_tokens"]) == (
        "/v1/responses",
        False,
        2500,
    )


def test_openai_itself_gets_tool_results_back(base, server, as_openai_itself):
    server.script(calls(("write_memory", lesson())), Answer("Done."))
    assert len(base.review(model="openai:gpt-6-luna", mode="steps").candidates) == 1
    assert server.requests[1].body["input"][-1]["output"] == "Proposed."


def test_a_price_left_in_the_settings_cannot_make_a_listed_model_free(base, server, as_openai_itself):
    result = base.review(cost_limit=None, input_price=0, output_price=0)
    assert (result.status, server.requests) == ("cost_limit_required", [])


@each_provider
@pytest.mark.parametrize(
    ("answer", "status", "words"),
    [
        (Answer(status=401), "provider_failed", "_API_KEY"),
        (Answer(status=429), "provider_failed", "rate limit"),
        (Answer(status=500), "provider_failed", "try again later"),
        (Answer(fault="drop"), "provider_failed", "dropped the connection"),
        (Answer(fault="html"), "provider_failed", "Check the model's name and the address"),
        (Answer("I found nothing worth keeping."), "malformed_response", "not the JSON"),
        (Answer('{"proposals": [{"kind": "mem', cut_off=True), "malformed_response", "cut off"),
    ],
    ids=["401", "429", "500", "dropped", "html", "prose", "cut-off"],
)
def test_a_failure_has_a_status_and_is_not_retried(base, server, model, answer, status, words):
    server.script(answer)
    result = base.review(model=model)
    assert (result.status, result.requests, len(server.requests)) == (status, 1, 1)
    assert words in result.message
    assert (base.due, base.candidates) == (["r1"], [])


@each_provider
def test_a_slow_drip_ends_at_the_timeout(base, server, model):
    server.script(Answer(fault="drip"))
    result = base.review(model=model, timeout=1)
    assert (result.status, base.due) == ("timeout", ["r1"])
    assert "kb config timeout" in result.message


def test_a_refused_request_costs_nothing_and_a_lost_one_its_worst_case(base, server):
    worst = base.preview().first_cost_usd
    server.script(Answer(status=429), Answer(fault="drop"), Answer(status=504))
    assert [base.review().cost_usd for _ in range(3)] == pytest.approx([0, worst, worst])
    assert sum(day.cost_usd for day in base.api.spending()) == pytest.approx(2 * worst)


def test_an_ollama_that_is_not_running_is_named(base, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OLLAMA_BASE_URL", f"http://127.0.0.1:{unused.getsockname()[1]}")
        result = base.review(model="ollama:llama3.2")
    assert result.status == "provider_failed"
    assert "ollama serve" in result.message


def test_ollama_is_never_given_the_key_for_openai(base, server):
    base.review(model="ollama:llama3.2")
    assert server.environment()["OPENAI_API_KEY"] not in str(server.requests[0].headers)


def test_a_key_that_the_server_echoes_stays_out_of_the_message(base, server):
    key = server.environment()["OPENAI_API_KEY"]
    server.script(Answer(f"{key} is \x1b[31mwrong", status=401))
    message = base.review().message
    assert "wrong" in message
    assert key not in message
    assert "\x1b" not in message


@pytest.mark.parametrize(
    ("model", "variable"),
    list(zip(PROVIDERS, ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"], strict=False)),
)
def test_a_missing_key_is_named(base, server, monkeypatch, model, variable):
    monkeypatch.delenv(variable)
    result = base.review(model=model)
    assert (result.status, server.requests) == ("not_configured", [])
    assert variable in result.message


@pytest.mark.parametrize("missing", ["pydantic_ai", "openai"])
def test_a_missing_extra_is_named(base, server, monkeypatch, missing):
    monkeypatch.delitem(sys.modules, "kb.review.providers.sdk", raising=False)
    monkeypatch.setitem(sys.modules, missing, None)
    result = base.review()
    assert (result.status, server.requests) == ("not_configured", [])
    assert ".[models]" in result.message


@pytest.mark.parametrize("model", ["gpt-4o", "openai", "openai:", "mistral:large", "claude-code:--help"])
def test_what_names_no_model_is_refused(base, server, model):
    result = base.review(model=model)
    assert (result.status, server.requests) == ("not_configured", [])
    assert "PROVIDER:NAME" in result.message


@pytest.mark.parametrize("address", ["127.0.0.1:1/v1", "http://", "http://127.0.0.1:port"])
def test_an_address_that_cannot_be_used_is_named(base, monkeypatch, address):
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    result = base.review()
    assert result.status == "not_configured"
    assert "OPENAI_BASE_URL" in result.message


@pytest.mark.parametrize(
    ("given", "address"),
    [
        ("", "http://127.0.0.1:11434/v1"),
        ("0.0.0.0", "http://127.0.0.1:11434/v1"),
        (":8080", "http://127.0.0.1:8080/v1"),
        ("[::1]", "http://[::1]:11434/v1"),
        ("https://box.example/v1/", "https://box.example/v1"),
    ],
)
def test_ollamas_own_variable_is_read_as_ollama_reads_it(monkeypatch, given, address):
    monkeypatch.delenv("OLLAMA_BASE_URL")
    monkeypatch.setenv("OLLAMA_HOST", given)
    assert choose("ollama:llama3.2:3b").address == address


def test_a_review_works_inside_a_running_event_loop(base, server):
    async def application():
        return base.review()

    server.script(proposes(lesson()))
    assert len(asyncio.run(application()).candidates) == 1


@pytest.mark.parametrize(
    ("model", "sent"),
    [
        ("ollama:qwen3", '"reasoning_effort": "none"'),
        ("ollama:gpt-oss:20b", '"reasoning_effort": "low"'),
        ("google:gemini-2.5-pro", 'udget": 128'),
        ("google:gemini-flash-latest", 'evel": "LOW"'),
    ],
)
def test_reasoning_leaves_the_answer_its_room(base, server, model, sent):
    base.review(model=model, cost_limit=1)
    assert sent in json.dumps(server.requests[0].body)
