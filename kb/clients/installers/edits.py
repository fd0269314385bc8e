"""Changes to a client's files: each can be shown first, made twice, and undone."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypedDict

from kb.clients.installers.json_text import JsonText, Keys
from kb.clients.installers.launch_lines import renewed_line, renewed_words

SERVER = "kb"


class Before(TypedDict, total=False):
    """What a file was like, as far as undoing needs to know."""

    blank: str | None
    """Its text if it held no setting; None if it did not exist."""
    empty: list[list[str]]
    """The keys of containers that were there and empty, and so must stay."""
    folders: list[str]
    """Those that kb made for it."""


class Part(Protocol):
    """Something of kb's in a JSON file."""

    @property
    def summary(self) -> str: ...

    def containers(self) -> list[list[str]]:
        """Those that it may make, outermost first."""

    def add(self, document: JsonText) -> None: ...

    def remove(self, document: JsonText) -> None: ...


class Edit(Protocol):
    @property
    def file(self) -> Path: ...

    @property
    def summary(self) -> str: ...

    def added(self, text: str | None, before: Before) -> str | None:
        """The file with kb's part, where None is no file. Notes in `before` what undoing needs."""

    def removed(self, text: str | None, before: Before) -> str | None: ...


class Unusable(Exception):
    """Why a file cannot be edited."""


def starts_kb(command: object, subcommand: str) -> bool:
    """Whether `kb connect` wrote this command, given as a line or a list."""
    line = " ".join(map(str, command)) if isinstance(command, list) else command
    launch = rf"(?:-P -m kb|/kb/guards/before_call\.py'?) {subcommand} -C "
    return isinstance(line, str) and re.search(launch, line) is not None


def require(document: JsonText, keys: list[str], kind: type) -> None:
    found, parent = document.get(keys), document.get(keys[:-1])
    if keys[-1] not in parent or found is None:
        document.put(keys, kind())
    elif not isinstance(found, kind):
        raise Unusable(f"`{'.'.join(keys)}` is not {'an object' if kind is dict else 'a list'}")


@dataclass(frozen=True)
class Hooks:
    client: str
    handlers: Mapping[str, Mapping[str, Any]]
    """For each event."""
    matchers: Mapping[str, str] = field(default_factory=dict)

    @property
    def summary(self) -> str:
        return f"hooks for {', '.join(self.handlers)}"

    def containers(self) -> list[list[str]]:
        return [["hooks"], *(["hooks", event] for event in self.handlers)]

    def add(self, document: JsonText) -> None:
        require(document, ["hooks"], dict)
        for event, handler in self.handlers.items():
            require(document, ["hooks", event], list)
            # In place, or last: Codex ties its approval of each hook to the hook's position.
            if not (found := self._own(document, event)):
                last = len(document.get(["hooks", event]))
                document.put(["hooks", event, last], self._new_entry(event, handler))
            for keys in found:
                old = document.get([*keys, "command"])
                if (new := renewed_line(str(old), handler["command"])) != old:
                    document.put([*keys, "command"], new)

    def remove(self, document: JsonText) -> None:
        for event in self.handlers:
            for keys in reversed(self._own(document, event)):
                document.remove(self._removed_with(document, keys))

    def _new_entry(self, event: str, handler: Mapping[str, Any]) -> Mapping[str, Any]:
        matcher = {"matcher": self.matchers[event]} if event in self.matchers else {}
        return {**matcher, "hooks": [handler]}

    def _removed_with(self, document: JsonText, handler: Keys) -> Keys:
        """A group goes with its only handler."""
        return handler[:-2] if len(document.get(handler[:-1])) == 1 else handler

    def _own(self, document: JsonText, event: str) -> list[Keys]:
        def positions(*keys: str | int) -> range:
            return range(len(found) if isinstance(found := document.get(keys), list) else 0)

        return [
            ["hooks", event, group, "hooks", position]
            for group in positions("hooks", event)
            for position in positions("hooks", event, group, "hooks")
            if starts_kb(
                document.get(["hooks", event, group, "hooks", position, "command"]), f"hook {self.client}"
            )
        ]


