"""A run says where it came from, and whether a program may have written its request."""

import json
import sqlite3
from contextlib import closing

import pytest

from kb.clients.claude.gateways import note_gateway
from tests.clients.test_gemini_and_opencode_logs import DONE, export_of, user
from tests.logs.samples import claude_turn, codex_header, codex_turn, copy, write

NO_QUESTIONS = [{"permission": "question", "action": "deny", "pattern": "*"}]


@pytest.mark.parametrize(
    ("marks", "headless"),
    [
        ({}, False),
        ({"entrypoint": "cli", "promptSource": "typed"}, False),
        ({"entrypoint": "claude-vscode", "promptSource": "sdk"}, False),
        ({"entrypoint": "sdk-ts", "origin": {"kind": "human"}}, False),
        ({"entrypoint": "sdk-cli", "promptSource": "sdk"}, True),
        ({"entrypoint": "sdk-py"}, True),
        ({"entrypoint": "claude-code-github-action"}, True),
    ],
)
def test_claude_code_through_an_sdk_is_headless(read, marks, headless):
    assert [run.headless for run in read(claude_turn("Build", **marks))] == [headless]


@pytest.mark.parametrize(
    ("marks", "headless"),
    [
        ({"originator": "codex-tui", "source": "cli"}, False),
        ({"originator": "Codex Desktop", "source": "vscode"}, False),
        ({"originator": "codex_exec", "source": "exec"}, True),
        ({"originator": "codex_sdk_ts"}, True),
        ({"source": "vscode", "thread_source": "automation"}, True),
    ],
)
def test_codex_exec_and_its_sdk_are_headless(read, marks, headless):
    (run,) = read([codex_header(model_provider="azure", **marks), *codex_turn("Build")])
    assert (run.headless, run.provider) == (headless, "azure")


@pytest.mark.parametrize(("permission", "headless"), [(None, False), (NO_QUESTIONS, True)])
def test_opencode_run_is_headless_in_an_export(read, permission, headless):
    log = export_of(user("Build"), DONE | {"info": DONE["info"] | {"providerID": "ollama"}})
    log[0]["info"]["permission"] = permission
    assert [(run.headless, run.provider) for run in read(log)] == [(headless, "ollama")]


def test_opencode_run_is_headless_in_the_database(opened, home):
    folder = home / ".local/share/opencode"
    folder.mkdir(parents=True)
    with closing(sqlite3.connect(folder / "opencode.db")) as db, db:
        db.execute("CREATE TABLE session (id, directory, parent_id, time_created, time_updated, permission)")
        db.execute("CREATE TABLE message (id, session_id, time_created, time_updated, data)")
        db.execute("CREATE TABLE part (id, message_id, data)")
        db.execute(
            "INSERT INTO session VALUES ('s', '/srv/harbor', NULL, 1, 1, ?)", [json.dumps(NO_QUESTIONS)]
        )
        for id, message in enumerate([user("Build"), DONE]):
            db.execute("INSERT INTO message VALUES (?, 's', ?, 1, ?)", [id, id, json.dumps(message["info"])])
            db.execute("INSERT INTO part VALUES (?, ?, ?)", [id, id, json.dumps(message["parts"][0])])
    opened.ingest()
    assert [(run.request, run.headless) for run in opened.runs()] == [("Build", True)]


@pytest.mark.parametrize(
    ("place", "fixture"),
    [
        ("projects/harbor/a.jsonl", "claude/session.jsonl"),
        ("sessions/2026/12/31/rollout-a.jsonl", "codex/session.jsonl"),
        ("archived_sessions/rollout-a.jsonl", "codex/session.jsonl"),
        ("tmp/harbor/chats/session-a.jsonl", "gemini/chats/session.jsonl"),
    ],
)
def test_a_run_learns_its_clients_folder_from_the_original_and_stays_reviewed(
    read, store, home, place, fixture
):
    copied = read(copy(fixture, home / "tmp/a.jsonl"))
    assert {run.client_folder for run in copied} == {""}
    store.stamp(copied, "model")
    assert {run.client_folder for run in read(copy(fixture, home / "own" / place))} == {str(home / "own")}
    assert store.count_unreviewed("model") == 0


def test_a_run_has_the_gateway_that_a_hook_saw_without_its_login(opened, state, tmp_path, monkeypatch):
    note_gateway(state.path.parent, "direct")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "https://me:word@Gate.test/v1/?key=1")
    note_gateway(state.path.parent, "gated")
    sessions = {"direct": "", "gated": "https://gate.test/v1", "unseen": None}
    opened.ingest(*(write(tmp_path / name, claude_turn("Build", sessionId=name)) for name in sessions))
    assert {run.session: run.gateway for run in opened.runs()} == sessions


def test_where_a_run_came_from_survives_kbs_own_format(kb):
    origin = {"headless": True, "client_folder": "/srv/own", "provider": "vertex", "gateway": ""}
    kb("init")
    kb("ingest", "-", stdin=json.dumps({"request": "Build", **origin}))
    (run,) = json.loads(kb("runs", "--json").stdout)
    assert origin.items() <= run.items()


def test_runs_that_an_earlier_kb_stored_learn_where_they_came_from(opened, state, store, home):
    write(home / ".claude/projects/harbor/a.jsonl", claude_turn("Build", entrypoint="sdk-py"))
    opened.ingest()
    store.stamp(opened.runs(), "model")
    state.db.execute("UPDATE logs SET cursor = json_remove(cursor, '$.edition')")
    state.db.execute("UPDATE runs SET body = json_remove(body, '$[13]', '$[12]', '$[11]', '$[10]')")
    assert [run.headless for run in opened.runs()] == [False]

    assert opened.ingest().files == 1
    assert [run.headless for run in opened.runs()] == [True]
    assert (opened.ingest().files, store.count_unreviewed("model")) == (0, 0)
