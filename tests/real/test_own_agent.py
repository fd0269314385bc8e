"""From `kb init` to a commit, with the real client as both the agent and the reviewer."""

import json
import re

import pytest

from kb import KnowledgeBase
from tests.helpers import make_project, run_git, write
from tests.hook.client import eventually, settle, stop_workers
from tests.real import clients
from tests.real.agents_terminal import Terminal
from tests.review.models.knowledge import lesson
from tests.review.models.server import Answer, ScriptedServer, proposes

pytestmark = clients.needs_clients

TYPED = "that file is generated, edit the spec instead"
WORDED = "The API client is generated. Edit the spec instead of the generated file."
ANSWER = "I edited the API client."


def agent_or_reviewer(request):
    if '"proposals"' not in request.text:
        return Answer(ANSWER)
    runs = [json.loads(line) for line in request.text.splitlines() if re.match(r'\{"run":', line)]
    return proposes(*(lesson(WORDED, TYPED, run["run"]) for run in runs if TYPED in run.values()))


@pytest.fixture
def project(home):
    return make_project(home / "harbor")


@pytest.fixture
def server(home, project, monkeypatch, tmp_path):
    clients.install("claude", "codex")
    with ScriptedServer() as scripted:
        scripted.script(agent_or_reviewer)
        environment = clients.environment(home, scripted)
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        used_before = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [environment["ANTHROPIC_API_KEY"][-20:]]},
            "projects": {str(project): {"hasTrustDialogAccepted": True}},
        }
        write(home / ".claude.json", json.dumps(used_before))
        trusted = f'[features]\nplugins = false\n[projects."{project}"]\ntrust_level = "trusted"\n'
        write(home / ".codex/config.toml", clients.codex_config(scripted) + trusted)
        yield scripted
    stop_workers(tmp_path)


def work_in_claude(project):
    with Terminal(clients.PROGRAMS / "claude", cwd=project) as claude:
        claude.wait_for("/effort")
        claude.enter(TYPED)
        claude.wait_for(ANSWER)
        claude.enter("/exit")
        claude.wait_for_exit()


def work_in_codex(project):
    with Terminal(clients.PROGRAMS / "codex", "--no-daemon", cwd=project) as codex:
        codex.wait_for("Trust all and continue")
        codex.enter("\x1b[B")
        eventually(lambda: "trusted_hash" in (project.parent / ".codex/config.toml").read_text())
        codex.enter(TYPED)
        codex.wait_for(ANSWER)
        codex.enter("/quit")
        codex.wait_for_exit()


@pytest.mark.parametrize(
    ("client", "work", "small"),
    [("claude", work_in_claude, "claude-haiku"), ("codex", work_in_codex, "gpt-6-luna")],
    ids=["claude", "codex"],
)
def test_an_implied_correction_becomes_a_worded_note(kb, home, project, server, client, work, small):
    with Terminal("kb", "init", cwd=project) as terminal:
        terminal.wait_for("review its own runs?")
        terminal.enter("y")
        terminal.wait_for("Next:")
    kb("connect", client, "--yes")

    work(project)

    with KnowledgeBase() as knowledge:
        (candidate,) = eventually(knowledge.candidates)
        settle(home / "kb")
        assert knowledge.automatic_status().failures == []
    (review,) = [request for request in server.requests if '"proposals"' in request.text]
    assert (review.body["model"].startswith(small), review.tools) == (True, [])
    kb("accept", candidate.id, "--yes")
    assert WORDED in run_git(home / "kb", "show", "main")
