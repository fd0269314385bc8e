"""The tool calls of one Codex turn.

A call can appear as what the model asked for, as what it was told, and as the client's own report. The
report is the most exact, and is all there is for commands that the model ran from a script.
"""

import re
from itertools import starmap
from typing import Any

from kb.base.json_shapes import Record, as_text, mapping, parsed, sequence, string, text
from kb.base.patches import FileChange
from kb.clients.readers.own_words import typed_answers
from kb.clients.readers.reader import Turn
from kb.runs.added_text import added_by
from kb.runs.run import ToolCall
from kb.runs.tool_calls import patched_paths, relative_folder, succeeded, tool_call
from kb.runs.tools import changes_files, is_shell

_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_STOPPED = ("aborted", "exec command rejected by user", "patch rejected by user", "rejected by user")
_BLOCKED = "Command blocked by PreToolUse hook"
_FAILED = re.compile(r"(?:\w+ ){0,2}(?:failed|error)\b|unsupported call|patch rejected")
_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)


class CodexCalls:
    def __init__(self, root: str) -> None:
        self._root = root
        self._scripts: dict[str, str] = {}
        self._script_reported = False
        self._questions: Any = None
        self._running: dict[str, str] = {}
        """For each command that outlived its call, the process's number and the call's id."""
        self._polls: dict[str, str] = {}
        self._settled: dict[str, ToolCall] = {}

    def model_item(self, turn: Turn, item: Record) -> bool:
        """Take a call or its output, and say whether `item` was either."""
        kind, call_id = item.get("type"), string(item.get("call_id"))
        if kind in _CALLS:
            self._call(turn, call_id, item)
        elif kind in _OUTPUTS:
            self._output(turn, call_id, item.get("output"))
        else:
            return False
        return True

    def _call(self, turn: Turn, call_id: str, item: Record) -> None:
        name = string(item.get("name")) or "shell"
        arguments = parsed(item.get("arguments") or item.get("input") or item.get("action"))
        turn.status, turn.spoke_last = None, False
        if name == "exec" and item.get("type") == "custom_tool_call":
            self._scripts[call_id], self._script_reported = string(item.get("input")), False
        elif name == "write_stdin":
            self._polls[call_id] = self._running.get(as_text(mapping(arguments).get("session_id")), "")
        elif name != "wait":
            turn.call(call_id, tool_call(name, arguments, self._root))
            if name == "request_user_input":
                self._questions = arguments

    def _output(self, turn: Turn, call_id: str, value: Any) -> None:
        if call_id in self._polls:
            call_id = self._polls.pop(call_id)
            if tool := self._settled.get(call_id):
                turn.waiting[call_id] = tool
        tool = turn.waiting.get(call_id)
        if tool is None:
            if call_id in self._scripts:
                self._script_ended(turn, call_id, self._scripts.pop(call_id), text(value))
            return
        output = text(value) or string(mapping(value).get("content"))
        structured = mapping(parsed(output)) if output.startswith(('{"output"', '{"answers"')) else {}
        if tool.name == "request_user_input":
            for answer in mapping(structured.get("answers")).values():
                for words in typed_answers(self._questions, sequence(mapping(answer).get("answers"))):
                    turn.hear(words)
        if output.startswith(_STOPPED) or "rejected by user" in output[:200].partition("\n")[0]:
            turn.stopped = True
            turn.result(call_id, False, "", stopped=True)
        elif output.startswith(_BLOCKED):
            turn.result(call_id, False, output, stopped=True)
        elif "metadata" in structured:
            output = string(structured.get("output"))
            turn.result(
                call_id,
                succeeded(tool.input, mapping(structured["metadata"]).get("exit_code"), output),
                output,
            )
        elif (is_shell(tool) or changes_files(tool)) and "\nOutput:" in output:
            head, _, output = output.partition("\nOutput:")
            output, code = output.removeprefix("\n"), _EXIT.search(head)
            if not code and (running := _RUNNING.search(head)):
                self._running[running[1]], self._settled[call_id] = call_id, tool
            turn.result(call_id, succeeded(tool.input, int(code[1]) if code else None, output), output)
        else:
            turn.result(call_id, not _FAILED.match(output), output)

    def _script_ended(self, turn: Turn, call_id: str, script: str, output: str) -> None:
        """A script's commands report by themselves. What is left is a script that failed or was stopped."""
        stopped = output.startswith(_STOPPED)
        if not (output.startswith("Script failed") or stopped) or (stopped and self._script_reported):
            return
        error = output.partition("Script error:\n")[2] or output
        blocked = error.startswith(_BLOCKED)
        command = re.search(r'\bcmd"?: ?("(?>(?:[^"\\]|\\.)*)")', script[:5_000])
        if "tools.apply_patch" in script:
            tool = ToolCall("apply_patch", patched_paths(script.replace("\\n", "\n")))
        elif (stopped or blocked) and command and not self._script_reported:
            tool = tool_call("exec_command", text(sequence(parsed(f"[{command[1]}]"))))
        else:
            tool = ToolCall("exec", script)
        turn.call(call_id, tool)
        turn.result(call_id, False, "" if stopped else error, stopped or blocked)

    def report(self, turn: Turn, item: Record) -> bool:
        """Take the client's report of a finished call, and say whether `item` was one."""
        kind, status = item.get("type"), item.get("status")
        call_id = string(item.get("call_id") or item.get("id"))
        known = turn.waiting.get(call_id) or self._settled.pop(call_id, None)
        if kind in ("CommandExecution", "exec_command_end"):
            if item.get("source") in ("user_shell", "unified_exec_interaction"):
                return False
            tool = known or tool_call("exec_command", item, self._root)
            tool.folder = relative_folder(string(item.get("cwd")), self._root) or tool.folder
            output, code = string(item.get("aggregated_output") or item.get("stderr")), item.get("exit_code")
            ok = status != "failed" if code is None else succeeded(tool.input, code, output)
        elif kind in ("FileChange", "patch_apply_end"):
            changes = mapping(item.get("changes"))
            tool = ToolCall(
                "apply_patch", "\n".join(changes), added=added_by(starmap(_change, changes.items()))
            )
            ok, output = status != "failed" and item.get("success") is not False, string(item.get("stderr"))
        elif kind == "McpToolCall":
            name = f"mcp__{string(item.get('server'))}__{string(item.get('tool'))}"
            tool, result = tool_call(name, item.get("arguments")), mapping(item.get("result"))
            ok = status != "failed" and not result.get("isError")
            output = text(result.get("content")) or string(mapping(item.get("error")).get("message"))
        else:
            return False
        if known is None:
            over = turn.status, turn.ended_by_stop
            turn.call(call_id, tool)
            turn.status, turn.ended_by_stop = over
        else:
            turn.waiting[call_id] = known
        self._script_reported = True
        turn.stopped = turn.stopped or status == "declined"
        # A command that the person's interruption killed says nothing about itself.
        turn.result(call_id, ok, output, stopped=status == "declined" or (turn.ended_by_stop and not ok))
        return True


def _change(path: str, reported: Any) -> FileChange:
    """A report has the whole of a new file, and a diff of one that was there."""
    change = mapping(reported)
    if change.get("type") == "add":
        return FileChange(path, string(change.get("content")))
    lines = string(change.get("unified_diff")).split("\n")
    return FileChange(path, *("\n".join(line[1:] for line in lines if line[:1] == sign) for sign in "+-"))
