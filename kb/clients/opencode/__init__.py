"""OpenCode. It has no command hooks, so `plugin.js` calls kb's hook and reads the reply."""

import os
from pathlib import Path

from kb.base.lazy_modules import load_modules_on_use
from kb.clients.client import Client, folder_from
from kb.clients.instruction_files import InstructionFile, folders_down_to, read_all, read_first, read_nested


class OpenCode(Client):
    name = "opencode"
    title = "OpenCode"
    agent = "opencode"
    shell_markers = {"OPENCODE": "opencode"}
    events = {
        "load": "start",
        "session.compacted": "compaction",
        "chat.message": "prompt",
        "tool.execute.before": "call",
        "session.idle": "turn end",
    }
    # A plugin can add text only to a prompt.
    opens_with_prompt = True

    def folder(self) -> Path:
        return folder_from("XDG_CONFIG_HOME", "~/.config") / "opencode"

    def instruction_files(
        self, folder: Path, checkout: Path, touched: Path | None = None
    ) -> list[InstructionFile]:
        above = folders_down_to(folder, checkout)
        personal, files = [self.folder() / "AGENTS.md"], read_all(above, "AGENTS.md")
        if not any(name.startswith("OPENCODE_DISABLE_CLAUDE_CODE") for name in os.environ):
            personal.append(Path.home() / ".claude/CLAUDE.md")
            files = files or read_all(above, "CLAUDE.md")
        return read_first(*personal) + files + read_nested(folder, checkout, touched, "AGENTS.md")


CLIENT = OpenCode()
load_modules_on_use(__name__)
