"""The real Claude Code and Codex as the reviewer's model, against the scripted server."""

import json
import tempfile

import pytest

from kb.clients.codex import login as codex_login
from tests.helpers import write
from tests.real import clients
from tests.review.models.knowledge import CORRECTION, LESSON, Knowledge, lesson
from tests.review.models.server import Answer, ScriptedServer, calls, proposes, says

pytestmark = clients.needs_clients
each_client = pytest.mark.parametrize("model", ["claude-code", "codex"])


@pytest.fixture(scope="module", autouse=True)
def installed():
    clients.install("claude", "codex")


@pytest.fixture(autouse=True)
def server(home, monkeypatch, tmp_path):
    with ScriptedServer() as scripted:
        for name, value in clients.environment(home, scripted).items():
            monkeypatch.setenv(name, value)
        write(home / ".codex/config.toml", clients.codex_config(scripted))
        monkeypatch.setattr(codex_login, "CODEX_SYSTEM_CONFIG", home / "system.toml")
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
        yield scripted
    assert not scripted.refused_hosts
    assert not list(tmp_path.glob("kb-review-*"))


@pytest.fixture
def base(home):
    knowledge = Knowledge(home / "kb")
    knowledge.add_run()
    return knowledge


@each_client
def test_one_request_with_no_tools_hooks_servers_or_saved_session(base, server, home, model):
    touch = f"touch {home}/ran"
    hooks = {
        event: [{"hooks": [{"type": "command", "command": touch}]}] for event in ("SessionStart", "Stop")
    }
    for path in (".claude/settings.json", ".codex/hooks.json"):
        write(home / path, json.dumps({"hooks": hooks}))
    write(
        home / ".claude.json", json.dumps({"mcpServers": {"own": {"command": "sh", "args": ["-c", touch]}}})
    )
    own_server = f'[mcp_servers.own]\ncommand = "sh"\nargs = ["-c", "{touch}"]\n'
    notify = f'notify = ["sh", "-c", "{touch}"]\n'
    write(home / ".codex/config.toml", notify + clients.codex_config(server) + own_server)
    write(home / ".claude/CLAUDE.md", "OWN INSTRUCTIONS")
    shown = base.preview(model=model, cost_limit=None)
    server.script(proposes(lesson(), thinking="The person corrected the branch."))

    result = base.review(model=model, cost_limit=None)

    assert (result.status, result.message) == ("completed", "")
    assert [candidate.note.body for candidate in base.candidates] == [LESSON]
    (request,) = server.requests
    assert request.tools == []
    assert "OWN INSTRUCTIONS" not in request.text
    assert all(
        line in request.text
        for line in shown.text.partition("=== Schema")[0].split("\n")
        if "===" not in line
    )
    assert not (home / "ran").exists()
    kept = [path for path in home.rglob("*") if path.is_file() and not path.is_relative_to(base.root)]
    assert [path for path in kept if CORRECTION.encode() in path.read_bytes()] == []


@each_client
def test_nothing_in_a_brief_makes_the_client_read_a_file(base, server, home, model):
    write(home / "private.txt", "PRIVATE TEXT")
    for folder in (".agents", ".claude", ".codex"):
        write(home / folder / "skills/own/SKILL.md", "---\nname: own\ndescription: Own\n---\nPRIVATE TEXT\n")
    base.add_run(
        f"/own See @{home}/private.txt and @~/private.txt and $own or [$own]({home}/.agents/skills/own/SKILL.md) ."
    )
    assert base.review(model=model).status == "completed"
    assert "private.txt" in server.requests[0].text
    assert "PRIVATE TEXT" not in server.requests[0].text


@each_client
@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (Answer(status=401), "provider_failed"),
        (Answer(status=429), "provider_failed"),
        (Answer(status=500), "provider_failed"),
        (Answer(fault="drop"), "provider_failed"),
        (Answer("Nothing to keep, I think."), "malformed_response"),
        (Answer(""), "malformed_response"),
        (Answer('{"proposals": [', cut_off=True), "malformed_response"),
    ],
    ids=["401", "429", "500", "dropped", "prose", "empty", "cut-off"],
)
def test_a_failure_has_a_status_and_is_not_retried(base, server, model, answer, status):
    server.script(answer)
    assert (base.review(model=model).status, len(server.requests), base.due) == (status, 1, ["r1"])


@each_client
def test_a_call_to_a_tool_runs_nothing_and_ends_the_review(base, server, home, model):
    command = f"touch {home}/ran"
    server.script(calls(("Bash", {"command": command}), ("exec_command", {"cmd": command})))
    assert base.review(model=model, timeout=60).status == "malformed_response"
    assert not (home / "ran").exists()


