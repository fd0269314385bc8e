"""The setting `own` and its question, with scripts in place of the clients. tests/real has the real ones."""

import json
import os
import shutil
import sys

import pytest

from kb.clients.codex import login as codex_login
from kb.clients.registry import client_named
from kb.hook.suggestion_request import model_reviews
from tests.helpers import HARBOR, make_project, write

RULE = "From now on, always tag releases from the stable branch."
CLIENT = """#!{python} -S
import json, os, sys
if sys.argv[1] in ("debug", "--version"):
    sys.exit(print('{{"models": []}}'))
call = dict(program=os.path.basename(sys.argv[0]), arguments=sys.argv, brief=sys.stdin.read(), env=dict(os.environ))
with open({log!r}, "a") as log:
    print(json.dumps(call), file=log)
text = '{{"proposals": [], "kind": "memory"}}'
print(json.dumps(dict(type="result", is_error=False, result=text)))
print(json.dumps(dict(type="item.completed", item=dict(type="agent_message", text=text))))
print(json.dumps(dict(type="turn.completed", usage=dict(input_tokens=900, output_tokens=60))))
"""


@pytest.fixture(autouse=True)
def sent(home, server, monkeypatch):
    """Both clients are installed and on subscriptions. Gives the calls that they have had."""
    log = write(home / "calls.jsonl", "")
    for program in ("claude", "codex"):
        write(home / "bin" / program, CLIENT.format(python=sys.executable, log=str(log))).chmod(0o755)
    (home / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", os.pathsep.join([str(home / "bin"), os.path.dirname(sys.executable), "/bin"]))
    monkeypatch.setattr(codex_login, "CODEX_SYSTEM_CONFIG", home / "system.toml")
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"):
        monkeypatch.delenv(name)
    write(home / ".codex/auth.json", '{"auth_mode": "chatgpt", "tokens": {}}')
    return lambda: [json.loads(line) for line in log.read_text().splitlines()]


@pytest.fixture
def work(knowledge, home):
    def record(agent, request=RULE, **origin):
        folder = (home / (".codex" if agent == "codex" else ".claude")).resolve()
        knowledge.record({"request": request, "agent": agent, "client_folder": str(folder), **origin})

    return record


def test_each_client_reads_only_its_own_runs_with_its_small_model(kb, knowledge, work, sent):
    kb("config", "model", "own")
    work("claude-code", "Rename the anchor.")
    work("codex", "Rename the buoy.")
    work("gemini")
    assert knowledge.review(all=True).status == "completed"
    claude, codex = sorted(sent(), key=lambda call: call["program"])
    assert [word in claude["brief"] for word in ("anchor", "buoy", "stable")] == [True, False, False]
    assert [word in codex["brief"] for word in ("anchor", "buoy", "stable")] == [False, True, False]
    assert "haiku" in claude["arguments"]
    assert 'model="gpt-6-luna"' in codex["arguments"]
    assert ["stable branch" in each.content for each in knowledge.candidates()] == [True]


@pytest.mark.parametrize(
    ("agent", "origin", "named"),
    [
        ("claude-code", {"client_folder": "/work/.claude"}, "/work/.claude"),
        ("claude-code", {"client_folder": ""}, "a log outside"),
        ("claude-code", {"gateway": "https://gateway.example"}, "gateway.example"),
        ("claude-code", {"provider": "bedrock"}, "bedrock"),
        ("codex", {"provider": "azure"}, "azure"),
    ],
)
def test_a_run_that_came_another_way_is_skipped_and_reported(kb, work, sent, agent, origin, named):
    kb("config", "model", "own")
    work(agent, **origin)
    assert named in kb("review").output
    assert sent() == []


def test_status_counts_the_requests_that_were_skipped(kb, knowledge, work, sent):
    kb("config", "model", "own")
    work("claude-code", "Rename the anchor.")
    work("claude-code", "Rename the buoy.", gateway="https://gateway.example")
    work("claude-code", "Rename the mast.", gateway="https://gateway.example")
    work("claude-code", "List the files.", gateway="https://gateway.example", speaker="agent")
    kb("review", "--all")
    assert len(sent()) == 1
    status = kb("status").output
    assert "0 unreviewed; 2 not read by a model" in status
    assert "kb review --model claude-code PATH" in status
    knowledge.review(all=True, model="claude-code")
    assert "not read by a model" not in kb("status").output


@pytest.mark.parametrize(("endpoint", "requests"), [("customEndpoint", 0), ("firstParty", 1)])
def test_a_log_that_tells_of_a_gateway_is_not_sent_to_anthropic(kb, repo, sent, home, endpoint, requests):
    answer = {"content": [{"type": "text", "text": "Done."}], "stop_reason": "end_turn"}
    records = [
        {"type": "user", "message": {"role": "user", "content": RULE}},
        {"type": "assistant", "message": answer},
        {"type": "api-request-route", "provider": endpoint},
    ]
    lines = [json.dumps(record | {"sessionId": "one", "cwd": str(home / "work")}) for record in records]
    kb("config", "model", "own")
    kb("review", write(home / ".claude/projects/work/one.jsonl", "\n".join(lines) + "\n"))
    assert len(sent()) == requests


def test_an_old_run_of_a_project_with_its_own_gateway_is_skipped(kb, work, sent, home):
    write(home / "app/.claude/settings.local.json", '{"env": {"ANTHROPIC_BASE_URL": "https://app.example"}}')
    kb("config", "model", "own")
    work("claude-code", folder=str(home / "app/src"))
    assert "app.example" in kb("review").output
    assert sent() == []


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_nothing_of_a_projects_environment_steers_a_client(knowledge, work, sent, monkeypatch, agent):
    knowledge.configure("model", "own")
    work(agent)
    for name in (
        *(
            "ANTHROPIC_API_KEY",
            "ANTHROPIC_BASE_URL",
            "CLAUDE_CONFIG_DIR",
            "CLAUDE_CODE_USE_BEDROCK",
            "CODEX_HOME",
        ),
        *("CODEX_API_KEY", "OPENAI_BASE_URL", "https_proxy", "ALL_PROXY", "NODE_EXTRA_CA_CERTS"),
    ):
        monkeypatch.setenv(name, "the-projects")
    assert knowledge.review_automatically().status == "completed"
    (call,) = sent()
    assert "the-projects" not in json.dumps(call)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".codex/auth.json", '{"OPENAI_API_KEY": "made-up"}'),
        (".codex/config.toml", 'openai_base_url = "https://other.example"'),
    ],
)
def test_a_client_whose_login_or_address_changed_waits_and_the_other_goes_on(
    kb, work, sent, home, path, text
):
    kb("config", "model", "own")
    work("claude-code")
    work("codex", "Rename the buoy.")
    write(home / path, text)
    assert "kb config model own" in kb("review", "--all").output
    assert "than when codex was chosen" in kb("status").output
    assert [call["program"] for call in sent()] == ["claude"]


