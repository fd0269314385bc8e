"""The lines of a project's instruction files, read where they lie, for a review to compare lessons with."""

import os
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from kb.base.layout import GLOBAL
from kb.clients.client import Client
from kb.clients.instruction_files import InstructionFile
from kb.clients.instruction_rules import rules_in
from kb.clients.registry import all_clients
from kb.runs.run import Run
from kb.store import outbound
from kb.store.projects.registry import Projects
from kb.text.comparison import canonical_sentences, content_words
from kb.text.words import searchable

_PROSE = (".md", ".mdc", ".txt", ".cursorrules")
_MOST_FOLDERS = 8
_MOST_TERMS = 64
_CITED = re.compile(r"(.+?)(?::|,? line |#L)(\d{1,7})(?:-\d+)?")


class Line(NamedTuple):
    """One rule, which may be wrapped over further lines."""

    file: str
    number: int
    text: str
    under: str
    """The heading or lead-in above it, which may turn its meaning round."""
    paths: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.file} line {self.number}"


class InstructionLines:
    """Of the files that any client loads where `runs` took place. They are of one project."""

    def __init__(self, projects: Projects, runs: Sequence[Run]) -> None:
        self._runs = runs
        self._files: dict[str, InstructionFile] = {}
        self._checkouts: dict[str, Path] = {}
        self._loaded_by: dict[str, list[Run]] = {}
        """For each file, the runs whose own client loaded it at their start."""
        self._real: dict[str, str] = {}
        by_folder: dict[str, list[Run]] = {}
        for run in runs:
            by_folder.setdefault(run.folder, []).append(run)
        for same in islice(by_folder.values(), _MOST_FOLDERS):
            if found := _folder_and_checkout(projects, same[0]):
                for client in all_clients():
                    self._read(client, same, *found)

    def saying(self, lesson: str) -> Line | None:
        """The first line of the lesson, if a file for the whole project has each of its sentences."""
        wanted = canonical_sentences(lesson)
        found = [self._sentences.get(sentence) for sentence in wanted]
        return found[0] if found and all(found) else None

    def cited(self, citation: str) -> Line | None:
        """The line that a reviewer means by `CLAUDE.md:12`, if there is such a line."""
        found = _CITED.fullmatch(citation.strip()[:500])
        meant = (found[1].removeprefix("./"), int(found[2])) if found else None
        return next((line for line in self._lines if (line.file, line.number) == meant), None)

    def related(self, most: int, reads_own: Callable[[Run], bool]) -> list[Line]:
        """The best match of each request, then the second best. `reads_own`: the reader is that run's client."""
        names = {name for name in self._files if self._may_send(name, reads_own)}
        lines = [line for line in self._lines if line.file in names]
        if not lines:
            return []
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("CREATE VIRTUAL TABLE lines USING fts5(text, tokenize='porter unicode61')")
            rows = ((number, searchable(f"{line.text}\n{line.under}")) for number, line in enumerate(lines))
            db.executemany("INSERT INTO lines (rowid, text) VALUES (?, ?)", rows)
            query = "SELECT rowid FROM lines WHERE lines MATCH ? ORDER BY rank LIMIT ?"
            # A short request matches a line for a reason; a pasted log matches many by chance.
            requests = sorted((run.request for run in self._runs), key=len)
            found = [db.execute(query, (terms, most)).fetchall() for terms in map(_terms, requests) if terms]
        ranked = (lines[row[0]] for rank in zip_longest(*found) for row in rank if row)
        distinct: dict[str, Line] = {}
        for line in ranked:
            distinct.setdefault(line.text, line)
        return list(distinct.values())[:most]

    def _read(self, client: Client, runs: list[Run], folder: Path, checkout: Path) -> None:
        own = [run for run in runs if run.agent == client.agent]
        for touched in (None, *_touched(runs, folder)):
            for file in client.instruction_files(folder, checkout, touched):
                is_in_project = file.path.is_relative_to(checkout)
                if not file.path.name.lower().endswith(_PROSE) or not (is_in_project or own):
                    continue
                name = self._real.setdefault(os.path.realpath(file.path), _name_of(file.path, checkout))
                # A client may read only the start of a file, or only for some paths.
                known = self._files.get(name)
                if not known or (not file.paths, len(file.text)) > (not known.paths, len(known.text)):
                    self._files[name], self._checkouts[name] = file, checkout
                if touched is None and not file.paths and self._files[name].path == file.path:
                    at_home = os.path.realpath(client.folder())
                    self._loaded_by.setdefault(name, []).extend(r for r in own if r.client_folder == at_home)

    def _may_send(self, name: str, reads_own: Callable[[Run], bool]) -> bool:
        """A private file goes only where it has been already."""
        if any(map(reads_own, self._loaded_by.get(name, ()))):
            return True
        by_path = {file.path: file for file in self._files.values()}
        chain, file = [self._files[name].path], self._files[name]
        while file.included_by and file.included_by not in chain:
            chain.append(file.included_by)
            file = by_path.get(file.included_by, file)
        root = self._checkouts[name].resolve()
        return all(
            path.resolve().is_relative_to(root) and not outbound.is_private_file(path) for path in chain
        )

    @cached_property
    def _lines(self) -> list[Line]:
        return [line for name, file in self._files.items() for line in _lines_of(name, file)]

    @cached_property
    def _sentences(self) -> dict[str, Line]:
        unlimited = (line for line in reversed(self._lines) if not line.paths)
        return {sentence: line for line in unlimited for sentence in canonical_sentences(line.text)}


def _folder_and_checkout(projects: Projects, run: Run) -> tuple[Path, Path] | None:
    """Where the run started or, if that is not on this machine, the root of its project."""
    place = projects.named(run.project or GLOBAL)
    if os.path.isabs(run.folder) and os.path.isdir(run.folder):
        there, folder = projects.at(run.folder), Path(run.folder).resolve()
        if there.checkout and there.project in place.names:
            return folder, there.checkout
    return (place.checkout, place.checkout) if place.checkout else None


def _touched(runs: list[Run], folder: Path) -> list[Path]:
    """A file in each of the first folders that the runs changed."""
    changed = (
        Path(os.path.normpath(folder / name)) for run in runs for call in run.tools for name in call.added
    )
    return list({file.parent: file for file in changed}.values())[:_MOST_FOLDERS]


def _name_of(path: Path, checkout: Path) -> str:
    if path.is_relative_to(checkout):
        return path.relative_to(checkout).as_posix()
    if path.is_relative_to(Path.home()):
        return f"~/{path.relative_to(Path.home()).as_posix()}"
    return os.path.relpath(path, checkout)


def _lines_of(name: str, file: InstructionFile) -> Iterator[Line]:
    heading = lead_in = ""
    for number, text in rules_in(file.text):
        is_item = re.match(r"[-*+] |\d+[.)] ", text)
        yield Line(name, number, text, lead_in if is_item and lead_in else heading, file.paths)
        if text.startswith("#"):
            heading, lead_in = text.lstrip("# "), ""
        elif not is_item:
            lead_in = text if text.rstrip("*_").endswith((":", "：")) else ""


def _terms(request: str) -> str:
    """From both ends of a long request, since a correction often follows what was pasted."""
    words = content_words(request if len(request) < 800 else f"{request[:400]} {request[-400:]}")
    return " OR ".join(
        f'"{word}"' for word in sorted(words, key=lambda word: (-len(word), word))[:_MOST_TERMS]
    )
