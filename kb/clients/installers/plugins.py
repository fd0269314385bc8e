"""The installer of a client that has no command hooks, where a plugin passes its events to kb's hook."""

import json
from pathlib import Path

from kb.clients.installers.installed_hooks import missing_hooks, read_text
from kb.clients.installers.installer import Installer, call_command, hook_command
from kb.clients.installers.plugin_files import PluginFile
from kb.store.local.connections import Connection

_ASKING = Path(__file__).with_name("asking.js")


class PluginInstaller(Installer):
    def plugin(self, source: Path, file: Path, root: Path, earlier: tuple[str, ...] = ()) -> PluginFile:
        """`source` has the line `// @ASKING@`, for the code that every plugin has."""
        template = source.read_text("utf-8").replace("// @ASKING@\n", _ASKING.read_text("utf-8"))
        template = template.replace("@CALL_COMMAND@", json.dumps(call_command(self.client.name, root)))
        return PluginFile(file, template, hook_command(self.client.name, root), earlier)

    def obstacle(self, connection: Connection, state_dir: Path, checkout: Path | None) -> str | None:
        call = json.dumps(["hook", self.client.name, "-C", connection.root])[1:-1]
        return None if call in read_text(Path(connection.hook_file)) else missing_hooks(self.client, [])
