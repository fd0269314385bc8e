"""Gemini CLI's chats: an update log, or in older versions one document.

Removals and rewinds are not honoured: they shorten what the model sees, and what was said was still said.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from kb.base.clock import moment
from kb.base.json_shapes import Record, as_text, mapping, mappings, parsed, string, text, texts
from kb.clients.gemini import CLIENT
from kb.clients.gemini.slash_commands import gemini_templates
from kb.clients.readers.own_words import command_arguments, own_words, own_words_of, typed_answers
from kb.clients.readers.reader import Reader, Resume, Turn
from kb.clients.readers.templates import Template, typed_part
from kb.runs.run import ToolCall
from kb.runs.tool_calls import succeeded, tool_call
from kb.runs.tools import is_shell

_ATTACHED = "--- Content from referenced files ---"
_SHELL_TRAILER = re.compile(
    r"^(?:Exit Code|Signal|Background PIDs|Process Group PGID): (.*)\n?|^Error: \(none\)\n", re.M
)


class GeminiReader(Reader):
    format = "gemini"
    log_places = ("tmp/*/chats/*",)
    log_endings = (".json", ".jsonl")

    def __init__(self, path: Path | None, resume: Resume) -> None:
        super().__init__(path, resume)
        self._prompt_id = ""
        self._calls: dict[str, ToolCall] = {}
        self._compressed_at: str | None = None
        self._seen: set[str] = set()
        self._templates: list[Template] = []

    @staticmethod
    def find_logs() -> Iterator[Path]:
        # The second is where it writes from inside its macOS sandbox.
        for folder in (CLIENT.folder(), CLIENT.folder().parent / ".cache/.gemini"):
            yield from sorted(folder.glob("tmp/*/chats/session-*"))

    @staticmethod
    def recognises(record: Record) -> bool:
        return "sessionId" in record and "projectHash" in record

    def describe(self, record: Record) -> None:
        self.session = string(record.get("sessionId"))
        self.folder_hash = string(record.get("projectHash"))
        self.has_no_person = record.get("kind") == "subagent"
        if self.path:
            with suppress(OSError):
                self.folder = (
                    (self.path.parent.parent / ".project_root").read_text("utf-8", "replace").strip()
                )
        self._templates = gemini_templates(self.folder)

    def feed(self, record: Record, position: int) -> None:
        if "$set" in record:
            self._history(mappings(mapping(record["$set"]).get("messages")), position)
        elif not self.recognises(record):
            self._message(record, position)
        elif "messages" in record:
            self.close()
            self.describe(record)
            self.is_document = True
            for index, message in enumerate([] if self.has_no_person else mappings(record["messages"])):
                self._message(message, position + index)
        elif not self.headers:
            self.describe(record)
            self.headers = [position]

    def _history(self, messages: list[Record], position: int) -> None:
        """The whole conversation in one record. Its end may be written nowhere else."""
        seen = [index for index, message in enumerate(messages) if string(message.get("id")) in self._seen]
        # The last message that was read may since have got the results of its calls.
        start = seen[-1] + (0 if messages[seen[-1]].get("toolCalls") else 1) if seen else 0
        turn = self.turn
        for index, message in enumerate(messages[start:]):
            self._message(message, position + index)
        # Reading cannot resume from a turn that starts in the middle of a line.
        self.is_document |= self.turn is not turn

    def _message(self, message: Record, position: int) -> None:
        kind, turn = message.get("type"), self.turn
        if id := string(message.get("id")):
            self._seen.add(id)
        # Compression writes the messages that it keeps a second time, and then removes the originals.
        if self._compressed_at is not None:
            at_once = _seconds_apart(self._compressed_at, moment(message.get("timestamp"))) <= 1
            if kind in ("user", "gemini") and at_once and "displayContent" not in message:
                return
            self._compressed_at = None
        if kind == "user":
            self._user(message, position)
        elif turn is None:
            return
        elif kind == "gemini":
            self._gemini(turn, message)
        elif kind == "error" and turn.status is None:
            turn.status = "failed"
        elif kind == "info" and text(message.get("content")).startswith("Request cancelled"):
            turn.interrupt()

    def _user(self, message: Record, position: int) -> None:
        parts, id = texts(message.get("content")), string(message.get("id"))
        if "content" not in message:
            self.doubt_shape("a prompt")
        if parts and parts[0].lstrip().startswith("<state_snapshot>"):
            self._compressed_at = moment(message.get("timestamp"))
            return
        if (id and id == self._prompt_id) or any(
            "functionResponse" in p for p in mappings(message.get("content"))
        ):
            return
        if shown := texts(message.get("displayContent")):
            words = own_words_of(shown)
            if words != own_words_of(parts):
                words = command_arguments(words)
        else:
            words = own_words("\n".join(parts).partition(_ATTACHED)[0])
        if words or shown:
            if (arguments := typed_part(words, self._templates)) != words:
                # Where a template has no slot, the whole command is added after it.
                words = command_arguments(arguments)
            time = string(message.get("timestamp"))
            turn = self.begin(position, self.session, id, time) if id else self.begin(position)
            turn.time = time
            turn.hear(words)
            self._prompt_id, self._calls = id, {}

    def _gemini(self, turn: Turn, message: Record) -> None:
        answer, calls = text(message.get("content")), mappings(message.get("toolCalls"))
        if answer.startswith("[The previous response was interrupted") or not (answer or calls):
            return
        turn.time = message.get("timestamp")
        if not turn.ended_by_stop:
            turn.say(answer)
            # Nothing marks a turn's end but an answer that calls no tool.
            turn.status, turn.spoke_last = (None, False) if calls else ("completed", True)
        elif not calls:
            turn.say(answer)
            turn.status = "completed"
        for index, call in enumerate(calls):
            self._call(turn, string(call.get("id")) or f"{string(message.get('id'))}:{index}", call)

    def _call(self, turn: Turn, call_id: str, call: Record) -> None:
        tool = self._calls.get(call_id)
        if tool is None:
            tool = tool_call(string(call.get("name")), call.get("args"), self.folder)
            self._calls[call_id] = turn.call(call_id, tool)
        status = call.get("status")
        if status not in ("success", "error", "cancelled"):
            return
        first = next(iter(mappings(call.get("result"))), {})
        response = mapping(mapping(first.get("functionResponse")).get("response"))
        output = as_text(response.get("output") or response.get("error"))
        output = output.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
        ok = status == "success"
        if status == "cancelled":
            turn.stopped, output = True, ""
        elif ok and is_shell(tool):
            ok, output = _shell_result(tool.input, output)
        elif ok and tool.name == "ask_user":
            answers = mapping(mapping(parsed(output)).get("answers")).values()
            for words in typed_answers(call.get("args"), answers):
                turn.hear(words)
        turn.result(call_id, ok, output, stopped=status == "cancelled")


def _seconds_apart(first: str, second: str) -> float:
    if not (first and second):
        return 0
    return (datetime.fromisoformat(second) - datetime.fromisoformat(first)).total_seconds()


def _shell_result(command: str, report: str) -> tuple[bool, str]:
    """A failed command has the status `success`; only the end of its report holds the exit code."""
    if report.startswith("Command: "):
        report = report.partition("\nOutput: ")[2] or report
    body, end = report[:-300], report[-300:]
    codes = re.findall(r"^Exit Code: (-?\d+)$", end, re.MULTILINE)
    output = (body + _SHELL_TRAILER.sub("", end)).removeprefix("Output: ").rstrip()
    output = "" if output == "(empty)" else output
    return succeeded(command, int(codes[-1]) if codes else 0, output), output


READER = GeminiReader
