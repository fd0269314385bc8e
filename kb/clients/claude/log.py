"""Claude Code's transcripts, from version 1.0 on."""

import os
import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kb.base.json_shapes import Record, mapping, mappings, string, text, texts
from kb.clients.claude import CLIENT
from kb.clients.claude.gateways import forget_old_gateways, gateway_of
from kb.clients.client import folder_from
from kb.clients.readers.own_words import (
    command_arguments,
    is_from_another_sender,
    own_words,
    own_words_of,
    typed_answers,
)
from kb.clients.readers.reader import Reader, Resume, Turn
from kb.runs.cleanup import FOLDER, clean_text
from kb.runs.run import Run
from kb.runs.tool_calls import tool_call

_BOOKKEEPING = (
    "summary",
    "file-history-snapshot",
    "queue-operation",
    "last-prompt",
    "mode",
    "permission-mode",
)
_REFUSED = ("The user doesn't want to ", "[Request interrupted by user", "The user rejected")
_NOT_ALLOWED = ("Claude requested permissions to ", "Permission to use ", "Permission for this ")
_REASONS = ("the user said:\n", "reason for the rejection:")
_STARTS_TURN = ("<bash-input>", "Implement the following plan:")
_NOT_A_PROMPT = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")
_MEMORY = ("<user-memory-input>", "</user-memory-input>")
_PROVIDERS = {"msg_bdrk_": "bedrock", "msg_vrtx_": "vertex"}


class ClaudeReader(Reader):
    format = "claude-code"
    log_places = ("projects/*/*",)

    def __init__(self, path: Path | None, resume: Resume) -> None:
        super().__init__(path, resume)
        self._queued: deque[str] = deque(maxlen=50)
        self._questions: dict[str, Any] = {}
        self._endpoint = ""
        self._fired = ""
        """The record that says that a schedule fired. The prompt after it looks typed."""

    @staticmethod
    def find_logs() -> Iterator[Path]:
        yield from sorted(CLIENT.folder().glob("projects/*/*.jsonl*"))
        if not os.environ.get("CLAUDE_CONFIG_DIR"):
            yield from sorted(folder_from("XDG_CONFIG_HOME", "~/.config").glob("claude/projects/*/*.jsonl*"))

    @staticmethod
    def add_from_hooks(run: Run, state_dir: Path) -> None:
        address = gateway_of(state_dir, run.session)
        run.gateway = clean_text(address, FOLDER) if address else address

    @staticmethod
    def forget_old_sessions(state_dir: Path) -> None:
        forget_old_gateways(state_dir)

    @staticmethod
    def recognises(record: Record) -> bool:
        kind = record.get("type")
        if kind in ("user", "assistant"):
            return type(record.get("message")) is dict
        return kind in _BOOKKEEPING or ("sessionId" in record and "parentUuid" in record)

    def describe(self, record: Record) -> None:
        self.folder = string(record.get("cwd"))

    def feed(self, record: Record, position: int) -> None:
        kind = record.get("type")
        if record.get("isSidechain") or record.get("parent_tool_use_id"):
            self.has_no_person = (
                position == 0 and self.path is not None and self.path.parent.name == "subagents"
            )
            self.is_understood = True
            return
        if not self.folder and string(record.get("cwd")):
            self.describe(record)
            self.headers = [position]
        if kind == "user":
            self._user(record, position)
        elif kind == "api-request-route":
            # It says that there was a gateway, though not which.
            self._endpoint = "gateway" if record.get("provider") == "customEndpoint" else ""
        elif kind == "queue-operation":
            self._queue(record)
        elif kind == "system" and record.get("subtype") == "scheduled_task_fire":
            self._fired = string(record.get("uuid"))
            if not self._is_busy():
                self._begin(record, position, "").needs_reply = True
        elif (turn := self.turn) is None:
            return
        elif kind == "assistant":
            self._assistant(turn, record)
        elif kind == "attachment":
            attachment = mapping(record.get("attachment"))
            if attachment.get("type") == "queued_command" and _is_typed(attachment):
                turn.hear(command_arguments(own_words_of(texts(attachment.get("prompt")))))
        elif kind == "system" and record.get("subtype") in ("stop_hook_summary", "turn_duration"):
            turn.status = turn.status or ("completed" if turn.replied else None)

    def complete(self, turn: Turn) -> None:
        turn.provider = turn.provider or self._endpoint

    def _user(self, record: Record, position: int) -> None:
        content = mapping(record.get("message")).get("content")
        if content is None:
            self.doubt_shape("a prompt")
        blocks, turn = mappings(content), self.turn
        results = [block for block in blocks if block.get("type") == "tool_result"]
        if results and turn:
            turn.time = record.get("timestamp")
            for block in results:
                self._result(turn, record, block)
            if len(results) < len(blocks) and _is_typed(record):
                turn.hear(own_words_of(texts(content)))
        elif not results and not any(map(record.get, _NOT_A_PROMPT)):
            # Early versions mark a command's expansion only by writing it at the same instant.
            expands = turn and turn.needs_reply and not turn.replied and blocks and turn.time
            if not (turn and expands and turn.time == record.get("timestamp")):
                self._prompt(record, texts(content), position)

    def _prompt(self, record: Record, parts: list[str], position: int) -> None:
        turn, start = self.turn, parts[0].lstrip() if parts else ""
        scheduled = self._fired and record.get("parentUuid") == self._fired and "origin" not in record
        typed = _is_typed(record) and "planContent" not in record and not scheduled
        busy = self._is_busy()
        if start.startswith("[Request interrupted by user") and turn:
            turn.interrupt()
        if start.startswith(("<command-name>", "<command-message>")):
            if not (turn and busy and turn.replied and start.startswith("<command-name>")):
                arguments = start.partition("<command-args>")[2].partition("</command-args>")[0]
                self._begin(record, position, own_words(arguments) if typed else "").needs_reply = True
        elif typed and (words := own_words_of(parts)):
            self._begin(record, position, words.removeprefix(_MEMORY[0]).removesuffix(_MEMORY[1]))
        elif not busy and (
            start.startswith(_STARTS_TURN) or is_from_another_sender(start) or not (parts and typed)
        ):
            # What the agent does next answers no words of the person's, and is no part of the last turn.
            self._begin(record, position, "").needs_reply = True

    def _is_busy(self) -> bool:
        return self.turn is not None and not (self.turn.status or self.turn.spoke_last)

    def _begin(self, record: Record, position: int, words: str) -> Turn:
        self.close()
        self.session = string(record.get("sessionId") or record.get("session_id"))
        # A fork keeps each record's uuid and time, and rewrites its session.
        uuid, time = string(record.get("uuid")), string(record.get("timestamp"))
        key = (uuid, time, "" if len(uuid) >= 32 else self.session) if uuid else ()
        turn = self.begin(position, *key)
        turn.time, turn.headless = time, _is_headless(record)
        turn.hear(words)
        self._questions.clear()
        return turn

    def _queue(self, record: Record) -> None:
        """Some versions record words typed mid-turn only as entering and leaving a queue."""
        operation = record.get("operation")
        if operation == "enqueue":
            self._queued.append(text(record.get("content")))
        elif operation == "popAll":
            self._queued.clear()
        elif self._queued:
            words = own_words(self._queued.popleft())
            if operation == "remove" and "reason" not in record and self.turn and not words.startswith("/"):
                self.turn.hear(words)

    def _assistant(self, turn: Turn, record: Record) -> None:
        message = mapping(record.get("message"))
        if record.get("isApiErrorMessage"):
            turn.status, turn.time = "failed", record.get("timestamp")
            return
        if message.get("model") == "<synthetic>":
            return
        content, reason = message.get("content"), message.get("stop_reason")
        turn.time, turn.status = record.get("timestamp"), None
        turn.provider = _PROVIDERS.get(string(message.get("id"))[:9], turn.provider)
        turn.say(string(content))
        for block in mappings(content):
            kind = block.get("type")
            if kind == "text":
                turn.say(string(block.get("text")))
            elif kind == "tool_use":
                name, call_id = string(block.get("name")), string(block.get("id"))
                turn.call(
                    call_id, tool_call(name, block.get("input"), self.folder, string(record.get("cwd")))
                )
                if name == "AskUserQuestion":
                    self._questions[call_id] = block.get("input")
            else:
                # Reasoning carries the stop reason of the answer that is still to be written.
                turn.spoke_last = False
        if reason == "tool_use":
            turn.spoke_last = False
        elif reason in ("end_turn", "stop_sequence", "refusal") and turn.spoke_last:
            turn.status = "completed"

    def _result(self, turn: Turn, record: Record, block: Record) -> None:
        call_id, output = string(block.get("tool_use_id")), text(block.get("content"))
        details = mapping(record.get("toolUseResult"))
        turn.spoke_last = False
        if not block.get("is_error"):
            if call_id in self._questions:
                for answer in _answers(self._questions.pop(call_id), details, output):
                    turn.hear(answer)
            turn.result(call_id, True, output, stopped=details.get("interrupted") is True)
            return
        automatic = mapping(record.get("permissionDecision")).get("source") == "config"
        denied = "toolDenialKind" in record
        by_person = output.startswith(_REFUSED) or (
            record.get("toolDenialKind") == "user-rejected" and not automatic
        )
        if by_person or output.endswith("[Request interrupted by user for tool use]"):
            turn.stopped = True
            turn.hear(own_words(string(record.get("userFeedback")) or (_reason(output) if by_person else "")))
            turn.result(call_id, False, "", stopped=True)
        else:
            turn.result(call_id, False, output, stopped=denied or output.startswith(_NOT_ALLOWED))


