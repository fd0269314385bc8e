"""The `candidates` branch: its files are the state, and its history is disposable."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kb.base.errors import Invalid
from kb.base.git import git
from kb.candidates.record import STATUS_IN, Candidate, Folder, read_record, write_record
from kb.store.git import shredder
from kb.store.git.objects import REGULAR, Entry
from kb.store.repository import CANDIDATES, Repository


class Stored(NamedTuple):
    """Where a record is."""

    folder: Folder
    name: str
    blob: str

    @property
    def id(self) -> str:
        return self.name.removesuffix(".md")


class Step(NamedTuple):
    """One commit. Its subject names only the id, so that no text of a lesson is outside the record."""

    verb: str
    candidate: Candidate
    folder: Folder | None
    """Where the record is afterwards; None removes it."""


# A blob never changes, so a process that lists the queue again and again parses each record once.
_parsed: dict[tuple[Path, Stored], Candidate] = {}
_MOST_PARSED, _LARGEST_PARSED = 5000, 16 * 1024


class CandidatesBranch:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository

    def listing(self, *folders: Folder) -> list[Stored]:
        tip = self.repository.branches.tip(CANDIDATES)
        return [
            Stored(folder, name, blob)
            for folder in (folders or STATUS_IN)
            for name, blob in (self.repository.objects.files_in(tip, folder).items() if tip else ())
            if name.endswith(".md")
        ]

    def read(self, stored: Stored) -> Candidate:
        key = (self.repository.root, stored)
        if (candidate := _parsed.get(key)) is None:
            content = self.repository.objects.read(stored.blob)
            candidate = read_record(stored.folder, stored.name, content, self.repository.root)
            if len(_parsed) >= _MOST_PARSED:
                _parsed.clear()
            if len(content) <= _LARGEST_PARSED:
                _parsed[key] = candidate
        return candidate

    def records(self, folder: Folder, holding: bytes = b"") -> Iterator[Candidate]:
        """Those that can be read, and whose file has `holding` in it; `damaged` names the others."""
        for stored in self.listing(folder):
            if not holding or holding in self.repository.objects.read(stored.blob):
                with suppress(Invalid):
                    yield self.read(stored)

    def damaged(self) -> dict[Stored, str]:
        found = {}
        for stored in self.listing("pending", "possible"):
            try:
                self.read(stored)
            except Invalid as error:
                found[stored] = str(error)
        return found

    def write(self, steps: Sequence[Step]) -> None:
        """All the steps or none. Hold the lock."""
        if not steps:
            return
        repository, objects = self.repository, self.repository.objects
        old = repository.branches.tip(CANDIDATES)
        tip = old or self._fork_point()
        for verb, candidate, folder in steps:
            changes: dict[str, Entry | None] = {f"{name}/{candidate.id}.md": None for name in STATUS_IN}
            if folder:
                changes[f"{folder}/{candidate.id}.md"] = (
                    REGULAR,
                    objects.write_blob(write_record(candidate)),
                )
            tip = self._commit(tip, changes, f"{verb} {candidate.id}")
        repository.branches.advance(CANDIDATES, old, tip, "kb")

    def rebuild(
        self,
        subject: str,
        keep: Callable[[Stored], bool],
        rewritten: Mapping[Stored, Candidate] | None = None,
    ) -> None:
        """Replace the history by one commit of the kept records, and shred the rest. Hold the lock."""
        repository = self.repository
        old = repository.branches.tip(CANDIDATES)
        if old is None:
            return
        files = {
            f"{stored.folder}/{stored.name}": (REGULAR, stored.blob)
            for stored in self.listing()
            if keep(stored)
        }
        for stored, candidate in (rewritten or {}).items():
            files[f"{stored.folder}/{stored.name}"] = (
                REGULAR,
                repository.objects.write_blob(write_record(candidate)),
            )
        _parsed.clear()
        shredder.discard_history_later(repository, CANDIDATES)
        repository.branches.advance(CANDIDATES, old, self._commit(self._fork_point(), files, subject), "kb")
        shredder.shred(repository, CANDIDATES)

    def _commit(self, parent: str, changes: Mapping[str, Entry | None], subject: str) -> str:
        objects, person = self.repository.objects, self.repository.person
        return objects.write_commit(
            objects.write_tree(objects.tree_of(parent), changes), parent, person, person, subject
        )

    def _fork_point(self) -> str:
        """Main's first commit, so that this branch never keeps alive a note that main's history drops."""
        tip = self.repository.main_tip()
        return git(self.repository.root, "rev-list", "--first-parent", "--max-parents=0", tip)
