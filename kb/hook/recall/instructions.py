"""Whether a client gives its agent a note by itself, from an instruction file or a skill in the project.

Only the text is compared. So a note that was edited since its import or export is not in the files, and nor
is one whose file this checkout lacks.
"""

import math
import os
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from kb.base import globs
from kb.clients import instruction_files
from kb.clients.client import Client
from kb.clients.instruction_files import InstructionFile
from kb.index.index import Indexed
from kb.text import comparison

_LIST_MARKS = ("- ", "* ", "+ ")
_WORDS_LOOKED_FOR = 12


class Instructions:
    """No file is read until a note asks."""

    def __init__(
        self, client: Client, folder: Path, checkout: Path, skills: Path, loaded_at: float = math.inf
    ) -> None:
        """The client has not loaded what a file has said only since the time `loaded_at`."""
        self._client, self._folder, self._checkout, self._skills = client, folder, checkout, skills
        self._loaded_at = loaded_at
        self._texts: dict[str, _Text] = {}
        self._files: dict[str, list[InstructionFile]] = {}
        self.found: set[Indexed] = set()
        """The notes that `have` was true of."""

    def have(self, note: Indexed) -> bool:
        if note.kind == "skill":
            is_loaded = is_copy_of_skill(self._skills / note.name, (note.root / note.path).parent)
        else:
            is_loaded = any(self._text_of(file).has(note) for file in self._files_for(note))
        if is_loaded:
            self.found.add(note)
        return is_loaded

    def _files_for(self, note: Indexed) -> Iterable[InstructionFile]:
        """Those that the client loads wherever the note holds."""
        wanted = [glob for glob in note.paths if not glob.startswith("!")]
        for file in self._files_down_to(globs.folder_of(wanted[0]) if wanted else ""):
            if not file.paths or (wanted and all(_includes(file.paths, glob) for glob in wanted)):
                yield file

    def _files_down_to(self, folder: str) -> list[InstructionFile]:
        if folder not in self._files:
            touched = self._checkout / folder / "any" if folder else None
            files = self._client.instruction_files(self._folder, self._checkout, touched)
            self._files[folder] = [file for file in files if _saved_at(file.path) <= self._loaded_at]
        return self._files[folder]

    def _text_of(self, file: InstructionFile) -> "_Text":
        if file.text not in self._texts:
            self._texts[file.text] = _Text(file.text)
        return self._texts[file.text]


def is_copy_of_skill(copy: Path, skill: Path) -> bool:
    """Whether the two folders hold the same steps, as after an import or an export. A link is no copy."""
    if not os.path.isdir(copy) or os.path.islink(copy):
        return False
    return bool(steps := _steps(copy)) and steps == _steps(skill)


def _steps(skill: Path) -> list[str]:
    text = "".join(file.text for file in instruction_files.read(skill / "SKILL.md"))
    return _lines(_without_comments(text.partition("\n---")[2] if text.startswith("---") else text))


class _Text:
    """What one file says. Each comparison is made only where the cheaper one before it left a doubt."""

    def __init__(self, text: str) -> None:
        self._text = _without_comments(text)
        self._lines = set(_lines(self._text))
        self._folded = self._text.casefold()

    def has(self, note: Indexed) -> bool:
        said = _without_comments(note.body or note.description)
        if not (lines := _lines(said)):
            return False
        if self._lines.issuperset(lines) or (note.paths and self._has_with_limit(lines, note.paths)):
            return True
        last_words = said.casefold().rsplit(maxsplit=_WORDS_LOOKED_FOR)[1:][-_WORDS_LOOKED_FOR:]
        if not all(word in self._folded for word in last_words if word.isascii() and word.isalnum()):
            return False
        wanted = comparison.canonical_sentences(said)
        return bool(wanted) and self._sentences.issuperset(wanted)

    def _has_with_limit(self, lines: list[str], paths: Iterable[str]) -> bool:
        """As an export writes it: "In `web/**`: Use tabs."."""
        limits = (line.removesuffix(lines[0]) for line in self._lines if line.endswith(f"`: {lines[0]}"))
        return self._lines.issuperset(lines[1:]) and any(
            limit.startswith("In `") and set(limit.split("`")[1::2]) == set(paths) for limit in limits
        )

    @cached_property
    def _sentences(self) -> set[str]:
        """Line by line, and again with the lines of a wrapped paragraph joined."""
        unwrapped = re.sub(r"(?<=[\w,`])\n[ \t]*(?=[a-z`(])", " ", self._text)
        return {each for text in {self._text, unwrapped} for each in comparison.canonical_sentences(text)}


def _includes(paths: tuple[str, ...], glob: str) -> bool:
    folder = globs.folder_of(glob)
    return glob in paths or (bool(folder) and globs.covers(paths, f"{folder}/"))


def _lines(text: str) -> list[str]:
    """Those that say something, without a list's marker or their spacing."""
    lines = (" ".join(line.split()) for line in text.splitlines())
    return [line[2:] if line.startswith(_LIST_MARKS) else line for line in lines if line]


def _without_comments(text: str) -> str:
    """Some clients drop them, and a rule that is commented out is no rule."""
    first, *commented = text.split("<!--")
    return first + "".join(part.partition("-->")[2] if "-->" in part else part for part in commented)


def _saved_at(file: Path) -> float:
    try:
        return os.stat(file).st_mtime
    except OSError:
        return math.inf
