"""Codex."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kb.base.lazy_modules import load_modules_on_use
from kb.clients import log_bytes
from kb.clients.client import Client, Event, folder_from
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
        "SubagentStart": "subagent start",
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

    def read_event(self, name: str, payload: Mapping[str, Any]) -> Event:
        event = super().read_event(name, payload)
        if event.call and event.call.line:
            from kb.clients.codex.workdir import workdir_of  # Other events must not wait for it.

            workdir = workdir_of(event.transcript, str(payload.get("tool_use_id")))
            folder = os.path.normpath(os.path.join(event.call.folder, workdir or ""))
            return event._replace(
                call=event.call._replace(folder=folder, may_start_elsewhere=workdir is None)
            )
        if event.kind != "subagent start":
            return event
        # Its log opens with as much of the parent's history as it was given.
        copied = log_bytes.between(event.transcript, 0, log_bytes.size_of(event.transcript))
        return event._replace(inherits_context=b'"<kb-context>' in copied)


CLIENT = Codex()
load_modules_on_use(__name__)
