"""Reads JSON of any shape. A value of the wrong type counts as absent."""

import json
from typing import Any

Record = dict[str, Any]

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=str).encode


def string(value: Any) -> str:
    return value if type(value) is str else ""


def mapping(value: Any) -> Record:
    return value if type(value) is dict else {}


def sequence(value: Any) -> list[Any]:
    return value if type(value) is list else []


def mappings(value: Any) -> list[Record]:
    return [item for item in value if type(item) is dict] if type(value) is list else []


def texts(content: Any) -> list[str]:
    """The text parts of a message's content, without the model's reasoning."""
    if type(content) is str:
        return [content]
    parts = (
        part.get("text") if type(part) is dict and not part.get("thought") else part
        for part in (content if type(content) is list else [content])
    )
    return [part for part in parts if type(part) is str]


def text(content: Any) -> str:
    return content if type(content) is str else "\n".join(texts(content))


def as_text(value: Any) -> str:
    """A string as it is, and anything else as JSON."""
    if value is None or type(value) is str:
        return value or ""
    try:
        return _encode(value)
    except RecursionError:
        return ""


def parsed(value: Any) -> Any:
    """What a string of JSON holds; anything else as it is."""
    if type(value) is str and value.startswith(("{", "[")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value
