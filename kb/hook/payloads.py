"""Reads what a client passes to a hook."""

import json
import sys

from kb.base.errors import KbError
from kb.clients.client import Client, Event

MOST_INPUT = 16 * 1024 * 1024


def read_input() -> bytes:
    """One byte more than the limit at most. The rest is read and let go."""
    content = sys.stdin.buffer.read(MOST_INPUT + 1)
    while len(content) > MOST_INPUT and sys.stdin.buffer.read(1024 * 1024):
        pass
    return content


def read_event(client: Client, content: bytes) -> Event | None:
    """None for an event that kb has no use for."""
    if len(content) > MOST_INPUT:
        raise KbError("It got over 16 MB on stdin, which is more than kb reads. That one call was skipped.")
    try:
        payload = json.loads(content.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        payload = None
    name = payload.get("hook_event_name") if isinstance(payload, dict) else None
    if not name or not isinstance(name, str):
        cause = "no JSON object with a `hook_event_name`" if content.strip() else "nothing"
        raise KbError(f"It got {cause} on stdin. Run `kb connect {client.name}` to set the hooks up again.")
    return client.read_event(name, payload) if name in client.events else None
