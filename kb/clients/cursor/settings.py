"""What kb adds to Cursor's configuration folder."""

import shlex
from pathlib import Path

from kb.clients.cursor import CLIENT
from kb.clients.cursor.hook_entries import HookEntries, HooksFile
from kb.clients.installers.edits import JsonEdit, Server
from kb.clients.installers.installed_hooks import (
    InstalledHook,
    list_at,
    missing_hooks,
    read_settings,
    value_at,
)
from kb.clients.installers.installer import ClientEdits, Installer, server_command
from kb.store.local.connections import Connection


class CursorInstaller(Installer):
    client = CLIENT
    advice = "It takes effect in new chats. kb follows Cursor's documentation here, and is untested with it."
    cannot_start = {}

    def edits(self, root: Path) -> ClientEdits:
        handlers = {event: dict(handler) for event, handler in self.command_hooks(root).handlers.items()}
        for event, pattern in CLIENT.matchers.items():
            handlers[event]["matcher"] = pattern
        program, *arguments = server_command(root)
        server = Server("mcpServers", {"type": "stdio", "command": program, "args": arguments})
        return ClientEdits(
            hooks=HooksFile(
                CLIENT.folder() / "hooks.json", HookEntries(CLIENT.name, handlers), comments=True
            ),
            server=JsonEdit(CLIENT.folder() / "mcp.json", server, comments=True),
        )

    def obstacle(self, connection: Connection, state_dir: Path, checkout: Path | None) -> str | None:
        return missing_hooks(CLIENT, _installed(connection))

    def missing_events(self, connection: Connection) -> list[str]:
        present = {hook.event for hook in _installed(connection)}
        return [event for event in CLIENT.events if event not in present]


def _installed(connection: Connection) -> list[InstalledHook]:
    settings = read_settings(Path(connection.hook_file), comments=True)
    call = shlex.join(["hook", CLIENT.name, "-C", connection.root])
    return [
        InstalledHook(event, 0, position, handler)
        for event in CLIENT.events
        for position, handler in enumerate(list_at(settings, "hooks", event))
        if f" {call} " in f"{value_at(handler, 'command')} "
    ]


INSTALLER = CursorInstaller()
