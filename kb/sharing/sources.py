"""Finds and reads what other tools keep: skills, instruction files, Cursor rules, Claude Code's memory."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from kb.base.display import one_line, with_line_feeds
from kb.base.errors import Invalid
from kb.base.layout import Kind
from kb.notes import front_matter, paths
from kb.notes.note import DESCRIPTION_LENGTH, MAX_BYTES, decoded
from kb.notes.scan import files_below
from kb.sharing.exports import without_block
from kb.sharing.sections import sections_of
from kb.store.git.commits import File

_INSTRUCTIONS = (
    "agents.md",
    "agents.override.md",
    "claude.md",
    "claude.local.md",
    "gemini.md",
    ".cursorrules",
)
_NOT_SEARCHED = (".git", "node_modules", ".venv", "venv", "__pycache__")
_INCLUDE = re.compile(r"\s*@([\w./-]+\.md)\s*")
_SKILL_BYTES = 20 * MAX_BYTES


@dataclass(frozen=True)
class Piece:
    """What will be one note."""

    source: Path
    kind: Kind
    name: str
    text: str
    """With any front matter that it came with."""
    line: int = 1
    description: str = ""
    """For a section, which has none of its own."""
    beside: dict[str, File] = field(default_factory=dict)
    """A skill's other files."""


def files_in(path: Path) -> Iterator[Path]:
    """A named file is taken at its word. In a folder, only what kb recognises."""
    if not path.is_dir():
        yield path
        return
    for folder, subfolders, names in os.walk(path):
        if skill := [name for name in names if name.lower() == "skill.md"]:
            subfolders.clear()
            yield Path(folder, skill[0])
            continue
        subfolders[:] = sorted(name for name in subfolders if name not in _NOT_SEARCHED)
        # Skills are often installed as links to their folders.
        linked = (
            Path(folder, name, paths.SKILL_FILE) for name in subfolders if os.path.islink(f"{folder}/{name}")
        )
        yield from (file for file in linked if file.is_file())
        takes_markdown = "MEMORY.md" in names or Path(folder).name == "memory" or _holds_rules(Path(folder))
        for name in sorted(names):
            if (
                name.lower() in _INSTRUCTIONS
                or name.endswith(".mdc")
                or (takes_markdown and name.endswith(".md"))
            ):
                yield Path(folder, name)


def pieces_of(file: Path) -> list[Piece]:
    """Raises Invalid or OSError, with the cause."""
    name = file.name.lower()
    if not file.is_file():
        raise Invalid("it is not a plain file" if file.exists() else "there is no such file")
    if not name.endswith((".md", ".mdc")) and name not in _INSTRUCTIONS:
        raise Invalid("it is not a skill, an instruction file, a Cursor rule or a Markdown file")
    with file.open("rb") as opened:
        text = decoded(opened.read(MAX_BYTES + 1))
    document = front_matter.parse(text)
    if name == "skill.md":
        return [_skill(file, text, document)]
    if name not in _INSTRUCTIONS and (document.entries or name.endswith(".mdc")):
        metadata = document.entries["metadata"].value if "metadata" in document.entries else {}
        stated = document.entries["type"].value if "type" in document.entries else None
        is_about_person = "user" in (stated, metadata.get("type") if isinstance(metadata, dict) else None)
        # Its own name, so that links between the files of a memory folder still lead somewhere.
        own_name = re.sub(r"[^\w-]+", "-", file.stem.lower()).strip("-")[:80] or "rule"
        return [Piece(file, "profile" if is_about_person else "memory", own_name, text)]
    return _sections(file, text, document)


def included_by(file: Path) -> list[Path]:
    """The files that an instruction file pulls in with a line `@other.md`, where they are below its folder."""
    lines = file.read_text("utf-8-sig").splitlines() if file.name.lower() in _INSTRUCTIONS else []
    named = (file.parent / found[1] for found in map(_INCLUDE.fullmatch, lines) if found)
    return [each for each in named if each.is_file() and each.resolve().is_relative_to(file.parent.resolve())]


def _holds_rules(folder: Path) -> bool:
    return any(f"/{client}/rules/" in f"{folder.as_posix()}/" for client in (".cursor", ".claude"))


def _sections(file: Path, text: str, document: front_matter.Document) -> list[Piece]:
    body = without_block(with_line_feeds(document.body))
    above = front_matter.line_at(text, document.body_start) - 1
    pieces = []
    for section in sections_of(body):
        if all(_INCLUDE.fullmatch(line) or not line.strip() for line in section.text.split("\n")):
            continue
        titles = [title for title in section.titles if title.lower() not in _INSTRUCTIONS]
        name = paths.slug(titles[-1] if titles else file.stem)
        description = one_line(": ".join(titles[-2:]), DESCRIPTION_LENGTH)
        content = front_matter.compose({}, section.text.rstrip() + "\n")
        pieces.append(Piece(file, "memory", name, content, above + section.line, description))
    return pieces


def _skill(file: Path, text: str, document: front_matter.Document) -> Piece:
    folder, beside, size = file.parent, {}, 0
    for entry in files_below(str(folder)):
        other = Path(entry.path)
        if not other.resolve().is_relative_to(folder.resolve()) and other != file:
            raise Invalid(f"{other.name} is a link that leaves the skill's folder. Put the real file there")
        if other != file and other.is_file() and entry.name != ".DS_Store":
            size += other.stat().st_size
            if size > _SKILL_BYTES:
                raise Invalid("its folder holds over 20 MB. Move the large files out of it")
            executable = bool(other.stat().st_mode & 0o100)
            beside[other.relative_to(folder).as_posix()] = File(other.read_bytes(), executable)
    stated = document.entries["name"].value if "name" in document.entries else ""
    names = [
        name for name in (stated, folder.resolve().name) if re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", str(name))
    ]
    name = str(names[0])[:60] if names else paths.slug(folder.resolve().name, ascii_only=True)
    return Piece(file, "skill", name, text, beside=beside)
