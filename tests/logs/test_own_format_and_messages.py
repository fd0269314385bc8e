import io
import json
import subprocess
import sys

import pytest

from kb import Invalid, Run, ToolCall
from tests.logs.samples import FIXTURES, append, lines, write

RUN = {
    "id": "r1",
    "agent": "atlas",
    "session": "s1",
    "project": "https://github.com/Acme/Harbor.git",
    "finished_at": "2026-12-01T10:30:00+01:00",
    "request": "Lance les tests, ça presse",
    "tools": [{"name": "bash", "input": {"command": "npm test"}, "ok": False, "output": {"code": 2}}],
    "answer": "They fail.",
    "sources": ["warehouse.orders"],
}
STORED = Run(
    RUN["request"], "r1", "atlas", "s1", "github.com/acme/harbor", "2026-12-01T09:30:00Z", "completed",
    [ToolCall("bash", "npm test", False, '{"code": 2}')], "They fail.", sources=["warehouse.orders"],
)  # fmt: skip
SECOND = {"id": "r2", "request": "Again"}
ONE_A_LINE = "".join(json.dumps(run, ensure_ascii=False) + "\n" for run in (RUN, SECOND))


@pytest.mark.parametrize(
    "content",
    [
        ONE_A_LINE.encode(),
        ONE_A_LINE.rstrip().encode(),
        ONE_A_LINE.replace("\n", "\r\n").encode("utf-8-sig"),
        ONE_A_LINE.encode("utf-16"),
        ("\n  " + ONE_A_LINE.replace("\n", " \n\n")).encode(),
        ONE_A_LINE.replace("\n", "").encode(),
        json.dumps([RUN, SECOND]).encode(),
        json.dumps([RUN, SECOND], indent=2).encode("utf-8-sig"),
        (json.dumps(RUN, indent=2) + "\n" + json.dumps(SECOND, indent=2)).encode(),
    ],
    ids=range(9),
)
@pytest.mark.parametrize("piped", [False, True])
def test_runs_are_read_however_the_file_was_saved(opened, tmp_path, content, piped):
    (tmp_path / "runs").write_bytes(content)
    report = opened.ingest(io.BytesIO(content) if piped else tmp_path / "runs")
    assert (report.run_ids, report.skipped_lines, opened.run("r1")) == (["r1", "r2"], 0, STORED)


def test_what_kb_prints_it_reads_back(read, kb):
    runs = read(FIXTURES / "claude/edge.jsonl")
    printed = json.loads(kb("runs", "--json").stdout)
    kb("clear", "runs", "--yes")
    assert read(printed) == runs


def test_only_the_request_is_required(read):
    (run,) = read([{"request": "Use knots.", "answer": None}])
    assert (run.agent, run.status, len(run.id), len(run.finished_at)) == ("agent", "completed", 12, 20)


def test_an_invalid_run_is_skipped_and_named_without_its_values(opened, tmp_path):
    log = write(
        tmp_path / "runs",
        [SECOND, {"request": "x", "status": "hunter2"}, {"request": "y", "finished_at": "1/2/26"}],
    )
    report = opened.ingest(log)
    status, time = report.problems[str(log)]
    assert (report.added, report.skipped_lines) == (1, 2)
    assert status.startswith("line 2") and "`status`" in status and "hunter2" not in status
    assert time.startswith("line 3") and "2026-12-01T09:30:00Z" in time


def test_equal_lines_are_separate_runs_and_each_is_read_once(opened, tmp_path):
    same = {"request": "ok"}
    log = write(tmp_path / "runs", [same, same])
    opened.ingest(log)
    opened.ingest(append(log, [same]))
    assert len(opened.runs()) == 3
    opened.ingest(write(log, [SECOND, same, same, same]))
    opened.ingest(io.BytesIO(log.read_bytes()))
    assert len(opened.runs()) == 4


@pytest.mark.parametrize("id", ["a<b>", "a\nb", "x" * 500, "\ud800"], ids=range(4))
def test_an_id_that_git_cannot_hold_gets_a_steady_stand_in(opened, id):
    first, again = opened.record(Run("Hello", id)), opened.record(Run("Hello", id))
    assert first.id == again.id and first.id.isalnum() and len(first.id) == 12


