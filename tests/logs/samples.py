"""Builds logs for tests."""

import json
import os
import shutil
import time
from pathlib import Path
from uuid import uuid4

FIXTURES = Path(__file__).parents[1] / "fixtures" / "logs"
NOON = "2026-01-05T12:00:00Z"


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def write(path, records, mode="w"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open(mode) as file:
        file.write(lines(records))
    return path


def append(path, records):
    return write(path, records, "a")


def records_of(name):
    return [json.loads(line) for line in (FIXTURES / name).read_bytes().splitlines()]


def copy(name, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copyfile(FIXTURES / name, path)


def age(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)
    return path


def stored_bytes(state):
    return b"".join(file.read_bytes() for file in state.path.parent.iterdir())


def claude(kind, content, *, stop=None, **fields):
    message = {"role": kind, "content": content, "stop_reason": stop}
    common = {"uuid": str(uuid4()), "sessionId": "s1", "cwd": "/srv/harbor", "timestamp": NOON}
    return {"type": kind, "message": message, **common, **fields}


def claude_answer(text="Done.", **fields):
    return claude("assistant", [{"type": "text", "text": text}], stop="end_turn", **fields)


def claude_turn(request, answer="Done.", **fields):
    return [claude("user", request, **fields), claude_answer(answer, **fields)]


def claude_call(name, arguments, output, failed=False, **fields):
    id = str(uuid4())
    use = {"type": "tool_use", "id": id, "name": name, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}
    return [claude("assistant", [use], stop="tool_use"), claude("user", [result], **fields)]


def codex(wrapper, kind=None, /, **payload):
    return {"timestamp": NOON, "type": wrapper, "payload": {"type": kind, **payload}}


def codex_header(id="c1", cwd="/srv/harbor", **fields):
    return codex("session_meta", id=id, cwd=cwd, **fields)


def codex_message(role, text):
    return codex("response_item", "message", role=role, content=[{"type": "input_text", "text": text}])


def codex_call(name, arguments, output, id="call"):
    return [
        codex("response_item", "function_call", name=name, arguments=json.dumps(arguments), call_id=id),
        codex("response_item", "function_call_output", call_id=id, output=output),
    ]


def codex_turn(request, *middle, marked=True):
    """A turn as Codex wrote it before typed items. Unmarked, as before it wrote where turns start."""
    body = [
        codex_message("user", request),
        codex("event_msg", "user_message", message=request),
        *middle,
        codex("event_msg", "agent_message", message="Done."),
    ]
    if not marked:
        return body
    id = str(uuid4())
    return [
        codex("event_msg", "task_started", turn_id=id),
        *body,
        codex("event_msg", "task_complete", turn_id=id),
    ]
