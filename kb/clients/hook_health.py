"""Reads a client's own settings to tell whether it runs kb's hooks. One that never starts cannot say so."""

import json
import re
import shlex
import tomllib
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from kb.base.errors import KbError
from kb.base.files import read_whole
from kb.clients.hook_events import EVENTS
from kb.clients.installers.json_text import JsonText
from kb.store.local.connections import Connection

_PROJECT_SETTINGS = {
    "claude": (".claude/settings.json", ".claude/settings.local.json"),
    "gemini": (".gemini/settings.json",),
}


class _Hook(NamedTuple):
    event: str
    group: int
    position: int
    handler: dict[str, Any]


def obstacle(connection: Connection, state_dir: Path, checkout: Path | None = None) -> str | None:
    """What keeps the hooks from running, and the next step. It ends a sentence that begins "The hooks"."""
    client, file = connection.client, Path(connection.hook_file)
    again = f"Run `kb connect {client}` again."
    try:
        if client == "opencode":
            named = json.dumps(["hook", client, "-C", connection.root])[1:-1]
            return None if named in _text(file) else f"were removed or replaced. {again}"
        settings = _settings(file, client)
        hooks = _own_hooks(settings, connection)
        if missing := [event for event in EVENTS[client] if all(hook.event != event for hook in hooks)]:
            which = f" for {', '.join(missing)}" if hooks else ""
            return f"were removed or replaced{which}. {again}"
        if client == "codex":
            return _held_by_codex(file, hooks, state_dir)
        in_project = [checkout / name for name in _PROJECT_SETTINGS[client]] if checkout else []
        return _switched_off(client, [file, *in_project], hooks)
    except KbError as error:
        return f"may not run, because {error}. Mend that file."


def _text(file: Path) -> str:
    try:
        return read_whole(file).decode("utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except (OSError, ValueError, KbError):
        raise KbError(f"{file} cannot be read") from None


def _settings(file: Path, client: str) -> object:
    try:
        if file.suffix == ".toml":
            return tomllib.loads(_text(file))
        return JsonText(_text(file).strip() or "{}", comments=client == "gemini", trailing_commas=False).value
    except (ValueError, RecursionError):
        raise KbError(f"{file} is not valid {file.suffix[1:].upper()}") from None


def _at(value: object, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _listed(value: object, *keys: str) -> list[Any]:
    return found if isinstance(found := _at(value, *keys), list) else []


def _own_hooks(settings: object, connection: Connection) -> list[_Hook]:
    named = shlex.join(["hook", connection.client, "-C", connection.root])
    return [
        _Hook(event, number, position, handler)
        for event in EVENTS[connection.client]
        for number, group in enumerate(_listed(settings, "hooks", event))
        for position, handler in enumerate(_listed(group, "hooks"))
        if f" {named} " in f"{_at(handler, 'command')} "
    ]


def _switched_off(client: str, files: list[Path], hooks: list[_Hook]) -> str | None:
    """Of `files`, the last that has the client's main switch decides."""
    keys, off = (("disableAllHooks",), True) if client == "claude" else (("hooksConfig", "enabled"), False)
    names = [hook.handler.get("name") or hook.handler["command"] for hook in hooks]
    cause = None
    for file in files:
        settings = _settings(file, client)
        if any(name in _listed(settings, "hooksConfig", "disabled") for name in names):
            return f"are listed in `hooksConfig.disabled` in {file}. Take them off that list."
        if (switch := _at(settings, *keys)) is not None:
            cause = f"are switched off by `{'.'.join(keys)}` in {file}. Remove it." if switch is off else None
    return cause


def _held_by_codex(file: Path, hooks: list[_Hook], state_dir: Path) -> str | None:
    config_file = file.with_name("config.toml")
    config = _settings(config_file, "codex")
    if _at(config, "features", "hooks") is False:
        return f"are switched off by `features.hooks` in {config_file}. Remove it."
    for hook in hooks:
        event = re.sub(r"(?<=.)(?=[A-Z])", "_", hook.event).lower()
        keys = (f"{each}:{event}:{hook.group}:{hook.position}" for each in _spellings(file))
        state = next(filter(None, (_at(config, "hooks", "state", key) for key in keys)), None)
        if _at(state, "enabled") is False:
            return f"are switched off in Codex for {hook.event}. Turn them on there with /hooks."
        approved = _at(state, "trusted_hash")
        # The hash is Codex's private matter, so a hook that has run outweighs it.
        if not approved or not (approved == _codex_hash(event, hook) or _has_run_since(file, state_dir)):
            return "wait for your approval. Start `codex` once, and trust them when it asks."
    return None


def _spellings(file: Path) -> tuple[Path, ...]:
    return file, file.parent.resolve() / file.name, file.resolve()


def _codex_hash(event: str, hook: _Hook) -> str:
    """What Codex stores when a hook is approved. It changes with the hook's command."""
    identity = {"event_name": event, "hooks": [{"async": False, **hook.handler}]}
    written = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{sha256(written.encode(errors='replace')).hexdigest()}"


def _has_run_since(file: Path, state_dir: Path) -> bool:
    changed = file.stat().st_mtime
    return any(session.stat().st_mtime > changed for session in state_dir.glob("sessions/codex-*"))
