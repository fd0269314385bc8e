"""Tells a log whose shape has changed from one in which nothing was said. Neither gives a run."""

from typing import Any

_SPEAKER_KEYS = ("type", "role")
_MODELS = ("assistant", "assistant.message", "agent_message", "gemini")
_DEPTH = 4


def shows_a_model(value: Any, depth: int = _DEPTH) -> bool:
    """Whether a record of any shape names a model as a speaker."""
    if type(value) is dict:
        if any(value.get(key) in _MODELS for key in _SPEAKER_KEYS):
            return True
        value = list(value.values())
    return depth > 0 and type(value) is list and any(shows_a_model(each, depth - 1) for each in value)
