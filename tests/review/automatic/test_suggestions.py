"""Where no model reviews a client's runs, the working agent suggests the lessons."""

import time

import pytest

from kb import KbError, KnowledgeBase
from tests.helpers import HARBOR, all_local_state
from tests.hook.client import PREFERENCE, end_turn, settle, start

pytestmark = pytest.mark.usefixtures("only_system_tools")

SAID = "that file is generated, edit the spec instead"
LESSON = "Edit the spec, not the generated client."


@pytest.fixture
def agent(repo, project):
    with KnowledgeBase(project=str(project)) as opened:
        yield opened


def test_the_opening_asks_once_and_only_where_no_model_reads(kb, knowledge, project):
    kb("connect", "claude", "--yes")
    assert "`suggest`" in start(project)
    assert start(project, source="resume") == ""
    knowledge.configure("ignore_projects", HARBOR)
    assert start(project, session_id="ignored") == ""
    knowledge.configure("ignore_projects", None)
    knowledge.configure("model", "openai:gpt-4o-mini")
    assert start(project, session_id="read") == ""


def test_it_is_queued_at_the_end_of_the_turn_and_never_accepted(kb, agent, repo, project):
    kb("connect", "claude", "--yes")
    agent.configure("auto_accept", True)
    assert agent.suggest(SAID, SAID).candidates == []
    end_turn(project, f"Hm, {SAID}")
    settle(repo)
    assert [(each.status, each.evidence[0].quote) for each in agent.candidates("all")] == [
        ("awaiting_review", SAID)
    ]


@pytest.mark.parametrize(
    "run",
    [
        {"request": "Go on.", "answer": SAID, "tools": [{"name": "bash", "input": SAID, "output": SAID}]},
        {"request": SAID, "project": "github.com/acme/other"},
    ],
)
def test_words_that_the_person_did_not_type_here_give_nothing(agent, monkeypatch, run):
    agent.suggest(LESSON, SAID)
    agent.record(run)
    later = time.time() + 2 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    agent.review()
    assert agent.candidates("all") == []
    assert [drop.reason for drop in agent.reviews()[0].dropped] == ["quote_not_found"]


def test_a_correction_that_the_built_in_reviewer_finds_is_asked_about_once(agent):
    agent.suggest("Commit messages are imperative.", PREFERENCE)
    agent.record({"request": PREFERENCE})
    agent.review()
    assert len(agent.candidates()) == 1


def test_one_turn_gives_four_candidates_at_most(agent):
    agent.record({"request": SAID})
    for name in ("client", "models", "routes", "schema", "stubs"):
        agent.suggest(f"Never edit the {name} by hand.", SAID)
    assert len(agent.candidates()) == 4


def test_nothing_is_held_of_a_secret_or_an_ignored_project(agent, repo):
    with pytest.raises(KbError, match="secret"):
        agent.suggest(LESSON, "Use ghp_" + "a1B2c3" * 6)
    agent.configure("ignore_projects", HARBOR)
    with pytest.raises(KbError, match="not to learn"):
        agent.suggest(LESSON, SAID)
    assert LESSON.encode() not in all_local_state(repo)


def test_clearing_runs_takes_what_is_held(kb, agent, repo):
    agent.suggest(LESSON, SAID)
    kb("clear", "runs", "--yes")
    assert LESSON.encode() not in all_local_state(repo)
