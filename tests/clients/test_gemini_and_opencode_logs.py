import json
import sqlite3
from hashlib import sha256

import pytest

from kb.logs.ingest import ingest
from kb.store.projects.registry import Projects
from tests.logs.samples import FIXTURES, NOON, records_of


def test_an_old_gemini_chat_is_read_and_placed_by_its_folders_hash(opened, state, tmp_path):
    report = "Command: make\nDirectory: web\nOutput: no rule\nError: (none)\nExit Code: 2\nSignal: (none)"
    call = {
        "name": "run_shell_command",
        "args": {"command": "make", "directory": "web"},
        "status": "success",
        "result": [{"functionResponse": {"response": {"output": report}}}],
    }
    messages = [
        {
            "id": "1",
            "timestamp": NOON,
            "type": "user",
            "content": "Build @a.c\n--- Content from referenced files ---\nint a;",
        },
        {"id": "2", "timestamp": NOON, "type": "gemini", "content": "", "toolCalls": [call]},
        {"id": "3", "timestamp": NOON, "type": "gemini", "content": "It fails."},
    ]
    chat = {"sessionId": "g1", "projectHash": sha256(bytes(tmp_path)).hexdigest(), "messages": messages}
    (tmp_path / "chat.json").write_text(json.dumps(chat, indent=2))
    ingest(state, [tmp_path / "chat.json"], default_folder=tmp_path)

    (run,) = opened.runs()
    assert (run.request, run.answer, run.project) == (
        "Build @a.c",
        "It fails.",
        Projects(state).at(tmp_path).project,
    )
    assert [(tool.input, tool.ok, tool.output, tool.folder) for tool in run.tools] == [
        ("make", False, "no rule", "web")
    ]


def export_of(*messages):
    return [{"info": {"id": "ses_1", "directory": "/srv/harbor"}, "messages": list(messages)}]


def user(text, at=1_000):
    return {"info": {"role": "user", "time": {"created": at}}, "parts": [{"type": "text", "text": text}]}


def assistant(part, finish="stop", at=1_010):
    return {"info": {"role": "assistant", "finish": finish, "time": {"completed": at}}, "parts": [part]}


def bash(**state):
    return {"type": "tool", "tool": "bash", "state": {"input": {"command": "make"}, **state}}


DONE = assistant({"type": "text", "text": "Done."}, at=1_020)


@pytest.mark.parametrize(
    ("template", "stored", "typed"),
    [
        ("---\ndescription: Ship\n---\nAlways tag $ARGUMENTS first.\n", "Always tag v2 first.", "v2"),
        ("Always tag the release.", "Always tag the release.\n\nv2", "v2"),
        ("Always review this: !`git diff` now", "Always review this: +a now", ""),
        ("Always tag $ARGUMENTS first.", "Always use knots.", "Always use knots."),
    ],
)
def test_an_opencode_commands_template_is_not_the_persons(read, home, template, stored, typed):
    folder = home / ".config/opencode/commands"
    folder.mkdir(parents=True)
    (folder / "ship.md").write_text(template)
    assert "".join(run.request for run in read(export_of(user(stored), DONE))) == typed


@pytest.mark.parametrize(
    ("stored", "typed"),
    [(r'"Always say \"ahoy\"."', 'Always say "ahoy".'), ('"Ahoy" or "hello"', '"Ahoy" or "hello"')],
)
def test_the_quotes_that_opencode_run_adds_are_not_the_persons(read, stored, typed):
    assert [run.request for run in read(export_of(user(stored), DONE))] == [typed]


def test_opencode_words_typed_mid_turn_or_in_a_denial_join_the_request(read):
    denial = (
        "The user rejected permission to use this specific tool call with the following feedback: Use ninja."
    )
    step = assistant(bash(status="error", error=denial), "tool-calls")
    (run,) = read(export_of(user("Build."), step, user("In web/.", 1_005), DONE))
    assert (run.request, run.status, run.after_stop) == (
        "Build.\n\nUse ninja.\n\nIn web/.",
        "completed",
        True,
    )


@pytest.fixture
def database(home):
    """OpenCode's tables, holding the recorded session and a subagent's."""
    (folder := home / ".local/share/opencode").mkdir(parents=True)
    db = sqlite3.connect(folder / "opencode.db", isolation_level=None)
    db.executescript("""
        CREATE TABLE session (id, parent_id, directory, time_created, time_updated);
        CREATE TABLE message (id, session_id, time_created, time_updated, data);
        CREATE TABLE part (id, message_id, data)""")
    for name in ("session", "subagent"):
        (export,) = records_of(f"opencode/{name}.json")
        id, parent, directory = map(export["info"].get, ("id", "parentID", "directory"))
        db.execute("INSERT INTO session VALUES (?, ?, ?, 1, 1)", (id, parent, directory))
        for message in reversed(export["messages"]):
            info = message["info"]
            row = (info["id"], id, info["time"]["created"], json.dumps(info))
            db.execute("INSERT INTO message VALUES (?, ?, ?, 1, ?)", row)
            parts = [(part["id"], info["id"], json.dumps(part)) for part in message["parts"]]
            db.executemany("INSERT INTO part VALUES (?, ?, ?)", parts)
    yield db
    db.close()


def test_opencodes_database_gives_the_runs_of_its_export(opened, database):
    assert opened.ingest().added == 5
    report = opened.ingest(FIXTURES / "opencode/session.json")
    assert (len(report.run_ids), report.added, report.updated) == (5, 0, 0)


def test_an_opencode_session_is_read_again_only_when_it_changes(opened, database):
    assert [opened.ingest().files for _ in range(2)] == [1, 0]
    database.execute("UPDATE message SET time_updated = 2")
    assert opened.ingest().files == 1


def test_a_database_of_another_shape_is_reported(opened, database):
    database.execute("DROP TABLE part")
    assert "opencode export" in opened.ingest().problems["OpenCode"][0]


def test_a_gemini_answer_that_goes_on_to_call_a_tool_is_not_finished(read):
    records = records_of("gemini/chats/session.jsonl")
    first_call = next(index for index, record in enumerate(records) if "toolCalls" in record)
    records[first_call]["content"] = "Let me look."
    assert read(records[: first_call + 1]) == []
