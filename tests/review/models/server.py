"""A model server on loopback that gives scripted answers and keeps every request.

It speaks Anthropic Messages, OpenAI Chat Completions, OpenAI Responses and Gemini, whole or streamed,
so that the real SDKs and the real clients can talk to it.
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Answer:
    text: str = ""
    calls: list = field(default_factory=list)
    """Pairs of a tool's name and its arguments."""
    tokens: tuple | None = (900, 60)
    """Input and output, as reported. None reports no usage."""
    thinking: str = ""
    cut_off: bool = False
    status: int = 200
    fault: str = ""
    """`drop` closes the connection, `drip` sends a byte at a time, `hang` sends nothing, `html` a page."""


def says(value, **options):
    return Answer(json.dumps(value), **options)


def proposes(*proposals, **options):
    return says({"proposals": list(proposals)}, **options)


def calls(*pairs, **options):
    return Answer(calls=list(pairs), **options)


@dataclass
class Received:
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        """Every string in the body."""
        return "\n".join(strings(self.body))

    @property
    def tools(self):
        """The tools on offer. Codex may carry them in its input, and Gemini groups them."""
        holders = [self.body, *(item for item in self.body.get("input", []) if isinstance(item, dict))]
        offered = [tool for holder in holders for tool in holder.get("tools") or []]
        offered = [one for tool in offered for one in tool.get("functionDeclarations", [tool])]
        return [tool.get("function", tool).get("name") or tool["type"] for tool in offered]


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


