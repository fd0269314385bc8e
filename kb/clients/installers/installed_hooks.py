"""Finds kb's hooks in a client's settings. A hook that never starts cannot say so itself."""

import shlex
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from kb.base.errors import KbError
from kb.base.files import read_whole
from kb.clients.client import Client
from kb.clients.installers.json_text import JsonText
from kb.store.local.connections import Connection

_NEEDED = ("start", "prompt", "compaction", "turn end", "session end")


class InstalledHook(NamedTuple):
    event: str
    group: int
    position: int
    handler: dict[str, Any]


def read_text(file: Path) -> str:
    try:
        return read_whole(file).decode("utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except (OSError, ValueError, KbError):
        raise KbError(f"{file} cannot be read") from None


def read_settings(file: Path, comments: bool = False) -> object:
    try:
        if file.suffix == ".toml":
            return tomllib.loads(read_text(file))
        return JsonText(read_text(file).strip() or "{}", comments=comments, trailing_commas=False).value
    except (ValueError, RecursionError):
        raise KbError(f"{file} is not valid {file.suffix[1:].upper()}") from None


def value_at(value: object, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def list_at(value: object, *keys: str) -> list[Any]:
    found = value_at(value, *keys)
    return found if isinstance(found, list) else []


def installed_hooks(client: Client, connection: Connection, comments: bool = False) -> list[InstalledHook]:
    settings = read_settings(Path(connection.hook_file), comments)
    call = shlex.join(["hook", client.name, "-C", connection.root])
    return [
        InstalledHook(event, number, position, handler)
        for event in client.events
        for number, group in enumerate(list_at(settings, "hooks", event))
        for position, handler in enumerate(list_at(group, "hooks"))
        if f" {call} " in f"{value_at(handler, 'command')} "
    ]


def missing_hooks(client: Client, hooks: list[InstalledHook]) -> str | None:
    """The obstacle, if an event without which kb neither learns nor recalls has none of `hooks`."""
    needed = [
        event for event, kind in client.events.items() if kind in _NEEDED and event not in client.matchers
    ]
    missing = [event for event in needed if all(hook.event != event for hook in hooks)]
    if not missing:
        return None
    which = f" for {', '.join(missing)}" if hooks else ""
    return f"were removed or replaced{which}. Run `kb connect {client.name}` again."


def switched_off(settings: Mapping[Path, object], switch: str, off: bool) -> str | None:
    """The obstacle, if the last of the files that sets the dotted key `switch` sets it to `off`."""
    for file in reversed(list(settings)):
        value = value_at(settings[file], *switch.split("."))
        if value is not None:
            return f"are switched off by `{switch}` in {file}. Remove it." if value is off else None
    return None
