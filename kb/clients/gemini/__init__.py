"""Gemini CLI."""

import os
from pathlib import Path
from typing import Any

from kb.base.lazy_modules import load_modules_on_use
from kb.clients.client import SHARED_SKILLS, Client, Event, HookReply, folder_from
from kb.clients.instruction_files import (
    InstructionFile,
    folders_down_to,
    read_all,
    read_nested,
    with_includes,
)

_MOST_LOG_BYTES = 8 * 1024 * 1024


class GeminiCli(Client):
    name = "gemini"
    title = "Gemini CLI"
    agent = "gemini"
    shell_markers = {"GEMINI_CLI": "gemini-cli"}
    events = {
        "SessionStart": "start",
        "BeforeAgent": "prompt",
        "BeforeTool": "call",
        "AfterAgent": "turn end",
        "SessionEnd": "session end",
    }
    matchers = {"BeforeTool": "run_shell_command|write_file|replace"}
    # It can splice a start hook's text into the person's prompt.
    opens_with_prompt = True
    answer_word = "kb"

    def folder(self) -> Path:
        return folder_from("GEMINI_CLI_HOME", "~") / ".gemini"

    def instruction_files(
        self, folder: Path, checkout: Path, touched: Path | None = None
    ) -> list[InstructionFile]:
        files = read_all([self.folder(), *folders_down_to(folder, checkout)], "GEMINI.md")
        files += read_nested(folder, checkout, touched, "GEMINI.md")
        return with_includes(files, checkout, self.folder())

    def skills_folder(self) -> Path:
        return self.folder().parent / SHARED_SKILLS

    def format_reply(self, event: Event, reply: HookReply) -> dict[str, Any]:
        if reply.denial:
            return {"decision": "deny", "reason": reply.denial, "systemMessage": reply.notice}
        if reply.swallows:
            return {"decision": "deny", "reason": reply.notice}
        return super().format_reply(event, reply)

    def find_compaction(self, event: Event, start: int) -> tuple[bool, int]:
        """Its PreCompress hook fires before every request, so only the log can tell."""
        try:
            with open(event.transcript, "rb") as file:
                size = os.fstat(file.fileno()).st_size
                file.seek(max(start, size - _MOST_LOG_BYTES))
                added = file.read(_MOST_LOG_BYTES)
        except (OSError, ValueError):
            return False, start
        return b'"<state_snapshot>' in added, size


CLIENT = GeminiCli()
load_modules_on_use(__name__)