class ScriptedServer(ThreadingHTTPServer):
    """Gives its answers in order and then repeats the last. An answer may be a function of the request."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.refused_hosts = []
        self.asked = threading.Event()
        self.closing = threading.Event()
        self._lock = threading.Lock()
        self.script(proposes())

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def script(self, *answers):
        self._answers = list(answers)

    def answer_to(self, request):
        with self._lock:
            self.requests.append(request)
            answer = self._answers.pop(0) if len(self._answers) > 1 else self._answers[0]
        self.asked.set()
        return answer(request) if callable(answer) else answer

    def environment(self):
        """Points every SDK here. As their proxy too, it refuses whatever is meant for another host."""
        return {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OLLAMA_BASE_URL": f"{self.url}/v1",
            "ANTHROPIC_BASE_URL": self.url,
            "GOOGLE_GEMINI_BASE_URL": self.url,
            **dict.fromkeys(
                ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"), "for-the-scripted-server"
            ),
            **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), self.url),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1"),
        }


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_CONNECT(self):
        self.server.refused_hosts.append(self.path)
        self.send_error(403)

    def do_GET(self):
        self._send(404, "{}")

    do_HEAD = do_GET

    def do_POST(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        wire = next((wire for ending, wire in WIRES.items() if path.endswith(ending)), None)
        if not wire:
            return self._send(404, "{}")
        body = json.loads(content)
        answer = self.server.answer_to(Received(path, {k.lower(): v for k, v in self.headers.items()}, body))
        if answer.fault:
            return self._misbehave(answer.fault)
        if answer.status != 200:
            error = {"type": "api_error", "code": answer.status, "message": answer.text or "scripted failure"}
            return self._send(answer.status, json.dumps({"type": "error", "error": error}))
        whole, events = wire(answer, body.get("model", "scripted"), f"{len(self.server.requests):04}")
        if not body.get("stream") and "streamGenerateContent" not in path:
            return self._send(200, json.dumps(whole))
        named = [
            (f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events
        ]
        return self._send(
            200, "".join(named) + ("data: [DONE]\n\n" if wire is chat else ""), "text/event-stream"
        )

    def _misbehave(self, fault):
        if fault == "html":
            self._send(200, "<html>Sign in to this network</html>", "text/html")
        elif fault == "hang":
            self.server.closing.wait()
        elif fault == "drip":
            self._send(200, "", length=1_000_000)
            with suppress(OSError):
                while not self.server.closing.wait(0.05):
                    self.wfile.write(b" ")

    def _send(self, status, text, kind="application/json", length=None):
        with suppress(OSError):  # the other side gave up
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(length or len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())


# Each wire format gives the whole response, and the same as a stream of events.


def anthropic(answer, model, serial):
    blocks = (
        [{"type": "thinking", "thinking": answer.thinking, "signature": "c2ln"}] if answer.thinking else []
    )
    blocks += [{"type": "text", "text": answer.text}] if answer.text else []
    for index, (name, arguments) in enumerate(answer.calls):
        blocks.append({"type": "tool_use", "id": f"toolu_{serial}{index}", "name": name, "input": arguments})
    read, written = answer.tokens or (0, 0)
    ending = "max_tokens" if answer.cut_off else "tool_use" if answer.calls else "end_turn"
    message = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": model}
    message["usage"] = {"input_tokens": read, "output_tokens": written}
    events = [{"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}]
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            empty, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        elif block["type"] == "thinking":
            empty, delta = (
                {**block, "thinking": ""},
                {"type": "thinking_delta", "thinking": block["thinking"]},
            )
        else:
            empty = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        events.append({"type": "content_block_start", "index": index, "content_block": empty})
        events.append({"type": "content_block_delta", "index": index, "delta": delta})
        events.append({"type": "content_block_stop", "index": index})
    events.append({"type": "message_delta", "delta": {"stop_reason": ending}, "usage": message["usage"]})
    return {**message, "content": blocks, "stop_reason": ending}, [*events, {"type": "message_stop"}]


def chat(answer, model, serial):
    message = {"role": "assistant", "content": answer.text or None}
    for index, (name, arguments) in enumerate(answer.calls):
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"index": index, "id": f"call_{serial}{index}", "type": "function", "function": function}
        message.setdefault("tool_calls", []).append(call)
    ending = "length" if answer.cut_off else "tool_calls" if answer.calls else "stop"
    head, choice = (
        {"id": f"chat_{serial}", "created": 1, "model": model},
        {"index": 0, "finish_reason": ending},
    )
    if answer.tokens:
        read, written = answer.tokens
        head["usage"] = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    whole = {**head, "object": "chat.completion", "choices": [{**choice, "message": message}]}
    return whole, [{**head, "object": "chat.completion.chunk", "choices": [{**choice, "delta": message}]}]


def responses(answer, model, serial):
    items = []
    if answer.text:
        content = [{"type": "output_text", "text": answer.text, "annotations": []}]
        items.append({"type": "message", "id": f"msg_{serial}", "role": "assistant", "content": content})
    for index, (name, arguments) in enumerate(answer.calls):
        ids = {"id": f"fc_{serial}{index}", "call_id": f"call_{serial}{index}"}
        namespace, _, name = name.rpartition(".")
        if namespace:
            ids["namespace"] = namespace
        if isinstance(arguments, str):  # A patch or a script.
            items.append({"type": "custom_tool_call", **ids, "name": name, "input": arguments})
        else:
            items.append({"type": "function_call", **ids, "name": name, "arguments": json.dumps(arguments)})
    whole = {"id": f"resp_{serial}", "object": "response", "created_at": 1, "model": model, "output": items}
    whole["status"] = "incomplete" if answer.cut_off else "completed"
    if answer.cut_off:
        whole["incomplete_details"] = {"reason": "max_output_tokens"}
    if answer.tokens:
        read, written = answer.tokens
        whole["usage"] = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
    events = [{"type": "response.created", "response": {"id": whole["id"]}}]
    events += [
        {"type": "response.output_item.done", "output_index": n, "item": i} for n, i in enumerate(items)
    ]
    return whole, [*events, {"type": f"response.{whole['status']}", "response": whole}]


def gemini(answer, model, serial):
    parts = [{"text": answer.text}] if answer.text else []
    parts += [{"functionCall": {"name": name, "args": arguments}} for name, arguments in answer.calls]
    ending = "MAX_TOKENS" if answer.cut_off else "STOP"
    whole = {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": ending}]}
    whole |= {"responseId": serial, "modelVersion": model}
    if answer.tokens:
        read, written = answer.tokens
        whole["usageMetadata"] = {"promptTokenCount": read, "candidatesTokenCount": written}
    return whole, [whole]


WIRES = {
    "/messages": anthropic,
    "/chat/completions": chat,
    "/responses": responses,
    ":generateContent": gemini,
    ":streamGenerateContent": gemini,
}


def serving(monkeypatch):
    """The body of a fixture: every address leads to the server, and a request for another host fails the test."""
    with ScriptedServer() as scripted:
        for name, value in scripted.environment().items():
            monkeypatch.setenv(name, value)
        yield scripted
    assert not scripted.refused_hosts
