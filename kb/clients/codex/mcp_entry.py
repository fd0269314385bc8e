"""kb's MCP server in Codex's config.toml."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable, Table, Whitespace

from kb.clients.installers.edits import SERVER, Before, Server, Unusable, is_own_server, renewed_server

_SERVERS = "mcp_servers"
_MARK = "\ufeff"
_GAP = "\0"
"""Stands where a table was, since no TOML file holds it."""


@dataclass(frozen=True)
class TomlServer:
    file: Path
    command: list[str]
    summary: str = Server.summary

    def added(self, text: str | None, before: Before) -> str | None:
        if text is None:
            before.setdefault("blank", None)
        text = text or ""
        entry = {"command": self.command[0], "args": self.command[1:]}
        found, document = _servers_in(text).get(SERVER), _document(text)
        if found is None and not isinstance(document.get(_SERVERS), InlineTable):
            newline = "\r\n" if "\r\n" in text else "\n"
            table = tomlkit.dumps({_SERVERS: {SERVER: entry}}).replace("\n", newline)
            new = f"{text}{newline}{table}" if text else table
        elif found is None:
            document[_SERVERS][SERVER] = entry
            new = _saved(document, text)
        elif is_own_server(found) and (changes := renewed_server(found, entry)):
            document[_SERVERS][SERVER].update(changes)
            new = _saved(document, text)
        else:
            return text
        _servers_in(new)
        return new

    def removed(self, text: str | None, before: Before) -> str | None:
        if text is None or not is_own_server(_servers_in(text).get(SERVER)):
            return text
        document = _document(text)
        if isinstance(document[_SERVERS], InlineTable):
            del document[_SERVERS][SERVER]
        # A table may be written in several places.
        for key, servers in document.body:
            if key == _SERVERS and isinstance(servers, Table):
                servers.value.body[:] = [
                    (None, Whitespace(_GAP + _after_last_value(item))) if name == SERVER else (name, item)
                    for name, item in servers.value.body
                ]
        new, *rest = _saved(document, text).split(_GAP)
        for after in rest:
            new = _joined(new, after)
        expected = _parsed(text)
        del expected[_SERVERS][SERVER]
        if {_SERVERS: {}} | _parsed(new) != expected:
            raise Unusable(f"`{_SERVERS}.{SERVER}` is written in a way that kb cannot take out")
        return new or before.get("blank", "")


def _after_last_value(item: object) -> str:
    """The comments that lead the next table, which tomlkit counts to this one."""
    text = ""
    for key, inner in reversed(item.value.body) if isinstance(item, Table) else ():
        if key is not None:
            return _after_last_value(inner) + text
        text = inner.as_string() + text
    return text


def _joined(above: str, below: str) -> str:
    """Without the line break that was put before kb's table."""
    shorter = above.removesuffix("\n").removesuffix("\r")
    return (shorter if shorter.endswith("\n") or below[:1] in ("", "\r", "\n") else above) + below


def _servers_in(text: str) -> dict[str, Any]:
    servers = _parsed(text).get(_SERVERS, {})
    if not isinstance(servers, dict):
        raise Unusable(f"`{_SERVERS}` is not a table")
    return servers


def _parsed(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text.removeprefix(_MARK))
    except (ValueError, RecursionError) as error:
        raise Unusable(f"it is not valid TOML ({error})") from None


def _document(text: str) -> Any:
    try:
        return tomlkit.parse(text.removeprefix(_MARK))
    except (TOMLKitError, RecursionError) as error:
        raise Unusable(f"kb cannot edit its TOML ({error})") from None


def _saved(document: tomlkit.TOMLDocument, old: str) -> str:
    return (_MARK if old.startswith(_MARK) else "") + document.as_string()
