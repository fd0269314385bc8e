"""Cursor and VS Code run Claude Code's hooks as well as their own. kb answers once, and records no failure."""

import json

import pytest

from tests.helpers import HARBOR, write
from tests.hook.client import worker_held_back

pytestmark = pytest.mark.usefixtures("only_system_tools")

NOTE = "Keep answers short."
EVENTS = {
    "cursor": ("sessionStart", "beforeSubmitPrompt", "preToolUse", "stop"),
    "copilot": ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop"),
}


def payload(editor, event, project):
    log = f"{project}/workspaceStorage/1/GitHub.copilot-chat/transcripts/s1.jsonl"
    own = {
        "cursor": {"cursor_version": "3.20.0", "conversation_id": "s1", "workspace_roots": [str(project)]},
        "copilot": {"session_id": "s1", "cwd": str(project), "transcript_path": log},
    }
    tool = "Shell" if editor == "cursor" else "run_in_terminal"
    call = {"tool_name": tool, "tool_input": {"command": "npm install"}}
    return json.dumps({"hook_event_name": event, "prompt": "Go.", **own[editor], **call})


@pytest.mark.parametrize("is_connected", [True, False])
@pytest.mark.parametrize("editor", EVENTS)
def test_an_editor_gets_notes_and_a_denial_once(kb, knowledge, repo, project, editor, is_connected):
    write(repo / "profile/short.md", NOTE)
    guarded = "---\nguards: [{command: npm install}]\nenforce: block\n---\nInstall with pnpm."
    write(repo / f"memories/{HARBOR}/pnpm.md", guarded)
    hooks = ["claude", editor] if is_connected else ["claude"]
    kb("connect", *hooks, "--yes")
    with worker_held_back(repo) as take_jobs:
        said = [
            kb("hook", source, stdin="\ufeff\ufeff" + payload(editor, event, project)).stdout
            for event in EVENTS[editor]
            for source in hooks
        ]
        jobs = take_jobs()
    assert ("".join(said).count(NOTE), "".join(said).count('"deny"')) == (1, 1)
    assert all(isinstance(json.loads(each), dict) for each in said if each)
    # The logs of a client that is not connected are left alone.
    assert {job.source for job in jobs} - {"notes"} == ({editor} if is_connected else set())
    assert not any(job.transcript for job in jobs)
    assert knowledge.automatic_status().failures == []


def test_cursors_own_hooks_stay_as_they_were(kb, repo, home):
    own = '{\n  "version": 1,\n  "hooks": {\n    "stop": [{"command": "./mine.sh"}]\n  }\n}\n'
    file = write(home / ".cursor/hooks.json", own)
    kb("connect", "cursor", "--yes")
    mine, kbs = json.loads(file.read_text())["hooks"]["stop"]
    assert (mine["command"], "hook cursor" in kbs["command"]) == ("./mine.sh", True)
    kb("disconnect", "cursor", "--yes")
    assert file.read_text() == own
