"""Pairs what a source holds now with the notes that earlier imports made of it."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from kb.base.errors import Invalid
from kb.base.git import try_git
from kb.base.layout import GLOBAL
from kb.clients.registry import all_clients
from kb.notes.files import load_note
from kb.notes.note import Note, decoded, read_note
from kb.notes.scan import scan
from kb.sharing.importing.locations import ELSEWHERE, EVERYWHERE, Locator
from kb.sharing.importing.pieces import Piece, pieces_of, read_source
from kb.sharing.importing.search import files_in, is_memory_folder
from kb.sharing.importing.sources import Source
from kb.sharing.importing.updates import as_imported
from kb.store.repository import Repository
from kb.text.comparison import are_similar, content_words

_PAST_VERSIONS = 40
_LEAST_OVERLAP = 0.2
_PERSONAL = ("CLAUDE.md", "AGENTS.md", "GEMINI.md", "rules", "skills")


@dataclass(eq=False)
class Earlier:
    repository: Repository
    note: Note

    @property
    def file(self) -> str:
        return self.note.source.partition("#")[0]

    @property
    def heading(self) -> str:
        return self.note.source.partition("#")[2]


@dataclass(eq=False)
class Pair:
    source: Source
    piece: Piece
    earlier: Earlier | None = None
    is_copy: bool = False
    """Another file's note says the same, with the same limits."""


class EarlierNotes:
    def __init__(self, repository: Repository, locator: Locator) -> None:
        self._locator = locator
        notes = (
            Earlier(each, load_note(each.root, path))
            for each in repository.with_teams()
            for path in scan(each.root)
        )
        self._all = [each for each in notes if each.note.source_digest]
        self._by_file: dict[str, list[Earlier]] = defaultdict(list)
        self._by_includer: dict[str, list[Earlier]] = defaultdict(list)
        for each in self._all:
            self._by_file[each.file].append(each)
            self._by_includer[each.note.included_by].append(each)
        self._digests_below = cache(_digests_below)
        self._words = cache(content_words)

    def gone_below(self, path: Path) -> list[Source]:
        """Sources of notes, at or below `path`, that no longer exist. Each is read as an empty file."""
        gone = []
        for name, notes in self._by_file.items():
            for file in self._files_called(name, path):
                location = self._locator.locate(file)
                is_named = name in (location.name, location.source_in(EVERYWHERE))
                # People delete a skill that they moved into kb, and a private file is in one checkout only.
                stays = file.name.lower() == "skill.md" or (location.owner and notes[0].note.private)
                if is_named and not stays:
                    with suppress(Invalid):
                        gone.append(Source(location, self._locator.place_for(location)))
        return gone

    def pair(self, sources: Sequence[Source]) -> tuple[list[Pair], list[Earlier]]:
        """Each piece with its note, if it has one, and the notes whose piece is gone."""
        pairs = [[Pair(source, piece) for piece in source.pieces if not piece.left_out] for source in sources]
        every = [pair for each in pairs for pair in each]
        own = [self._made_of(source) for source in sources]
        included = [self._included_by(source) for source in sources]
        made = list(dict.fromkeys(note for notes in (*own, *included) for note in notes))
        taken: set[Earlier] = set()
        for fit in (_same_text, self._same_heading, self._similar_text):
            for some, notes in zip(pairs, own, strict=True):
                _join(some, notes, fit, taken)
        _join(every, made, _moved, taken)
        for source, some in zip(sources, pairs, strict=True):
            if not all(pair.earlier for pair in some):
                _join(some, self._unclaimed(source), self._likely_the_same, taken)
        gone = [note for note in made if note not in taken]
        self._mark_copies(every, {*taken, *gone})
        return every, gone

    def _naming(self, source: Source, by_file: Mapping[str, list[Earlier]]) -> list[Earlier]:
        """The notes that are listed under this file's name."""
        location, scopes = source.location, (GLOBAL, *source.place.names)
        found = [
            each for each in by_file.get(location.source_in(EVERYWHERE), ()) if each.note.scope in scopes
        ]
        if (owner := location.owner) and source.place.project in (GLOBAL, *owner.names):
            # Every project has a CLAUDE.md, so this name counts only in the project's own notes.
            found += [
                each
                for each in by_file.get(location.name, ())
                if first_scope(each.repository, each.note) in owner.names
            ]
        return found

    def _included_by(self, source: Source) -> list[Earlier]:
        """Its includes' notes, which go unless this import reaches their files."""
        return [] if source.lacks_includes else self._naming(source, self._by_includer)

    def _made_of(self, source: Source) -> list[Earlier]:
        found, scopes = self._naming(source, self._by_file), (GLOBAL, *source.place.names)
        if unnamed := [each for each in self._by_file.get("", ()) if each.note.scope in scopes]:
            present = {piece.digest for piece in source.pieces}
            found += [each for each in unnamed if each.note.source_digest in present]
            others = [each for each in unnamed if each.note.source_digest not in present]
            if outdated := [each for each in others if not self._is_held_nearby(each, source)]:
                past = _past_digests(source)
                found += [each for each in outdated if each.note.source_digest in past]
        return found

    def _unclaimed(self, source: Source) -> list[Earlier]:
        """Notes from before there was `source`, whose text no file has any longer."""
        return [
            each
            for each in self._by_file.get("", ())
            if (each.note.scope in (source.place.names or (GLOBAL,)) or each.note.kind == "profile")
            and not self._is_held_nearby(each, source)
        ]

    def _is_held_nearby(self, earlier: Earlier, source: Source) -> bool:
        owner = source.location.owner
        if owner and owner.checkout:
            nearby = [owner.checkout]
        elif is_memory_folder(source.file.parent):
            nearby = list(source.file.parent.parent.parent.glob("*/memory"))
        else:
            nearby = [client.folder() / name for client in all_clients() for name in _PERSONAL]
            nearby += [source.file.parent] if source.file.parent != Path.home() else []
        return any(earlier.note.source_digest in self._digests_below(path) for path in nearby)

    def _same_heading(self, pair: Pair, earlier: Earlier) -> float:
        if not earlier.file:
            return self._same_name(pair, earlier)
        return 1 + self._overlap(pair, earlier) if earlier.heading == pair.piece.heading else 0

    def _same_name(self, pair: Pair, earlier: Earlier) -> float:
        """Apart from the number that a name gets when it is taken."""
        is_named = re.fullmatch(rf"{re.escape(pair.piece.name)}(-\d+)?", earlier.note.name)
        return 1 + self._overlap(pair, earlier) if is_named else 0

    def _likely_the_same(self, pair: Pair, earlier: Earlier) -> float:
        """A name alone, such as Testing, may be another file's too."""
        fit = self._same_name(pair, earlier)
        return fit if fit and self._overlap(pair, earlier) >= _LEAST_OVERLAP else 0

    def _similar_text(self, pair: Pair, earlier: Earlier) -> float:
        is_similar = are_similar(self._words(pair.piece.text), self._words(earlier.note.body))
        return self._overlap(pair, earlier) if is_similar else 0

    def _overlap(self, pair: Pair, earlier: Earlier) -> float:
        new, old = self._words(pair.piece.text), self._words(earlier.note.body)
        return len(new & old) / (len(new | old) or 1)

    def _mark_copies(self, pairs: list[Pair], changing: set[Earlier]) -> None:
        held = {(e.note.source_digest, e.note.scope, e.note.paths) for e in self._all if e not in changing}
        for pair in sorted(pairs, key=lambda pair: (not pair.earlier, bool(pair.source.paths))):
            digest, place, limit = pair.piece.digest, pair.source.place, pair.source.paths
            wider = ((digest, scope, paths) for scope in (GLOBAL, *place.names) for paths in ((), limit))
            pair.is_copy = not pair.earlier and not held.isdisjoint(wider)
            held.add((digest, place.project, limit))

    def _files_called(self, name: str, path: Path) -> Iterator[Path]:
        """Where below `path` a file of this name could have been, and is not now."""
        name = name.replace("%23", "#")
        if name.startswith(ELSEWHERE):
            base = os.path.basename(name.rpartition(" (")[0])
            files = {path, path / base}
        elif name.startswith("~/"):
            files = {Path.home() / name[2:]}
        else:
            files = {folder / name.rpartition(":")[2] for folder in (path, *path.parents)} if name else set()
        return (file for file in files if file.is_relative_to(path) and not os.path.lexists(file))


