"""pi's sessions: a header, and then one entry a line. Branches follow each other in the order they were made."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from kb.base.errors import KbError
from kb.base.json_shapes import Record, mapping, mappings, string, text
from kb.clients.installers.installed_hooks import read_settings
from kb.clients.pi import CLIENT
from kb.clients.readers.own_words import own_words
from kb.clients.readers.reader import Reader, Resume, Turn
from kb.clients.readers.templates import (
    Template,
    command_files,
    folders_upwards,
    markdown_body,
    parse_templates,
    typed_part,
)
from kb.runs.tool_calls import succeeded, tool_call
from kb.runs.tools import is_shell

_VERSION = 3
_SLOT = r"\$ARGUMENTS|\$@|\$\d++|\$\{[\d@][^}\n]{0,200}\}"
_EXIT = "Command exited with code "
_ABORTED = ("Command aborted", "Operation aborted")


class PiReader(Reader):
    format = "pi"
    log_places = ("sessions/*/*",)

    def __init__(self, path: Path | None, resume: Resume) -> None:
        super().__init__(path, resume)
        self._templates: list[Template] = []
        self._headless = False
        self._not_typed: list[str] = []
        """How the prompts begin that an extension has sent, and that have yet to appear."""

    @staticmethod
    def find_logs() -> Iterator[Path]:
        yield from sorted(CLIENT.folder().glob("sessions/*/*.jsonl*"))
        chosen = os.environ.get("PI_CODING_AGENT_SESSION_DIR", "")
        with suppress(KbError):
            chosen = chosen or string(
                mapping(read_settings(CLIENT.folder() / "settings.json")).get("sessionDir")
            )
        if os.path.isabs(chosen := os.path.expanduser(chosen)):
            yield from sorted(Path(chosen).glob("*.jsonl*"))

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") == "session" and type(record.get("cwd")) is str

    def describe(self, record: Record) -> None:
        self.session, self.folder = string(record.get("id")), string(record.get("cwd"))
        self.check_version(record.get("version"), _VERSION)
        homes = [CLIENT.folder(), *(place / ".pi" for place in folders_upwards(self.folder)[:1])]
        files = (file for home in homes for file in command_files(home / "prompts", "*.md"))
        self._templates = parse_templates(map(markdown_body, files), _SLOT)

    def feed(self, record: Record, position: int) -> None:
        kind, message = record.get("type"), mapping(record.get("message"))
        if kind == "session":
            self.describe(record)
            self.headers = [position]
        elif kind == "custom" and record.get("customType") == "kb":
            # kb's extension notes before a prompt what pi does not log: who sent it, and how.
            noted = mapping(record.get("data"))
            self._headless = noted.get("headless") is True
            self._not_typed += filter(None, [string(noted.get("sent"))])
        elif kind != "message":
            return
        elif message.get("role") == "user":
            self._user(record, message, position)
        elif self.turn and message.get("role") == "assistant":
            self.turn.time = record.get("timestamp")
            self._assistant(self.turn, message)
        elif self.turn and message.get("role") == "toolResult":
            self.turn.time = record.get("timestamp")
            _result(self.turn, message)

    def _user(self, record: Record, message: Record, position: int) -> None:
        blocks = mappings(message.get("content"))
        if "content" not in message or any(
            each.get("type") == "text" and "text" not in each for each in blocks
        ):
            self.doubt_shape("a prompt")
        words, turn = self._typed(text(message.get("content"))), self.turn
        if turn and turn.status is None and turn.replied and not turn.waiting:
            turn.hear(words)  # Typed while the agent was at work.
        else:
            # An entry's id is short. A fork keeps both it and the time.
            key = (string(record.get("id")), string(record.get("timestamp")))
            turn = self.begin(position, *(key if all(key) else ()))
            turn.time, turn.headless, turn.needs_reply = record.get("timestamp"), self._headless, not words
            turn.hear(words)
        self._headless = False

    def _typed(self, prompt: str) -> str:
        if sent := next(filter(prompt.startswith, self._not_typed), None):
            self._not_typed.remove(sent)
            return ""
        # A skill's text comes before its arguments, and so do the files given with `@`.
        if prompt.startswith('<skill name="'):
            prompt = prompt.rpartition("\n</skill>")[2]
        elif prompt.startswith('<file name="'):
            prompt = prompt.rpartition("</file>")[2]
        return own_words(typed_part(prompt, self._templates))

    def _assistant(self, turn: Turn, message: Record) -> None:
        turn.say(text(message.get("content")))
        turn.provider, turn.status = string(message.get("provider")), None
        for block in mappings(message.get("content")):
            if block.get("type") == "toolCall":
                tool = tool_call(string(block.get("name")), block.get("arguments"), self.folder)
                turn.call(string(block.get("id")), tool)
        ending = message.get("stopReason")
        if ending == "aborted" or string(message.get("errorMessage")).endswith("operation was aborted"):
            turn.interrupt()
        elif ending == "error":
            turn.status = "failed"
        elif ending in ("stop", "length"):
            turn.status = "completed"


def _result(turn: Turn, message: Record) -> None:
    call_id, output = string(message.get("toolCallId")), text(message.get("content"))
    ok, tool = message.get("isError") is not True, turn.waiting.get(call_id)
    if tool and is_shell(tool):
        printed, marked, code = output.rpartition(_EXIT)
        if marked and not ok:
            output = printed.strip().removeprefix("(no output)")
            ok = succeeded(tool.input, 1 if code.strip() == "1" else -1, output)
    turn.result(call_id, ok, output, stopped=not ok and output.endswith(_ABORTED))


READER = PiReader
