"""OpenCode 2, Copilot CLI and pi, connected with `kb connect` and talking to the scripted server."""

import sys

import pytest

from kb.runs.tools import stopped_by_kb
from tests.helpers import HARBOR, write
from tests.hook.client import PREFERENCE, eventually, settle
from tests.real import clients
from tests.real.test_agents import ANSWER, ask, failures, installed, project, server, terminal  # noqa: F401
from tests.review.models.server import Answer, calls

# ruff: noqa: F811
pytestmark = clients.needs_clients
each_client = pytest.mark.parametrize("client", ["opencode2", "copilot", "pi"])

HOOK_FILES = {
    "opencode2": ".config/opencode/plugins/kb.js",
    "copilot": ".copilot/hooks/kb.json",
    "pi": ".pi/agent/extensions/kb.js",
}


def runs_command(client, line):
    described = {"description": "Do it"} if client == "copilot" else {}
    return calls(("shell" if client == "opencode2" else "bash", {"command": line, **described}))


@pytest.fixture
def guarded(kb, repo, project, client):
    folder = repo / "memories" / HARBOR
    write(folder / "folders.md", "---\nguards: [{command: mkdir}]\n---\nMake folders with `make dirs`.")
    write(folder / "dist.md", "---\nguards: [{path: '*.min.js'}]\n---\nEdit the source, not the bundle.")
    for name, scope in (("splice-rope", "global"), ("dredge-basin", HARBOR)):
        front = f"---\nname: {name}\ndescription: How to do it\nmetadata:\n  scope: {scope}\n---\n"
        write(repo / f"skills/{name}/SKILL.md", front + "Slowly.\n")
    write(repo / "profile/spelling.md", "From now on, always answer in British English.")
    kb("connect", clients.in_kb(client), "--project", project, "--yes")


@each_client
def test_it_gets_notes_skills_and_guards_and_gives_only_the_typed_words(
    knowledge, repo, project, server, ask, guarded, client
):
    tool, text = ("create", "file_text") if client == "copilot" else ("write", "content")
    writes = calls((tool, {"path": str(project / "a.min.js"), text: "1"}))
    steps = [runs_command(client, "mkdir made"), writes, runs_command(client, "touch fine")]
    server.script(*steps, Answer(ANSWER))
    ask(client, PREFERENCE, *["--approve"] * (client == "pi"))
    sent = server.requests[-1].text
    assert sent.count("British English") == 1
    assert all(f"{name}<" in sent for name in ("splice-rope", "dredge-basin")), "in its own list of skills"
    assert [(project / name).exists() for name in ("made", "a.min.js", "fine")] == [False, False, True]
    eventually(knowledge.candidates)
    settle(repo)
    (run,) = knowledge.runs()
    assert (run.request, run.answer, run.headless) == (PREFERENCE, ANSWER, True)
    assert [stopped_by_kb(tool) for tool in run.tools] == [True, True, False]
    assert ["imperative mood" in each.content for each in knowledge.candidates()] == [True]
    assert failures(knowledge) == []


@each_client
def test_a_call_runs_when_kb_cannot_start(repo, home, project, server, ask, guarded, client):
    settle(repo)
    assert (repo / ".git/kb/guards/before_call.py").exists()
    file = home / HOOK_FILES[client]
    write(file, file.read_text().replace(sys.executable, "/moved/python"))
    server.script(runs_command(client, "mkdir made"), Answer(ANSWER))
    ask(client, "Go.")
    assert (project / "made").is_dir()


@pytest.mark.parametrize(("client", "ready"), [("copilot", "/commands"), ("pi", "kb.js")])
def test_the_person_decides_inside_it(kb, knowledge, repo, server, terminal, client, ready):
    kb("connect", client, "--yes")
    with terminal(clients.program(client)) as screen:
        screen.wait_for(ready)
        screen.enter(PREFERENCE)
        eventually(knowledge.candidates)
        settle(repo)
        screen.enter("Thanks.")
        screen.wait_for("Keep it?")
        screen.enter("kb yes")
        screen.wait_for("Accepted in")
    assert not [each for each in server.requests if "Keep it?" in each.text or "kb yes" in each.text]
    assert not any(run.headless for run in knowledge.runs())


@each_client
def test_it_starts_kbs_server(kb, repo, server, ask, client):
    kb("connect", clients.in_kb(client), "--yes")
    # A client may make its first request before its servers are up.
    server.script(runs_command(client, "sleep 15"), Answer(ANSWER))
    sent = ask(client, "Hello.")
    assert "load_skill" in sent