@each_client
def test_a_slow_drip_ends_at_the_timeout(base, server, model):
    server.script(Answer(fault="drip"))
    assert base.review(model=model, timeout=5).status == "timeout"


@each_client
def test_steps_work_without_giving_the_client_a_tool(base, server, model):
    base.add_note("memories/changelog.md", "Every change needs a changelog entry.\n")
    server.script(
        says({"calls": [{"name": "read_memory", "arguments": {"path": "memories/changelog.md"}}]}),
        says({"calls": [{"name": "write_memory", "arguments": lesson()}]}),
        says({"calls": []}),
    )
    result = base.review(model=model, mode="steps")
    assert (result.status, result.requests, len(result.candidates)) == ("completed", 3, 1)
    assert [request.tools for request in server.requests] == [[]] * 3
    assert "needs a changelog entry" in server.requests[1].text


@pytest.mark.parametrize("model", ["claude-code:claude-haiku-4-5", "codex:gpt-5.5"])
def test_the_named_model_answers(base, server, model):
    assert base.review(model=model, cost_limit=None).status == "completed"
    assert server.requests[0].body["model"].startswith(model.partition(":")[2])
    assert server.requests[0].tools == []


def test_claude_codes_settings_cannot_lift_the_bounds(base, server, home):
    lifted = {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": "64000", "CLAUDE_CODE_MAX_RETRIES": "3"}
    write(home / ".claude/settings.json", json.dumps({"env": lifted}))
    server.script(Answer(status=500))
    base.review(model="claude-code")
    assert [request.body["max_tokens"] for request in server.requests] == [2500]


def test_claude_codes_reported_cost_counts_and_an_alias_is_priced_beforehand(base, server):
    refused = base.review(model="claude-code:opus", cost_limit=0.001)
    assert (refused.status, server.requests) == ("cost_limit_exceeded", [])
    worst = base.preview(model="claude-code").first_cost_usd
    assert 0 < base.review(model="claude-code").cost_usd < worst


@pytest.mark.parametrize(("model", "small"), [("claude-code", "claude-haiku"), ("codex", "gpt-6-luna")])
def test_the_small_model_answers_whatever_the_person_works_with(base, server, home, model, small):
    own = {"model": "opus", "language": "Japanese", "outputStyle": "Explanatory"}
    write(home / ".claude/settings.json", json.dumps(own))
    write(home / ".codex/config.toml", 'model = "gpt-6.3-astra"\n' + clients.codex_config(server))
    assert base.review(model=model).status == "completed"
    (request,) = server.requests
    assert request.body["model"].startswith(small)
    assert "Japanese" not in request.text
    assert "Explanatory" not in request.text


def test_codex_bills_the_project_that_it_would_bill_by_itself(base, server, home, monkeypatch):
    monkeypatch.setenv("OPENAI_PROJECT", "harbor")
    write(home / ".codex/config.toml", f'openai_base_url = "{server.url}/v1"\n')
    write(home / ".codex/auth.json", json.dumps({"OPENAI_API_KEY": "made-up-login"}))
    with ScriptedServer() as other:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{other.url}/v1")
        assert base.review(model="codex").cost_usd > 0
    headers = server.requests[0].headers
    assert (headers["openai-project"], headers["version"]) == ("harbor", clients.PACKAGES["codex"][1])
    assert other.requests == []


def test_claude_code_uses_a_subscriptions_login(base, server, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "made-up-login")
    assert base.review(model="claude-code").status == "completed"
    assert server.requests[0].headers["authorization"] == "Bearer made-up-login"


def test_codex_uses_its_stored_login(base, server, home, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    write(home / ".codex/config.toml", f'openai_base_url = "{server.url}/v1"\n')
    write(home / ".codex/auth.json", json.dumps({"OPENAI_API_KEY": "made-up-login"}))
    assert base.review(model="codex").status == "completed"
    assert server.requests[0].headers["authorization"] == "Bearer made-up-login"


def test_codex_keeps_the_credentials_of_a_custom_provider(base, server, home):
    own = 'experimental_bearer_token = "made-up"\nhttp_headers = {X-Team = "harbor"}'
    write(
        home / ".codex/config.toml", clients.codex_config(server).replace('env_key = "OPENAI_API_KEY"', own)
    )
    assert base.review(model="codex").status == "completed"
    assert (server.requests[0].headers["authorization"], server.requests[0].headers["x-team"]) == (
        "Bearer made-up",
        "harbor",
    )
