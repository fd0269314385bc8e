"""pi. It has no command hooks, so `extension.js` calls kb's hook and reads the reply."""

from pathlib import Path

from kb.base.lazy_modules import load_modules_on_use
from kb.clients.client import Client, folder_from
from kb.clients.instruction_files import InstructionFile, folders_down_to, read_first

_NAMES = ("AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD")


class Pi(Client):
    name = "pi"
    title = "pi"
    agent = "pi"
    has_telling_name = False
    shell_markers = {"PI_CODING_AGENT": "pi"}
    events = {
        "session_start": "start",
        "input": "prompt",
        "tool_call": "call",
        "session_compact": "compaction",
        "session_tree": "compaction",
        "agent_settled": "turn end",
        "session_shutdown": "session end",
    }
    # An extension adds its message when the agent starts on a prompt.
    opens_with_prompt = True
    answer_word = "kb"

    def folder(self) -> Path:
        return folder_from("PI_CODING_AGENT_DIR", "~/.pi/agent")

    def instruction_files(
        self, folder: Path, checkout: Path, touched: Path | None = None
    ) -> list[InstructionFile]:
        folders = [self.folder(), *folders_down_to(folder)]
        return [file for each in folders for file in read_first(*(each / name for name in _NAMES))]


CLIENT = Pi()
load_modules_on_use(__name__)
