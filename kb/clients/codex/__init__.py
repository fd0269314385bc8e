"""Codex."""

from pathlib import Path

from kb.base.lazy_modules import load_modules_on_use
from kb.clients.client import Client, folder_from


class Codex(Client):
    name = "codex"
    title = "Codex"
    agent = "codex"
    shell_markers = {"CODEX_THREAD_ID": "codex", "CODEX_SANDBOX": "codex"}
    events = {
        "SessionStart": "start",
        "UserPromptSubmit": "prompt",
        "Stop": "turn end",
        "Interrupt": "turn end",
        "SessionEnd": "session end",
    }
    can_review = True

    def folder(self) -> Path:
        return folder_from("CODEX_HOME", "~/.codex")


CLIENT = Codex()
load_modules_on_use(__name__)
