"""OpenCode. It has no command hooks, so `plugin.js` calls kb's hook and reads the reply."""

from pathlib import Path

from kb.base.lazy_modules import load_modules_on_use
from kb.clients.client import Client, folder_from


class OpenCode(Client):
    name = "opencode"
    title = "OpenCode"
    agent = "opencode"
    shell_markers = {"OPENCODE": "opencode"}
    events = {
        "load": "start",
        "session.compacted": "compaction",
        "chat.message": "prompt",
        "session.idle": "turn end",
    }
    # A plugin can add text only to a prompt.
    opens_with_prompt = True

    def folder(self) -> Path:
        return folder_from("XDG_CONFIG_HOME", "~/.config") / "opencode"


CLIENT = OpenCode()
load_modules_on_use(__name__)
