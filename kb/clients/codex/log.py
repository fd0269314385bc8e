"""Codex's rollouts: with typed items, with events, and the earliest, which hold only what the model saw."""

import re
from collections.abc import Iterator
from pathlib import Path

from kb.base.json_shapes import Record, mapping, mappings, sequence, string, text, texts
from kb.clients.codex import CLIENT
from kb.clients.codex.calls import CodexCalls
from kb.clients.codex.slash_commands import codex_templates
from kb.clients.readers.folders import files_in
from kb.clients.readers.own_words import own_words_of
from kb.clients.readers.reader import Reader, Resume, Turn
from kb.clients.readers.templates import typed_part

_WRAPPED = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_IMPORTED = "external-import-turn"


class CodexReader(Reader):
    format = "codex"
    log_places = ("sessions/*/*/*/*", "sessions/*", "archived_sessions/*")

    def __init__(self, path: Path | None, resume: Resume) -> None:
        super().__init__(path, resume)
        self._first_session = ""
        self._turn_id: str | None = None
        """None in logs that do not mark where turns start."""
        self._model_saw: list[str] = []
        """Prompts from the model's input. They count only where no event says what was typed."""
        self._has_prompt_event = False
        self._is_closed = False
        self._started = self._provider = ""
        self._headless = False
        self._calls = CodexCalls("")
        self._templates = codex_templates(self._client_folder)

    @staticmethod
    def find_logs() -> Iterator[Path]:
        for name in ("sessions", "archived_sessions"):
            yield from sorted(files_in(CLIENT.folder() / name))

    @staticmethod
    def recognises(record: Record) -> bool:
        if "payload" in record:
            return record.get("type") in _WRAPPED
        return "record_type" in record or (
            {"id", "timestamp", "instructions"} <= record.keys() and "request" not in record
        )

    def describe(self, record: Record) -> None:
        meta = mapping(record.get("payload", record))
        if meta.get("type") == "message":
            found = re.search(
                r"<cwd>([^<]+)</cwd>|Current working directory: (.+)", text(meta.get("content"))
            )
            self.folder = self.folder or (found[1] or found[2] if found else "")
            return
        # A fork repeats its parent's header after its own.
        self._first_session = string(meta.get("id"))
        if not self.session:
            self.session, self.folder = self._first_session, string(meta.get("cwd"))
            self._started = string(meta.get("timestamp"))
            self.remote = string(mapping(meta.get("git")).get("repository_url"))
            self._provider = string(meta.get("model_provider"))
            by_program = string(meta.get("originator")).startswith(("codex_exec", "codex_sdk"))
            scheduled = meta.get("thread_source") == "automation"
            self._headless = by_program or scheduled or meta.get("source") in ("exec", "mcp")
            source = mapping(meta.get("source"))
            self.has_no_person = (
                "subagent" in source or "internal" in source or meta.get("thread_source") == "subagent"
            )

    def lineage(self) -> str:
        return self._first_session

    def feed(self, record: Record, position: int) -> None:
        kind = record.get("type")
        if kind == "event_msg":
            self._event(mapping(record.get("payload")), record, position)
        elif kind == "response_item":
            self._model_item(mapping(record.get("payload")), record, position)
        elif kind == "session_meta" or (kind is None and "instructions" in record):
            if self.turn is None:
                self._header(record, position)
        elif "payload" not in record:
            self._model_item(record, record, position)

    def _header(self, record: Record, position: int) -> None:
        if position > max(self.headers, default=-1) and len(self.headers) < 20:
            self.describe(record)
            self.headers.append(position)

    def _begin(self, position: int, turn_id: str | None) -> Turn:
        turn = self.begin(position, *_key(turn_id or ""))
        self._turn_id, self._model_saw, self._has_prompt_event = turn_id, [], False
        self._calls, self._is_closed = CodexCalls(self.folder), False
        return turn

    def _turn_started(self, turn_id: str, position: int) -> None:
        turn = self.turn
        if turn and self._turn_id is None and not (turn.replied or turn.status):
            # Its prompt was written first.
            self._turn_id, turn.key = turn_id, _key(turn_id)
        else:
            self._begin(position, turn_id).needs_reply = True

    def complete(self, turn: Turn) -> None:
        turn.time = turn.time or self._started
        turn.headless, turn.provider = self._headless, self._provider
        if not self._has_prompt_event:
            turn.words[:0] = self._model_saw
        turn.words = list(filter(None, turn.words))
        if (self._turn_id or "").startswith(_IMPORTED):
            # Codex's copy of another client's turn, which kb reads from that client's log.
            turn.words, turn.tools = [], []

    def _event(self, event: Record, record: Record, position: int) -> None:
        kind = event.get("type")
        if kind == "token_count":
            return
        if kind in ("task_started", "turn_started"):
            self._turn_started(string(event.get("turn_id")), position)
            return
        item = mapping(event.get("item")) if kind == "item_completed" else event
        kind = item.get("type")
        if kind in ("user_message", "UserMessage"):
            if "message" not in item and "content" not in item:
                self.doubt_shape("a prompt")
            self._prompt(
                own_words_of(texts(item.get("message") or item.get("content"))), True, record, position
            )
            return
        turn = self.turn
        # An interrupted command can report turns later.
        if turn is None or (self._turn_id and event.get("turn_id") not in (self._turn_id, None, "")):
            return
        if kind in ("agent_message", "AgentMessage"):
            self._answer(turn, text(item.get("message") or item.get("content")), item)
        elif kind in ("task_complete", "turn_complete"):
            self._is_closed = True
            turn.say(string(event.get("last_agent_message")))
            turn.status = "failed" if event.get("error") or turn.status == "failed" else "completed"
        elif kind == "turn_aborted":
            turn.status, self._is_closed = "interrupted", True
            if event.get("reason", "interrupted") == "interrupted":
                turn.interrupt()
        elif kind == "thread_rolled_back":
            # The person's words in an undone turn were still said, so the turn stays.
            turn.ended_by_stop = True
            return
        elif kind == "error":
            turn.status = turn.status or "failed"
        elif turn.status == "completed" or not self._calls.report(turn, item):
            return
        turn.time = record.get("timestamp")

    def _model_item(self, item: Record, record: Record, position: int) -> None:
        if item.get("type") != "message":
            if self.turn and self._calls.model_item(self.turn, item):
                self.turn.time = record.get("timestamp")
        elif item.get("role") == "user":
            if not self.folder and text(item.get("content")).startswith("<environment_context>"):
                self._header(record, position)
            if words := own_words_of(_possibly_typed(item)):
                self._prompt(words, False, record, position)
        elif item.get("role") == "assistant" and self.turn:
            self._answer(self.turn, text(item.get("content")), item)
            self.turn.time = record.get("timestamp")

    def _prompt(self, words: str, is_event: bool, record: Record, position: int) -> None:
        turn = self.turn
        repeated = self._has_prompt_event if is_event else bool(self._model_saw)
        if (
            turn is None
            or self._is_closed
            or (self._turn_id is None and (turn.replied or turn.status or repeated))
        ):
            turn = self._begin(position, None)
        turn.time, turn.status, turn.spoke_last = record.get("timestamp"), None, False
        turn.needs_reply = turn.needs_reply and not words
        words = typed_part(words, self._templates)
        if is_event:
            self._has_prompt_event = True
            turn.hear(words)
        elif len(self._model_saw) < 50:
            self._model_saw.append(words)

    @staticmethod
    def _answer(turn: Turn, answer: str, item: Record) -> None:
        turn.say(answer)
        # The Stop hook runs before `task_complete` is written.
        turn.status = "completed" if item.get("phase") == "final_answer" else None
        if item.get("phase") == "commentary":
            turn.spoke_last = False


def _key(turn_id: str) -> tuple[str, ...]:
    # Short turn ids are counters, which repeat from one session to the next.
    return (turn_id,) if len(turn_id) >= 32 else ()


def _possibly_typed(message: Record) -> list[str]:
    kinds = mapping(message.get("internal_chat_message_metadata_passthrough")).get("content_item_kinds")
    if kinds:
        parts = zip(mappings(message.get("content")), sequence(kinds), strict=False)
        return [string(part.get("text")) for part, kind in parts if kind == "user.text"]
    return [part for part in texts(message.get("content")) if not _is_one_element(part.strip())]


def _is_one_element(part: str) -> bool:
    return part.startswith("<") and part.endswith(">")


READER = CodexReader
