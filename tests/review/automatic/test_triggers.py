import json
import time

import pytest

from kb.review.automatic import schedule
from tests.helpers import HARBOR, connected_since
from tests.hook.client import OTHER_PREFERENCE, PREFERENCE, ago
from tests.review.models.server import Answer, ScriptedServer

pytestmark = pytest.mark.usefixtures("only_system_tools")

LOOK = {"name": "bash", "input": "ls"}
FAILURE = {"name": "bash", "input": "make", "ok": False, "output": "no rule"}
CHORE = "Rename the helper."


@pytest.fixture
def model(knowledge, monkeypatch):
    """A paid reviewer."""
    with ScriptedServer() as server:
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)
        knowledge.configure("model", "openai:gpt-4o-mini")
        knowledge.configure("cost_limit", 0.05)
        yield server


def turn(knowledge, request=CHORE, **fields):
    return knowledge.record({"request": request, "project": HARBOR, "answer": "Done.", **fields})


def let_pass(monkeypatch, seconds):
    later = time.time() + seconds
    monkeypatch.setattr(time, "time", lambda: later)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"tools": [LOOK] * 10}, "used 10 tools"),
        ({"tools": [FAILURE, LOOK]}, "failed tool"),
        ({"request": PREFERENCE}, "corrected or instructed"),
        ({"request": PREFERENCE, "status": "interrupted"}, "corrected or instructed"),
    ],
)
def test_a_turn_that_qualifies_is_reviewed_and_status_says_why(knowledge, fields, reason):
    turn(knowledge, **fields)
    assert knowledge.review_automatically().status == "completed"
    assert reason in knowledge.automatic_status().reason
    assert knowledge.reviews()[0].automatic


@pytest.mark.parametrize(
    "fields",
    [
        {"tools": [LOOK] * 9},
        {"tools": [LOOK] * 10, "status": "interrupted"},
        {"tools": [FAILURE], "status": "failed"},
        {"tools": [{**FAILURE, "stopped": True}]},
    ],
)
def test_other_turns_start_no_review(knowledge, fields):
    turn(knowledge, **fields)
    result = knowledge.review_automatically()
    assert (result.status, knowledge.reviews()) == ("skipped", [])
    assert result.message == knowledge.automatic_status().reason
    assert "No turn qualifies" in result.message


def test_the_fifteenth_turn_shows_a_model_the_recent_ones(knowledge, model):
    knowledge.configure("cooldown", 0)
    for number in range(14):
        turn(knowledge, f"Rename helper{number}x.")
    assert knowledge.review_automatically().status == "skipped"
    turn(knowledge, "Rename helper14x.")
    assert knowledge.review_automatically().reviewed_runs == 15
    assert all(f"helper{number}x" in model.requests[0].text for number in range(15))
    turn(knowledge)
    assert knowledge.review_automatically().status == "skipped"


def test_each_number_is_a_setting(knowledge):
    for key, value in {"min_tools": 2, "turn_interval": 2, "cooldown": 0}.items():
        knowledge.configure(key, value)
    turn(knowledge, tools=[LOOK] * 2)
    assert knowledge.review_automatically().reviewed_runs == 1
    turn(knowledge)
    turn(knowledge)
    assert knowledge.review_automatically().reviewed_runs == 2


def test_a_run_that_qualifies_in_the_cooldown_is_reviewed_after_it(knowledge, model, monkeypatch):
    turn(knowledge, PREFERENCE)
    knowledge.review_automatically()
    turn(knowledge, OTHER_PREFERENCE)
    assert "10 minutes for the cooldown" in knowledge.review_automatically().message
    assert "Reviewed 1 run" in knowledge.automatic_status().last_review
    let_pass(monkeypatch, 601)
    assert knowledge.review_automatically().reviewed_runs == 1


def test_the_built_in_reviewer_has_no_cooldown(knowledge):
    for request in (PREFERENCE, OTHER_PREFERENCE):
        turn(knowledge, request)
        assert len(knowledge.review_automatically().candidates) == 1


def test_a_clock_that_is_put_back_does_not_stop_reviews(knowledge, model, monkeypatch):
    turn(knowledge, PREFERENCE)
    knowledge.review_automatically()
    turn(knowledge, OTHER_PREFERENCE)
    let_pass(monkeypatch, -86400)
    assert knowledge.review_automatically().reviewed_runs == 1


def test_the_off_switch_and_ignored_projects_stop_reviews(knowledge):
    turn(knowledge, PREFERENCE)
    knowledge.configure("auto_review", False)
    assert "are off" in knowledge.review_automatically().message
    knowledge.configure("auto_review", True)
    knowledge.configure("ignore_projects", f"https://{HARBOR}.git")
    assert knowledge.review_automatically().status == "skipped"
    knowledge.configure("ignore_projects", None)
    assert knowledge.review_automatically().candidates


