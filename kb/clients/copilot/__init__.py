"""GitHub Copilot CLI. Copilot in VS Code runs the same hooks, and gets notes and guards from them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kb.base.lazy_modules import load_modules_on_use
from kb.clients.client import Client, Event, HookReply, folder_from, is_vs_code_log
from kb.clients.instruction_files import (
    InstructionFile,
    folders_down_to,
    read,
    read_all,
    read_nested,
    read_rules,
    with_includes,
)

_NAMES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")


class Copilot(Client):
    name = "copilot"
    title = "Copilot CLI"
    agent = "copilot"
    has_telling_name = False
    shell_markers = {"COPILOT_CLI": "copilot"}
    # Under these names, and not its own, it sends payloads like the other clients'.
    events = {
        "SessionStart": "start",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "call",
        "PreCompact": "compaction",
        "Stop": "turn end",
        "SessionEnd": "session end",
    }
    matchers = {"PreToolUse": "Bash|Edit|Write"}
    # Text that comes with a prompt is saved with the session, and reaches a subagent too.
    opens_with_prompt = True
    answer_word = "kb"

    def folder(self) -> Path:
        return folder_from("COPILOT_HOME", "~/.copilot")

    def instruction_files(
        self, folder: Path, checkout: Path, touched: Path | None = None
    ) -> list[InstructionFile]:
        files = read_all(folders_down_to(folder, checkout), *_NAMES, ".github/copilot-instructions.md")
        files += read_rules(checkout / ".github/instructions", ".instructions.md", "applyTo")
        files += read_rules(checkout / ".claude/rules", ".md", "paths")
        files += read_nested(folder, checkout, touched, *_NAMES)
        # It follows `@` includes in CLAUDE.md, and not in Claude's rules or GEMINI.md.
        including = with_includes([file for file in files if file.path.name == "CLAUDE.md"], checkout)
        files += [file for file in including if file.included_by and file.path not in {f.path for f in files}]
        return read(self.folder() / "copilot-instructions.md") + files

    def ignores(self, name: str, payload: Mapping[str, Any]) -> bool:
        # A subagent's end is in the middle of the person's turn, and VS Code's logs do not name their project.
        is_end = self.events[name] in ("turn end", "session end")
        return is_end and ("agent_id" in payload or is_vs_code_log(payload.get("transcript_path")))

    def read_event(self, name: str, payload: Mapping[str, Any]) -> Event:
        event = super().read_event(name, payload)
        if event.session == event.conversation and "parent_agent_id" in payload:
            # A subagent's first prompt is its start, and its instructions are not the project's.
            return event._replace(conversation=str(payload["parent_agent_id"]), skips_instructions=True)
        log = self.folder() / "session-state" / event.conversation / "events.jsonl"
        # Only `Stop` names the log, from which a prompt learns what the agent has worked on.
        return event if event.transcript or not log.is_file() else event._replace(transcript=str(log))

    def format_reply(self, event: Event, reply: HookReply) -> dict[str, Any]:
        if is_vs_code_log(event.transcript) or reply.swallows:
            return super().format_reply(event, reply)
        if reply.denial:
            return super().format_reply(event, HookReply(denial=reply.denial))
        return {"additionalContext": reply.context} if reply.context else {}

    def reply_lines(self, event: Event, reply: HookReply) -> list[dict[str, Any]]:
        lines = super().reply_lines(event, reply)
        if reply.notice and not (reply.swallows or is_vs_code_log(event.transcript)):
            # The only text that the person sees and the model does not.
            lines.insert(0, {"type": "progress", "message": reply.notice})
        return lines


CLIENT = Copilot()
load_modules_on_use(__name__)
