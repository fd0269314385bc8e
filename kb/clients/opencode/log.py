"""OpenCode's sessions, as `opencode export` prints them, or version 2's `opencode session export`."""

import re

from kb.base.clock import moment
from kb.base.json_shapes import Record, as_text, mapping, mappings, parsed, sequence, string
from kb.clients.opencode.database import find_databases
from kb.clients.opencode.slash_commands import opencode_templates
from kb.clients.opencode.version_2 import as_version_1, has_unknown_speaker, is_version_2
from kb.clients.readers.own_words import own_words_of, typed_answers
from kb.clients.readers.reader import Reader, SessionDatabase, Turn
from kb.clients.readers.templates import typed_part
from kb.runs.cleanup import REQUEST, clean_text
from kb.runs.tool_calls import succeeded, tool_call
from kb.runs.tools import is_shell

_DENIED = ("The user rejected permission", "The user dismissed this question", "The user declined this tool")
_NOT_RUN = ("The user has specified a rule", "Tool execution aborted")
_OWN_SHELL = "The following tool was executed by the user"


class OpenCodeReader(Reader):
    format = "opencode"

    @staticmethod
    def find_databases() -> list[SessionDatabase]:
        return find_databases()

    @staticmethod
    def recognises(record: Record) -> bool:
        return type(record.get("info")) is dict and type(record.get("messages")) is list

    def feed(self, record: Record, position: int) -> None:
        self.close()
        self.is_document = True
        if is_version_2(record):
            if has_unknown_speaker(record):
                self.doubt_shape("a message")
            record = as_version_1(record)
        info = mapping(record.get("info"))
        self.session, self.folder = string(info.get("id")), string(info.get("directory"))
        if info.get("parentID"):
            self.is_understood = True
            return
        self._templates = opencode_templates(self.folder)
        # `opencode run` makes its sessions so that the agent cannot ask.
        self._headless = any(
            (rule.get("permission"), rule.get("action")) == ("question", "deny")
            for rule in mappings(parsed(info.get("permission")))
        )
        for index, message in enumerate(mappings(record.get("messages"))):
            info, parts = mapping(message.get("info")), mappings(message.get("parts"))
            if info.get("role") == "user":
                self._user(info, parts, position + index)
            elif self.turn and info.get("summary") is not True:
                self._assistant(self.turn, info, parts)

    def _user(self, info: Record, parts: list[Record], position: int) -> None:
        written = [part for part in parts if part.get("type") == "text"]
        if any("text" not in part or part["text"] is None for part in written):
            self.doubt_shape("a prompt")
        typed = [
            _unquoted(string(part.get("text")))
            for part in written
            if not (part.get("synthetic") or part.get("ignored"))
        ]
        if not typed:
            if any(part.get("text") == _OWN_SHELL for part in written):
                self.close()
            return
        words = own_words_of(typed_part(part, self._templates) for part in typed)
        created, last = mapping(info.get("time")).get("created"), self.turn
        if last and last.status is None and last.replied and "" < moment(created) <= moment(last.time):
            # Typed while the agent was at work.
            last.hear(words)
            return
        # A fork gives its copies new ids, and keeps their times.
        key = (as_text(created), clean_text(own_words_of(typed), REQUEST)) if created else ()
        turn = self.begin(position, *key)
        turn.time, turn.headless = created, self._headless or info.get("headless") is True
        turn.hear(words)

    def _assistant(self, turn: Turn, info: Record, parts: list[Record]) -> None:
        time, error = mapping(info.get("time")), mapping(info.get("error"))
        turn.time, turn.status = time.get("completed") or time.get("created"), None
        turn.provider = string(info.get("providerID")) or turn.provider
        denied = False
        for part in parts:
            if part.get("type") == "text" and not part.get("synthetic"):
                turn.say(string(part.get("text")))
            elif part.get("type") == "tool":
                denied = self._tool(turn, part) or denied
        if denied or error.get("name") == "MessageAbortedError":
            turn.interrupt()
        elif error:
            turn.status = "failed"
        elif time.get("completed") and info.get("finish") not in ("tool-calls", "unknown"):
            turn.status = "completed"
        else:
            turn.spoke_last = False

    def _tool(self, turn: Turn, part: Record) -> bool:
        """Add the call, and say whether the person's denial of it ended the turn."""
        state, call_id = mapping(part.get("state")), string(part.get("callID"))
        tool = turn.call(call_id, tool_call(string(part.get("tool")), state.get("input"), self.folder))
        metadata, output, error = (
            mapping(state.get("metadata")),
            string(state.get("output")),
            string(state.get("error")),
        )
        error = error.removeprefix("Error: ")
        if state.get("status") == "completed":
            if is_shell(tool):
                output = "" if output == "(no output)" else output
                aborted = "User aborted the command" in output[-200:]
                # A command that timed out has an exit code of null.
                code = -1 if metadata.get("exit", 0) is None else metadata.get("exit", 0)
                turn.result(call_id, succeeded(tool.input, code, output), output, stopped=aborted)
                return False
            if tool.name == "question":
                answers = [
                    answer for group in sequence(metadata.get("answers")) for answer in sequence(group)
                ]
                for words in typed_answers(state.get("input"), answers):
                    turn.hear(words)
            turn.result(call_id, True, output)
        elif error.startswith(_DENIED):
            reason = error.partition("with the following feedback: ")[2]
            turn.stopped = True
            turn.hear(reason)
            turn.result(call_id, False, "", stopped=True)
            return not reason
        elif state.get("status") == "error":
            stopped = state.get("refused") is True or error.startswith(_NOT_RUN)
            turn.result(call_id, False, error, stopped=stopped)
        return False


def _unquoted(prompt: str) -> str:
    """`opencode run "a prompt"` stores it inside quotation marks, as if the person were citing someone."""
    wrapped = re.fullmatch(r'"((?>(?:[^"\\]|\\.)*))"\s*', prompt, re.DOTALL)
    return wrapped[1].replace('\\"', '"') if wrapped else prompt


READER = OpenCodeReader
