"""Where each client keeps its settings, and what kb adds to them."""

import json
import os
import shlex
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from kb.base.files import read_whole
from kb.base.launcher import python_command
from kb.base.layout import shipped
from kb.clients.codex.mcp_entry import TomlServer
from kb.clients.hook_events import EVENTS
from kb.clients.installers.edits import Edit, Hooks, JsonEdit, OwnFile, Permission, Server
from kb.clients.installers.launch_lines import QUIETLY, WITH_A_NOTICE
from kb.hook.entry import DEADLINE
from kb.hook.skill_links import CLAUDE_FOLDER, SHARED_FOLDER

_PATIENCE = 2 * DEADLINE
_CODEX_AT_MOST = {"SessionEnd": 3, "Interrupt": 3}


@dataclass(frozen=True)
class Client:
    name: str
    title: str
    folder: Path
    skills: Path
    hooks: Edit
    server: Edit
    advice: str = "It takes effect in new sessions."
    permission: Edit | None = None
    """Where the server's own entry cannot spare the person a question about `suggest`."""

    def is_installed(self) -> bool:
        return self.folder.is_dir() or shutil.which(self.name) is not None


def client_named(name: str, root: Path) -> Client:
    """`root` is the knowledge repository that it is to use."""
    return _CLIENTS[name](root)


def hook_command(client: str, root: Path) -> list[str]:
    return python_command("kb", "hook", client, "-C", str(root))


def _server_command(root: Path) -> list[str]:
    return python_command("kb", "mcp", "-C", str(root))


def _folder(variable: str, default: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get(variable) or default)))


def _hooks(client: str, root: Path, timeout: Callable[[str], int], **more: str) -> Hooks:
    def handler(event: str) -> dict[str, object]:
        otherwise = WITH_A_NOTICE if EVENTS[client][event] == "start" else QUIETLY
        command = shlex.join(hook_command(client, root)) + otherwise
        return {"type": "command", **more, "command": command, "timeout": timeout(event)}

    return Hooks(client, {event: handler(event) for event in EVENTS[client]})


def _claude(root: Path) -> Client:
    folder, (program, *arguments) = _folder("CLAUDE_CONFIG_DIR", "~/.claude"), _server_command(root)
    server = Server("mcpServers", {"type": "stdio", "command": program, "args": arguments})
    return Client(
        "claude",
        "Claude Code",
        folder,
        skills=folder / Path(CLAUDE_FOLDER).name,
        hooks=JsonEdit(folder / "settings.json", _hooks("claude", root, lambda _: _PATIENCE)),
        server=JsonEdit(_folder("CLAUDE_CONFIG_DIR", "~") / ".claude.json", server),
        permission=JsonEdit(folder / "settings.json", Permission("mcp__kb__suggest")),
    )


def _codex(root: Path) -> Client:
    folder = _folder("CODEX_HOME", "~/.codex")
    hooks = _hooks("codex", root, lambda event: _CODEX_AT_MOST.get(event, _PATIENCE))
    return Client(
        "codex",
        "Codex",
        folder,
        skills=Path.home() / SHARED_FOLDER,
        hooks=JsonEdit(folder / "hooks.json", hooks),
        server=TomlServer(folder / "config.toml", _server_command(root)),
    )


def _gemini(root: Path) -> Client:
    home, (program, *arguments) = _folder("GEMINI_CLI_HOME", "~"), _server_command(root)
    file = home / ".gemini/settings.json"
    # Trusted, so that `suggest` asks nobody. No tool of kb's can change a note without the person.
    server = Server("mcpServers", {"command": program, "args": arguments, "trust": True})
    return Client(
        "gemini",
        "Gemini CLI",
        file.parent,
        skills=home / SHARED_FOLDER,
        hooks=JsonEdit(file, _hooks("gemini", root, lambda _: _PATIENCE * 1000, name="kb"), comments=True),
        server=JsonEdit(file, server, comments=True),
        advice="It takes effect in new sessions, in folders that you have told Gemini CLI to trust.",
    )


def _opencode(root: Path) -> Client:
    folder = _folder("XDG_CONFIG_HOME", "~/.config") / "opencode"
    plugin = shipped("hooks/opencode.js").read_text("utf-8")
    plugin = plugin.replace("@COMMAND@", json.dumps(hook_command("opencode", root)))
    present = [file for file in (folder / "opencode.json", folder / "opencode.jsonc") if file.exists()]
    # OpenCode reads both, and the one with kb's entry may be either.
    holding = [file for file in present if file.is_file() and b'"kb"' in read_whole(file)]
    server = Server("mcp", {"type": "local", "command": _server_command(root)})
    return Client(
        "opencode",
        "OpenCode",
        folder,
        skills=Path.home() / SHARED_FOLDER,
        hooks=OwnFile(folder / "plugins/kb.js", plugin, "a plugin that calls kb's hook"),
        server=JsonEdit(
            [*holding, *present, folder / "opencode.json"][0], server, True, trailing_commas=True
        ),
    )


_CLIENTS = {"claude": _claude, "codex": _codex, "gemini": _gemini, "opencode": _opencode}
