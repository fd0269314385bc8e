"""What kb adds to Copilot CLI's configuration folder."""

from pathlib import Path

from kb.clients.copilot import CLIENT
from kb.clients.installers.edits import JsonEdit, Server
from kb.clients.installers.installed_hooks import installed_hooks, missing_hooks, read_settings, switched_off
from kb.clients.installers.installer import ClientEdits, Installer, server_command
from kb.clients.installers.launch_lines import CANNOT_START
from kb.store.local.connections import Connection


class CopilotInstaller(Installer):
    client = CLIENT
    cannot_start = {"type": "progress", "message": CANNOT_START}

    def edits(self, root: Path) -> ClientEdits:
        program, *arguments = server_command(root)
        entry = {"type": "local", "command": program, "args": arguments, "tools": ["*"]}
        return ClientEdits(
            # It denies a call whose hook fails, so every one of these lines has to end with status 0.
            hooks=JsonEdit(CLIENT.folder() / "hooks/kb.json", self.command_hooks(root)),
            server=JsonEdit(CLIENT.folder() / "mcp-config.json", Server("mcpServers", entry), comments=True),
        )

    def obstacle(self, connection: Connection, state_dir: Path, checkout: Path | None) -> str | None:
        if missing := missing_hooks(CLIENT, installed_hooks(CLIENT, connection)):
            return missing
        files = [Path(connection.folder, name) for name in ("config.json", "settings.json")]
        if checkout:
            files += [
                checkout / ".github/copilot" / name for name in ("settings.json", "settings.local.json")
            ]
        settings = {file: read_settings(file, comments=True) for file in files}
        return switched_off(settings, "disableAllHooks", off=True)


INSTALLER = CopilotInstaller()
