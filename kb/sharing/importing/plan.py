"""Plans an import: one change that makes the notes follow their sources, and a reason for all that it leaves."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kb import gate
from kb.base.display import counted
from kb.base.errors import Conflict, Invalid
from kb.base.layout import GLOBAL
from kb.base.place import Place
from kb.notes import paths
from kb.notes.change import Approver, Change, Edit
from kb.notes.note import errors_in, read_note
from kb.notes.note_text import KeyValue, with_keys
from kb.notes.scan import scan
from kb.sharing.importing import updates
from kb.sharing.importing.earlier_notes import Earlier, EarlierNotes, Pair, first_scope
from kb.sharing.importing.locations import EVERYWHERE, Locator
from kb.sharing.importing.search import files_in, is_memory_folder
from kb.sharing.importing.sources import Source, Sources, shown
from kb.store.repository import Repository


@dataclass
class Imported:
    added: dict[str, str] = field(default_factory=dict)
    """Each new note, and the file that it came from."""
    updated: dict[str, str] = field(default_factory=dict)
    removed: list[str] = field(default_factory=list)
    unchanged: int = 0
    """Notes that an earlier import brought in, or another file of this one."""
    kept: list[str] = field(default_factory=list)
    """Notes that no longer follow their source, each with the cause."""
    skipped: list[str] = field(default_factory=list)
    """What holds no rule, or was included and not followed, each with the cause."""
    problems: list[str] = field(default_factory=list)
    commit: str = ""


def import_files(
    repository: Repository, here: Place, chosen: Place | None, sources: list[Path], approve: Approver | None
) -> Imported:
    planner = Import(repository, Locator(repository.projects, here, chosen))
    if change := planner.plan([Path(os.path.abspath(source)) for source in sources]):
        planner.result.commit = gate.apply(repository, change, approve)
    return planner.result


class Import:
    def __init__(self, repository: Repository, locator: Locator) -> None:
        self._repository, self._locator = repository, locator
        self.result, self._edits = Imported(), list[Edit]()
        self._taken = {path.lower() for path in scan(repository.root)}

    def plan(self, named: Sequence[Path]) -> Change | None:
        earlier = EarlierNotes(self._repository, self._locator)
        pairs, gone = earlier.pair(self._read(named, earlier))
        for pair in pairs:
            try:
                self._follow(pair)
            except Invalid as error:
                self.result.problems.append(f"{shown(pair.source.file)}: {error}.")
        for each in gone:
            self._remove(each)
        return Change(self._summary(), tuple(self._edits)) if self._edits else None

    def _read(self, named: Sequence[Path], earlier: EarlierNotes) -> list[Source]:
        sources = Sources(self._locator, [each.root for each in self._repository.with_teams()])
        deleted: list[Source] = []
        for path in named:
            deleted += (gone := earlier.gone_below(path))
            if not gone or (path.exists() and any(files_in(path))):
                sources.add(path)
        self.result.problems += dict.fromkeys(sources.problems)
        self.result.skipped += dict.fromkeys(sources.skipped)
        for source in sources.read.values():
            self.result.skipped += _left_out_of(source)
        return [*sources.read.values(), *deleted]

    def _follow(self, pair: Pair) -> None:
        if pair.is_copy:
            self.result.unchanged += 1
        elif pair.earlier is None:
            self._add(pair)
        elif pair.earlier.repository.root != self._repository.root and _is_current(pair, pair.earlier):
            self.result.unchanged += 1
        else:
            try:
                self._update(pair, pair.earlier)
            except Conflict as conflict:
                self._keep(
                    pair.earlier, conflict, "To take the source's version, `kb rm` it and import again."
                )

    def _add(self, pair: Pair, replacing: tuple[Edit, ...] = ()) -> None:
        piece, root = pair.piece, self._repository.root
        path = paths.free_path(
            piece.kind,
            _place_of(pair).project,
            piece.name,
            lambda path: path.lower() in self._taken or paths.is_taken(root, path),
        )
        edits = [Edit(path, None, _note_text(pair, path).encode(), False)]
        edits += [
            Edit(f"{os.path.dirname(path)}/{name}", None, *file)
            for name, file in sorted(piece.beside.items())
        ]
        if self._take(pair, path, edits):
            self._edits += replacing
            self._taken.add(path.lower())
            self.result.added[path] = str(pair.source.file)
            self.result.removed += [edit.path for edit in replacing if paths.kind_of(edit.path)]

    def _update(self, pair: Pair, earlier: Earlier) -> None:
        note, piece, repository = earlier.note, pair.piece, self._repository
        if note.kind != piece.kind and not (note.source and _is_current(pair, earlier)):
            self._require_changeable(earlier)
            return self._add(pair, replacing=updates.removed(repository, note))
        text = note.text
        edits: list[Edit] = []
        if not _is_current(pair, earlier) or (note.source and note.paths != pair.source.paths):
            if problem := next(_problems_in_source(pair, note.path), None):
                return self.result.problems.append(problem)
            text = updates.updated(repository, note, _note_text(pair, note.path, note.scope))
            if note.kind == "skill":
                edits += updates.updated_beside(repository, note.path, piece.beside)
        text = with_keys(note.kind, text, self._missing_keys(pair, note.path, text))
        if text != note.text:
            edits.insert(0, Edit(note.path, note.text.encode(), text.encode()))
        if not edits:
            self.result.unchanged += 1
            return None
        self._require_changeable(earlier)
        if self._take(pair, note.path, edits):
            self.result.updated[note.path] = str(pair.source.file)
        return None

    def _missing_keys(self, pair: Pair, path: str, text: str) -> dict[str, KeyValue]:
        """What follows from where the file lies now, and what imports did not always record."""
        note, chosen = read_note(path, text.encode()), self._locator.chosen
        keys: dict[str, KeyValue] = {}
        if chosen and chosen.project == GLOBAL != note.scope:
            keys["scope"] = GLOBAL
        location = pair.source.location
        names = [location.source_in(EVERYWHERE)] if keys else [location.name, location.source_in(EVERYWHERE)]
        is_remembered = note.kind == "memory" and is_memory_folder(location.file.parent)
        if is_remembered and not note.source and note.scope == GLOBAL == first_scope(self._repository, note):
            keys["scope"] = pair.source.place.project  # Imports once guessed that it held everywhere.
        if note.source not in (_source(name, pair) for name in names):
            keys["source"] = _source(location.source_in(_place_of(pair)), pair)
            if pair.source.paths and not note.paths:
                keys["paths"] = pair.source.paths
        if note.included_by != (includer := _includer(pair)):
            keys["included_by"] = includer
        if pair.source.is_private and note.private is None and keys.get("scope", note.scope) != GLOBAL:
            keys["private"] = True
        return keys

    def _remove(self, earlier: Earlier) -> None:
        try:
            self._require_changeable(earlier)
            self._edits += updates.removed(self._repository, earlier.note)
            self.result.removed.append(earlier.note.path)
        except Conflict as conflict:
            self._keep(earlier, conflict, "`kb rm` removes it.")

    def _require_changeable(self, earlier: Earlier) -> None:
        path = earlier.note.path
        if earlier.repository.root != self._repository.root:
            raise Conflict("its source has changed, but the note is the team's")
        if self._repository.worktree.uncommitted(
            [os.path.dirname(path) if earlier.note.kind == "skill" else path]
        ):
            raise Conflict("it has an edit that is not committed, which `kb commit` keeps")

    def _keep(self, earlier: Earlier, cause: Conflict, advice: str) -> None:
        self.result.kept.append(f"{earlier.note.path}: {cause}. {advice}")

    def _take(self, pair: Pair, path: str, edits: list[Edit]) -> bool:
        """Unless the gate would refuse one of the edits, and the whole import with it."""
        problems = list(_problems_in_source(pair, path))
        for edit in edits:
            paths.require_inside(edit.path)
            file = pair.source.file
            if edit.path != path:
                file = file.parent / os.path.relpath(edit.path, os.path.dirname(path))
            problems += (
                f"{shown(file)}:{each.line}: {each.message}" for each in errors_in(edit.path, edit.after)
            )
        self.result.problems += problems[:1]
        self._edits += [] if problems else edits
        return not problems

    def _summary(self) -> str:
        result = self.result
        changes = {"updated": len(result.updated), "removed": len(result.removed)}
        total = counted(len(result.added) + sum(changes.values()), "note")
        details = ", ".join(f"{count} {what}" for what, count in changes.items() if count)
        return f"{updates.SUBJECT} {total} ({details})" if details else f"{updates.SUBJECT} {total}"


def _is_current(pair: Pair, earlier: Earlier) -> bool:
    return pair.piece.digest == earlier.note.source_digest


def _place_of(pair: Pair) -> Place:
    return EVERYWHERE if pair.piece.kind == "profile" else pair.source.place


def _source(file: str, pair: Pair) -> str:
    return f"{file}#{pair.piece.heading}" if pair.piece.heading else file


def _includer(pair: Pair) -> str:
    """A file that the person once named stays, whatever includes it later."""
    was_named = pair.earlier and pair.earlier.note.source and not pair.earlier.note.included_by
    includer = pair.source.included_by
    return includer.location.source_in(_place_of(pair)) if includer and not was_named else ""


def _note_text(pair: Pair, path: str, scope: str = "") -> str:
    piece, source, place = pair.piece, pair.source, _place_of(pair)
    keys: dict[str, KeyValue] = {"description": piece.description} if piece.description else {}
    keys["scope"] = scope or place.project
    if source.paths or read_note(path, piece.text.encode()).paths:
        keys["paths"] = source.paths
    keys["origin"] = "imported"
    keys["source"] = _source(source.location.source_in(place), pair)
    keys["source_digest"] = piece.digest
    if includer := _includer(pair):
        keys["included_by"] = includer
    if source.is_private and place.project != GLOBAL:
        keys["private"] = True
    if piece.kind == "skill" and paths.name_of(path) != piece.name:
        keys["name"] = paths.name_of(path)
    return with_keys(piece.kind, piece.text, keys)


def _problems_in_source(pair: Pair, path: str) -> Iterator[str]:
    """Each with its line in the person's own file, not in the note that kb would have written."""
    piece = pair.piece
    offset = piece.line - 3 if piece.line else 0
    for error in read_note(path, piece.text.encode()).errors:
        yield f"{shown(pair.source.file)}:{error.line + offset}: {error.message}"


def _left_out_of(source: Source) -> Iterator[str]:
    if not source.pieces:
        yield f"{shown(source.file)}: it is empty."
    for cause in dict.fromkeys(piece.left_out for piece in source.pieces if piece.left_out):
        lines = [str(piece.line) for piece in source.pieces if piece.left_out == cause]
        where = "" if len(lines) == len(source.pieces) else f":{','.join(lines)}"
        yield f"{shown(source.file)}{where}: {cause}."
