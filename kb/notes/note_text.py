"""Writes kb's keys into a new or an existing note."""

import json
from collections.abc import Mapping
from typing import Any

from kb.base.layout import Kind
from kb.notes import front_matter, paths
from kb.notes.keys import SKILL_KEYS

KeyValue = str | bool | tuple[Any, ...]
"""As `Note` holds it. A tuple holds strings or NamedTuples."""


def new_note(path: str, description: str, body: str, keys: Mapping[str, KeyValue]) -> str:
    """The body comes after kb's own front matter, so nothing in it can set a key."""
    kind = paths.require_note(path)
    stored = {key: _stored(kind, value) for key, value in keys.items() if value}
    if kind == "skill":
        stored = {"name": paths.name_of(path), "description": description, "metadata": stored}
    else:
        stored = {"description": description, **stored}
    return front_matter.compose(stored, body.strip("\n").rstrip() + "\n")


def with_keys(kind: Kind, text: str, keys: Mapping[str, KeyValue]) -> str:
    """Set kb's keys, or remove those given as empty. Every other byte stays."""
    for key, value in keys.items():
        nested = kind == "skill" and key not in SKILL_KEYS
        stored = _stored(kind, value) if value else None
        text = front_matter.splice(text, {key: stored}, under="metadata" if nested else None)
    return text


def with_body(text: str, body: str) -> str:
    document, newline = front_matter.parse(text), front_matter.newline_of(text)
    head = text[: document.body_start]
    if document.header_end is None and body.lstrip().startswith("---"):
        head += f"---{newline}---"  # Or the body would be read as front matter.
    if head.lstrip("\ufeff") and not head.endswith(("\n", "\r")):
        head += newline
    return head + (body.strip("\n").rstrip() + "\n").replace("\n", newline)


def _stored(kind: Kind, value: KeyValue) -> object:
    """The value as YAML holds it: in a skill, always a string."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return json.dumps(value) if kind == "skill" else value
    if all(isinstance(item, str) for item in value):
        return ", ".join(value) if kind == "skill" else list(value)
    mappings = [{field: held for field, held in item._asdict().items() if held} for item in value]
    return json.dumps(mappings, ensure_ascii=False) if kind == "skill" else mappings
