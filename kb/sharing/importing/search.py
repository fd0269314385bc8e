"""Finds what other tools keep: skills, instruction files, rules and Claude Code's memory."""

import os
from collections.abc import Iterator
from pathlib import Path

from kb.notes import paths

INSTRUCTIONS = (
    "agents.md",
    "agents.override.md",
    "claude.md",
    "claude.local.md",
    "gemini.md",
    "copilot-instructions.md",
    ".cursorrules",
)
"""In lower case."""
_NOT_SEARCHED = (".git", "node_modules", ".venv", "venv", "__pycache__")


def files_in(path: Path) -> Iterator[Path]:
    """A named file is taken at its word. In a folder, only what kb recognises. `path` is absolute."""
    if not path.is_dir():
        yield path
        return
    for folder, subfolders, names in os.walk(path):
        if skill := [name for name in names if name.lower() == "skill.md"]:
            subfolders.clear()
            yield Path(folder, skill[0])
            continue
        subfolders[:] = sorted(
            name for name in subfolders if name not in _NOT_SEARCHED and not _is_worktree(Path(folder, name))
        )
        # Skills are often installed as links to their folders.
        linked = (Path(folder, name) for name in subfolders if os.path.islink(f"{folder}/{name}"))
        yield from (link / paths.SKILL_FILE for link in linked if (link / paths.SKILL_FILE).is_file())
        takes_markdown = "MEMORY.md" in names or is_memory_folder(Path(folder)) or holds_rules(Path(folder))
        for name in sorted(names):
            is_rule = name.endswith((".mdc", ".instructions.md")) or (takes_markdown and name.endswith(".md"))
            if name.lower() in INSTRUCTIONS or (is_rule and not name.startswith(".")):
                yield Path(folder, name)


def holds_rules(folder: Path) -> bool:
    return any(f"/{client}/rules/" in f"{folder.as_posix()}/" for client in (".cursor", ".claude"))


def is_memory_folder(folder: Path) -> bool:
    return folder.name == "memory"


def _is_worktree(folder: Path) -> bool:
    """Another branch of the same project, as agents keep inside a checkout. It has the same files again."""
    pointer = folder / ".git"
    return os.path.isfile(pointer) and b"/worktrees/" in pointer.read_bytes()
