"""What `kb connect` adds to a client's settings, and whether the client then runs kb's hooks."""

import shlex
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from kb.base.errors import KbError
from kb.base.launcher import python_command
from kb.base.layout import Home, checkout_at
from kb.clients.client import HOOK_DEADLINE, Client
from kb.clients.installers.edits import Edit, Hooks
from kb.clients.installers.installed_hooks import installed_hooks, read_text
from kb.clients.installers.launch_lines import CANNOT_START, QUIETLY, or_replying, while_there_are_guards
from kb.index.guard_files import guard_script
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
    cannot_start: Mapping[str, str] = {"systemMessage": CANNOT_START}
    """The reply at a session's start when kb has moved."""

    def edits(self, root: Path) -> ClientEdits:
        """`root` is the knowledge repository that the client is to use."""
        raise NotImplementedError

    def obstacle(self, connection: Connection, state_dir: Path, checkout: Path | None) -> str | None:
        """See `hook_obstacle`. Raises KbError for a settings file that cannot be read."""
        raise NotImplementedError

    def missing_events(self, connection: Connection) -> list[str]:
        """Those that kb asks for and the connection lacks, as one that an older kb made does."""
        file = Path(connection.hook_file)
        if file.suffix != ".json":
            return [event for event in self.client.events if event not in read_text(file)]
        present = {hook.event for hook in installed_hooks(self.client, connection, comments=True)}
        return [event for event in self.client.events if present and event not in present]

    def other_folders(self) -> list[Path]:
        """Configuration folders on this machine that the person may use beside the one now named."""
        return []

    def variable_for(self, folder: Path) -> str:
        """What to write before a command so that it is about this configuration folder, if anything."""
        return ""

    def timeout(self, event: str) -> int:
        """How long the client waits for the hook, in the unit of its settings. Most count seconds."""
        return 2 * HOOK_DEADLINE

    def command_hooks(self, root: Path, **other_keys: str) -> Hooks:
        """A hook for each of the client's events, in the shape that most clients' JSON settings share."""
        command, handlers = shlex.join(hook_command(self.client.name, root)), {}
        for event, kind in self.client.events.items():
            on_failure = or_replying(self.cannot_start) if kind == "start" else QUIETLY
            handlers[event] = {
                "type": "command",
                **other_keys,
                "command": call_line(self.client.name, root) if kind == "call" else command + on_failure,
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


def hook_gap(connection: Connection) -> str | None:
    """As `hook_obstacle`, for hooks that run but are not all there."""
    installer = installer_of(connection.client)
    if not (missing := installer.missing_events(connection)):
        return None
    lacks_guards = any(installer.client.events[event] == "call" for event in missing)
    effect = ", so guards stop nothing there" if lacks_guards else ""
    return f"lack {', '.join(missing)}{effect}. Run `kb connect {connection.client}` again."


def aimed_at_folder(connection: Connection, advice: str) -> str:
    """`advice`, with any `kb connect` in it made to reach this connection's folder."""
    variable = installer_of(connection.client).variable_for(Path(connection.folder))
    return advice.replace("`kb connect ", f"`{variable} kb connect ") if variable else advice


def call_command(source: str, root: Path) -> list[str]:
    """The hook before a call. Its script, the fifth word from the end, exists only while a note has a guard."""
    script = guard_script(checkout_at(root) or Home(root, root / ".git", root / ".git"))
    return [python_command()[0], "-Xutf8", "-I", "-S", str(script), "hook", source, "-C", str(root)]


def call_line(source: str, root: Path) -> str:
    """`call_command` for a shell."""
    command = call_command(source, root)
    return while_there_are_guards(command[-5], shlex.join(command))


def hook_command(source: str, root: Path) -> list[str]:
    return python_command("kb", "hook", source, "-C", str(root))


def server_command(root: Path) -> list[str]:
    return python_command("kb", "mcp", "-C", str(root))
