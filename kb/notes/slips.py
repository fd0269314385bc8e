"""Slips of the hand that leave a note readable, but keep it from doing what was meant."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from kb.base.layout import FOLDERS
from kb.notes import front_matter, paths
from kb.notes.front_matter import line_at
from kb.notes.keys import KEYS
from kb.notes.note import Note, Problem, key_entries

_OTHER_TOOLS_KEYS = ("name", "metadata", "score", "resource", "resources", "team", "original", "source")
_OTHER_MARKDOWN = (".markdown", ".mdown", ".mkd", ".mdx", ".mdc", ".txt")
_COMMAND = re.compile(r"(?<!\S)!`[^`\n]+`|^[ \t]*```!", re.M)
_PLACEHOLDER = re.compile(r"(?<!\\)\$(?:ARGUMENTS\b|\d+\b|\{CLAUDE_\w+\})")


def slips_in(note: Note) -> Iterator[Problem]:
    if note.errors or not note.text:
        return
    yield from _near_miss_keys(note)
    if note.kind != "skill":
        return
    if not note.path.endswith(f"/{paths.SKILL_FILE}"):
        message = (
            f"agents list a skill only if its file is called {paths.SKILL_FILE}, in capitals. Rename it."
        )
        yield Problem(note.path, 1, message, "warning")
    start = len(note.text) - len(front_matter.parse(note.text).body)
    for pattern, effect in (
        (_COMMAND, "runs {} when it loads the skill. If it is only text, put a space after the `!`."),
        (
            _PLACEHOLDER,
            "fills in {} when it loads the skill. If it is only text, move it to a file beside this one.",
        ),
    ):
        if found := pattern.search(note.text, start):
            message = "Claude Code " + effect.format(found[0].strip()[:60])
            yield Problem(note.path, line_at(note.text, found.start()), message, "warning")


def unread_files(root: Path) -> Iterator[Problem]:
    """Text that was saved among the notes under another ending."""
    for kind, folder in FOLDERS.items():
        for file in () if (root / folder).is_symlink() else (root / folder).rglob("*"):
            path = file.relative_to(root).as_posix()
            if file.suffix.lower() not in _OTHER_MARKDOWN or "/." in path:
                continue
            stem = file.stem.removesuffix(".md")
            if kind != "skill":
                yield Problem(path, 1, f"it is not read. Rename it to {stem}.md.", "warning")
            elif stem.lower() == "skill" and not file.with_name(paths.SKILL_FILE).exists():
                yield Problem(path, 1, f"it is not read. Rename it to {paths.SKILL_FILE}.", "warning")


def _near_miss_keys(note: Note) -> Iterator[Problem]:
    entries = key_entries(note.kind, front_matter.parse(note.text).entries)
    unused = [key for key in KEYS if key not in entries]
    for key, entry in entries.items():
        if key in KEYS or key in _OTHER_TOOLS_KEYS:
            continue
        for meant in get_close_matches(key[:40], unused, n=1, cutoff=0.8):
            yield Problem(
                note.path, entry.line, f"kb does not read `{key}`. Did you mean `{meant}`?", "warning"
            )
