"""The real clients, connected with `kb connect` and talking to the scripted server."""

import json
import re
import sys
from functools import partial

import click
import pytest

from tests.helpers import HARBOR, make_project, run_git, write
from tests.hook.client import PREFERENCE, eventually, settle, stop_workers
from tests.real import clients
from tests.real.agents_terminal import Terminal
from tests.review.models.server import Answer, ScriptedServer, calls

pytestmark = clients.needs_clients
each_client = pytest.mark.parametrize("client", ["claude", "codex", "gemini", "opencode"])

ANSWER = "Noted, skipper."
HEADLESS = {
    "claude": ["-p"],
    # In this throwaway HOME the only hooks are kb's. Approving them as a person does has its own test.
    "codex": ["exec", "--dangerously-bypass-hook-trust"],
    "gemini": ["-m", "gemini-2.5-pro", "-p"],
    "opencode": ["run", "--title", "test"],
    "opencode2": ["run", "--standalone", "--title", "test"],
    "copilot": ["--allow-all-tools", "-p"],
    "pi": ["-p"],
}
OFFLINE = {
    f"OPENCODE_DISABLE_{what}": "1"
    for what in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
} | {"GEMINI_CLI_TRUST_WORKSPACE": "true", "npm_config_offline": "true"}


@pytest.fixture(scope="module", autouse=True)
def installed():
    clients.install(*clients.PACKAGES)


@pytest.fixture
def project(home):
    return make_project(home / "harbor")


@pytest.fixture(autouse=True)
def server(home, project, monkeypatch, tmp_path):
    """Also sets each client up as a person who has used it before would have."""
    with ScriptedServer() as scripted:
        scripted.script(Answer(ANSWER))
        environment = clients.environment(home, scripted) | OFFLINE
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        for path, settings in own_settings(scripted, project, environment["ANTHROPIC_API_KEY"]).items():
            write(home / path, json.dumps(settings, indent=2))
        trusted = f'[features]\nplugins = false\n[projects."{project}"]\ntrust_level = "trusted"\n'
        write(home / ".codex/config.toml", clients.codex_config(scripted) + trusted)
        yield scripted
    stop_workers(tmp_path)


def own_settings(server, project, key):
    provider = {"npm": "@ai-sdk/openai-compatible", "models": {"one": {}}}
    provider["options"] = {"baseURL": f"{server.url}/v1", "apiKey": key}
    return {
        ".claude.json": {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [key[-20:]]},
            "projects": {str(project): {"hasTrustDialogAccepted": True}},
        },
        ".gemini/settings.json": {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
        },
        ".config/opencode/opencode.json": {
            "share": "disabled",
            "model": "scripted/one",
            "enabled_providers": ["scripted"],
            "provider": {"scripted": provider},
        },
        ".copilot/config.json": {"trustedFolders": [str(project)]},
        ".pi/agent/settings.json": {"defaultProvider": "scripted", "defaultModel": "one"},
        ".pi/agent/models.json": {
            "providers": {
                "scripted": {
                    "baseUrl": f"{server.url}/v1",
                    "api": "openai-completions",
                    "apiKey": key,
                    "models": [{"id": "one"}],
                }
            }
        },
    }


@pytest.fixture
def ask(home, server, project):
    """One headless turn. Gives all that the model was sent."""

    def run(client, text, *options, folder=project, home=home):
        before = len(server.requests)
        *command, last = HEADLESS[client]
        arguments = (
            (*command, *options, last) if last == "-p" and client != "claude" else (*command, last, *options)
        )
        done = clients.run(
            client, *arguments, text, home=home, server=server, cwd=folder, variables=OFFLINE, timeout=300
        )
        assert ANSWER in done.stdout, done.stderr
        return "\n".join(request.text for request in server.requests[before:])

    return run


@pytest.fixture
def terminal(project):
    return partial(Terminal, cwd=project)


def failures(knowledge):
    """Most of these tests start Codex with its approval of hooks bypassed."""
    return [each for each in knowledge.automatic_status().failures if "your approval" not in each]


def test_a_preference_typed_into_claude_reaches_the_others_in_another_clone(
    kb, knowledge, repo, home, ask, terminal, server
):
    kb("connect", "--yes")
    with terminal(clients.PROGRAMS / "claude") as claude:
        claude.wait_for("/effort")
        claude.enter(PREFERENCE)
        claude.wait_for(ANSWER)
        (candidate,) = eventually(knowledge.candidates)
        claude.enter("Thanks.")
        claude.wait_for("Keep it?")
    assert not [request for request in server.requests if "Keep it?" in request.text]
    clone = make_project(home / "clone", "git@github.com:acme/harbor.git")
    assert "imperative mood" not in ask("codex", "Hello.", folder=clone)
    kb("accept", candidate.id, "--yes")
    for client in ("codex", "gemini", "opencode"):
        assert "imperative mood" in ask(client, "Hello.", folder=clone), client
    assert failures(knowledge) == []


@each_client
def test_a_turn_becomes_a_candidate_and_kbs_own_context_does_not(kb, knowledge, repo, ask, client):
    write(repo / "profile/spelling.md", "From now on, always answer in British English.")
    kb("connect", client, "--yes")
    assert ask(client, PREFERENCE).count("British English") == 1
    eventually(knowledge.candidates)
    settle(repo)
    assert [(run.request, run.answer) for run in knowledge.runs()] == [(PREFERENCE, ANSWER)]
    assert ["imperative mood" in candidate.content for candidate in knowledge.candidates()] == [True]
    assert failures(knowledge) == []