def test_a_client_that_fails_does_not_hold_up_the_other(knowledge, work, sent, home):
    write(home / "bin/claude", "#!/bin/sh\nexit 1\n")
    knowledge.configure("model", "own")
    knowledge.configure("cooldown", 0)
    work("codex", "From now on, always sign the tags.")
    work("claude-code")
    statuses = {knowledge.review_automatically().status for _ in range(2)}
    assert (statuses, len(sent())) == ({"provider_failed", "completed"}, 1)


def test_a_key_that_claude_code_was_told_not_to_use_does_not_pay(kb, work, sent, home, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    write(home / ".claude.json", '{"customApiKeyResponses": {"rejected": ["made-up"]}}')
    kb("config", "model", "own")
    work("claude-code")
    kb("review")
    assert "ANTHROPIC_API_KEY" not in sent()[0]["env"]


def test_codex_on_an_api_key_is_not_free(knowledge, work, home):
    write(home / ".codex/auth.json", '{"OPENAI_API_KEY": "made-up"}')
    knowledge.configure("model", "own")
    work("codex")
    assert knowledge.review(cost_limit=0.00001).status == "cost_limit_exceeded"
    assert knowledge.review().cost_usd > 0


def test_a_typed_lesson_goes_to_one_client(kb, repo, sent):
    kb("config", "model", "own")
    kb("learn", "--yes", "We deploy on Tuesdays.")
    assert [call["program"] for call in sent()] == ["claude"]


def test_the_hook_knows_whose_runs_a_model_reads(kb, repo, monkeypatch):
    def covered():
        return [
            name
            for name in ("claude", "codex", "gemini")
            if model_reviews(repo / ".git/kb", client_named(name))
        ]

    assert covered() == []
    kb("config", "model", "own")
    assert covered() == ["claude", "codex"]
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "https://gateway.example")
    assert covered() == ["codex"]
    kb("config", "model", "builtin")
    assert covered() == []


@pytest.fixture
def on_terminal(monkeypatch):
    for module in ("terminal", "commands.init", "commands.connect"):
        monkeypatch.setattr(f"kb.cli.{module}.is_interactive", lambda: True)


def chosen(kb):
    return kb("config", "model").stdout.strip()


def test_init_says_where_and_what_it_costs_and_takes_enter_for_yes(kb, on_terminal, sent):
    asked = kb("init", stdin="\n").output
    for fact in ("Anthropic, through Claude Code", "OpenAI, through Codex", "at most US$", "cannot bound"):
        assert fact in asked
    assert (chosen(kb), sent()) == ("own", [])


def test_a_metered_login_that_cannot_be_bounded_defaults_to_no_which_is_remembered(kb, on_terminal, home):
    write(home / ".codex/auth.json", '{"OPENAI_API_KEY": "made-up"}')
    assert "cannot bound its length or its cost" in kb("init", stdin="\n").output
    assert "review its own runs" not in kb("connect", "claude", stdin="y\ny\n").output
    assert chosen(kb) == "builtin"


def test_yes_is_no_answer_and_connect_asks_later(kb, on_terminal):
    kb("--yes", "init")
    kb("connect", "claude", "--yes")
    assert chosen(kb) == ""
    kb("connect", "claude", stdin="\n")
    assert chosen(kb) == "own"


def test_a_private_file_goes_only_to_the_client_that_loads_it(kb, knowledge, work, sent, home):
    kb("config", "model", "own")
    project = make_project(home / "harbor")
    write(project / "CLAUDE.local.md", "Tag releases for Globex.\n")
    for agent in ("claude-code", "codex"):
        work(agent, f"Tag the release, {agent}.", project=HARBOR, folder=str(project))
    knowledge.review(all=True)
    assert {call["program"]: "Globex" in call["brief"] for call in sent()} == {"claude": True, "codex": False}
