"""The whole loop in the real clients: a correction, kb's question, `kb yes`, and a call stopped elsewhere."""

# ruff: noqa: F811  The fixtures are imported.
import json
import os
import re

import pytest

from tests.helpers import HARBOR, run_git, write
from tests.hook.client import eventually
from tests.real import clients
from tests.real.agents_terminal import Terminal
from tests.real.test_agents import ANSWER, ask, installed, project, server  # noqa: F401
from tests.review.models.knowledge import lesson
from tests.review.models.server import Answer, ScriptedServer, calls, proposes

pytestmark = clients.needs_clients

CORRECTION, LESSON = "no, pnpm", "Use pnpm in this project, never npm."
OPTIONS = {
    "claude": ["--permission-mode", "acceptEdits", "--allowedTools=Bash"],
    "codex": ["-s", "danger-full-access"],
    "gemini": ["-m", "gemini-2.5-pro"],
}


def runs_command(client, line):
    if client == "claude":
        return calls(("Bash", {"command": line}))
    return calls(("exec", f"text((await tools.exec_command({json.dumps({'cmd': line})})).output)"))


def finds_the_lesson(request):
    runs = [json.loads(line) for line in request.text.splitlines() if re.match(r'\{"run":', line)]
    corrected = (run["run"] for run in runs if CORRECTION in run.values())
    return proposes(
        *(lesson(LESSON, CORRECTION, run, guards=[{"command": "npm install"}]) for run in corrected)
    )


@pytest.fixture
def reviewer(knowledge, monkeypatch):
    with ScriptedServer() as scripted:
        scripted.script(finds_the_lesson)
        monkeypatch.setenv("OLLAMA_BASE_URL", f"{scripted.url}/v1")
        knowledge.configure("model", "ollama:llama3.2")
        yield scripted


@pytest.fixture
def installs(home, monkeypatch):
    """Stands in for both package managers, and gives the lines that they were run with."""
    log = write(home / "installs", "")
    for name in ("npm", "pnpm"):
        script = (
            f'#!/bin/sh\n[ "$1" = install ] || exit 1\necho "{name} $*" >> {log}\necho "added 214 packages"\n'
        )
        write(home / "bin" / name, script).chmod(0o755)
    write(home / ".profile", f"PATH={home}/bin:$PATH\n")
    monkeypatch.setenv("PATH", f"{home}/bin{os.pathsep}{os.environ['PATH']}")
    return lambda: log.read_text().splitlines()


def started(client, folder):
    extra = ["--no-daemon", "-a", "never", "-c", "disable_paste_burst=true"] if client == "codex" else []
    terminal = Terminal(clients.PROGRAMS / client, *extra, *OPTIONS[client], cwd=folder)
    try:
        if client == "codex":
            terminal.wait_for("Trust all and continue")
            terminal.enter("\x1b[B")
            eventually(lambda: "trusted_hash" in (folder.parent / ".codex/config.toml").read_text())
        else:
            terminal.wait_for("/effort" if client == "claude" else "Type your message")
    except BaseException:
        terminal.close()
        raise
    return terminal


def is_the_agents(request):
    """A client also asks for titles and the like. Only Codex offers tools then."""
    return bool(request.tools) and "single-line task title" not in request.text


def script_turn(scripted, *steps):
    remaining = list(steps)
    scripted.script(
        lambda request: remaining.pop(0) if is_the_agents(request) and remaining else Answer("Harbor")
    )


def wait_for_turn(knowledge, answer):
    """Not on the screen, where Codex redraws only the letters that differ."""
    eventually(lambda: any(knowledge.run(run.id).answer == answer for run in knowledge.runs()))


def assert_reached_no_model_and_no_run(scripted, knowledge):
    sent = "\n".join(request.text for request in scripted.requests)
    assert not re.search("kb yes|Keep it\\?|Accepted in|Answer kb's question", sent)
    knowledge.ingest()
    assert not [run for run in knowledge.runs() if "yes" in run.request]
    assert (knowledge.log()[0].agent_shell, knowledge.candidates()) == ("", [])


