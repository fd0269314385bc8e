"""Logs that the four clients wrote while a scripted model played the same sessions."""

import pytest

from kb.runs.tools import changes_files, is_shell
from tests.logs.samples import FIXTURES

SESSIONS = [
    ("claude/session.jsonl", "claude-code"),
    ("codex/session.jsonl", "codex"),
    ("codex/direct.jsonl", "codex"),
    ("gemini/chats/session.jsonl", "gemini"),
    ("opencode/session.json", "opencode"),
]
EDGES = ["claude/edge.jsonl", "codex/edge.jsonl", "gemini/chats/edge.jsonl", "opencode/edge.json"]


@pytest.mark.parametrize(("log", "agent"), SESSIONS)
def test_every_client_gives_the_same_five_runs(read, log, agent):
    tests, preference, release, tides, thanks = runs = read(FIXTURES / log)

    assert {(run.agent, run.status, run.folder, run.after_stop) for run in runs} == {
        (agent, "completed", "/srv/harbor", False)
    }
    assert tests.request == "Run the tests and tell me if they pass."
    assert [(tool.input, tool.ok) for tool in tests.tools] == [
        ("npm test", False),
        ("ls . web", True),
        ("cd web && npm test", True),
    ]
    assert all(map(is_shell, tests.tools))
    assert "ENOENT" in tests.tools[0].output
    assert preference.request.startswith("From now on, always write commit messages")
    assert (tests.previous, preference.previous) == ("", tests.answer)
    assert [tool.ok for tool in release.tools] == [True] * 11
    assert [tool.ok for tool in tides.tools] == [False, True]
    assert (thanks.request, thanks.answer) == ("Thanks.", "You're welcome.")
    assert all(run.finished_at.startswith("2026-12-31T08:") and run.session for run in runs)


@pytest.mark.parametrize("log", EDGES)
def test_interruptions_denials_and_api_errors_are_told_apart(read, log):
    runs = {run.request: run for run in read(FIXTURES / log)}

    for request, command in (
        ("Wait for the build.", "sh scripts/slow-build.sh"),
        ("Delete the changelog.", "rm CHANGELOG.md"),
    ):
        assert (runs[request].status, runs[request].after_stop) == ("interrupted", True)
        assert [(tool.input, tool.ok, tool.stopped) for tool in runs[request].tools] == [
            (command, False, True)
        ]
    assert (runs["Provoke an API error."].status, runs["Provoke an API error."].answer) == ("failed", "")
    assert runs["Delegate the count."].answer == "Delegated."


@pytest.mark.parametrize(
    ("log", "requests"),
    [
        (
            "claude/edge.jsonl",
            "the crew|Use your release skill.|now|Read the missing file, then @README.md please.|"
            "Wait for the build.|Delete the changelog.|"
            "Delete the changelog, second try.\n\nNo, never delete the changelog.|"
            "Take a short nap.\n\nAlso, always use tabs in Makefiles.|"
            "Delegate the count.|Provoke an API error.|Say hello.",
        ),
        (
            "codex/edge.jsonl",
            "Use $release now.|Patch the readme.|Wait for the build.|Delete the changelog.|"
            "Take a short nap.\n\nAlso, always use tabs in Makefiles.|"
            "Delegate the count.|Provoke an API error.|Say hello.",
        ),
        (
            "gemini/chats/edge.jsonl",
            "the crew|Read the missing file, then @README.md please.|Wait for the build.|"
            "Delete the changelog.|Delegate the count.|Provoke an API error.|Say hello.",
        ),
        ("gemini/chats/headless.jsonl", "Search kb|Thanks."),
    ],
)
def test_requests_are_exactly_what_the_person_typed(read, tmp_path, log, requests):
    # A fresh copy, so that Claude's last prompt, which has no answer, still counts as in progress.
    (tmp_path / "log").write_bytes((FIXTURES / log).read_bytes())
    assert [run.request for run in read(tmp_path / "log")] == requests.split("|")


@pytest.mark.parametrize(
    "log",
    [
        "claude/subagent.jsonl",
        "codex/subagent.jsonl",
        "gemini/chats/subagent.jsonl",
        "opencode/subagent.json",
    ],
)
def test_a_subagents_log_gives_no_run(read, log):
    assert read(FIXTURES / log) == []


@pytest.mark.parametrize(
    ("parent", "fork"),
    [
        ("claude/resumed.jsonl", "claude/fork.jsonl"),
        ("codex/direct.jsonl", "codex/fork.jsonl"),
        ("opencode/edge.json", "opencode/fork.json"),
    ],
)
def test_a_fork_adds_only_its_own_turn(opened, read, store, parent, fork):
    before = read(FIXTURES / parent)
    store.stamp(before, "model")
    read(FIXTURES / fork)

    assert len(opened.runs()) == len(before) + 1
    assert store.count_unreviewed("model") == 1
    assert [opened.run(run.id) for run in before] == before


def test_a_denial_by_settings_is_not_the_persons(read):
    run = read(FIXTURES / "claude/resumed.jsonl")[1]
    assert (run.tools[0].stopped, run.after_stop, run.status) == (True, False, "completed")


def test_a_command_knows_the_folder_that_the_agent_had_moved_to(read):
    release = read(FIXTURES / "claude/session.jsonl")[2]
    assert [tool.folder for tool in release.tools[:2]] == ["web", ""]


def test_a_patch_that_fails_inside_a_script_is_seen(read):
    failed, worked = read(FIXTURES / "codex/edge.jsonl")[1].tools
    assert (failed.input, failed.ok, worked.input, worked.ok) == (
        "README.md",
        False,
        "/srv/harbor/README.md",
        True,
    )
    assert changes_files(failed) and changes_files(worked)
