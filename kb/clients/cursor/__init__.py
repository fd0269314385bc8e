"""Cursor, the editor and its command. Written from its documentation, and never run against it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kb.base.lazy_modules import load_modules_on_use
from kb.clients.client import Client, Event, HookReply
from kb.clients.instruction_files import InstructionFile, read, read_nested, read_rules


class Cursor(Client):
    name = "cursor"
    title = "Cursor"
    agent = "cursor"
    shell_markers = {"CURSOR_AGENT": "cursor"}
    # One name that it does not know voids the whole file.
    events = {
        "sessionStart": "start",
        "beforeSubmitPrompt": "prompt",
        "preToolUse": "call",
        "preCompact": "compaction",
        "stop": "turn end",
        "sessionEnd": "session end",
    }
    matchers = {"preToolUse": "Shell|Write|Delete"}

    def folder(self) -> Path:
        return Path.home() / ".cursor"

    def instruction_files(
        self, folder: Path, checkout: Path, touched: Path | None = None
    ) -> list[InstructionFile]:
        rules = read_rules(folder / ".cursor/rules", ".mdc", "globs")
        always = [rule._replace(paths=()) for rule in rules if _always_applies(rule)]
        # A rule with neither key is loaded only if the agent asks for it.
        scoped = [rule for rule in rules if rule.paths and not _always_applies(rule)]
        nested = read_nested(folder, checkout, touched, "AGENTS.md")
        return read(folder / "AGENTS.md") + always + scoped + nested

    def read_event(self, name: str, payload: Mapping[str, Any]) -> Event:
        # Its own hooks run in ~/.cursor, and only a call's payload has a `cwd`.
        roots = payload.get("workspace_roots")
        workspace = roots[0] if isinstance(roots, list) and roots else None
        usual = {"session_id": payload.get("conversation_id"), "cwd": workspace or payload.get("cwd")}
        event = super().read_event(name, {**payload, **usual})
        if event.kind == "call" and payload.get("cwd"):
            return event._replace(call=self.read_call(payload))
        return event

    def format_reply(self, event: Event, reply: HookReply) -> dict[str, Any]:
        if reply.denial:
            # Some versions give the agent only the person's message.
            return {"permission": "deny", "agent_message": reply.denial, "user_message": reply.denial}
        # It has no way to show the person a notice. A reply to a call that is no decision would block it.
        return {"additional_context": reply.context} if reply.context and event.kind != "call" else {}


def _always_applies(rule: InstructionFile) -> bool:
    header = rule.text.partition("\n---")[0]
    return any(line.split() == ["alwaysApply:", "true"] for line in header.splitlines())


CLIENT = Cursor()
load_modules_on_use(__name__)
