"""Copilot CLI's sessions: one event a line, in `session-state/ID/events.jsonl`."""

import re
from collections.abc import Iterator
from pathlib import Path

from kb.base.json_shapes import Record, mapping, mappings, string
from kb.clients.copilot import CLIENT
from kb.clients.readers.own_words import command_arguments, own_words
from kb.clients.readers.reader import Reader, Resume, Turn
from kb.runs.tool_calls import succeeded, tool_call
from kb.runs.tools import is_shell

_VERSION = 1
_KINDS = ("session.start", "user.message", "assistant.message")
_HEADLESS = "You are running in non-interactive mode"
_SHELL_TRAILER = r"\n?<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,9})>\s*\Z"


class CopilotReader(Reader):
    format = "copilot"
    log_places = ("session-state/*/events.jsonl*",)

    def __init__(self, path: Path | None, resume: Resume) -> None:
        super().__init__(path, resume)
        self._headless = False

    @staticmethod
    def find_logs() -> Iterator[Path]:
        yield from sorted(CLIENT.folder().glob("session-state/*/events.jsonl*"))
        # Early versions kept no folder for each session.
        yield from sorted(CLIENT.folder().glob("session-state/*.jsonl*"))

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") in _KINDS and type(record.get("data")) is dict

    def describe(self, record: Record) -> None:
        data = mapping(record.get("data"))
        if record.get("type") == "system.message":
            self._headless = _HEADLESS in string(data.get("content"))[:300]
            return
        self.session = string(data.get("sessionId"))
        self.folder = string(mapping(data.get("context")).get("cwd"))
        self.check_version(data.get("version"), _VERSION)

    def feed(self, record: Record, position: int) -> None:
        kind, data = record.get("type"), mapping(record.get("data"))
        if record.get("agentId") or data.get("parentToolCallId"):
            return  # A subagent's.
        if kind == "session.start":
            self.describe(record)
            self.headers = [position]
        elif kind == "system.message":
            # It follows the first prompt of each start, and a session may be resumed in the other mode.
            self.describe(record)
            self.headers = [*self.headers[:1], position]
            if self.turn and not self.turn.replied:
                self.turn.headless = self._headless
        elif kind == "user.message":
            self._user(record, data, position)
        elif self.turn:
            self._event(self.turn, record, data)

    def _user(self, record: Record, data: Record, position: int) -> None:
        if type(data.get("content")) is not str:
            self.doubt_shape("a prompt")
        # A skill, a schedule, a hook or another agent writes in the person's place.
        is_typed = data.get("source") in (None, "user") and not data.get("isAutopilotContinuation")
        words = command_arguments(own_words(string(data.get("content")))) if is_typed else ""
        turn = self.turn
        if turn and turn.status is None and (data.get("delivery") == "steering" or not is_typed):
            turn.hear(words)
            return
        id = string(data.get("messageId")) or string(record.get("id"))
        turn = self.begin(position, *filter(None, [id]))
        turn.time, turn.headless, turn.needs_reply = record.get("timestamp"), self._headless, not words
        turn.hear(words)

    def _event(self, turn: Turn, record: Record, data: Record) -> None:
        kind = record.get("type")
        if kind == "assistant.message":
            turn.say(string(data.get("content")))
            requests = mappings(data.get("toolRequests"))
            for request in requests:
                tool = tool_call(string(request.get("name")), request.get("arguments"), self.folder)
                turn.call(string(request.get("toolCallId")), tool)
            # `assistant.turn_end` follows every step, so it does not say this.
            turn.status = "completed" if turn.replied and not requests else None
        elif kind == "tool.execution_complete":
            _result(turn, data)
        elif kind == "permission.completed":
            result = mapping(data.get("result"))
            if result.get("kind") == "denied-interactively-by-user":
                turn.stopped = True
                turn.hear(string(result.get("feedback")))
        elif kind == "abort":
            turn.interrupt()
        elif kind == "session.error":
            turn.status = turn.status or "failed"
        elif kind == "session.task_complete":
            turn.say(string(data.get("summary")))
            turn.status = "completed"
        else:
            return
        turn.time = record.get("timestamp")


def _result(turn: Turn, data: Record) -> None:
    call_id, error = string(data.get("toolCallId")), mapping(data.get("error"))
    output, tool = string(mapping(data.get("result")).get("content")), turn.waiting.get(call_id)
    if data.get("success") is not True:
        refused = error.get("code") in ("denied", "rejected")
        turn.result(call_id, False, string(error.get("message")), stopped=refused)
    elif tool and is_shell(tool):
        # A command that fails is a success to Copilot.
        code = mapping(data.get("shellExecution")).get("exitCode")
        if trailer := re.search(_SHELL_TRAILER, output[-200:]):
            output, code = output.removesuffix(trailer[0]), int(trailer[1])
        turn.result(call_id, succeeded(tool.input, code, output), output)
    else:
        # What a skill says must not come back as evidence.
        turn.result(call_id, True, "" if tool and tool.name == "skill" else output)


READER = CopilotReader
