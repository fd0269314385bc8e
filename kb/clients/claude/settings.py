"""What kb adds to Claude Code's settings."""

import os
import shlex
from pathlib import Path

from kb.clients.claude import CLIENT, answer_skill
from kb.clients.client import folder_from
from kb.clients.installers.edits import JsonEdit, Permission, Server
from kb.clients.installers.fixed_files import FixedFile
from kb.clients.installers.installed_hooks import installed_hooks, missing_hooks, read_settings, switched_off
from kb.clients.installers.installer import ClientEdits, Installer, server_command
from kb.store.local.connections import Connection


class ClaudeInstaller(Installer):
    client = CLIENT

    def edits(self, root: Path) -> ClientEdits:
        settings = CLIENT.folder() / "settings.json"
        program, *arguments = server_command(root)
        server = Server("mcpServers", {"type": "stdio", "command": program, "args": arguments})
        return ClientEdits(
            hooks=JsonEdit(settings, self.command_hooks(root)),
            server=JsonEdit(folder_from("CLAUDE_CONFIG_DIR", "~") / ".claude.json", server),
            permission=JsonEdit(settings, Permission("mcp__kb__suggest")),
            command=FixedFile(
                answer_skill.file_in(CLIENT.skills_folder()), answer_skill.TEXT, "the /kb command"
            ),
        )

    def obstacle(self, connection: Connection, state_dir: Path, checkout: Path | None) -> str | None:
        if missing := missing_hooks(CLIENT, installed_hooks(CLIENT, connection)):
            return missing
        files = [Path(connection.hook_file)]
        if checkout:
            files += [checkout / ".claude/settings.json", checkout / ".claude/settings.local.json"]
        return switched_off({file: read_settings(file) for file in files}, "disableAllHooks", off=True)

    def other_folders(self) -> list[Path]:
        named = (*Path.home().glob(".claude*"), *folder_from("XDG_CONFIG_HOME", "~/.config").glob("claude*"))
        return sorted(each for each in named if os.path.isdir(each / "projects") and each != CLIENT.folder())

    def variable_for(self, folder: Path) -> str:
        if folder == CLIENT.folder():
            return ""
        if folder == Path.home() / ".claude":
            return "env -u CLAUDE_CONFIG_DIR"
        return f"CLAUDE_CONFIG_DIR={shlex.quote(str(folder))}"


INSTALLER = ClaudeInstaller()
