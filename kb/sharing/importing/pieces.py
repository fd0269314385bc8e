"""Reads a file into the pieces that each make a note."""

import hashlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from kb.base.display import one_line, with_line_feeds
from kb.base.errors import Invalid
from kb.base.layout import Kind
from kb.notes import front_matter, key_readers, paths
from kb.notes.front_matter import Document
from kb.notes.note import DESCRIPTION_LENGTH, MAX_BYTES, decoded, summary
from kb.notes.scan import files_below
from kb.sharing.exports import is_exported, without_block
from kb.sharing.importing import limits, stubs
from kb.sharing.importing.search import INSTRUCTIONS
from kb.sharing.importing.sections import Section, sections_of
from kb.store.git.commits import File

_SKILL_BYTES = 20 * MAX_BYTES
_MOST_SECTIONS = 2000


@dataclass(frozen=True)
class Piece:
    """What will be one note."""

    kind: Kind
    name: str
    text: str
    """With any front matter that it came with."""
    digest: str
    """Recognises the source again, whatever the person has done to the note since."""
    heading: str = ""
    line: int = 0
    """Where a section starts. 0 for a whole file."""
    description: str = ""
    """Where it has none of its own."""
    beside: dict[str, File] = field(default_factory=dict)
    """A skill's other files."""
    left_out: str = ""
    """Why it makes no note after all."""


def read_source(file: Path) -> str:
    """Raises Invalid or OSError, with the cause."""
    if not file.is_file():
        raise Invalid("it is not a plain file" if file.exists() else "there is no such file")
    if not file.name.lower().endswith((".md", ".mdc", *INSTRUCTIONS)):
        raise Invalid("it is not a skill, an instruction file, a rule or a Markdown file")
    with file.open("rb") as opened:
        return decoded(opened.read(MAX_BYTES + 1))


def pieces_of(file: Path, text: str) -> list[Piece]:
    name, document = file.name.lower(), front_matter.parse(text)
    body = with_line_feeds(document.body)
    own = without_block(body)
    is_installed = "\n# Made by `kb connect " in text[:100]
    if is_installed or is_exported(text) or (own != body and not own.strip()):
        return [Piece("memory", "", "", _digest(text), left_out="kb wrote it")]
    if name == "skill.md":
        return [_skill(file, text, document)]
    if name in INSTRUCTIONS:
        return _sections(file, text, document, own)
    if limits.waits_to_be_called(file, document):
        return [_called_rule(file, text, document, own)]
    if document.entries or name.endswith(".mdc"):
        return [_whole_file(file, text, document, own)]
    return _sections(file, text, document, own)


def _whole_file(file: Path, text: str, document: Document, body: str) -> Piece:
    metadata = document.entries["metadata"].value if "metadata" in document.entries else {}
    stated = (_stated(document, "type"), metadata.get("type") if isinstance(metadata, dict) else None)
    # Its own name, so that links between the files of a memory folder still lead somewhere.
    name = re.sub(r"[^\w-]+", "-", _stem(file).lower()).strip("-")[:80] or "rule"
    kept = text if body == with_line_feeds(document.body) else text[: document.body_start] + body
    left_out = stubs.why_a_stub(body, file.name) if "type" not in document.entries else ""
    if not body.strip() and not _stated(document, "description"):
        left_out = "it is empty"
    return Piece("profile" if "user" in stated else "memory", name, kept, _digest(text), left_out=left_out)


def _called_rule(file: Path, text: str, document: Document, body: str) -> Piece:
    """A skill is what every client loads only when it is called for."""
    name = paths.slug(_stem(file), ascii_only=True)
    keys: dict[str, object] = {"name": name, "description": _stated(document, "description")}
    if not keys["description"]:
        keys["description"] = f"Use only when the person asks for {name}. {summary(body)}"
        keys["disable-model-invocation"] = True
    left_out = stubs.why_a_stub(body, file.name) if body.strip() else "it is empty"
    return Piece("skill", name, front_matter.compose(keys, body), _digest(text), left_out=left_out)


def _sections(file: Path, text: str, document: Document, body: str) -> list[Piece]:
    above = front_matter.line_at(text, document.body_start) - 1
    sections = sections_of(body)
    if len(sections) > _MOST_SECTIONS:
        raise Invalid(f"it has over {_MOST_SECTIONS:,} sections. Split it, or import only what agents need")
    stub = stubs.why_a_stub(body, file.name)
    return [_section(file, section, above, stub) for section in sections]


def _section(file: Path, section: Section, lines_above: int, stub: str) -> Piece:
    titles = [title for title in section.titles if title.lower() not in INSTRUCTIONS]
    name = paths.slug(titles[-1] if titles else file.stem)
    while len(titles) > 1 and len(": ".join(titles)) > DESCRIPTION_LENGTH:
        titles.pop(0)
    kept, left_out = section.text, stub or stubs.why_no_rule(section)
    if file.name == "MEMORY.md":
        kept = stubs.without_index(kept)
        if not stubs.without_index(section.below_heading).strip():
            left_out = "it is an index of the files beside it"
    return Piece(
        "memory",
        name,
        front_matter.compose({}, kept.rstrip() + "\n"),
        section_digest(section.text),
        heading=one_line(section.titles[-1], 80) if section.titles else "",
        line=lines_above + section.line,
        description=one_line(": ".join(titles), DESCRIPTION_LENGTH),
        left_out=left_out,
    )


def _skill(file: Path, text: str, document: Document) -> Piece:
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
    names = (_stated(document, "name"), folder.resolve().name)
    valid = [name[:60] for name in names if re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name)]
    name = valid[0] if valid else paths.slug(folder.resolve().name, ascii_only=True)
    return Piece("skill", name, text, _digest(text, beside), beside=beside)


def _stated(document: Document, key: str) -> str:
    return (key_readers.sentence(document.entries[key]) if key in document.entries else None) or ""


def _stem(file: Path) -> str:
    return file.stem.removesuffix(".instructions")


def section_digest(text: str) -> str:
    return _digest(front_matter.compose({}, text))


def _digest(text: str, beside: dict[str, File] | None = None) -> str:
    """Stored in notes, so it must never change."""
    digest = hashlib.sha256(" ".join(text.removeprefix("\ufeff").split()).encode())
    for name, file in sorted((beside or {}).items()):
        digest.update(os.fsencode(name) + b"\0" + file.content)
    return digest.hexdigest()[:12]
