"""A client counts as connected only while its hooks run."""

import json
import subprocess
import sys

import pytest

from tests.helpers import run_git, write
from tests.hook.client import HOOK_FILES, settings_in, start

pytestmark = pytest.mark.usefixtures("only_system_tools")


def change(file, **settings):
    write(file, json.dumps((settings_in(file) if file.exists() else {}) | settings))


def approve_in_codex(home, more=""):
    events = (
        "session_start",
        "user_prompt_submit",
        "pre_tool_use",
        "subagent_start",
        "stop",
        "interrupt",
        "session_end",
    )
    with open(home / ".codex/config.toml", "a") as config:
        for event in events:
            print(f'[hooks.state."{home}/.codex/hooks.json:{event}:0:0"]', file=config)
            print(f'trusted_hash = "sha256:of-another-command"\n{more}', file=config)


@pytest.mark.parametrize(
    ("client", "settings", "cause"),
    [
        ("claude", {"disableAllHooks": True}, "`disableAllHooks`"),
        ("claude", {"hooks": {}}, "removed or replaced"),
        ("gemini", {"hooksConfig": {"enabled": False}}, "`hooksConfig.enabled`"),
        ("gemini", {"hooksConfig": {"disabled": ["kb"]}}, "`hooksConfig.disabled`"),
    ],
)
def test_hooks_that_were_cut_off_are_not_connected(kb, knowledge, home, client, settings, cause):
    kb("connect", client, "--yes")
    assert knowledge.automatic_status().connected == [client]
    change(home / HOOK_FILES[client], **settings)
    status = knowledge.automatic_status()
    assert (status.connected, status.not_running, cause in status.failures[-1]) == ([], [client], True)


def test_one_lost_event_or_a_broken_file_is_named(kb, knowledge, home):
    kb("connect", "claude", "--yes")
    file = home / HOOK_FILES["claude"]
    change(file, hooks=settings_in(file)["hooks"] | {"Stop": []})
    assert "replaced for Stop." in kb("status").stdout
    write(file, file.read_text() + ",")
    assert "not valid JSON" in kb("status").stdout


def test_a_project_that_switches_hooks_off_says_so_there(kb, repo, project):
    kb("connect", "claude", "--yes")
    change(project / ".claude/settings.local.json", disableAllHooks=True)
    assert "settings.local.json" in kb("--project", project, "status").stdout


def test_codex_is_connected_once_it_runs_approved_hooks(kb, knowledge, home, project):
    assert "not connected yet" in kb("connect", "codex", "--yes").stdout
    approve_in_codex(home)
    assert "wait for your approval" in knowledge.automatic_status().failures[-1]
    start(project, "codex")
    assert knowledge.automatic_status().connected == ["codex"]


def test_hooks_switched_off_in_codex_are_named(kb, knowledge, home):
    kb("connect", "codex", "--yes")
    approve_in_codex(home, "enabled = false")
    assert "switched off in Codex" in knowledge.automatic_status().failures[-1]


def test_git_hooks_that_another_tool_leads_past_are_not_connected(kb, knowledge, project):
    kb("connect", "git", "--project", project, "--yes")
    run_git(project, "config", "core.hooksPath", ".husky/_")
    assert knowledge.automatic_status().not_running == [f"git in {project}"]


def test_disconnecting_reaches_the_folder_that_was_connected(kb, repo, home, monkeypatch):
    for folder in ("work", "private"):
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / folder))
        write(home / folder / "settings.json", "{}\n")
        kb("connect", "claude", "--yes")
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    kb("disconnect", "--yes")
    left = [file.read_text() for folder in ("work", "private") for file in (home / folder).glob("*.json")]
    assert left == ["{}\n"] * 2


def test_disconnecting_says_what_it_could_not_reach(kb, repo, home, project):
    kb("connect", "claude", "git", "--project", project, "--yes")
    project.rename(home / "moved")
    (home / ".claude").rename(home / "claude-moved")
    done = kb("disconnect", "--yes")
    assert (done.stderr.count("could not be reached"), "Disconnected" in done.stdout) == (2, False)


@pytest.mark.parametrize("client", HOOK_FILES)
def test_a_program_that_has_moved_gives_one_line_at_the_start(kb, repo, home, client):
    kb("connect", client, "--yes")
    replies = {}
    for event, (group,) in settings_in(home / HOOK_FILES[client])["hooks"].items():
        command = group["hooks"][0]["command"].replace(sys.executable, "/gone")
        replies[event] = subprocess.run(command, shell=True, capture_output=True, check=True).stdout
    assert "kb connect" in json.loads(replies.pop("SessionStart"))["systemMessage"]
    assert not any(replies.values())
