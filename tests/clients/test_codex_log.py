import json

import pytest

from tests.logs.samples import NOON, codex, codex_call, codex_header, codex_message, codex_turn


def tools_of(read, *middle):
    return read([codex_header(), *codex_turn("Go.", *middle)])[0].tools


@pytest.mark.parametrize("marked", [True, False])
def test_a_prompt_written_twice_counts_once(read, marked):
    context = [
        codex_message("user", "# AGENTS.md instructions for /srv\n\nAlways moor."),
        codex_message("user", "<new_thing>x</new_thing>"),
    ]
    runs = read(
        [codex_header(), *context, *codex_turn("ok", marked=marked), *codex_turn("ok", marked=marked)]
    )
    assert [run.request for run in runs] == ["ok", "ok"]


def test_a_prompt_written_before_its_turn_starts_belongs_to_it(read):
    started, saw, typed, *rest = codex_turn("Go.")
    (run,) = read([codex_header(), saw, typed, started, *rest])
    assert (run.request, run.answer) == ("Go.", "Done.")


@pytest.mark.parametrize("marked", [True, False])
def test_an_old_fork_repeats_the_header_and_history_and_adds_one_run(opened, read, marked):
    history = [codex_header(), *codex_turn("One.", marked=marked)]
    read(history)
    runs = read([codex_header("c2"), *history, *codex_turn("Two.", marked=marked)], "fork")
    assert ([run.session for run in runs], len(opened.runs())) == (["c1", "c2"], 2)


def test_equal_requests_in_two_old_sessions_are_two_runs(opened, read):
    for id in ("c1", "c2"):
        read([codex_header(id), *codex_turn("ok", marked=False)], id)
    assert len(opened.runs()) == 2


def test_a_rolled_back_turn_stays_and_marks_the_next(read):
    undo = codex("event_msg", "thread_rolled_back", num_turns=1)
    runs = read([codex_header(), *codex_turn("Use feet."), undo, *codex_turn("Use metres.")])
    assert [(run.request, run.after_stop) for run in runs] == [("Use feet.", False), ("Use metres.", True)]


def test_a_prompt_to_a_subagent_is_not_the_persons(read):
    assert read([codex_header(source={"subagent": "review"}), *codex_turn("Always check twice.")]) == []


def test_an_editors_open_files_are_not_the_persons_words(read):
    prompt = "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nUse knots."
    assert read([codex_header(), *codex_turn(prompt)])[0].request == "Use knots."


@pytest.mark.parametrize(
    "output",
    [
        json.dumps({"output": "no rule", "metadata": {"exit_code": 2}}),
        "Exit code: 2\nWall time: 0 seconds\nOutput:\nno rule",
        "Chunk ID: 1\nProcess exited with code 2\nOutput:\nno rule",
    ],
)
def test_a_failed_command_is_seen_in_each_form(read, output):
    arguments = {"command": ["/bin/zsh", "-lc", "make all"], "workdir": "/srv/harbor/web"}
    (tool,) = tools_of(read, *codex_call("shell", arguments, output))
    assert (tool.input, tool.ok, tool.output, tool.folder) == ("make all", False, "no rule", "web")


def test_a_long_command_gets_the_result_that_polling_found(read):
    (tool,) = tools_of(
        read,
        *codex_call("exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\n"),
        *codex_call("write_stdin", {"session_id": 7}, "Process exited with code 2\nOutput:\nbroken", "poll"),
    )
    assert (tool.ok, tool.output) == (False, "broken")


def test_a_call_and_its_report_are_one_tool(read):
    call, output = codex_call("exec_command", {"cmd": "make"}, "Process exited with code 2\nOutput:\nbro…")
    report = codex("event_msg", "exec_command_end", call_id="call", exit_code=2, aggregated_output="broken")
    assert [(tool.input, tool.ok, tool.output) for tool in tools_of(read, call, report, output)] == [
        ("make", False, "broken")
    ]


@pytest.mark.parametrize(("command", "ok"), [("ls | rg 'a | b'", True), ("rg x && make", False)])
def test_a_search_with_no_match_has_not_failed(read, command, ok):
    (tool,) = tools_of(
        read, *codex_call("exec_command", {"cmd": command}, "Process exited with code 1\nOutput:\n")
    )
    assert tool.ok is ok


def test_a_note_on_an_answer_is_the_persons(read):
    questions = {"questions": [{"id": "q", "options": [{"label": "Feet"}]}]}
    answers = json.dumps({"answers": {"q": {"answers": ["Feet", "user_note: Metres in reports."]}}})
    (run,) = read([codex_header(), *codex_turn("Go.", *codex_call("request_user_input", questions, answers))])
    assert run.request == "Go.\n\nMetres in reports."


def test_the_earliest_rollouts_are_read(read):
    items = [
        codex_message("user", "<environment_context>\n<cwd>/srv/harbor</cwd>\n</environment_context>"),
        codex_message("user", "List it."),
        *codex_call("shell", {"command": ["ls", "a b"]}, '{"output": "a", "metadata": {"exit_code": 0}}'),
        codex_message("assistant", "Listed."),
    ]
    header = {
        "id": "c0",
        "timestamp": NOON,
        "instructions": None,
        "git": {"repository_url": "git@example.com:acme/harbor.git"},
    }
    (run,) = read(
        [
            header,
            {"record_type": "state"},
            *(item["payload"] for item in items),
            codex_message("user", "More.")["payload"],
        ]
    )
    assert (run.request, run.answer, run.tools[0].input, run.finished_at) == (
        "List it.",
        "Listed.",
        "ls 'a b'",
        NOON,
    )
    assert (run.folder, run.project) == ("/srv/harbor", "example.com/acme/harbor")


def test_a_call_that_a_hook_denied_is_stopped_and_keeps_nothing_of_the_lesson(read):
    said = "kb stopped this call before it ran."
    denial = f"Command blocked by PreToolUse hook: {said} It breaks a lesson:\n- Always use pnpm."
    script = 'await tools.exec_command({"cmd": "npm i"})'
    tools = tools_of(
        read,
        codex(
            "response_item", "function_call", call_id="a", name="exec_command", arguments='{"cmd": "npm i"}'
        ),
        codex("response_item", "function_call_output", call_id="a", output=denial),
        codex("response_item", "custom_tool_call", call_id="b", name="exec", input=script),
        codex(
            "response_item",
            "custom_tool_call_output",
            call_id="b",
            output=f"Script failed\nScript error:\n{denial}",
        ),
    )
    assert [(tool.input, tool.stopped, tool.output) for tool in tools] == [("npm i", True, said)] * 2
