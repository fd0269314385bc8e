"""What kb adds to OpenCode's configuration folder."""

from pathlib import Path

from kb.base.files import read_whole
from kb.clients.installers.edits import JsonEdit, Server
from kb.clients.installers.installed_hooks import read_text
from kb.clients.installers.installer import ClientEdits, server_command
from kb.clients.installers.plugins import PluginInstaller
from kb.clients.opencode import CLIENT
from kb.clients.opencode.database import has_version_2
from kb.store.local.connections import Connection

_EARLIER_PLUGINS = ("ec70210996c1ee49",)


class OpenCodeInstaller(PluginInstaller):
    client = CLIENT

    def edits(self, root: Path) -> ClientEdits:
        source = Path(__file__).with_name("plugin.js")
        server = Server("mcp", {"type": "local", "command": server_command(root)})
        return ClientEdits(
            hooks=self.plugin(source, CLIENT.folder() / "plugins/kb.js", root, _EARLIER_PLUGINS),
            server=JsonEdit(_settings_file(), server, comments=True, trailing_commas=True),
        )

    def obstacle(self, connection: Connection, state_dir: Path, checkout: Path | None) -> str | None:
        if removed := super().obstacle(connection, state_dir, checkout):
            return removed
        if "export default" not in read_text(Path(connection.hook_file)) and has_version_2():
            return "are in a plugin that OpenCode 2 refuses. Run `kb connect opencode` again."
        return None


def _settings_file() -> Path:
    """OpenCode reads two, and the one with kb's entry may be either."""
    both = [CLIENT.folder() / "opencode.json", CLIENT.folder() / "opencode.jsonc"]
    present = [file for file in both if file.exists()]
    with_entry = [file for file in present if file.is_file() and b'"kb"' in read_whole(file)]
    return (with_entry or present or both)[0]


INSTALLER = OpenCodeInstaller()
