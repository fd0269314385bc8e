"""Where each client keeps its logs."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from kb.logs.compression import unpacked_name

CLIENTS = ("claude", "codex", "gemini", "opencode")


def _folder(variable: str, default: str) -> Path:
    return Path(os.path.expanduser(os.environ.get(variable) or default))


def codex_home() -> Path:
    return _folder("CODEX_HOME", "~/.codex")


def gemini_home() -> Path:
    return _folder("GEMINI_CLI_HOME", "~") / ".gemini"


def opencode_settings_folder() -> Path:
    return _folder("XDG_CONFIG_HOME", "~/.config") / "opencode"


def client_logs(clients: Collection[str]) -> Iterator[Path]:
    """The person's Claude Code, Codex and Gemini CLI logs. Those of subagents lie deeper, and are left."""
    if "claude" in clients:
        yield from _logs(_folder("CLAUDE_CONFIG_DIR", "~/.claude").glob("projects/*/*.jsonl*"))
        if not os.environ.get("CLAUDE_CONFIG_DIR"):
            yield from _logs(_folder("XDG_CONFIG_HOME", "~/.config").glob("claude/projects/*/*.jsonl*"))
    if "codex" in clients:
        for name in ("sessions", "archived_sessions"):
            yield from _logs(files_in(codex_home() / name))
    if "gemini" in clients:
        # The second is where it writes from inside its macOS sandbox.
        for home in (gemini_home(), gemini_home().parent / ".cache/.gemini"):
            yield from _logs(home.glob("tmp/*/chats/session-*"), (".json", ".jsonl"))


def _logs(files: Iterable[Path], endings: tuple[str, ...] = (".jsonl",)) -> list[Path]:
    return sorted(file for file in files if unpacked_name(file).endswith(endings))


def client_folder_of(log: Path, places: Collection[str]) -> str:
    """The configuration folder above a log that lies where its client put it."""
    log = Path(os.path.abspath(log))
    for place in places:
        if log.match(place):
            return os.path.realpath(log.parents[place.count("/")])
    return ""


def opencode_database() -> Path:
    return (
        _folder("XDG_DATA_HOME", "~/.local/share")
        / "opencode"
        / (os.environ.get("OPENCODE_DB") or "opencode.db")
    )


def files_in(folder: Path) -> Iterator[Path]:
    """Every file below a folder, in a steady order."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name not in (".git", "node_modules"))
        yield from (Path(parent, name) for name in sorted(names))
