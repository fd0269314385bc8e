"""What kb adds to pi's configuration folder."""

from pathlib import Path

from kb.clients.installers.edits import JsonEdit, Server
from kb.clients.installers.installer import ClientEdits, server_command
from kb.clients.installers.plugins import PluginInstaller
from kb.clients.pi import CLIENT


class PiInstaller(PluginInstaller):
    client = CLIENT

    def edits(self, root: Path) -> ClientEdits:
        program, *arguments = server_command(root)
        # Otherwise the model reaches the tools only by writing a script.
        server = Server("mcpServers", {"command": program, "args": arguments, "exposure": "direct"})
        source = Path(__file__).with_name("extension.js")
        return ClientEdits(
            hooks=self.plugin(source, CLIENT.folder() / "extensions/kb.js", root),
            server=JsonEdit(CLIENT.folder() / "mcp.json", server),
        )


INSTALLER = PiInstaller()
