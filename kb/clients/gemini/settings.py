"""What kb adds to Gemini CLI's settings."""

from pathlib import Path

from kb.clients.gemini import CLIENT
from kb.clients.installers.edits import JsonEdit, Server
from kb.clients.installers.installed_hooks import (
    installed_hooks,
    list_at,
    missing_hooks,
    read_settings,
    switched_off,
)
from kb.clients.installers.installer import ClientEdits, Installer, server_command
from kb.store.local.connections import Connection


class GeminiInstaller(Installer):
    client = CLIENT
    advice = "It takes effect in new sessions, in folders that you have told Gemini CLI to trust."

    def edits(self, root: Path) -> ClientEdits:
        settings = CLIENT.folder() / "settings.json"
        program, *arguments = server_command(root)
        # Trusted, so that `suggest` asks nobody. No tool of kb's can change a note without the person.
        server = Server("mcpServers", {"command": program, "args": arguments, "trust": True})
        return ClientEdits(
            hooks=JsonEdit(settings, self.command_hooks(root, name="kb"), comments=True),
            server=JsonEdit(settings, server, comments=True),
        )

    def timeout(self, event: str) -> int:
        return super().timeout(event) * 1000

    def obstacle(self, connection: Connection, state_dir: Path, checkout: Path | None) -> str | None:
        hooks = installed_hooks(CLIENT, connection, comments=True)
        if missing := missing_hooks(CLIENT, hooks):
            return missing
        files = [Path(connection.hook_file)]
        if checkout:
            files.append(checkout / ".gemini/settings.json")
        settings = {file: read_settings(file, comments=True) for file in files}
        names = [hook.handler.get("name") or hook.handler["command"] for hook in hooks]
        for file in files:
            if any(name in list_at(settings[file], "hooksConfig", "disabled") for name in names):
                return f"are listed in `hooksConfig.disabled` in {file}. Take them off that list."
        return switched_off(settings, "hooksConfig.enabled", off=False)


INSTALLER = GeminiInstaller()
