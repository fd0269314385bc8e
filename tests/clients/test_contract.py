"""What every client in the registry must do. A new one needs a line in LOGS, and recorded payloads."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from kb.clients.readers.reader import reader_of
from kb.clients.registry import NAMES, PROJECT_SKILLS, client_named
from kb.hook.payloads import read_event
from tests.helpers import write
from tests.logs.samples import FIXTURES, copy, records_of

pytestmark = [pytest.mark.usefixtures("only_system_tools"), pytest.mark.parametrize("name", NAMES)]

# A recorded session, and where the client would have kept it.
LOGS = {
    "claude": ("claude/session.jsonl", ".claude/projects/-srv-harbor/1.jsonl"),
    "codex": ("codex/session.jsonl", ".codex/sessions/2026/12/31/rollout-1.jsonl"),
    "gemini": ("gemini/chats/session.jsonl", ".gemini/tmp/harbor/chats/session-1.jsonl"),
    "opencode": ("opencode/session.json", ".local/share/opencode/opencode.db"),
    "copilot": ("copilot/session.jsonl", ".copilot/session-state/1/events.jsonl"),
    "pi": ("pi/session.jsonl", ".pi/agent/sessions/--srv-harbor--/1.jsonl"),
    # Cursor's log and payloads are written from its documentation and public logs.
    "cursor": ("cursor/session.jsonl", ".cursor/projects/srv-harbor/agent-transcripts/1/1.jsonl"),
}
# For those that read context only from the top of a reply.
CONTEXT_KEYS = {"copilot": "additionalContext", "cursor": "additional_context"}
NOTE = "Keep answers short."


def save_as_database(export, path):
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript("""
            CREATE TABLE session (id, parent_id, directory, time_created, time_updated);
            CREATE TABLE message (id, session_id, time_created, time_updated, data);
            CREATE TABLE part (id, message_id, data)""")
        session = export["info"]
        db.execute("INSERT INTO session VALUES (?, NULL, ?, 1, 1)", (session["id"], session["directory"]))
        for number, message in enumerate(export["messages"]):
            info = message["info"]
            db.execute(
                "INSERT INTO message VALUES (?, ?, ?, 1, ?)",
                (info["id"], session["id"], number, json.dumps(info)),
            )
            parts = [(part["id"], info["id"], json.dumps(part)) for part in message["parts"]]
            db.executemany("INSERT INTO part VALUES (?, ?, ?)", parts)


def payloads_of(name):
    lines = (FIXTURES.parent / f"payloads/{name}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def first_payload(name, kind, folder):
    events = client_named(name).events
    payload = next(each for each in payloads_of(name) if events.get(each["hook_event_name"]) == kind)
    return json.dumps(payload | {"cwd": str(folder), "workspace_roots": [str(folder)], "session_id": "s1"})


def files_in(home):
    outside_kb = (path for path in home.rglob("*") if not path.is_relative_to(home / "kb"))
    return {path: path.is_file() and path.read_bytes() for path in outside_kb}


def test_its_log_is_found_and_read(name, opened, home):
    fixture, place = LOGS[name]
    if place.endswith(".db"):
        save_as_database(records_of(fixture)[0], home / place)
    else:
        copy(fixture, home / place)
    report = opened.ingest()
    runs = [opened.run(id) for id in report.run_ids]
    assert not report.problems
    assert {run.agent for run in runs} == {client_named(name).agent}
    assert any(run.request and run.answer and run.tools for run in runs)
    assert opened.ingest().added == 0


def test_no_other_client_takes_its_records_for_its_own(name):
    others = [reader_of(other) for other in NAMES if other != name]
    records = records_of(LOGS[name][0])
    assert any(map(reader_of(name).recognises, records))
    assert not any(reader.recognises(record) for record in records for reader in others)


def test_connecting_twice_changes_nothing_and_disconnecting_restores_every_byte(name, kb, repo, home):
    write(repo / "skills/release/SKILL.md", "---\nname: release\ndescription: Cut a release.\n---\nTag it.\n")
    without = files_in(home)
    kb("connect", name, "--yes")
    connected = files_in(home)
    assert any(path.is_relative_to(client_named(name).folder()) for path in connected)
    assert (client_named(name).skills_folder() / "release/SKILL.md").is_file()
    kb("connect", name, "--yes")
    assert files_in(home) == connected
    kb("disconnect", name, "--yes")
    assert files_in(home) == without


def test_status_notices_when_its_hooks_are_gone(name, kb, repo):
    kb("connect", name, "--yes")
    assert "removed or replaced" not in kb("status", code=None).output
    (connection,) = json.loads((repo / ".git/kb/connections.json").read_text())
    os.remove(connection["hook_file"])
    assert "removed or replaced" in kb("status", code=None).output


def test_its_recorded_payloads_parse(name):
    client = client_named(name)
    events = [read_event(client, json.dumps(payload).encode()) for payload in payloads_of(name)]
    events = [event for event in events if event]
    assert {event.kind for event in events} >= {"start", "prompt", "turn end"}
    assert all(Path(event.folder).is_relative_to("/srv/harbor") for event in events)
    assert all(event.session for event in events if event.kind != "start")
    assert any(event.prompt for event in events)


def test_a_session_gets_its_notes_once_from_a_hook_that_loads_only_its_own_client(name, repo, project):
    write(repo / "profile/short.md", NOTE)
    replies, loaded = [], set()
    for kind in ("start", "prompt"):
        payload = first_payload(name, kind, project)
        command = [sys.executable, "-v", "-m", "kb", "hook", name]
        done = subprocess.run(command, input=payload, capture_output=True, text=True, check=True)
        loaded |= {line.split("'")[1] for line in done.stderr.splitlines() if line.startswith("import '")}
        if done.stdout:
            replies.append((json.loads(payload)["hook_event_name"], json.loads(done.stdout)))

    ((event, reply),) = replies
    # Codex rejects a reply with any other key.
    assert reply.keys() == {CONTEXT_KEYS.get(name, "hookSpecificOutput")}
    if name in CONTEXT_KEYS:
        assert reply[CONTEXT_KEYS[name]].count(NOTE) == 1
    else:
        assert reply["hookSpecificOutput"]["hookEventName"] == event
        assert reply["hookSpecificOutput"]["additionalContext"].count(NOTE) == 1
    parts = {module.removeprefix("kb.clients.") for module in loaded if module.startswith("kb.clients.")}
    assert {part.partition(".")[0] for part in parts} & set(NAMES) == {name}
    assert not parts & {f"{name}.log", f"{name}.settings", f"{name}.reviewer"}


def test_a_projects_skills_are_linked_where_it_looks(name, kb, repo, project):
    kb("connect", name, "--yes")
    skill = "---\nname: berth\ndescription: Plan a berth.\nmetadata:\n  scope: github.com/acme/harbor\n---\nPlan it.\n"
    write(repo / "skills/berth/SKILL.md", skill)
    kb("hook", name, stdin=first_payload(name, "start", project))
    assert (project / PROJECT_SKILLS[name] / "berth/SKILL.md").is_file()


def test_its_shell_is_named_in_the_history(name, knowledge, propose, monkeypatch):
    variable, agent = next(iter(client_named(name).shell_markers.items()))
    candidate = propose(NOTE)
    monkeypatch.setenv(variable, "1")
    knowledge.accept(candidate.id)
    assert agent in [entry.agent_shell for entry in knowledge.log()]
