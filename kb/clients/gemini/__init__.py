"""Gemini CLI."""

import re
from pathlib import Path
from typing import Any

from kb.base.lazy_modules import load_modules_on_use
from kb.clients import log_bytes
from kb.clients.client import SHARED_SKILLS, Client, Event, HookReply, folder_from
from kb.clients.instruction_files import (
    InstructionFile,
    folders_down_to,
    read_all,
    read_nested,
    with_includes,
)

_LEGEND = (
    "These notes reach you HTML-escaped. &lt; stands for the less-than sign, &gt; for the greater-than sign and "
    "&amp; for the ampersand. In commands and code, type the signs themselves and never these entities."
)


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
        return super().format_reply(event, reply._replace(context=_with_legend(reply.context)))

    def was_compacted(self, event: Event, start: int, end: int) -> bool:
        """Its PreCompress hook fires before every request, so only the log can tell."""
        return b'"<state_snapshot>' in log_bytes.between(event.transcript, start, end)


def _with_legend(context: str) -> str:
    """Gemini CLI escapes `<` and `>` in all that a hook adds, so the model is told how to read them back."""
    opening, _, rest = context.partition("\n")
    notes, _, closing = rest.rpartition("\n")
    if "<" not in notes and ">" not in notes:
        return context
    notes = re.sub("&(?=(?:lt|gt|amp);)", "&amp;", notes)
    return f"{opening}\n{_LEGEND}\n{notes}\n{closing}"


CLIENT = GeminiCli()
load_modules_on_use(__name__)