def _is_typed(record: Record) -> bool:
    return (
        mapping(record.get("origin")).get("kind", "human") == "human"
        and record.get("promptSource") != "system"
        and record.get("commandMode", "prompt") == "prompt"
        and not record.get("isMeta")
    )


def _is_headless(record: Record) -> bool:
    """Editors and the desktop app use the SDK too, and say so in `entrypoint`."""
    if mapping(record.get("origin")).get("kind") == "human":
        return False
    if entrypoint := string(record.get("entrypoint")):
        return "sdk" in entrypoint or entrypoint.startswith(("mcp", "claude-code-github-action"))
    # Only the stream that `claude -p` prints spells the key this way.
    return record.get("promptSource") == "sdk" or "session_id" in record


def _reason(refusal: str) -> str:
    for mark in _REASONS:
        if mark in refusal:
            return refusal.partition(mark)[2].partition("\n\nNote: The user's next message")[0]
    return ""


def _answers(questions: Any, details: Record, output: str) -> list[str]:
    answers = list(mapping(details.get("answers")).values())
    answers = answers or re.findall(
        r'"="((?:(?!"=").)*?)"(?=, "|\.? (?:You can now|selected preview|user notes)|\.?$)',
        output[:5_000],
        re.DOTALL,
    )
    notes = [string(mapping(note).get("notes")) for note in mapping(details.get("annotations")).values()]
    return typed_answers(questions, answers) + notes


READER = ClaudeReader
