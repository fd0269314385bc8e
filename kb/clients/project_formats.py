"""The files that clients load from a project, as far as an export writes them."""

import json
from collections.abc import Callable, Sequence
from typing import NamedTuple

from kb.base import globs
from kb.clients.client import SHARED_SKILLS

SHARED_FILE = "AGENTS.md"


class RuleFormat(NamedTuple):
    """Rules that a client loads only for some paths."""

    folder: str
    suffix: str
    header: Callable[[Sequence[str]], str]


class ProjectFormat(NamedTuple):
    signs: tuple[str, ...]
    """A project that has one of these files or folders uses the client."""
    own_files: tuple[str, ...] = ()
    """What it loads in place of the shared file."""
    include: str = ""
    """The line by which one of those pulls in another file."""
    include_from: str = ""
    """A better place for that line, which only this client follows. Copilot would load the file again."""
    needs_own_file: bool = False
    """Without one, it does not load the shared file either."""
    settings: str = ""
    """Where a project can have it load the shared file after all."""
    rules: RuleFormat | None = None
    also_loads: RuleFormat | None = None
    """Another client's rules. Where those are written, its own would be a second copy."""
    skills: str = SHARED_SKILLS


def _listed(paths: Sequence[str]) -> str:
    return "paths:\n" + "".join(f"  - {json.dumps(glob, ensure_ascii=False)}\n" for glob in paths)


def _joined(paths: Sequence[str]) -> str:
    """Commas part the globs, so braces are spelled out."""
    return ",".join(choice for glob in paths for choice in globs.choices(glob))


_CLAUDE_RULES = RuleFormat(".claude/rules", ".md", _listed)
FORMATS = (
    ProjectFormat(
        signs=("CLAUDE.md", ".claude"),
        own_files=("CLAUDE.md", ".claude/CLAUDE.md"),
        include="@{}",
        include_from=".claude/rules/kb.md",
        rules=_CLAUDE_RULES,
        skills=".claude/skills",
    ),
    ProjectFormat(
        signs=("GEMINI.md", ".gemini"),
        own_files=("GEMINI.md",),
        include="@./{}",
        needs_own_file=True,
        settings=".gemini/settings.json",
    ),
    ProjectFormat(
        signs=(".github/copilot-instructions.md", ".github/instructions"),
        rules=RuleFormat(
            ".github/instructions",
            ".instructions.md",
            lambda paths: f"applyTo: {json.dumps(_joined(paths), ensure_ascii=False)}\n",
        ),
        also_loads=_CLAUDE_RULES,
    ),
    ProjectFormat(
        signs=(".cursor", ".cursorrules"),
        rules=RuleFormat(
            ".cursor/rules", ".mdc", lambda paths: f"globs: {_joined(paths)}\nalwaysApply: false\n"
        ),
    ),
)
RULE_FORMATS = [each.rules for each in FORMATS if each.rules]
SKILL_FOLDERS = list(dict.fromkeys([SHARED_SKILLS, *(each.skills for each in FORMATS)]))
ROOT_FILES = [
    SHARED_FILE,
    *(name for each in FORMATS for name in each.own_files),
    ".github/copilot-instructions.md",
]
FALLBACK_FILE = "CLAUDE.md"
"""OpenCode and pi load it only while there is no shared file."""
