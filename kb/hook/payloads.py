"""Reads what a client passes to a hook."""

import json
import sys
from pathlib import Path
from typing import Any

from kb.base.errors import KbError
from kb.clients.client import Client, Event
from kb.clients.registry import client_named
from kb.store.local import connections

MOST_INPUT = 16 * 1024 * 1024


def read_input() -> bytes:
    """One byte more than the limit at most. The rest is read and let go."""
    content = sys.stdin.buffer.read(MOST_INPUT + 1)
    while len(content) > MOST_INPUT and sys.stdin.buffer.read(1024 * 1024):
        pass
    return content


def read_event(client: Client, content: bytes) -> Event | None:
    """None for an event that kb has no use for."""
    return _event(client, _parsed(client, content))


def answerable(client: Client, content: bytes, state_dir: Path) -> tuple[Client, Event] | None:
    """The event and its true sender, which may be an editor that runs `client`'s hooks as well as its own."""
    payload = _parsed(client, content)
    if not (borrower := client.borrower(payload)):
        return (client, event) if (event := _event(client, payload)) else None
    if any(each.client == borrower for each in connections.connections(state_dir).values()):
        return None  # Its own hooks answer.
    client = client_named(borrower)
    event = _event(client, payload)
    if event is None or event.kind in ("turn end", "session end"):
        return None
    return client, event._replace(is_borrowed=True)


def _event(client: Client, payload: dict[str, Any]) -> Event | None:
    name = payload["hook_event_name"]
    is_wanted = name in client.events and not client.ignores(name, payload)
    return client.read_event(name, payload) if is_wanted else None


def _parsed(client: Client, content: bytes) -> dict[str, Any]:
    if len(content) > MOST_INPUT:
        raise KbError("It got over 16 MB on stdin, which is more than kb reads. That one call was skipped.")
    try:
        payload = json.loads(content.decode(errors="replace").lstrip("\ufeff"))
    except (ValueError, RecursionError):
        payload = None
    name = payload.get("hook_event_name") if isinstance(payload, dict) else None
    if not name or not isinstance(name, str):
        cause = "no JSON object with a `hook_event_name`" if content.strip() else "nothing"
        raise KbError(f"It got {cause} on stdin. Run `kb connect {client.name}` to set the hooks up again.")
    return dict(payload)
