"""The hook before a call, through the command that `kb connect` installs."""

import json
import sys

import pytest

from kb import KnowledgeBase
from kb.store.local.stops import stops
from tests.helpers import HARBOR, all_local_state, commit_note, make_project, write
from tests.hook.client import HOOK_FILES, fire, prompt, settings_in, start, worker_held_back

PNPM = f"memories/{HARBOR}/pnpm.md"
LESSON = "Use pnpm, not npm: run `pnpm install`."


def guarded(keys="", guard="command: npm install", text=LESSON):
    return f"---\nguards:\n  - {guard}\n{keys}\n---\n{text}\n"


@pytest.fixture(autouse=True)
def connected(kb, repo, only_system_tools):
    kb("connect", "claude", "--yes")
    with worker_held_back(repo):
        yield


def reply(folder, line="npm install", **fields):
    return fire("claude", "PreToolUse", folder, tool_name="Bash", tool_input={"command": line}, **fields)


def reason(folder, line="npm install", **fields):
    return reply(folder, line, **fields).get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


def test_a_reminder_stops_a_call_once_a_session_and_is_recorded_without_the_call(repo, project):
    write(repo / PNPM, guarded())
    start(project)
    assert reply(project, "pnpm install") == {}
    first = reply(project, "npm install left-pad")
    assert first["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert LESSON in first["hookSpecificOutput"]["permissionDecisionReason"]
    assert first["systemMessage"] == f"kb stopped a call (running `npm install`): {LESSON}"
    assert reply(project) == {}
    assert reason(project, agent_id="a subagent")
    assert [(stop.path, stop.session) for stop in stops(repo / ".git/kb")] == [(PNPM, "s1")] * 2
    assert b"left-pad" not in all_local_state(repo)


def test_a_block_stops_it_every_time_and_one_stop_gives_every_lesson(repo, project):
    write(repo / PNPM, guarded("enforce: block"))
    write(repo / "memories/ask.md", guarded(guard="command: npm", text="Ask before adding a package."))
    start(project)
    first, second = reason(project), reason(project)
    assert (LESSON in first, "Ask before" in first) == (True, True)
    assert (LESSON in second, "Ask before" in second) == (True, False)


def test_each_client_gets_the_denial_that_it_reads(kb, repo, project):
    kb("connect", "codex", "gemini", "--yes")
    write(repo / PNPM, guarded(guard="path: dist/**"))
    start(project)
    patch = {"command": "*** Begin Patch\n*** Add File: dist/a.js\n+1\n*** End Patch"}
    codex = fire("codex", "PreToolUse", project, tool_name="apply_patch", tool_input=patch)
    assert (codex.keys(), LESSON in str(codex)) == ({"systemMessage", "hookSpecificOutput"}, True)
    gemini = fire("gemini", "BeforeTool", project, tool_name="replace", tool_input={"file_path": "dist/a.js"})
    assert (gemini["decision"], LESSON in gemini["reason"]) == ("deny", True)


def test_a_guard_holds_only_where_its_note_is_given(repo, project):
    for name, keys in {
        "expired": "expires: 2020-01-01",
        "stale": "depends_on: [gone.json]",
        "superseded": "",
        "elsewhere": "scope: github.com/acme/other",
        "in-web": "paths: [web/**]",
    }.items():
        write(repo / f"memories/{name}.md", guarded(keys, text=f"Lesson {name}."))
    write(repo / "memories/newer.md", "---\nsupersedes: superseded\n---\nnpm is fine.")
    start(project)
    assert reply(project) == {}
    said = reason(project, "cd web && npm install")
    assert (said.count("Lesson "), "Only in `web/**`" in said) == (1, True)


def test_a_teams_guard_holds_in_its_projects(kb, repo, project, home):
    KnowledgeBase.init(home / "team").close()
    commit_note(home / "team", "memories/pnpm.md", guarded())
    with KnowledgeBase(project=HARBOR, approve=lambda _: True) as knowledge:
        knowledge.attach(str(home / "team"))
    start(project)
    assert reply(make_project(home / "other", None)) == {}
    assert LESSON in reason(project)


def test_a_guard_saved_by_hand_holds_from_the_next_prompt_and_a_removed_one_stops_nothing(repo, project):
    note = write(repo / PNPM, LESSON)
    start(project)
    write(note, guarded("enforce: block"))
    prompt(project, "Go on.")
    assert reason(project)
    write(note, LESSON)
    assert reply(project) == {}
    assert not (repo / ".git/kb/guards/before_call.py").exists()


def test_among_many_notes_a_new_guard_holds_before_the_worker_has_seen_it(kb, repo, project):
    for number in range(520):
        write(repo / f"memories/many/{number}.md", f"Buoy {number} is red.")
    start(project)
    prompt(project, "Go on.")
    kb("search", "buoy")
    assert not (repo / ".git/kb/guards/before_call.py").exists()
    # First where no note has a guard, and then where the folder's guards are prepared.
    for number, command in enumerate(("npm install", "yarn add")):
        write(
            repo / f"memories/many/{number}.md", guarded(guard=f"command: {command}", text=f"No {command}.")
        )
        prompt(project, "Go on.")
        prompt(project, "And hurry.")
        assert f"No {command}." in reason(project, command)


def test_python_starts_only_while_a_note_has_a_guard(repo, project, home, tmp_path):
    spy = write(tmp_path / "spy", f"#!/bin/sh\n: > {tmp_path}/started\n")
    spy.chmod(0o755)
    start(project)
    file = home / HOOK_FILES["claude"]
    settings = settings_in(file)
    handler = settings["hooks"]["PreToolUse"][0]["hooks"][0]
    handler["command"] = handler["command"].replace(sys.executable, str(spy))
    write(file, json.dumps(settings))
    assert (reply(project), (tmp_path / "started").exists()) == ({}, False)
    write(repo / PNPM, guarded())
    prompt(project, "Go on.")
    assert (reply(project), (tmp_path / "started").exists()) == ({}, True)


def test_damage_lets_the_call_through_and_is_mended(repo, project):
    write(repo / PNPM, guarded("enforce: block"))
    start(project)
    assert fire("claude", "PreToolUse", project, tool_name="Bash", tool_input=[7]) == {}
    for prepared in repo.glob(".git/kb/guards/*.json"):
        prepared.write_text("{")
    assert reply(project, "ls") == {}
    write(repo / ".git/kb/index.sqlite", "damaged" * 1000)
    assert reply(project) == {}
    assert reason(project)


def test_a_guard_that_cannot_be_read_is_reported_and_costs_neither_the_note_nor_the_others(kb, repo, project):
    write(
        repo / PNPM, guarded("  - comand: yarn\n  - command: a | b\n  - path: *.lock\n  - {contains: #noqa}")
    )
    checked = kb("check", code=None).output
    assert all(said in " ".join(checked.split()) for said in (f"{PNPM}:2", "`comand`", "number 3"))
    assert LESSON in start(project)
    assert reason(project, "rm yarn.lock")
    assert reason(project, "echo '#noqa' >> a.py", session_id="s2")


def test_connecting_another_repository_moves_the_hook_and_keeps_a_wrapper(kb, home, project):
    file, other = home / HOOK_FILES["claude"], home / "Dev's notes"
    write(file, file.read_text().replace(f"&& {sys.executable}", f"&& env A=1 {sys.executable}"))
    KnowledgeBase.init(other).close()
    write(other / PNPM, guarded())
    kb("-C", other, "connect", "claude", "--yes")
    (group,) = settings_in(file)["hooks"]["PreToolUse"]
    assert ("&& env A=1 " in str(group), f"{home}/kb" in str(group)) == (True, False)
    with worker_held_back(other):
        start(project)
        assert LESSON in reason(project)
    kb("-C", other, "disconnect", "claude", "--yes")
    assert "hooks" not in settings_in(file)


def test_status_says_when_a_connection_lacks_the_hook_and_connecting_adds_it(kb, opened, home):
    file = home / HOOK_FILES["claude"]
    whole, older = settings_in(file), settings_in(file)
    del older["hooks"]["PreToolUse"]
    write(file, json.dumps(older))
    assert "so guards stop nothing there" in " ".join(kb("status", code=None).output.split())
    assert opened.automatic_status().connected == ["claude"]
    kb("connect", "claude", "--yes")
    assert (settings_in(file), opened.automatic_status().failures) == (whole, [])


@pytest.mark.parametrize("typed", ["`npm install`", "“npm install”"])
def test_a_command_in_backticks_or_curled_quotes_is_the_command(repo, project, typed):
    write(repo / PNPM, guarded(guard=f"command: {typed}"))
    start(project)
    assert LESSON in reason(project)
