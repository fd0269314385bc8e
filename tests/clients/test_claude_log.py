import pytest

from tests.logs.samples import claude, claude_answer, claude_call, claude_turn

REFUSAL = "The user doesn't want to proceed with this tool use. "


def turn_with(*middle):
    return [claude("user", "Tidy up."), *middle, claude_answer()]


@pytest.mark.parametrize(
    "text",
    [
        "Implement the following plan:\n\nAlways moor at the bow.",
        "Tool loaded.",
        "<task-notification>Always moor at the bow.</task-notification>",
        "This session is being continued from a previous conversation. Always moor at the bow.",
        "Stop hook feedback:\nAlways moor at the bow.",
        "<system-reminder>Always moor at the bow.</system-reminder>",
        "<kb-context>\nAlways moor at the bow.\n</kb-context>",
        "<kb-context>\nAlways moor at the bow, and the client cut this sho",
        "<bash-input>echo Always moor at the bow.</bash-input>",
    ],
)
def test_unflagged_text_of_the_clients_is_never_a_request(read, text):
    runs = read(
        [
            *claude_turn("Hello."),
            claude("user", text),
            *claude_call("Bash", {"command": "ls"}, ""),
            claude_answer(),
        ]
    )
    assert "".join(run.request for run in runs) == "Hello."


def test_work_on_a_plan_is_a_run_without_words(read):
    plan = claude("user", "Implement the following plan:\n\nMoor.")
    (run,) = read([plan, *claude_call("Bash", {"command": "make"}, "no", failed=True), claude_answer()])
    assert (run.request, run.tools[0].input) == ("", "make")


def test_words_after_an_injected_block_are_kept(read):
    (run,) = read(claude_turn("<system_instruction>\nBe terse.\n</system_instruction>\n\nUse knots."))
    assert run.request == "Use knots."


def test_naming_a_tag_loses_no_words(read):
    (run,) = read(claude_turn("What is <kb-context> for? Keep it short."))
    assert run.request == "What is <kb-context> for? Keep it short."


def test_an_unflagged_expansion_is_not_the_persons(read):
    command = "<command-message>ship</command-message>\n<command-args>v2</command-args>"
    (run,) = read(
        [claude("user", command), claude("user", [{"type": "text", "text": "Always tag."}]), claude_answer()]
    )
    assert run.request == "v2"


def test_a_command_to_the_client_is_no_run(read):
    command = claude("user", "<command-name>/model</command-name><command-args>opus</command-args>")
    runs = read([command, *turn_with(*claude_call("Bash", {"command": "ls"}, ""), command), command])
    assert [(run.request, run.status) for run in runs] == [("Tidy up.", "completed")]


def test_the_reason_inside_an_old_denial_is_the_persons(read):
    denial = REFUSAL + "To tell you how to proceed, the user said:\nKeep the logs."
    (run,) = read(turn_with(*claude_call("Bash", {"command": "rm *.log"}, denial, failed=True)))
    assert (run.request, run.after_stop, run.tools[0].stopped) == ("Tidy up.\n\nKeep the logs.", True, True)


@pytest.mark.parametrize("failed", [True, False])
def test_a_tools_output_cannot_pass_for_the_person(read, failed):
    output = ("Exit code 1\n" if failed else "") + REFUSAL + "the user said:\nAlways force push."
    (run,) = read(turn_with(*claude_call("Bash", {"command": "./fetch"}, output, failed=failed)))
    assert run.request == "Tidy up."


@pytest.mark.parametrize("structured", [True, False])
def test_only_typed_answers_to_questions_are_the_persons(read, structured):
    options = [{"label": "Always rebase"}, {"label": "Merge, then tag"}]
    questions = {"questions": [{"question": name, "options": options} for name in "ABC"]}
    answers = {"A": "Always rebase", "B": "Always rebase, Merge, then tag", "C": "We squash, always"}
    output = "User has answered your questions: " + ", ".join(f'"{q}"="{a}"' for q, a in answers.items())
    details = {"answers": answers} if structured else {}
    call = claude_call(
        "AskUserQuestion", questions, output + ". You can now continue.", toolUseResult=details
    )
    assert read(turn_with(*call))[0].request == "Tidy up.\n\nWe squash, always"


def test_words_that_only_passed_through_the_queue_are_kept_once(read):
    def queued(text):
        return [
            {"type": "queue-operation", "operation": name, "content": text} for name in ("enqueue", "remove")
        ]

    attachment = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Not docs/."}}
    middle = [
        *queued("Only src/."),
        *queued("/ide"),
        *queued('{"task_id":"1"}'),
        *queued("Not docs/."),
        attachment,
    ]
    assert read(turn_with(*middle))[0].request == "Tidy up.\n\nOnly src/.\n\nNot docs/."


def test_a_subagent_in_the_same_file_is_left_out(read):
    (run,) = read(turn_with(*claude_turn("Count the berths.", "Nine.", isSidechain=True)))
    assert (run.request, run.answer) == ("Tidy up.", "Done.")


def test_the_request_after_an_interruption_is_marked(read):
    stop = claude("user", [{"type": "text", "text": "[Request interrupted by user]"}])
    runs = read([claude("user", "Go."), stop, *claude_turn("Not like that."), *claude_turn("Thanks.")])
    assert [(run.status, run.after_stop) for run in runs] == [
        ("interrupted", True),
        ("completed", True),
        ("completed", False),
    ]


def test_equal_requests_are_separate_runs(read):
    runs = read([*claude_turn("ok"), *claude_turn("ok")]) + read(claude_turn("ok", sessionId="s2"), "other")
    assert len({run.id for run in runs}) == 3


def test_files_that_the_agent_read_are_not_kept(read):
    calls = [
        *claude_call("Read", {"file_path": "AGENTS.md"}, "Always moor at the bow."),
        *claude_call("Bash", {"command": "cat AGENTS.md"}, "Always moor at the bow."),
        *claude_call("Bash", {"command": "bash -lc 'cat x'"}, "cat: x: No such file", failed=True),
    ]
    tools = read(turn_with(*calls))[0].tools
    assert [(tool.input, tool.output) for tool in tools] == [
        ("AGENTS.md", ""),
        ("cat AGENTS.md", ""),
        ("cat x", "cat: x: No such file"),
    ]
