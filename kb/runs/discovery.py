"""Where each client keeps its logs."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

CLIENTS = ("claude", "codex", "gemini", "opencode")


def _folder(variable: str, default: str) -> Path:
    return Path(os.path.expanduser(os.environ.get(variable) or default))


def client_logs(clients: Collection[str]) -> Iterator[Path]:
    """The person's Claude Code, Codex and Gemini CLI logs. Those of subagents lie deeper, and are left."""
    if "claude" in clients:
        yield from sorted(_folder("CLAUDE_CONFIG_DIR", "~/.claude").glob("projects/*/*.jsonl"))
        if not os.environ.get("CLAUDE_CONFIG_DIR"):
            yield from sorted(_folder("XDG_CONFIG_HOME", "~/.config").glob("claude/projects/*/*.jsonl"))
    if "codex" in clients:
        for name in ("sessions", "archived_sessions"):
            files = files_in(_folder("CODEX_HOME", "~/.codex") / name)
            yield from (file for file in files if file.suffix == ".jsonl")
    if "gemini" in clients:
        yield from sorted(_folder("GEMINI_CLI_HOME", "~").glob(".gemini/tmp/*/chats/session-*.json*"))


def client_folder_of(log: Path, log_folders: Collection[str]) -> str:
    """The configuration folder above a log that lies where its client put it."""
    # Codex's are deepest: sessions/YEAR/MONTH/DAY/.
    for folder in Path(os.path.abspath(log)).parents[:4]:
        if folder.name in log_folders:
            return os.path.realpath(folder.parent)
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
