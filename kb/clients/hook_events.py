"""The events that kb asks each client for."""

from typing import Literal

Kind = Literal["start", "prompt", "turn end", "session end"]

EVENTS: dict[str, dict[str, Kind]] = {
    "claude": {
        "SessionStart": "start",
        "UserPromptSubmit": "prompt",
        "Stop": "turn end",
        "StopFailure": "turn end",
        "SessionEnd": "session end",
    },
    "codex": {
        "SessionStart": "start",
        "UserPromptSubmit": "prompt",
        "Stop": "turn end",
        "Interrupt": "turn end",
        "SessionEnd": "session end",
    },
    "gemini": {
        "SessionStart": "start",
        "BeforeAgent": "prompt",
        "AfterAgent": "turn end",
        "SessionEnd": "session end",
    },
    "opencode": {
        "load": "start",
        "session.compacted": "start",
        "chat.message": "prompt",
        "session.idle": "turn end",
    },
}
