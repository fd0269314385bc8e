"""Plans an import: one change that adds what is new, and a reason for each file that is left out."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

from kb import gate
from kb.base.display import counted
from kb.base.errors import Invalid
from kb.base.layout import GLOBAL, checkout_at
from kb.base.place import Place
from kb.notes import paths
from kb.notes.change import Approver, Change, Edit
from kb.notes.files import load_note
from kb.notes.note import MAX_BYTES, Note, errors_in, read_note
from kb.notes.note_text import KeyValue, with_keys
from kb.notes.scan import scan
from kb.sharing.sources import Piece, files_in, included_by, pieces_of
from kb.store import outbound
from kb.store.repository import Repository


@dataclass
class Imported:
    added: dict[str, str] = field(default_factory=dict)
    """Each new note, and the file that it came from."""
    unchanged: int = 0
    """Notes that an earlier import brought in, or another file of this one."""
    problems: list[str] = field(default_factory=list)
    commit: str = ""


def import_files(
    repository: Repository, here: Place, chosen: Place | None, sources: list[Path], approve: Approver | None
) -> Imported:
    planner = Import(repository, here, chosen)
    if change := planner.plan(sources):
        planner.result.commit = gate.apply(repository, change, approve)
    return planner.result


class Import:
    def __init__(self, repository: Repository, here: Place, chosen: Place | None) -> None:
        """Notes take the project that their file is in, or else that of `here`. `chosen` overrides both."""
        self._repository, self._here, self._chosen = repository, here, chosen
        self.result, self._edits = Imported(), list[Edit]()
        notes = [load_note(each.root, path) for each in repository.with_teams() for path in scan(each.root)]
        self._known = {(note.source_digest, note.scope) for note in notes}
        self._taken = {path.lower() for path in scan(repository.root)}

    def plan(self, sources: Sequence[Path]) -> Change | None:
        seen: set[Path] = set()
        private: set[Path] = set()
        for source in sources:
            files = list(files_in(source))
            if not files:
                self.result.problems.append(f"{source}: it holds no skill, instruction file, rule or memory.")
            for file in files:  # Grows by the files that one includes.
                real = Path(os.path.realpath(file))
                if real in seen or any(
                    real.is_relative_to(each.root) for each in self._repository.with_teams()
                ):
                    continue
                seen.add(real)
                try:
                    is_private = file in private or outbound.is_private_file(file)
                    for piece in pieces_of(file):
                        self._add(piece, is_private)
                    files += included_by(file)
                    private.update(included_by(file) if is_private else ())
                except (Invalid, OSError) as error:
                    cause = error.strerror if isinstance(error, OSError) else str(error)
                    self.result.problems.append(f"{file}: {cause}.")
        return (
            Change(f"Import {counted(len(self.result.added), 'note')}", tuple(self._edits))
            if self._edits
            else None
        )

    def _add(self, piece: Piece, is_private: bool) -> None:
        place = self._place_of(piece) if piece.kind != "profile" else Place(GLOBAL, (), None)
        digest = _digest(piece)
        if any((digest, scope) in self._known for scope in (GLOBAL, *place.names)):
            self.result.unchanged += 1
            return
        root = self._repository.root
        path = paths.free_path(
            piece.kind,
            place.project,
            piece.name,
            lambda path: path.lower() in self._taken or paths.is_taken(root, path),
        )
        keys: dict[str, KeyValue] = {"scope": place.project, "origin": "imported", "source_digest": digest}
        if is_private and place.project != GLOBAL:
            keys["private"] = "true"
        if piece.description:
            keys = {"description": piece.description, **keys}
        if piece.kind == "skill" and paths.name_of(path) != piece.name:
            keys["name"] = paths.name_of(path)
        edits = [Edit(path, None, with_keys(piece.kind, piece.text, keys).encode(), False)]
        edits += [
            Edit(f"{os.path.dirname(path)}/{name}", None, *file)
            for name, file in sorted(piece.beside.items())
        ]
        if problem := next(_problems(piece, edits), None):
            self.result.problems.append(problem)
            return
        self._known.add((digest, place.project))
        self._taken.add(path.lower())
        self._edits += edits
        self.result.added[path] = str(piece.source)

    def _place_of(self, piece: Piece) -> Place:
        if self._chosen:
            return self._chosen
        projects, file, home = self._repository.projects, Path(os.path.abspath(piece.source)), Path.home()
        if folder := _folder_remembered_in(file.parent):
            return projects.at(folder)
        if file.parent == home or any(file.is_relative_to(home / name) for name in outbound.CLIENT_HOMES):
            return projects.named(GLOBAL)
        for place in (projects.at(file.parent), self._here):
            if place.checkout and checkout_at(place.checkout):
                return place
        # A folder that is not in Git is still a project when it has its own AGENTS.md or .cursor/.
        here = self._here.checkout
        is_own = (
            here
            and file.is_relative_to(here)
            and (file.parent == here or file.relative_to(here).parts[0][0] == ".")
        )
        return self._here if is_own else projects.named(GLOBAL)


def is_private(note: Note, checkout: Path | None) -> bool:
    """One that was imported without the key is known by its source, while the project still has that."""
    if note.private is not None or not (note.source_digest and checkout):
        return bool(note.private)
    for file in (
        checkout / name for name in (*outbound.PERSONAL_FILES, "CLAUDE.md", "AGENTS.md", "GEMINI.md")
    ):
        with suppress(Invalid, OSError):
            if note.source_digest in map(_digest, pieces_of(file)):
                return outbound.is_private_file(file)
    return False


def _problems(piece: Piece, edits: list[Edit]) -> Iterator[str]:
    """Each with the line in the person's own file, not in the note that kb would have written."""
    section_offset = piece.line - 3 if piece.text.startswith("---\n---\n") else 0
    for error in read_note(edits[0].path, piece.text.encode()).errors:
        yield f"{piece.source}:{error.line + section_offset}: {error.message}"
    for edit in edits:
        paths.require_inside(edit.path)
        name = os.path.relpath(edit.path, os.path.dirname(edits[0].path))
        for error in errors_in(edit.path, edit.after):
            yield f"{piece.source if edit is edits[0] else piece.source.parent / name}:{error.line}: {error.message}"


def _digest(piece: Piece) -> str:
    """Recognises the source again, whatever the person has done to the note since."""
    digest = hashlib.sha256(" ".join(piece.text.removeprefix("\ufeff").split()).encode())
    for name, file in sorted(piece.beside.items()):
        digest.update(os.fsencode(name) + b"\0" + file.content)
    return digest.hexdigest()[:12]


def _folder_remembered_in(memory: Path) -> str | None:
    """Claude Code keeps a project's memory beside its logs, which name the project's folder."""
    for log in sorted(memory.parent.glob("*.jsonl")) if memory.name == "memory" else ():
        with log.open("rb") as lines:
            for line in islice(iter(partial(lines.readline, MAX_BYTES), b""), 50):
                with suppress(ValueError, AttributeError, RecursionError):
                    if isinstance(folder := json.loads(line).get("cwd"), str):
                        return folder
    return None
