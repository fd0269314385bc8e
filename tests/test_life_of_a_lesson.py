"""One lesson from the first correction to its retirement, through the command line and the real hook."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.helpers import make_project, run_git, timestamp
from tests.hook.client import claude_log, context_of, hook, stop_workers

CORRECTIONS = (
    "Always use pnpm, never npm.",
    "always use pnpm, never npm",
    "Remember: always use pnpm, never npm!",
)


@pytest.fixture
def project(home, monkeypatch, tmp_path):
    folder = make_project(home / "harbor", files={"package.json": "{}\n", "pnpm-lock.yaml": "{}\n"})
    monkeypatch.chdir(folder)
    yield folder
    stop_workers(tmp_path)


def test_a_lesson_is_learned_helps_goes_stale_and_is_retired(repo, project, kb, git):
    def report(*command):
        return json.loads(kb(*command, "--json").stdout)

    def start(session):
        payload = {
            "hook_event_name": "SessionStart",
            "source": "startup",
            "session_id": session,
            "cwd": str(project),
        }
        return context_of(json.loads(hook("claude", json.dumps(payload)).stdout or "{}"))

    def say(request, session, minutes):
        kb(
            "ingest",
            claude_log(project, request, session, timestamp(datetime.now(UTC) + timedelta(minutes=minutes))),
        )

    # Repeated, and proposed once.
    for number, correction in enumerate(CORRECTIONS):
        say(correction, f"before-{number}", minutes=number - 10)
    kb("review")
    (candidate,) = report("candidates")
    assert len({each["run"] for each in candidate["evidence"]}) == 3
    assert "pnpm" not in start("too-early")

    # Accepted, and given.
    kb("accept", candidate["id"], "--yes")
    assert report("stats")["notes"][0]["trend"] == "too_few_runs"
    for session in ("monday", "tuesday"):
        assert "pnpm" in start(session)

    # No longer repeated.
    for number in range(12):
        say(f"Why is chart {number} empty?", ("monday", "tuesday")[number % 2], minutes=number + 1)
    (note,) = report("stats")["notes"]
    assert (note["before"], note["after"]) == ({"occurred": 3, "runs": 3}, {"occurred": 0, "runs": 12})
    assert (note["given"], note["trend"], note["flagged"]) == (2, "less_often", False)
    assert report("tidy")["candidates"] == []

    # Made stale by a change in the project.
    run_git(project, "mv", "pnpm-lock.yaml", "bun.lock")
    run_git(project, "commit", "-qm", "Move to Bun")
    assert "pnpm" not in start("wednesday")
    assert "pnpm-lock.yaml is gone" in kb("check", code=None).output

    # Retired, with its history kept.
    (removal,) = report("tidy")["candidates"]
    kb("accept", removal, "--yes")
    assert report("search") == report("stats")["notes"] == []
    retired, learned = git("log", "--format=%an", "--", candidate["path"]).splitlines()
    assert retired == "kb tidy"
    assert learned.startswith("claude")
    assert git("status", "--porcelain") == ""


def test_a_lesson_that_the_hook_gave_in_vain_is_flagged(repo, project, kb):
    kb("learn", CORRECTIONS[0], "--yes")
    payload = {
        "hook_event_name": "SessionStart",
        "source": "startup",
        "session_id": "monday",
        "cwd": str(project),
    }
    hook("claude", json.dumps(payload))
    for minutes, request in enumerate(("Add a date library", CORRECTIONS[1]), 1):
        kb(
            "ingest",
            claude_log(project, request, "monday", timestamp(datetime.now(UTC) + timedelta(minutes=minutes))),
        )
    assert "was given, and still repeated in 1 run" in kb("stats").stdout
