"""From the end of a turn to a candidate, with no command run."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.helpers import HARBOR, all_local_state, make_project, write
from tests.hook.client import (
    OTHER_PREFERENCE,
    PREFERENCE,
    ago,
    claude_log,
    end_turn,
    eventually,
    fire,
    hook,
    settle,
    start,
    worker_held_back,
    workers,
)
from tests.logs import samples
from tests.review.models.server import ScriptedServer

pytestmark = pytest.mark.usefixtures("only_system_tools")

PAYLOADS = Path(__file__).parents[1] / "fixtures/payloads"
RECORDED_LOGS = {
    "claude": "claude/session.jsonl",
    "codex": "codex/session.jsonl",
    "gemini": "gemini/chats/session.jsonl",
}


@pytest.fixture(autouse=True)
def connected(kb, repo):
    kb("connect", "claude", "--yes")


@pytest.fixture
def model(knowledge, monkeypatch):
    """A paid reviewer, which alone has a cooldown."""
    with ScriptedServer() as server:
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)
        knowledge.configure("model", "openai:gpt-4o-mini")
        knowledge.configure("cost_limit", 0.05)
        yield server


def lessons(knowledge):
    return " ".join(candidate.content for candidate in knowledge.candidates())


@pytest.mark.parametrize("client", RECORDED_LOGS)
def test_a_recorded_session_becomes_candidates(knowledge, repo, home, project, client):
    def moved(text):
        return text.replace("/home/dev", str(home)).replace("/srv/harbor", str(project))

    knowledge.configure("cooldown", 0)
    payloads = moved((PAYLOADS / f"{client}.jsonl").read_text()).splitlines()
    log = Path(json.loads(payloads[0])["transcript_path"])
    log.parent.mkdir(parents=True)
    write(home / ".gemini/tmp/harbor/.project_root", str(project))
    log.write_text(moved((samples.FIXTURES / RECORDED_LOGS[client]).read_text()))
    for payload in payloads:
        assert hook(client, payload).stderr == ""
    eventually(lambda: "imperative mood" in lessons(knowledge))
    assert len(knowledge.runs()) >= 4
    assert not knowledge.automatic_status().failures


def test_a_correction_today_is_known_in_another_clone_tomorrow(kb, knowledge, repo, project, home):
    assert end_turn(project, "From now on, always use pnpm in this repo.") == {}
    settle(repo)
    knowledge.accept(knowledge.candidates()[0].id)
    kb("connect", "codex", "--yes")
    assert "pnpm" in start(make_project(home / "clone", "git@github.com:acme/harbor.git"), "codex")


def test_the_worker_waits_for_an_answer_that_reaches_the_log_late(knowledge, repo, project, home):
    asked, answer = samples.claude_turn(PREFERENCE, cwd=str(project), timestamp=ago())
    log = samples.write(home / "late.jsonl", [asked])
    fire("claude", "Stop", project, transcript_path=str(log))
    eventually(lambda: knowledge.repository.state.db.execute("SELECT 1 FROM logs").fetchone())
    samples.append(log, [answer])
    settle(repo)
    assert [(run.status, run.answer) for run in knowledge.runs()] == [("completed", "Done.")]
    assert "imperative" in lessons(knowledge)


def test_a_turn_that_fired_no_hook_is_swept_up_but_no_other_clients(knowledge, repo, project, home):
    claude_log(project, PREFERENCE, session="closed-terminal")
    turn = [samples.codex_header(cwd=str(project)), *samples.codex_turn(OTHER_PREFERENCE)]
    samples.write(home / ".codex/sessions/2026/rollout-1.jsonl", turn)
    start(project)
    settle(repo)
    assert [run.request for run in knowledge.runs()] == [PREFERENCE]


def test_a_turn_in_the_cooldown_is_reviewed_with_no_further_hook(knowledge, repo, project, model):
    end_turn(project, PREFERENCE)
    settle(repo)
    end_turn(project, OTHER_PREFERENCE)
    eventually(lambda: "cooldown" in knowledge.automatic_status().reason)
    assert len(model.requests) == 1
    elapsed = time.time() - knowledge.repository.state.get("automatic_review_started")
    knowledge.configure("cooldown", elapsed + 2)
    settle(repo)
    assert "Makefiles" in model.requests[-1].text


def test_a_burst_of_turns_has_one_worker_and_loses_none(knowledge, repo, project):
    def end(number):
        end_turn(project, f"Rename helper {number}.", session=f"s{number}")
        return len(workers(repo))

    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(end, range(12))) == 1
    settle(repo)
    assert len(knowledge.runs()) == 12


def test_the_queue_holds_nothing_that_was_said_and_one_job_for_a_log(repo, project):
    with worker_held_back(repo) as take_jobs:
        for _ in range(3):
            end_turn(project, PREFERENCE, prompt="aardvark", last_assistant_message="aardvark")
        assert b"aardvark" not in all_local_state(repo)
        assert len(take_jobs()) == 1


@pytest.mark.parametrize(("key", "value"), [("auto_review", False), ("ignore_projects", HARBOR)])
def test_nothing_is_read_when_switched_off_or_ignored(knowledge, repo, project, key, value):
    knowledge.configure(key, value)
    end_turn(project, PREFERENCE)
    settle(repo)
    assert (knowledge.runs(), knowledge.candidates()) == ([], [])


def test_connecting_spends_nothing_on_history_even_in_a_resumed_session(repo, project, model):
    for session in ("old", "resumed"):
        claude_log(project, f"{OTHER_PREFERENCE} aardvark", session, at=ago(minutes=3))
    end_turn(project, PREFERENCE, session="resumed")
    settle(repo)
    assert [(PREFERENCE in each.text, "Makefiles" in each.text) for each in model.requests] == [(True, False)]


def test_a_missing_log_shows_in_status_unless_nothing_was_typed(knowledge, repo, project, home):
    def failures():
        settle(repo)
        return knowledge.automatic_status().failures

    fire("claude", "SessionEnd", project, transcript_path=str(home / "gone.jsonl"))
    assert failures() == []
    fire("claude", "Stop", project, transcript_path=str(home / "gone.jsonl"))
    assert "gone.jsonl is missing" in failures()[0]


def test_a_sleeping_worker_ends_when_its_repository_is_deleted(knowledge, repo, project, model):
    knowledge.record({"request": PREFERENCE})
    knowledge.review_automatically()
    end_turn(project, OTHER_PREFERENCE)
    eventually(lambda: knowledge.repository.state.get("worker_pruned"))
    assert workers(repo)
    repo.rename(repo.with_name("trash"))
    eventually(lambda: not workers(repo))
    assert not repo.exists()


def test_the_last_turns_are_read_when_their_session_ends(knowledge, repo, project):
    log = claude_log(project, "Rename the helper.")
    fire(
        "claude",
        "SessionEnd",
        project,
        {"ANTHROPIC_BASE_URL": "http://localhost:9"},
        transcript_path=str(log),
    )
    settle(repo)
    assert "a session ended" in knowledge.automatic_status().last_review
    assert [run.gateway for run in knowledge.runs()] == ["http://localhost:9"]
