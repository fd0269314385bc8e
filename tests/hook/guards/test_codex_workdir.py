"""Codex leaves a command's `workdir` out of the hook's payload, so kb takes it from the log."""

import json

import pytest

from tests.helpers import HARBOR, write
from tests.hook.client import fire, start, worker_held_back


def direct(call_id="c1", **arguments):
    arguments = json.dumps({"cmd": "rm dist/a.js", **arguments})
    return {"type": "function_call", "name": "exec_command", "call_id": call_id, "arguments": arguments}


def script(*options):
    text = "".join(f"await tools.exec_command({{cmd: 'rm dist/a.js'{each}}});" for each in options)
    return {"type": "custom_tool_call", "name": "exec", "call_id": "script", "input": text}


@pytest.fixture
def is_stopped(kb, repo, home, project, only_system_tools):
    def is_stopped(*items, line="rm dist/a.js"):
        log = home / "rollout.jsonl"
        write(log, "".join(json.dumps({"type": "response_item", "payload": each}) + "\n" for each in items))
        call = {"tool_name": "Bash", "tool_input": {"command": line}, "tool_use_id": "c1"}
        return bool(fire("codex", "PreToolUse", project, transcript_path=str(log), **call))

    kb("connect", "codex", "--yes")
    guards = "guards: [{path: /dist/**}, {command: npm install}]"
    write(repo / f"memories/{HARBOR}/dist.md", f"---\n{guards}\nenforce: block\n---\nEdit src, not dist.")
    with worker_held_back(repo):
        start(project, "codex")
        yield is_stopped


def test_a_command_is_judged_in_its_own_workdir(is_stopped, project):
    assert is_stopped(direct(), direct("other", workdir="web"))
    assert is_stopped(direct(workdir=str(project)))
    assert not is_stopped(direct(workdir="web"), direct("other"))


def test_a_script_is_judged_in_the_workdir_that_all_its_commands_have(is_stopped, project):
    assert is_stopped(script(", workdir: 'web'"), script(""))
    assert is_stopped(script(f', "workdir": "{project}"'))
    assert not is_stopped(script(", workdir: 'web'"))


def test_where_the_workdir_is_unknown_no_relative_path_is_stopped(is_stopped):
    assert not is_stopped(script("", ", workdir: '.'"))
    assert not is_stopped(script(", workdir: folder"))
    assert is_stopped(script(", workdir: folder"), line="npm install")