@each_client
def test_a_prompt_brings_its_note_and_skills_are_listed_only_in_their_project(
    kb, knowledge, repo, home, project, ask, propose, client
):
    write(repo / "memories/tides.md", "Tide tables are fetched with the moonphase script.")
    for number in range(150):  # Newer, and more than the start has room for.
        write(
            repo / f"memories/{HARBOR}/berth-{number}.md",
            f"Berth {number} takes {number + 9} metres of hull.",
        )
    for name, scope in (("splice-rope", "global"), ("dredge-basin", HARBOR)):
        front = f"---\nname: {name}\ndescription: How to do it\nmetadata:\n  scope: {scope}\n---\n"
        write(repo / f"skills/{name}/SKILL.md", front + "Slowly.\n")
    propose("Buoys are painted every spring.")
    # Claude Code and OpenCode get a project's skills in the very first session in a checkout that is new to kb.
    kb("connect", client, "--yes", *["--project", project] * (client in ("codex", "gemini")))

    def outside_kbs_context(sent):
        return re.sub(r"(?s)kb-context.*?/kb-context", "", sent)

    options = ["--yolo"] if client == "gemini" else []  # Otherwise it offers no skills when headless.
    sent = ask(client, "How are the tide tables fetched?", *options)
    assert ("moonphase" in sent, "Buoys" in sent, "awaits your review" in sent) == (True, False, False)
    assert [name in outside_kbs_context(sent) for name in ("splice-rope", "dredge-basin")] == [True, True]
    assert run_git(project, "status", "--porcelain") == ""
    sent = ask(client, "Hello.", *options, folder=make_project(home / "other", None))
    assert [name in sent for name in ("splice-rope", "dredge-basin", "Berth")] == [True, False, False]


def test_codex_runs_the_hooks_once_the_person_approves_them(
    kb, knowledge, repo, home, project, server, terminal
):
    def gets_the_note():
        clients.run("codex", "exec", "Hello.", home=home, server=server, cwd=project)
        return "British English" in server.requests[-1].text

    write(repo / "profile/spelling.md", "Answer in British English.")
    kb("connect", "codex", "--yes")
    assert (gets_the_note(), knowledge.automatic_status().not_running) == (False, ["codex"])
    with terminal(clients.PROGRAMS / "codex", "--no-daemon") as codex:
        codex.wait_for("Trust all and continue")
        codex.enter("\x1b[B")
        eventually(lambda: "trusted_hash" in (home / ".codex/config.toml").read_text())
    for session in (repo / ".git/kb/sessions").glob("*"):
        session.unlink()  # So that status has only Codex's own record to go by.
    assert "already connected" in kb("connect", "codex", "--yes").stdout
    assert gets_the_note()
    kb("disconnect", "codex", "--yes")
    assert not gets_the_note()


SUGGEST = {
    "claude": ("mcp__kb__suggest", []),
    "codex": ("mcp__kb.suggest", ["-m", "gpt-5.5", "-c", "mcp_servers.kb.required=true"]),
    "gemini": ("mcp_kb_suggest", []),
    "opencode": ("kb_suggest", []),
}


@each_client
def test_the_agents_suggestion_is_queued_without_a_question(kb, knowledge, repo, server, ask, client):
    """Headless, a client refuses or hides any tool that it would have asked about."""
    said, lesson = "that file is generated, edit the spec instead", "Edit the spec, not the generated client."
    tool, options = SUGGEST[client]
    kb("connect", client, "--yes")
    server.script(calls((tool, {"lesson": lesson, "quote": said})), Answer(ANSWER))
    sent = ask(client, said, *options)
    assert "call kb's MCP tool" in sent
    assert "the user can review it later" in sent, sent[-600:]
    settle(repo)
    assert lesson in [each.note.body for each in knowledge.candidates()]


def test_claude_shows_the_lesson_first_and_takes_the_form_as_it_is(kb, knowledge, server, terminal):
    kb("connect", "claude", "--yes")
    server.script(calls(("mcp__kb__learn", {"text": "Buoys are painted every spring."})), Answer(ANSWER))
    # With a name it asks the model for no title, which would use up the scripted call.
    with terminal(clients.PROGRAMS / "claude", "--name", "t", "--allowedTools", "mcp__kb__learn") as claude:
        claude.wait_for("/effort")
        claude.enter("Keep that.")
        claude.wait_for("Buoys are painted every spring. Keep this in kb?")
        claude.wait_for("Discard it")
        claude.enter("\x1b[B\x1b[B")
        claude.wait_for(ANSWER)
    assert [each.status for each in knowledge.candidates("all")] == ["awaiting_review"]


def test_the_person_sees_one_line_when_kb_has_moved(kb, repo, home, terminal):
    kb("connect", "claude", "--yes")
    file = home / ".claude/settings.json"
    write(file, file.read_text().replace(sys.executable, "/moved/python"))
    with terminal(clients.PROGRAMS / "claude") as screen:
        screen.wait_for("kb could not start")


@each_client
def test_the_client_starts_kbs_server(kb, repo, home, project, server, client):
    kb("connect", client, "--yes")
    done = clients.run(client, "mcp", "list", home=home, server=server, cwd=project, variables=OFFLINE)
    # Codex lists its servers without starting them.
    assert re.search(r"kb\b.*\b(Connected|connected|enabled)", click.unstyle(done.stdout + done.stderr)), done


def test_a_commit_alone_produces_a_candidate(kb, knowledge, repo, project, ask):
    kb("connect", "git", "--project", project, "--yes")
    ask("claude", PREFERENCE)
    assert knowledge.runs() == []
    run_git(project, "commit", "--allow-empty", "-m", "Work")
    settle(repo)
    assert "imperative mood" in knowledge.candidates()[0].content
