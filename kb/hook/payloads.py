"""Reads what a client passes to a hook."""

import json
import os
from typing import Any, NamedTuple

from kb.base.errors import KbError
from kb.clients.hook_events import EVENTS, Kind

CLIENTS = tuple(EVENTS)
MOST_INPUT = 16 * 1024 * 1024


class Event(NamedTuple):
    client: str
    name: str
    """The client's own."""
    kind: Kind
    session: str
    """A subagent has its own."""
    conversation: str
    """The session's id in the client's log."""
    folder: str
    transcript: str
    prompt: str
    forgets: bool
    """The agent has lost what it was given, by compaction or /clear."""


def read_event(client: str, content: bytes) -> Event | None:
    """None for an event that kb has no use for."""
    if len(content) > MOST_INPUT:
        raise KbError("It got over 16 MB on stdin, which is more than kb reads. That one call was skipped.")
    try:
        payload = json.loads(content.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict) or not (name := _text(payload, "hook_event_name")):
        cause = "no JSON object with a `hook_event_name`" if content.strip() else "nothing"
        raise KbError(f"It got {cause} on stdin. Run `kb connect {client}` to set the hooks up again.")
    if name not in EVENTS[client]:
        return None
    prompt, transcript = _text(payload, "prompt"), _text(payload, "transcript_path")
    # Claude Code's `cwd` follows the agent's `cd`, perhaps into another project.
    started_in = os.environ.get("CLAUDE_PROJECT_DIR") if client == "claude" else None
    conversation = _text(payload, "session_id") or _text(payload, "sessionID")
    return Event(
        client=client,
        name=name,
        kind=EVENTS[client][name],
        session=_text(payload, "agent_id") or conversation,
        conversation=conversation,
        folder=started_in or _text(payload, "cwd") or os.getcwd(),
        transcript=transcript and os.path.abspath(os.path.expanduser(transcript)),
        prompt="" if prompt.startswith("<task-notification>") else prompt,
        forgets=name == "session.compacted" or payload.get("source") in ("compact", "clear"),
    )


def _text(payload: dict[str, Any], key: str) -> str:
    value = payload.get(key)
    return value if isinstance(value, str) else ""
