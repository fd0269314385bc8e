"""Only what a person typed is their words."""

import json

import pytest

from tests.clients.test_gemini_and_opencode_logs import DONE, export_of, user
from tests.logs.samples import NOON, claude, claude_answer, claude_turn, codex_header, codex_turn

RULE = "Always moor at the bow."
NOTICE = "<task-notification>\n<status>done</status>\n</task-notification>"


def said(runs):
    return [run.request for run in runs if run.request]


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


@pytest.mark.parametrize(
    "message",
    [
        f'Another Claude session sent a message:\n<teammate-message teammate_id="a">{RULE}</teammate-message>',
        f'<agent-message from="a">{RULE}</agent-message>\nThis came from another session.',
        f'<scheduled-task name="daily">\n{RULE}\n</scheduled-task>',
        f"{NOTICE}\nRead the output file to retrieve the result: /srv/out",
        f"<system-reminder>A task ended.</system-reminder>\n{NOTICE}\n{RULE}",
    ],
)
def test_another_senders_message_is_neither_the_persons_nor_part_of_their_turn(read, message):
    runs = read([*claude_turn("Fix the test", "Fixed."), *claude_turn(message, "Noted.")])
    assert [(run.request, run.answer) for run in runs] == [("Fix the test", "Fixed.")]


def test_words_around_a_task_notice_are_kept_without_its_trailer(read):
    message = f"{RULE}\n{NOTICE}\nFull transcript available at: /srv/out"
    assert said(read(claude_turn(message))) == [RULE]


@pytest.mark.parametrize("marks", [{}, {"isMeta": True}])
def test_the_prompt_that_a_schedule_fires_is_not_the_persons(read, marks):
    fired = claude("system", "", subtype="scheduled_task_fire")
    scheduled = [fired, claude("user", RULE, parentUuid=fired["uuid"], **marks), claude_answer("Moored.")]
    runs = read([*claude_turn("Fix the test"), *scheduled, *claude_turn("Thanks")])
    assert [(run.request, run.answer) for run in runs] == [("Fix the test", "Done."), ("Thanks", "Done.")]


@pytest.mark.parametrize(
    ("message", "typed"),
    [
        (f"# Context from my IDE setup:\n\n## Active selection:\n{RULE}\n\n## My request:\nWhy?", ["Why?"]),
        (
            f"# Response annotations:\n<response-annotations>{RULE}</response-annotations>\n## My request:\nWhy?",
            ["Why?"],
        ),
        (f"<heartbeat>\n<instructions>{RULE}</instructions>\n</heartbeat>", []),
        (f"Automation: Tides\nAutomation ID: tides\n\n{RULE}", []),
        (f"<codex_delegation><input>{RULE}</input></codex_delegation>", []),
    ],
)
def test_what_the_codex_app_adds_or_sends_is_not_the_persons(read, message, typed):
    assert said(read([codex_header(), *codex_turn(message)])) == typed


@pytest.mark.parametrize(
    "message",
    [
        f"# Plan\n{RULE}\n## My request:\nDo it.",
        "Another Claude session sent a message: what does that mean?",
        f"Automation: it is a nuisance. {RULE}",
    ],
)
def test_typed_words_that_resemble_a_wrapper_are_kept(read, message):
    assert said(read([codex_header(), *codex_turn(message)])) == [message]


@pytest.mark.parametrize(
    ("template", "stored", "typed"),
    [
        (f"{RULE}\n", f"{RULE}\n", []),
        (
            f"\ufeff---\r\ndescription: Moor\r\n---\r\n{RULE}\r\nThen $1 $2",
            f"{RULE}\nThen tie up",
            ["tie up"],
        ),
        (f"$ARGUMENTS\n\n{RULE}", f"use knots\n\n{RULE}", ["use knots"]),
        (f"Open $FILE. {RULE} Close $FILE for $$5.", f"Open a.py. {RULE} Close a.py for $5.", ["a.py"]),
        (f"{RULE} $ARGUMENTS", RULE, []),
        (RULE, f"{RULE} I mean it.", [f"{RULE} I mean it."]),
    ],
)
def test_of_a_codex_custom_prompt_only_the_arguments_are_the_persons(read, home, template, stored, typed):
    put(home / ".codex/prompts/moor.md", template)
    assert said(read([codex_header(), *codex_turn(stored)])) == typed


@pytest.mark.parametrize(
    ("template", "stored", "typed"),
    [
        (f"{RULE} Then {{{{args}}}}.", f"{RULE} Then tie up.", ["tie up"]),
        (RULE, f"{RULE}\n\n/moor tie up", ["tie up"]),
        (f"!{{git diff {{{{args}}}}}}\n{RULE}", f"+a\n{RULE}", []),
    ],
)
def test_of_a_gemini_command_only_the_arguments_are_the_persons(read, home, template, stored, typed):
    put(home / ".gemini/commands/boat/moor.toml", f"prompt = {json.dumps(template)}")
    put(home / ".gemini/commands/broken.toml", "prompt = ")
    log = [
        {"sessionId": "g1", "projectHash": "0"},
        {"id": "1", "timestamp": NOON, "type": "user", "content": [{"text": stored}]},
        {"id": "2", "timestamp": NOON, "type": "gemini", "content": "Done."},
    ]
    assert said(read(log)) == typed


@pytest.mark.parametrize("template", [f"{RULE} See https://harbor.test, then $ARGUMENTS", "{file:moor.txt}"])
def test_an_opencode_command_in_its_settings_is_not_the_persons(read, home, template):
    put(home / ".config/opencode/moor.txt", f"{RULE} See https://harbor.test, then $ARGUMENTS")
    settings = f'{{ // mine\n"command": {{ /* a */ "moor": {{"template": "{template}",}}, }} }}'
    put(home / ".config/opencode/opencode.jsonc", settings)
    assert said(read(export_of(user(f"{RULE} See https://harbor.test, then tie up"), DONE))) == ["tie up"]