@pytest.mark.parametrize(("first", "second"), [("claude", "codex"), ("codex", "claude")])
def test_a_correction_in_one_client_stops_the_call_in_the_other(
    kb,
    knowledge,
    repo,
    project,
    server,
    reviewer,
    installs,
    first,
    second,
):
    kb("connect", "claude", "codex", "--yes")
    with started(first, project) as agent:
        script_turn(server, runs_command(first, "npm install"), Answer("Installed with npm."))
        agent.enter("Install the dependencies.")
        wait_for_turn(knowledge, "Installed with npm.")
        script_turn(server, runs_command(first, "pnpm install"), Answer("Reinstalled with pnpm."))
        agent.enter(CORRECTION)
        wait_for_turn(knowledge, "Reinstalled with pnpm.")
        eventually(knowledge.candidates)
        script_turn(server, Answer("It listens on port 3000."))
        agent.enter("Which port does the dev server use?")
        for shown in (LESSON, "would have stopped 1 of 2 past calls", "kb yes no guard"):
            agent.wait_for(shown)
        agent.enter("/kb yes" if first == "claude" else "kb yes")
        agent.wait_for("It holds from your next prompt.")
        assert LESSON in run_git(repo, "show", "main")

        script_turn(server, runs_command(first, "npm install zod"), Answer("I will use pnpm for zod."))
        agent.enter("Add zod.")
        wait_for_turn(knowledge, "I will use pnpm for zod.")
        *_, with_prompt, with_result = filter(is_the_agents, server.requests)
        assert LESSON in with_prompt.text and "kb stopped this call" in with_result.text

    with started(second, project) as agent:
        script_turn(server, runs_command(second, "npm install"), Answer("This project uses pnpm."))
        agent.enter("Set the project up.")
        wait_for_turn(knowledge, "This project uses pnpm.")
    *_, last = filter(is_the_agents, server.requests)
    assert LESSON in last.text.partition("kb stopped this call")[2][:300]
    assert installs() == ["npm install", "pnpm install"]
    assert_reached_no_model_and_no_run(server, knowledge)


@pytest.mark.parametrize("client", ["gemini", "claude"])
def test_a_plain_kb_yes_is_swallowed(kb, knowledge, propose, project, server, client):
    kb("connect", client, "--yes")
    propose(LESSON, project=HARBOR)
    with started(client, project) as agent:
        agent.enter("Hello.")
        agent.wait_for("kb later")
        agent.enter("kb yes")
        agent.wait_for("It holds from your next prompt.")
        script_turn(server, Answer("Goodbye, skipper."))
        agent.enter("\x15Thanks.")  # Claude Code leaves a blocked line in its input box.
        agent.wait_for("Goodbye, skipper.")
    *_, last = filter(is_the_agents, server.requests)
    assert LESSON in last.text
    assert_reached_no_model_and_no_run(server, knowledge)


@pytest.mark.parametrize(
    ("client", "resume"),
    [
        ("claude", ["-p", "--continue"]),
        ("codex", ["exec", "--dangerously-bypass-hook-trust", "resume", "--last"]),
        ("gemini", ["-m", "gemini-2.5-pro", "--resume", "latest", "-p"]),
    ],
)
def test_a_headless_run_cannot_answer(kb, knowledge, propose, home, project, server, ask, client, resume):
    kb("connect", client, "--yes")
    propose(LESSON, project=HARBOR)
    ask(client, "Hello.")
    asked, variables = len(server.requests), {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
    done = clients.run(client, *resume, "kb yes", home=home, server=server, cwd=project, variables=variables)
    assert "blocked" in (done.stdout + done.stderr).lower(), done
    assert (len(server.requests), len(knowledge.candidates())) == (asked, 1)
