"""What no model has read: the count of it, and the offer to read the last 30 days."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from kb import KnowledgeBase
from tests.helpers import connected_since
from tests.review.models.server import Answer, proposes


def ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).strftime("%Y-%m-%dT%H:%M:%SZ")


@pytest.fixture
def history(repo):
    """A recent request in each of three projects, and an old one."""
    with KnowledgeBase() as opened:
        for days in (1, 2, 3, 45):
            run = {"request": f"Task of day {days}.", "agent": "claude-code", "finished_at": ago(days)}
            opened.record(run | {"project": f"github.com/acme/p{days}"})
        yield opened


@pytest.fixture
def on_terminal(history, monkeypatch):
    history.configure("model", "openai:gpt-4o-mini")
    history.configure("cost_limit", 0.05)
    monkeypatch.setattr("kb.cli.commands.review.is_interactive", lambda: True)


def days_sent(server):
    return [days for request in server.requests for days in (1, 2, 3, 45) if f"day {days}." in request.text]


def test_with_no_model_review_and_status_count_what_none_has_read(kb, history):
    for command in ("review", "review", "status"):
        output = kb(command).output
        assert "4 requests" in output
        assert "kb config model own" in output
    history.configure("model", "ollama:llama3.2")
    status = json.loads(kb("status", "--json").stdout)
    assert (status["unread_by_model"], status["unreviewed_runs"]) == (0, 4)


def test_requests_that_had_the_suggest_tool_or_are_ignored_are_not_counted(history, repo):
    connected_since(repo, claude=ago(2.5))
    history.configure("ignore_projects", "github.com/acme/p45")
    assert history.unread().requests == 1


def test_the_first_review_on_a_terminal_offers_the_last_thirty_days(kb, on_terminal, server):
    output = kb("review", stdin="\n").output
    assert "The last 30 days have 3 requests" in output
    assert server.url.removeprefix("http://") in output
    assert "tokens and US$0.00" in output
    assert days_sent(server) == [1, 2, 3]
    assert "30 days" not in kb("review").output


def test_a_no_reads_one_brief_and_is_remembered(kb, on_terminal, server):
    kb("review", stdin="n\n")
    assert "30 days" not in kb("review").output
    assert days_sent(server) == [1, 2]


@pytest.mark.parametrize("option", ["--yes", "--json"])
def test_nothing_is_offered_where_nobody_is_asked(kb, on_terminal, server, option):
    assert "30 days" not in kb("review", option).output
    assert days_sent(server) == [1]


def test_it_goes_on_after_control_c_without_asking_or_paying_again(kb, on_terminal, history, server):
    def press_control_c(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        history.review_backlog(history.backlog(), press_control_c)
    assert "Read them all?" not in kb("review").output
    assert days_sent(server) == [1, 2, 3]


def test_a_yes_does_not_hold_for_another_model(kb, on_terminal, history, server):
    server.script(Answer(status=500), proposes())
    kb("review", stdin="y\n", code=1)
    history.configure("model", "ollama:llama3.2")
    assert "Read them all?" in kb("review", stdin="n\n").output


@pytest.mark.parametrize(
    ("setting", "value"), [("daily_reviews", 1), ("daily_cost_limit", 0.004), ("cost_limit", 0.004)]
)
def test_every_bound_stops_it(kb, on_terminal, history, server, setting, value):
    history.configure(setting, value)
    server.script(proposes(tokens=(15_000, 60)))
    assert setting in kb("review", stdin="y\n", code=1).output
    assert days_sent(server) == [1]
