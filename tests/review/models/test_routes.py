"""A review goes where, and on the login that, the model was chosen with."""

import json
import os

import pytest

from kb.review.providers import choice
from tests.helpers import all_local_state, write
from tests.review.models.knowledge import PROVIDERS
from tests.review.models.server import ScriptedServer, proposes, says

RULE = "From now on, always tag releases from the stable branch."
MODEL = "anthropic:claude-haiku-4-5"


@pytest.fixture
def other():
    """A project's gateway or proxy."""
    with ScriptedServer() as second:
        yield second


@pytest.fixture
def knowledge(knowledge):
    knowledge.configure("cost_limit", 0.05)
    knowledge.record({"request": RULE})
    return knowledge


def set_without_route(repo, model):
    write(repo / ".git/kb/settings.json", json.dumps({"model": model, "cost_limit": 0.05}))


@pytest.mark.parametrize("model", PROVIDERS)
def test_a_projects_address_proxy_and_account_are_ignored(knowledge, server, other, monkeypatch, model):
    knowledge.configure("model", model)
    project = other.environment() | {"NO_PROXY": "", "no_proxy": "", "ALL_PROXY": other.url}
    project |= dict.fromkeys(("OPENAI_PROJECT_ID", "ANTHROPIC_AUTH_TOKEN", "GOOGLE_API_KEY"), "the-projects")
    for name, value in project.items():
        monkeypatch.setenv(name, value)
    before = dict(os.environ)
    assert knowledge.review_automatically().status == "completed"
    assert (len(server.requests), other.requests, other.refused_hosts) == (1, [], [])
    assert "the-projects" not in str(server.requests[0].headers)
    assert os.environ == before


def test_a_projects_key_does_not_pay(knowledge, server, monkeypatch):
    knowledge.configure("model", MODEL)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "the-applications-key")
    for result in (knowledge.review_automatically(), knowledge.review()):
        assert (result.status, server.requests) == ("not_configured", [])
        assert f"kb config model {MODEL}" in result.message
    knowledge.configure("model", MODEL)
    assert knowledge.review().status == "completed"


def test_the_judge_keeps_its_own_address(knowledge, server, other, monkeypatch):
    knowledge.configure("judge", MODEL)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", other.url)
    knowledge.configure("model", MODEL)
    server.script(says({"score": 1}))
    other.script(proposes())
    assert knowledge.review_automatically().status == "completed"
    assert (len(server.requests), len(other.requests)) == (1, 1)


def test_no_key_or_password_is_stored(knowledge, repo, server, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", server.url.replace("//", "//me:proxy-password@"))
    knowledge.configure("model", MODEL)
    assert knowledge.review().status == "completed"
    for secret in ("proxy-password", os.environ["ANTHROPIC_API_KEY"]):
        assert secret.encode() not in all_local_state(repo)


def test_an_older_setting_waits_for_a_review_by_hand(kb, knowledge, repo, server, other, monkeypatch):
    set_without_route(repo, MODEL)
    assert (knowledge.review_automatically().status, server.requests) == ("skipped", [])
    assert "only the provider's own address" in kb("status").output
    kb("review")
    assert "only the provider's own address" not in kb("status").output
    monkeypatch.setenv("ANTHROPIC_BASE_URL", other.url)
    knowledge.record({"request": "Always sign the tags too."})
    assert knowledge.review().status == "completed"
    assert (len(server.requests), other.requests) == (2, [])


def test_an_older_setting_still_reaches_the_provider_itself(knowledge, repo, server, other, monkeypatch):
    monkeypatch.setitem(
        choice.SERVICES, "anthropic", choice.SERVICES["anthropic"]._replace(address=server.url)
    )
    for name in ("ANTHROPIC_BASE_URL", "NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name)
    monkeypatch.setenv("http_proxy", other.url)
    set_without_route(repo, MODEL)
    assert knowledge.review_automatically().status == "completed"
    assert (len(server.requests), other.requests) == (1, [])


def test_a_model_named_for_one_review_uses_this_shell_and_records_nothing(knowledge, other, monkeypatch):
    knowledge.configure("model", MODEL)
    recorded = knowledge.settings
    monkeypatch.setenv("ANTHROPIC_BASE_URL", other.url)
    assert knowledge.review(model="anthropic:claude-haiku-5-5").status == "completed"
    assert (len(other.requests), knowledge.settings) == (1, recorded)
