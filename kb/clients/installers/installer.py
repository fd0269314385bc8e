"""What `kb connect` adds to a client's settings, and whether the client then runs kb's hooks."""

import shlex
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from kb.base.errors import KbError
from kb.base.launcher import python_command
from kb.clients.client import HOOK_DEADLINE, Client
from kb.clients.installers.edits import Edit, Hooks
from kb.clients.installers.launch_lines import QUIETLY, WITH_A_NOTICE
from kb.store.local.connections import Connection


class ClientEdits(NamedTuple):
    hooks: Edit
    server: Edit
    """kb's MCP server."""
    permission: Edit | None = None
    """Where the server's own entry cannot spare the person a question about `suggest`."""
    command: Edit | None = None
    """A command of the client's own for answering kb."""


class Installer:
    client: Client
    advice = "It takes effect in new sessions."

    def edits(self, root: Path) -> ClientEdits:
        """`root` is the knowledge repository that the client is to use."""
        raise NotImplementedError

    def obstacle(self, connection: Connection, state_dir: Path, checkout: Path | None) -> str | None:
        """See `hook_obstacle`. Raises KbError for a settings file that cannot be read."""
        raise NotImplementedError

    def timeout(self, event: str) -> int:
        """How long the client waits for the hook, in the unit of its settings. Most count seconds."""
        return 2 * HOOK_DEADLINE

    def command_hooks(self, root: Path, **other_keys: str) -> Hooks:
        """A hook for each of the client's events, in the shape that most clients' JSON settings share."""
        command, handlers = shlex.join(hook_command(self.client.name, root)), {}
        for event, kind in self.client.events.items():
            on_failure = WITH_A_NOTICE if kind == "start" else QUIETLY
            handlers[event] = {
                "type": "command",
                **other_keys,
                "command": command + on_failure,
                "timeout": self.timeout(event),
            }
        return Hooks(self.client.name, handlers, self.client.matchers)


def installer_of(name: str) -> Installer:
    installer: Installer = import_module(f"kb.clients.{name}.settings").INSTALLER
    return installer


def hook_obstacle(connection: Connection, state_dir: Path, checkout: Path | None = None) -> str | None:
    """What keeps the hooks from running, and the next step. It ends a sentence that begins "The hooks"."""
    try:
        return installer_of(connection.client).obstacle(connection, state_dir, checkout)
    except KbError as error:
        return f"may not run, because {error}. Mend that file."


def hook_command(source: str, root: Path) -> list[str]:
    return python_command("kb", "hook", source, "-C", str(root))


def server_command(root: Path) -> list[str]:
    return python_command("kb", "mcp", "-C", str(root))