def test_recording_validates_like_a_file_and_stores_nothing_invalid(opened):
    for bad in ({"answer": "no request"}, Run("x", status="done"), Run("x", finished_at="soon")):
        with pytest.raises(Invalid):
            opened.record(bad)
    assert len(opened.runs()) == 0
    assert opened.record(RUN) == STORED


def test_recording_the_same_words_twice_makes_two_runs(opened):
    opened.record(Run("ok"))
    opened.record(Run("ok"))
    assert len(opened.runs()) == 2


def test_client_logs_and_run_objects_need_no_pydantic(repo):
    script = f"""
import sys, kb
knowledge = kb.KnowledgeBase()
assert knowledge.ingest({str(FIXTURES)!r}).added and knowledge.record(kb.Run("Hello"))
assert "pydantic" not in sys.modules"""
    subprocess.run([sys.executable, "-c", script], check=True)


OPENAI = [
    {"role": "system", "content": "Always be terse."},
    {"role": "user", "content": "<kb-context>Always moor.</kb-context>\nRun the tests."},
    {
        "role": "assistant",
        "content": None,
        "tool_calls": [{"id": "1", "function": {"name": "bash", "arguments": '{"command": "npm test"}'}}],
    },
    {"role": "tool", "tool_call_id": "1", "content": "Error: no package.json"},
    {"role": "assistant", "content": "They fail."},
    {"role": "user", "content": "Thanks."},
    {"role": "assistant", "content": "Welcome."},
]
ANTHROPIC = [
    {"role": "user", "content": [{"type": "text", "text": "Run the tests."}]},
    {
        "role": "assistant",
        "content": [{"type": "tool_use", "id": "1", "name": "bash", "input": {"command": "npm test"}}],
    },
    {
        "role": "user",
        "content": [
            {"type": "tool_result", "tool_use_id": "1", "content": "Error: no package.json", "is_error": True}
        ],
    },
    {
        "role": "assistant",
        "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "They fail."}],
    },
    *OPENAI[-2:],
]


@pytest.mark.parametrize("messages", [OPENAI, ANTHROPIC], ids=["openai", "anthropic"])
def test_a_conversation_gives_the_same_two_runs_in_every_wrapping(opened, messages):
    forms = [
        json.dumps(messages, indent=1),
        lines([messages]),
        lines([{"messages": messages}]),
        lines(messages),
        lines([message | {"role": f"{message['role'].title()} "} for message in messages]),
        lines(messages).replace('"assistant"', '"model"'),
    ]
    for form in forms:
        assert len(opened.ingest(io.BytesIO(form.encode())).run_ids) == 2
    tests, thanks = opened.runs()
    assert (tests.request, tests.answer, thanks.previous) == ("Run the tests.", "They fail.", "They fail.")
    assert tests.tools == [ToolCall("bash", "npm test", False, "Error: no package.json")]


def test_a_conversation_saved_as_it_grew_is_not_doubled(read):
    assert [run.request for run in read([OPENAI[:5], OPENAI])] == ["Run the tests.", "Thanks."]


def test_separate_conversations_with_one_request_are_separate_runs(read):
    def conversation(answer):
        return {"messages": [{"role": "user", "content": "ok"}, {"role": "assistant", "content": answer}]}

    runs = read([conversation("A"), conversation("B"), conversation("B")])
    assert [(run.answer, run.previous) for run in runs] == [("A", ""), ("B", ""), ("B", "")]


def test_an_unanswered_last_message_of_a_saved_conversation_is_kept(read):
    assert [run.request for run in read([[{"role": "user", "content": "Use knots."}]])] == ["Use knots."]


@pytest.mark.parametrize("in_one_file", [False, True])
def test_a_turn_that_was_read_before_its_reply_is_stored_once(opened, in_one_file):
    asked = [{"role": "user", "content": "Use knots."}]
    saves = [asked, *([*asked, {"role": "assistant", "content": answer}] for answer in ("Aye.", "Why?"))]
    files = [lines(saves)] if in_one_file else [lines([each]) for each in saves]
    for file in files * 2:
        opened.ingest(io.BytesIO(file.encode()))
    assert sorted(run.answer for run in opened.runs()) == ["Aye.", "Why?"]
