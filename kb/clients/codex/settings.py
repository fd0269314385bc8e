"""What kb adds to Codex's settings, and whether the person has approved its hooks."""

import json
import re
from hashlib import sha256
from pathlib import Path

from kb.clients.codex import CLIENT, mcp_entry
from kb.clients.installers.edits import JsonEdit
from kb.clients.installers.installed_hooks import (
    InstalledHook,
    installed_hooks,
    missing_hooks,
    read_settings,
    switched_off,
    value_at,
)
from kb.clients.installers.installer import ClientEdits, Installer, server_command
from kb.store.local.connections import Connection

_LONGEST_TIMEOUTS = {"SessionEnd": 3, "Interrupt": 3}


class CodexInstaller(Installer):
    client = CLIENT

    def edits(self, root: Path) -> ClientEdits:
        return ClientEdits(
            hooks=JsonEdit(CLIENT.folder() / "hooks.json", self.command_hooks(root)),
            server=mcp_entry.TomlServer(CLIENT.folder() / "config.toml", server_command(root)),
        )

    def timeout(self, event: str) -> int:
        return _LONGEST_TIMEOUTS.get(event, super().timeout(event))

    def obstacle(self, connection: Connection, state_dir: Path, checkout: Path | None) -> str | None:
        hooks = installed_hooks(CLIENT, connection)
        if missing := missing_hooks(CLIENT, hooks):
            return missing
        file = Path(connection.hook_file)
        config_file = file.with_name("config.toml")
        config = read_settings(config_file)
        if off := switched_off({config_file: config}, "features.hooks", off=False):
            return off
        for hook in hooks:
            state = _state_of(hook, file, config)
            if value_at(state, "enabled") is False:
                return f"are switched off in Codex for {hook.event}. Turn them on there with /hooks."
            approved = value_at(state, "trusted_hash")
            # The hash is Codex's private matter, so a hook that has run outweighs it.
            if not approved or not (approved == _approval_hash(hook) or _has_run_since(file, state_dir)):
                return "wait for your approval. Start `codex` once, and trust them when it asks."
        return None


def _state_of(hook: InstalledHook, file: Path, config: object) -> object:
    """What Codex has stored about a hook, under the path of its file with or without links resolved."""
    for path in (file, file.parent.resolve() / file.name, file.resolve()):
        key = f"{path}:{_snake_case(hook.event)}:{hook.group}:{hook.position}"
        if state := value_at(config, "hooks", "state", key):
            return state
    return None


def _snake_case(event: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()


def _approval_hash(hook: InstalledHook) -> str:
    """What Codex stores when a hook is approved. It changes with the hook's command."""
    identity = {"event_name": _snake_case(hook.event), "hooks": [{"async": False, **hook.handler}]}
    if hook.event in CLIENT.matchers:
        identity["matcher"] = CLIENT.matchers[hook.event]
    written = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{sha256(written.encode(errors='replace')).hexdigest()}"


def _has_run_since(file: Path, state_dir: Path) -> bool:
    changed = file.stat().st_mtime
    return any(session.stat().st_mtime > changed for session in state_dir.glob("sessions/codex-*"))


INSTALLER = CodexInstaller()
