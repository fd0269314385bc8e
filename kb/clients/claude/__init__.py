"""Claude Code."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kb.base.addresses import bare_address
from kb.base.lazy_modules import load_modules_on_use
from kb.clients.claude import answer_skill
from kb.clients.claude.gateways import note_gateway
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


class ClaudeCode(Client):
    name = "claude"
    title = "Claude Code"
    agent = "claude-code"
    shell_markers = {"CLAUDECODE": "claude-code"}
    events = {
        "SessionStart": "start",
        "SubagentStart": "subagent start",
        "UserPromptSubmit": "prompt",
        "UserPromptExpansion": "command",
        "PreToolUse": "call",
        "Stop": "turn end",
        "StopFailure": "turn end",
        "SessionEnd": "session end",
    }
    matchers = {
        "PreToolUse": "Bash|Edit|MultiEdit|Write|NotebookEdit",
        "UserPromptExpansion": answer_skill.NAME,
    }
    answer_word = "kb"
    unseen_events = ("StopFailure",)
    can_review = True

    def folder(self) -> Path:
        return folder_from("CLAUDE_CONFIG_DIR", "~/.claude")

    def instruction_files(
        self, folder: Path, checkout: Path, touched: Path | None = None
    ) -> list[InstructionFile]:
        own, above = self.folder(), folders_down_to(folder)
        names: tuple[str, ...] = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
        files = [file for file in read_all(above, *names) if file.path.parent != own]
        if not files:
            names = ("AGENTS.md",)
            files = read_all(above, *names)
        for each in folders_down_to(folder, checkout):
            files += read_rules(each / ".claude/rules", ".md", "paths")
        files += read_nested(folder, checkout, touched, *names)
        personal = read(own / "CLAUDE.md") + read_rules(own / "rules", ".md", "paths")
        # A project's file gets one from outside the starting folder only if the person allows it.
        return with_includes(personal, Path.home(), own) + with_includes(files, folder)

    def skills_folder(self) -> Path:
        return self.folder() / "skills"

    def borrower(self, payload: Mapping[str, Any]) -> str:
        if "cursor_version" in payload:
            return "cursor"
        return "copilot" if is_vs_code_log(payload.get("transcript_path")) else ""

    def read_event(self, name: str, payload: Mapping[str, Any]) -> Event:
        # The payload's `cwd` follows the agent's `cd`, perhaps into another project.
        if started_in := os.environ.get("CLAUDE_PROJECT_DIR"):
            payload = {**payload, "cwd": started_in}
        event = super().read_event(name, payload)
        if event.kind == "subagent start":
            sort = payload.get("agent_type")
            return event._replace(
                inherits_context=sort == "fork", skips_instructions=sort in ("Explore", "Plan")
            )
        if event.kind == "command":
            is_kbs = payload.get("command_name") == answer_skill.NAME and self._has_answer_skill()
            return event._replace(prompt=f"kb {payload.get('command_args', '')}" if is_kbs else "")
        # /kb comes twice: as a prompt, which would stay in the input box if it were blocked, and as a command.
        if event.prompt[:4].rstrip() == "/kb" and self._has_answer_skill():
            return event._replace(kind="command", prompt="")
        return event

    def answer_word_in(self, event: Event) -> str:
        # `claude -p` and the SDKs.
        if os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk") or not super().answer_word_in(
            event
        ):
            return ""
        return "/kb" if self._has_answer_skill() else self.answer_word

    def _has_answer_skill(self) -> bool:
        return answer_skill.is_installed(self.skills_folder())

    def format_reply(self, event: Event, reply: HookReply) -> dict[str, Any]:
        output = super().format_reply(event, reply)
        if reply.swallows and event.kind == "prompt":
            output["hookSpecificOutput"] = {"hookEventName": event.name, "suppressOriginalPrompt": True}
        if reply.skills_changed and event.kind == "start":
            # It listed its skills before it called this hook.
            output.setdefault("hookSpecificOutput", {"hookEventName": event.name})["reloadSkills"] = True
        return output

    def remember_session(self, state_dir: Path, event: Event) -> None:
        note_gateway(state_dir, event.conversation)

    def gateway(self) -> str:
        return bare_address(os.environ.get("ANTHROPIC_BASE_URL", ""))


CLIENT = ClaudeCode()
load_modules_on_use(__name__)
