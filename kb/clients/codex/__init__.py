"""Codex."""

from pathlib import Path

from kb.base.lazy_modules import load_modules_on_use
from kb.clients.client import Client, folder_from
from kb.clients.instruction_files import InstructionFile, folders_down_to, read_first

# Of a project's files together. It drops the rest without a word.
_MOST_INSTRUCTION_BYTES = 32 * 1024


class Codex(Client):
    name = "codex"
    title = "Codex"
    agent = "codex"
    shell_markers = {"CODEX_THREAD_ID": "codex", "CODEX_SANDBOX": "codex"}
    events = {
        "SessionStart": "start",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "call",
        "Stop": "turn end",
        "Interrupt": "turn end",
        "SessionEnd": "session end",
    }
    # To Codex, a patch is an Edit and a Write.
    matchers = {"PreToolUse": "Bash|Edit|Write"}
    answer_word = "kb"
    unseen_events = ("Interrupt",)
    can_review = True

    def folder(self) -> Path:
        return folder_from("CODEX_HOME", "~/.codex")

    def instruction_files(
        self, folder: Path, checkout: Path, touched: Path | None = None
    ) -> list[InstructionFile]:
        names, room = ("AGENTS.override.md", "AGENTS.md"), _MOST_INSTRUCTION_BYTES
        files = read_first(*(self.folder() / name for name in names))
        for each in folders_down_to(folder, checkout):
            for file in read_first(*(each / name for name in names)):
                kept = file.text.encode()[:room]
                room -= len(kept)
                files.append(file._replace(text=kept.decode(errors="ignore")))
        return files


CLIENT = Codex()
load_modules_on_use(__name__)
