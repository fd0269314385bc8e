"""kb's entries in Cursor's `hooks.json`, which lists each event's handlers with no groups around them."""

from collections.abc import Mapping
from typing import Any

from kb.clients.installers.edits import Before, Hooks, JsonEdit, starts_kb
from kb.clients.installers.json_text import JsonText, Keys

_NO_HOOKS = {"version": 1}


class HookEntries(Hooks):
    def add(self, document: JsonText) -> None:
        if "version" not in document.value:
            document.put(["version"], _NO_HOOKS["version"])
        super().add(document)

    def _new_entry(self, event: str, handler: Mapping[str, Any]) -> Mapping[str, Any]:
        return handler

    def _removed_with(self, document: JsonText, handler: Keys) -> Keys:
        return handler

    def _own(self, document: JsonText, event: str) -> list[Keys]:
        entries = document.get(["hooks", event])
        return [
            ["hooks", event, position]
            for position in range(len(entries) if isinstance(entries, list) else 0)
            if starts_kb(document.get(["hooks", event, position, "command"]), f"hook {self.client}")
        ]


class HooksFile(JsonEdit):
    def removed(self, text: str | None, before: Before) -> str | None:
        """The version goes too, where kb wrote it into an empty file."""
        left = super().removed(text, before)
        if left and left != text and "blank" in before and self._parsed(left).value == _NO_HOOKS:
            return before["blank"]
        return left
