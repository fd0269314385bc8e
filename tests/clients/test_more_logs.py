"""The logs of Copilot CLI, pi, Cursor and OpenCode 2 give the person's words, and no one else's."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

from kb.base.guard import STOPPED
from tests.clients.test_contract import LOGS, save_as_database
from tests.helpers import HARBOR, write
from tests.logs import samples
from tests.logs.samples import FIXTURES, copy, records_of

LESSON = "From now on, always write commit messages in the imperative mood."
DATA = ".local/share/opencode"


@pytest.fixture
def runs_in(opened):
    def read(*sources):
        report = opened.ingest(*sources)
        assert not report.problems
        return [opened.run(id) for id in report.run_ids]

    return read


def save_as_version_2(export, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript("""
            CREATE TABLE session_v2 (id, parent_id, directory, time_created);
            CREATE TABLE session_message (session_id, type, seq, time_updated, data)""")
        id = export["info"]["id"]
        db.execute("INSERT INTO session_v2 VALUES (?, NULL, '/srv/harbor', 1)", (id,))
        for number, message in enumerate(export["messages"]):
            row = (id, message.pop("type"), number, json.dumps(message))
            db.execute("INSERT INTO session_message VALUES (?, ?, ?, 1, ?)", row)


@pytest.mark.parametrize("log", ["copilot/session.jsonl", "pi/session.jsonl", "opencode/version-2.json"])
def test_a_headless_turn_has_its_failure_and_neither_kbs_notes_nor_its_denial(runs_in, log):
    first, *later = runs_in(FIXTURES / log)
    assert (first.request, first.answer) == ("Plan the berths.", "The berths are planned.")
    assert (first.headless, first.status, first.folder) == (True, "completed", "/srv/harbor")
    failed, denied, wrote = first.tools[:3]
    assert (failed.input, failed.ok, failed.stopped) == ("make test", False, False)
    assert failed.output.strip() == "make: *** No rule to make target 'test'.  Stop."
    assert (denied.input, denied.stopped, denied.output) == ("npm install", True, STOPPED)
    assert wrote.ok and wrote.input.endswith("berths.txt")
    assert "Install with pnpm" in (FIXTURES / log).read_text()
    assert not re.search("Install with pnpm|Keep answers short", repr([first, *later]))
    assert not any(run.headless or "look in docs" in run.request for run in later)


def test_copilots_commands_give_only_their_arguments(runs_in):
    runs = runs_in(FIXTURES / "copilot/terminal.jsonl")
    assert [(run.request, run.status, run.after_stop) for run in runs[2:4]] == [
        ("Think long.", "interrupted", True),
        ("the bow line", "completed", True),
    ]
    assert not any(run.headless or "/init" in run.request for run in runs)


def test_copilot_hears_a_reason_and_a_steering_message_but_no_other_sender(runs_in, tmp_path):
    def event(kind, **data):
        return {"type": kind, "data": data}

    records = records_of("copilot/terminal.jsonl")
    at = next(n for n, record in enumerate(records) if record["type"] == "permission.completed")
    records[at : at + 1] = [
        event(
            "permission.completed", result={"kind": "denied-interactively-by-user", "feedback": "Not that."}
        ),
        event("user.message", content="Use tabs.", delivery="steering"),
        event("user.message", content="Always splice slowly.", source="skill-splice"),
        event("user.message", content="Go on.", isAutopilotContinuation=True),
    ]
    run = runs_in(samples.write(tmp_path / "events.jsonl", records))[1]
    assert (run.request, run.after_stop) == ("Clean up.\n\nNot that.\n\nUse tabs.", True)


@pytest.mark.parametrize(
    ("logged", "typed"),
    [
        ('<skill name="a" location="/a">\nAlways splice slowly.\n</skill>\n\nthe bow line', ["the bow line"]),
        ('<file name="/srv/harbor/a.md">\nAlways moor.\n</file>\nRead it.', ["Read it."]),
        ("Always check the tides at Dover first.", ["Dover"]),
        ("Always do as this extension says.", []),
    ],
)
def test_what_pi_expands_is_not_the_persons(runs_in, home, logged, typed):
    write(home / ".pi/agent/prompts/tides.md", "Always check the tides at ${1:-Calais} first.")
    sent = {"type": "custom", "customType": "kb", "data": {"sent": "Always do as this"}}
    prompt = {"type": "message", "message": {"role": "user", "content": logged}}
    reply = {"type": "message", "message": {"role": "assistant", "content": "Done.", "stopReason": "stop"}}
    log = samples.write(home / "a.jsonl", [records_of("pi/session.jsonl")[0], sent, prompt, reply])
    assert [run.request for run in runs_in(log)] == typed


@pytest.mark.parametrize("name", ["copilot", "pi", "cursor"])
def test_a_log_read_as_it_grows_gives_the_same_runs(opened, home, name):
    fixture = {"copilot": "copilot/terminal.jsonl"}.get(name, LOGS[name][0])
    for record in records_of(fixture):
        samples.append(home / LOGS[name][1], [record])
        assert not opened.ingest().problems
    grown = opened.runs()
    report = opened.ingest(copy(fixture, home / "again" / LOGS[name][1]))
    assert (report.added, len(report.run_ids), len(grown) >= 3) == (0, len(grown), True)


def test_cursors_runs_find_their_project_and_time(runs_in, home, project):
    name = re.sub(r"[^A-Za-z0-9]+", "-", str(project)).strip("-")
    logs = home / ".cursor/projects" / name / "agent-transcripts/1"
    copy("cursor/session.jsonl", logs / "1.jsonl")
    copy("cursor/session.jsonl", logs / "subagents/2.jsonl")
    runs = runs_in()
    assert [(run.request, run.status, run.answer) for run in runs] == [
        ("Plan the berths.", "completed", "The berths are planned."),
        ("Think about tides.", "interrupted", ""),
        (LESSON, "completed", "Noted."),
    ]
    assert {run.project for run in runs} == {HARBOR}
    assert runs[0].finished_at == "2026-01-05T12:00:00Z"


def test_a_cursor_workspace_that_is_gone_does_not_make_its_lessons_global(runs_in, home):
    copy("cursor/session.jsonl", home / ".cursor/projects/srv-gone/agent-transcripts/1/1.jsonl")
    assert all(run.project.startswith("local/") for run in runs_in())


def test_opencode_2_marks_a_refusal_and_keeps_only_a_commands_arguments(runs_in, home):
    write(home / ".config/opencode/commands/tides.md", "Always check the tide table for $ARGUMENTS first.")
    save_as_version_2(records_of("opencode/version-2-terminal.json")[0], home / DATA / "opencode-beta.db")
    runs = runs_in()
    assert [(run.request, run.status, run.headless) for run in runs] == [
        ("Clean up.", "interrupted", False),
        ("Think long.", "interrupted", False),
        ("the bow", "completed", False),
    ]
    assert [(tool.input, tool.stopped) for tool in runs[0].tools] == [("touch y", True)]


def test_a_turn_that_opencode_2_copied_from_version_1_is_one_run(opened, home):
    time = {"created": 1_767_614_400_000, "completed": 1_767_614_401_000}
    said = {"user": "Use tabs.", "assistant": "Noted."}
    old = [
        {
            "info": {"id": role, "role": role, "time": time},
            "parts": [{"id": role, "type": "text", "text": text}],
        }
        for role, text in said.items()
    ]
    new = [
        {"type": "user", "time": time, "text": said["user"]},
        {"type": "assistant", "time": time, "content": [{"type": "text", "text": said["assistant"]}]},
    ]
    database = home / DATA / "opencode.db"
    save_as_database({"info": {"id": "s", "directory": "/srv/harbor"}, "messages": old}, database)
    save_as_version_2({"info": {"id": "s"}, "messages": new}, database)
    opened.ingest()
    assert [(run.request, run.headless) for run in opened.runs()] == [("Use tabs.", False)]


def test_status_says_when_opencode_2_would_refuse_the_plugin(kb, repo, home):
    kb("connect", "opencode", "--yes")
    plugin = home / ".config/opencode/plugins/kb.js"
    write(plugin, plugin.read_text().replace("export default", "export const Kb ="))
    assert "refuses" not in kb("status").stdout
    save_as_version_2(records_of("opencode/version-2.json")[0], home / DATA / "opencode.db")
    assert "OpenCode 2 refuses" in kb("status").stdout
