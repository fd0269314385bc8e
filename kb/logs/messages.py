"""Message lists in the style of OpenAI's and Anthropic's APIs."""

import re
from typing import Any

from kb.base.json_shapes import Record, as_text, mapping, mappings, parsed, string, text, texts
from kb.clients.readers.own_words import own_words_of
from kb.clients.readers.reader import Reader, Turn
from kb.runs.cleanup import ARGUMENTS, clean_name, clean_text
from kb.runs.ids import run_id
from kb.runs.tool_calls import tool_call

_ERROR = re.compile(r"\s{0,9}(?:error\b|traceback \(most|exit code:? [1-9]|command failed)", re.IGNORECASE)


def is_message(record: Any) -> bool:
    return (
        type(record) is dict
        and type(record.get("role")) is str
        and ("content" in record or "tool_calls" in record)
    )


class MessagesReader(Reader):
    format = "messages"
    agent = "agent"

    @staticmethod
    def recognises(record: Record) -> bool:
        return is_message(record) or any(map(is_message, mappings(record.get("messages"))))

    def feed(self, record: Record, position: int) -> None:
        if "messages" not in record:
            self._message(record, position)
            return
        self.start_afresh()
        self.session = clean_name(
            as_text(record.get("session") or record.get("session_id") or record.get("id"))
        )
        first = len(self.found)
        for index, message in enumerate(mappings(record["messages"])):
            self._message(message, position + index)
        named = bool(self.session)
        self.start_afresh()
        # Conversations that begin alike may be one, saved as it grew. Two that also end alike are two.
        if len(self.found) > first and not named:
            self.found[-1] = self.found[-1]._replace(numbered=True)

    def content_key(self, turn: Turn) -> tuple[str, ...]:
        # Nothing names the conversation, so the reply tells two with the same opening apart.
        return (*super().content_key(turn), "" if self.session else clean_text(turn.first_reply, ARGUMENTS))

    def close(self) -> None:
        turn, count = self.turn, len(self.found)
        key = (*super().content_key(turn), "") if turn and turn.first_reply and not self.session else ()
        super().close()
        if key and len(self.found) > count:
            self.found[-1] = self.found[-1]._replace(unanswered_id=run_id(self.format, *key))

    def _message(self, message: Record, position: int) -> None:
        role, content, turn = string(message.get("role")).strip().lower(), message.get("content"), self.turn
        if role in ("user", "human"):
            results = [block for block in mappings(content) if block.get("type") == "tool_result"]
            words = own_words_of(texts(content))
            if turn and results:
                for block in results:
                    _result(turn, block.get("tool_use_id"), block.get("content"), block.get("is_error"))
            elif turn is None or turn.replied or not turn.words:
                if not words:
                    return
                turn = self.begin(position)
            turn.hear(words)
        elif turn is None:
            return
        elif role in ("assistant", "ai", "model", "bot"):
            _assistant(turn, message)
        elif role in ("tool", "function"):
            _result(
                turn, message.get("tool_call_id") or message.get("name"), content, message.get("is_error")
            )
        elif message.get("type") == "function_call":
            _call(turn, message.get("call_id"), message)
        elif message.get("type") == "function_call_output":
            _result(turn, message.get("call_id"), message.get("output"), None)
        if self.turn:
            self.turn.time = message.get("timestamp") or message.get("created_at") or self.turn.time


def _assistant(turn: Turn, message: Record) -> None:
    turn.say(text(message.get("content")))
    for block in mappings(message.get("content")):
        if block.get("type") == "tool_use":
            _call(turn, block.get("id"), block)
    for call in mappings(message.get("tool_calls")):
        _call(turn, call.get("id"), mapping(call.get("function")) or call)
    if call := mapping(message.get("function_call")):
        _call(turn, call.get("name"), call)
    turn.status = "completed" if turn.spoke_last else None


def _call(turn: Turn, call_id: Any, call: Record) -> None:
    arguments = parsed(call.get("arguments") or call.get("input") or call.get("args"))
    turn.call(string(call_id), tool_call(string(call.get("name")), arguments))


def _result(turn: Turn, call_id: Any, content: Any, is_error: Any) -> None:
    output = text(content) or as_text(content or None)
    if is_error is None:
        # OpenAI's format has no flag, so a failure shows only in how the result starts or in its fields.
        fields = mapping(parsed(output))
        code = fields.get("exit_code") or fields.get("returncode")
        is_error = _ERROR.match(output) or code or fields.get("error") or fields.get("ok") is False
    turn.result(string(call_id), not is_error, output)
