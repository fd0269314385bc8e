"""What kb adds to OpenCode's configuration folder."""

import json
from pathlib import Path

from kb.base.files import read_whole
from kb.clients.installers.edits import JsonEdit, Server
from kb.clients.installers.installed_hooks import missing_hooks, read_text
from kb.clients.installers.installer import ClientEdits, Installer, call_command, hook_command, server_command
from kb.clients.installers.plugin_files import PluginFile
from kb.clients.opencode import CLIENT
from kb.store.local.connections import Connection

_EARLIER_PLUGINS = ("ec70210996c1ee49",)


class OpenCodeInstaller(Installer):
    client = CLIENT

    def edits(self, root: Path) -> ClientEdits:
        template = Path(__file__).with_name("plugin.js").read_text("utf-8")
        template = template.replace("@CALL_COMMAND@", json.dumps(call_command(CLIENT.name, root)))
        command = hook_command(CLIENT.name, root)
        server = Server("mcp", {"type": "local", "command": server_command(root)})
        return ClientEdits(
            hooks=PluginFile(CLIENT.folder() / "plugins/kb.js", template, command, _EARLIER_PLUGINS),
            server=JsonEdit(_settings_file(), server, comments=True, trailing_commas=True),
        )

    def obstacle(self, connection: Connection, state_dir: Path, checkout: Path | None) -> str | None:
        call = json.dumps(["hook", CLIENT.name, "-C", connection.root])[1:-1]
        return None if call in read_text(Path(connection.hook_file)) else missing_hooks(CLIENT, [])


def _settings_file() -> Path:
    """OpenCode reads two, and the one with kb's entry may be either."""
    both = [CLIENT.folder() / "opencode.json", CLIENT.folder() / "opencode.jsonc"]
    present = [file for file in both if file.exists()]
    with_entry = [file for file in present if file.is_file() and b'"kb"' in read_whole(file)]
    return (with_entry or present or both)[0]


INSTALLER = OpenCodeInstaller()