@dataclass(frozen=True)
class Server:
    key: str
    entry: Mapping[str, Any]
    summary: str = f"the MCP server `{SERVER}`"

    def containers(self) -> list[list[str]]:
        return [[self.key]]

    def add(self, document: JsonText) -> None:
        require(document, [self.key], dict)
        if (found := document.get([self.key, SERVER])) is None:
            document.put([self.key, SERVER], self.entry)
        elif is_own_server(found):
            for key, value in renewed_server(found, self.entry).items():
                document.put([self.key, SERVER, key], value)

    def remove(self, document: JsonText) -> None:
        if is_own_server(document.get([self.key, SERVER])):
            document.remove([self.key, SERVER])


def is_own_server(entry: object) -> bool:
    """One of that name that the person set up is theirs."""
    return isinstance(entry, dict) and any(starts_kb(entry.get(key), "mcp") for key in ("command", "args"))


def renewed_server(found: Mapping[str, Any], entry: Mapping[str, Any]) -> dict[str, Any]:
    """The keys to set in kb's entry so that it starts this kb. All that the person set or added stays."""
    words = renewed_words(_words_of(found), _words_of(entry))
    launch = {"command": words[0], "args": words[1:]} if "args" in entry else {"command": words}
    return {key: value for key, value in {**entry, **found, **launch}.items() if found.get(key) != value}


def _words_of(entry: Mapping[str, Any]) -> list[str]:
    parts = (entry.get("command", ""), entry.get("args", []))
    return [word for part in parts for word in (part if isinstance(part, list) else [part])]


@dataclass(frozen=True)
class Permission:
    """Has Claude Code call one tool without asking."""

    tool: str

    @property
    def summary(self) -> str:
        return f"permission for `{self.tool}`, which only queues a lesson for your review"

    def containers(self) -> list[list[str]]:
        return [["permissions"], ["permissions", "allow"]]

    def add(self, document: JsonText) -> None:
        require(document, ["permissions"], dict)
        require(document, ["permissions", "allow"], list)
        if self.tool not in (allowed := document.get(["permissions", "allow"])):
            document.put(["permissions", "allow", len(allowed)], self.tool)

    def remove(self, document: JsonText) -> None:
        if isinstance(allowed := document.get(["permissions", "allow"]), list) and self.tool in allowed:
            document.remove(["permissions", "allow", allowed.index(self.tool)])


@dataclass(frozen=True)
class JsonEdit:
    file: Path
    part: Part
    comments: bool = False
    trailing_commas: bool = False

    @property
    def summary(self) -> str:
        return self.part.summary

    def added(self, text: str | None, before: Before) -> str:
        is_blank = not (text or "").strip("\ufeff \t\r\n")
        document = self._parsed("{}\n" if is_blank else text or "")
        if not document.value and re.fullmatch(r"[\ufeff{}\s]*", text or ""):
            before.setdefault("blank", text)
        empty = [keys for keys in self.part.containers() if document.get(keys) in ({}, [])]
        before["empty"] = before.get("empty", []) + [
            keys for keys in empty if keys not in before.get("empty", [])
        ]
        self.part.add(document)
        return document.text

    def removed(self, text: str | None, before: Before) -> str | None:
        if text is None or not any(sign in text for sign in (" -m kb ", "/kb/guards/", '"kb"', "mcp__kb__")):
            return text
        document = self._parsed(text)
        self.part.remove(document)
        if document.text == text:
            return text
        for keys in reversed(self.part.containers()):
            if document.get(keys) in ({}, []) and keys not in before.get("empty", []):
                document.remove(keys)
        return (
            before.get("blank", document.text)
            if document.text.strip("\ufeff \t\r\n") == "{}"
            else document.text
        )

    def _parsed(self, text: str) -> JsonText:
        try:
            document = JsonText(text, comments=self.comments, trailing_commas=self.trailing_commas)
        except json.JSONDecodeError as error:
            raise Unusable(f"it is not valid JSON (line {error.lineno}: {error.msg})") from None
        except ValueError:
            raise Unusable("it holds a number of thousands of digits") from None
        except RecursionError:
            raise Unusable("it is nested too deeply") from None
        if not isinstance(document.value, dict):
            raise Unusable("it does not hold a JSON object")
        return document