def test_a_model_never_gets_what_finished_before_that_client_was_connected(knowledge, model):
    knowledge.configure("cooldown", 0)
    connected_since(knowledge.path, claude=ago(days=5), codex=ago(days=1))
    turn(knowledge, f"{PREFERENCE} aardvark", agent="claude-code", finished_at=ago(days=6))
    turn(knowledge, f"{PREFERENCE} aardvark", agent="codex", finished_at=ago(days=2))
    turn(knowledge, f"{PREFERENCE} aardvark", agent="gemini", finished_at=ago(hours=1))
    assert (knowledge.review_automatically().status, model.requests) == ("skipped", [])
    turn(knowledge, OTHER_PREFERENCE, agent="claude-code", finished_at=ago(days=2))
    assert knowledge.review_automatically().reviewed_runs == 1
    assert "aardvark" not in model.requests[0].text


def test_a_model_gets_the_qualifying_run_however_many_follow_it(knowledge, model):
    turn(knowledge, PREFERENCE, finished_at=ago(hours=1))
    for _ in range(20):
        turn(knowledge)
    turn(knowledge, project="github.com/acme/other")
    knowledge.review_automatically()
    assert PREFERENCE in model.requests[0].text


def test_history_gets_one_free_look_and_after_what_is_new(knowledge):
    knowledge.configure("cooldown", 0)
    connected_since(knowledge.path, claude=ago(days=1))
    rules = (
        "squash merges",
        "pin base images",
        "sort imports",
        "sign release tags",
        "vendor fonts",
        "gzip backups",
    )
    for rule in rules:
        turn(knowledge, f"From now on, always {rule} in this repo.", finished_at=ago(days=9))
    turn(knowledge, PREFERENCE, agent="claude-code")
    assert [len(knowledge.review_automatically().candidates) for _ in range(3)] == [1, 4, 0]
    assert len(knowledge.review().candidates) == 2


def test_a_failing_model_is_not_asked_at_every_turn(knowledge, model):
    model.script(Answer(status=500))
    turn(knowledge, PREFERENCE)
    assert knowledge.review_automatically().failed
    assert "could not be asked" in knowledge.automatic_status().reason
    asked = len(model.requests)
    assert (knowledge.review_automatically().status, len(model.requests)) == ("skipped", asked)


def test_the_command_line_applies_the_same_rules(kb, knowledge, model):
    knowledge.configure("model", None)
    turn(knowledge)
    assert json.loads(kb("review", "--auto", "--json").stdout)["status"] == "skipped"
    assert "No turn qualifies" in kb("status").stdout
    turn(knowledge, PREFERENCE)
    result = json.loads(kb("review", "--auto", "--model", "openai:gpt-4o-mini", "--json").stdout)
    assert (result["status"], result["reviewed_runs"], len(model.requests)) == ("completed", 2, 1)
    assert "because you corrected or instructed an agent" in kb("status").stdout


def test_the_last_turns_are_read_once_their_session_has_gone_quiet(knowledge, model, monkeypatch):
    turn(knowledge, session="s1", finished_at=ago(hours=1))
    turn(knowledge, "Rename the other.", session="s1", finished_at=ago(minutes=5))
    waiting = schedule.review_if_due(knowledge.repository, knowledge.settings, knowledge.queue)
    assert (model.requests, round(waiting.due_in / 60)) == ([], 15)
    let_pass(monkeypatch, 16 * 60)
    assert knowledge.review_automatically().reviewed_runs == 2


def reply(knowledge, request="no, pnpm", session="s1", **fields):
    turn(knowledge, "Install the dependencies.", session=session, tools=[LOOK], finished_at=ago(minutes=1))
    turn(knowledge, request, session=session, **fields)


def test_a_reply_to_an_agents_work_waits_only_for_the_short_cooldown(knowledge, model, monkeypatch):
    turn(knowledge, tools=[LOOK] * 10)
    knowledge.review_automatically()
    reply(knowledge)
    assert "seconds for the cooldown" in knowledge.review_automatically().message
    let_pass(monkeypatch, 31)
    assert knowledge.review_automatically().reviewed_runs == 2
    assert "no, pnpm" in model.requests[1].text
    assert "you replied to an agent's work" in knowledge.automatic_status().reason


@pytest.mark.parametrize("fields", [{"request": "continue"}, {"headless": True}])
def test_one_word_or_a_programs_prompt_is_no_reply(knowledge, model, fields):
    reply(knowledge, **fields)
    assert (knowledge.review_automatically().status, model.requests) == ("skipped", [])


def test_replies_take_half_of_the_daily_cap_and_later_reviews_are_spread_out(knowledge, model, monkeypatch):
    knowledge.configure("daily_reviews", 4)
    knowledge.configure("reply_cooldown", 0)
    for number in range(3):
        reply(knowledge, f"no, tool{number}", session=f"s{number}")
        knowledge.review_automatically()
    assert len(model.requests) == 2
    turn(knowledge, PREFERENCE)
    let_pass(monkeypatch, 601)
    assert knowledge.review_automatically().reviewed_runs == 3
    turn(knowledge, OTHER_PREFERENCE)
    assert "20 minutes for the cooldown" in knowledge.review_automatically().message


def test_many_short_sessions_are_read_together_and_leave_most_of_the_cap(knowledge, model):
    knowledge.configure("daily_reviews", 8)
    knowledge.configure("cooldown", 0)
    for number in range(12):
        turn(knowledge, f"Rename helper{number}x.", session=f"s{number}", finished_at=ago(hours=1))
        knowledge.review_automatically()
    assert (len(model.requests), sum(each.text.count("Rename helper") for each in model.requests)) == (4, 12)
