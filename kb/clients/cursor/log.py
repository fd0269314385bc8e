"""Cursor's agent transcripts. They hold prompts, replies and calls, but no results, ids or folder."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from kb.base.json_shapes import Record, mapping, mappings, string, text
from kb.clients.cursor import CLIENT
from kb.clients.cursor.workspaces import workspace_of
from kb.clients.readers.own_words import command_arguments, own_words
from kb.clients.readers.reader import Reader, Resume, Turn
from kb.runs.tool_calls import tool_call
from kb.runs.tools import is_shell

_LOGS = "agent-transcripts"
_TIME = r"<timestamp>\w+, ([^(<]{1,40}) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)</timestamp>"
_NO_RESULT = "(Cursor does not log whether a command worked.)"


class CursorReader(Reader):
    format = "cursor"
    log_places = (f"projects/*/{_LOGS}/*/*", f"projects/*/{_LOGS}/*")
    # Its old plain-text transcripts are found too, so that `kb status` says that they are not read.
    log_endings = (".jsonl", ".txt")

    def __init__(self, path: Path | None, resume: Resume) -> None:
        super().__init__(path, resume)
        if path is None:
            return
        self.session, self.has_no_person = path.name.partition(".")[0], path.parent.name == "subagents"
        if logs := next((each for each in path.absolute().parents if each.name == _LOGS), None):
            self.folder = workspace_of(logs.parent)

    @staticmethod
    def find_logs() -> Iterator[Path]:
        for place in CursorReader.log_places:
            yield from sorted(CLIENT.folder().glob(place))

    @staticmethod
    def recognises(record: Record) -> bool:
        if "type" in record:
            return bool(record["type"] == "turn_ended")
        return record.get("role") in ("user", "assistant") and type(record.get("message")) is dict

    def feed(self, record: Record, position: int) -> None:
        content, turn = mapping(record.get("message")).get("content"), self.turn
        if record.get("role") == "user":
            self._user(text(content), position)
        elif turn and record.get("role") == "assistant":
            self._assistant(turn, content)
        elif turn and record.get("type") == "turn_ended":
            if record.get("status") == "success":
                turn.status = "completed"
            elif record.get("status") == "aborted" or "aborted" in string(record.get("error")):
                turn.interrupt()
            else:
                turn.status = "failed"

    def _user(self, message: str, position: int) -> None:
        # Rules, attached files and kb's notes stand outside this tag.
        before, tagged, rest = message.rpartition("<user_query>")
        if not tagged:
            return
        turn = self.begin(position)
        turn.time = _time_in(before) or self._written()
        turn.hear(command_arguments(own_words(rest.partition("</user_query>")[0])))

    def _assistant(self, turn: Turn, content: object) -> None:
        turn.say(text(content).replace("[REDACTED]", ""))
        for block in mappings(content):
            if block.get("type") == "tool_use":
                tool = turn.call("", tool_call(string(block.get("name")), block.get("input"), self.folder))
                turn.result("", True, _NO_RESULT if is_shell(tool) else "")

    def _written(self) -> float | None:
        with suppress(OSError):
            return self.path.stat().st_mtime if self.path else None
        return None


def _time_in(context: str) -> str:
    """From a stamp such as `Tuesday, Jul 28, 2026, 12:06 PM (UTC+2)`."""
    if found := re.search(_TIME, context):
        local, sign, hours, minutes = found.groups("")
        with suppress(ValueError):
            stamp = f"{local} {sign or '+'}{hours:0>2}{minutes:0>2}"
            return datetime.strptime(stamp, "%b %d, %Y, %I:%M %p %z").isoformat()
    return ""


READER = CursorReader