def _join(
    pairs: list[Pair], notes: list[Earlier], fit: Callable[[Pair, Earlier], float], taken: set[Earlier]
) -> None:
    """Gives pieces without a note the free one that fits best. A fit of 0 is none."""
    free = [note for note in notes if note not in taken]
    fits = ((fit(pair, note), pair, note) for pair in pairs if not pair.earlier for note in free)
    for _, pair, note in sorted((each for each in fits if each[0]), key=lambda each: -each[0]):
        if not pair.earlier and note not in taken:
            pair.earlier = note
            taken.add(note)


def _same_text(pair: Pair, earlier: Earlier) -> float:
    return pair.piece.digest == earlier.note.source_digest


def _moved(pair: Pair, earlier: Earlier) -> float:
    return _same_text(pair, earlier) and earlier.note.applies_in(pair.source.place.names)


def first_scope(repository: Repository, note: Note) -> str:
    """The person may have made a project's note global since."""
    if note.scope == GLOBAL and (first := as_imported(repository, note.path)):
        return read_note(note.path, first).scope
    return note.scope


def _digests_below(folder: Path) -> set[str]:
    digests: set[str] = set()
    for file in files_in(folder):
        with suppress(Invalid, OSError):
            digests.update(piece.digest for piece in pieces_of(file, read_source(file)))
    return digests


def _past_digests(source: Source) -> set[str]:
    """Of what the file held in its project's latest commits."""
    file, digests = source.file, set[str]()
    if source.location.owner and file.is_file() and file.name.lower() != "skill.md":
        log = try_git(file.parent, "log", f"-{_PAST_VERSIONS}", "--format=%H", "--", file.name)
        for commit in log.stdout.decode().split():
            content = try_git(file.parent, "cat-file", "blob", f"{commit}:./{file.name}").stdout
            with suppress(Invalid):
                digests.update(piece.digest for piece in pieces_of(file, decoded(content)))
    return digests
