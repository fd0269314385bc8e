"""kb's entries in Cursor's `hooks.json`, which lists each event's handlers with no groups around them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from kb.clients.installers.edits import Before, JsonEdit, require, starts_kb
from kb.clients.installers.json_text import JsonText, Keys
from kb.clients.installers.launch_lines import renewed_line

_NO_HOOKS = {"version": 1}


@dataclass(frozen=True)
class HookEntries:
    handlers: Mapping[str, Mapping[str, Any]]

    @property
    def summary(self) -> str:
        return f"hooks for {', '.join(self.handlers)}"

    def containers(self) -> list[list[str]]:
        return [["hooks"], *(["hooks", event] for event in self.handlers)]

    def add(self, document: JsonText) -> None:
        if "version" not in document.value:
            document.put(["version"], _NO_HOOKS["version"])
        require(document, ["hooks"], dict)
        for event, handler in self.handlers.items():
            require(document, ["hooks", event], list)
            if not (found := own_entries(document, event)):
                document.put(["hooks", event, len(document.get(["hooks", event]))], handler)
            for keys in found:
                old = document.get([*keys, "command"])
                if (new := renewed_line(str(old), handler["command"])) != old:
                    document.put([*keys, "command"], new)

    def remove(self, document: JsonText) -> None:
        for event in self.handlers:
            for keys in reversed(own_entries(document, event)):
                document.remove(keys)


class HooksFile(JsonEdit):
    def removed(self, text: str | None, before: Before) -> str | None:
        """The version goes too, where kb wrote it into an empty file."""
        left = super().removed(text, before)
        if left and left != text and "blank" in before and self._parsed(left).value == _NO_HOOKS:
            return before["blank"]
        return left


def own_entries(document: JsonText, event: str) -> list[Keys]:
    entries = document.get(["hooks", event])
    return [
        ["hooks", event, position]
        for position in range(len(entries) if isinstance(entries, list) else 0)
        if starts_kb(document.get(["hooks", event, position, "command"]), "hook cursor")
    ]
