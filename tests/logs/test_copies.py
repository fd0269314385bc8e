"""A copy of a session counts once, and an older copy never shortens a run."""

import pytest

from tests.logs.samples import (
    NOON,
    age,
    append,
    claude,
    claude_answer,
    claude_call,
    claude_turn,
    codex,
    codex_header,
    codex_turn,
    records_of,
    write,
)


def test_codexs_import_of_a_session_adds_only_what_was_said_after_it(opened, read):
    read(claude_turn("Leave the lockfile"), "claude.jsonl")
    imported = [
        codex("event_msg", "task_started", turn_id="external-import-turn-1"),
        *codex_turn("Leave the lockfile", marked=False),
        codex("event_msg", "task_complete", turn_id="external-import-turn-1"),
    ]
    read([codex_header(), *imported, *codex_turn("Now ship it")])
    assert [run.request for run in opened.runs()] == ["Leave the lockfile", "Now ship it"]


def steered():
    typed = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Use ninja."}}
    return [
        claude("user", "Build"),
        *claude_call("Bash", {"command": "make"}, "built"),
        typed,
        claude_answer(),
    ]


@pytest.mark.parametrize(
    "name", ["", "claude/session.jsonl", "codex/session.jsonl", "gemini/chats/session.jsonl"]
)
def test_a_copy_cut_anywhere_leaves_the_stored_runs_as_they_are(opened, read, tmp_path, name):
    records = records_of(name) if name else steered()
    whole = read(records)
    for length in range(2, len(records), 1 + len(records) // 40):
        read(age(write(tmp_path / f"copy-{length}.jsonl", records[:length]), 7200))
        assert opened.runs() == whole, length


def test_a_fuller_log_still_completes_a_run_read_from_a_copy(read, tmp_path):
    records = steered()
    read(age(write(tmp_path / "copy.jsonl", records[:3]), 7200))
    assert [run.request for run in read(records)] == ["Build\n\nUse ninja."]


def test_in_kbs_own_format_only_an_earlier_part_does_not_replace_a_run(read):
    read([{"id": "r", "request": "Build. Use ninja.", "finished_at": NOON}], "a.jsonl")
    (run,) = read([{"id": "r", "request": "Build.", "finished_at": "2026-01-05T11:00:00Z"}], "b.jsonl")
    assert run.request == "Build. Use ninja."
    (run,) = read([{"id": "r", "request": "Build.", "finished_at": NOON}], "c.jsonl")
    assert run.request == "Build."


def test_geminis_whole_history_records_give_each_turn_once(opened, tmp_path):
    def turn(number):
        return [
            {"id": f"u{number}", "timestamp": NOON, "type": "user", "content": [{"text": f"Ask {number}"}]},
            {"id": f"g{number}", "timestamp": NOON, "type": "gemini", "content": f"Answer {number}"},
        ]

    def history(count):
        return {"$set": {"messages": [message for number in range(count) for message in turn(number)]}}

    log = write(tmp_path / "chat.jsonl", [{"sessionId": "g", "projectHash": "0"}])
    for more in ([history(1)], turn(1), [history(2)], [history(4)], turn(4)):
        assert opened.ingest(append(log, more)).updated == 0
    assert [(run.request, run.answer) for run in opened.runs()] == [
        (f"Ask {n}", f"Answer {n}") for n in range(5)
    ]
