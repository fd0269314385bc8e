"""The notes of one repository that `kb tidy` may touch, and what it needs to know of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import combinations
from pathlib import Path
from posixpath import dirname
from typing import NamedTuple

from kb.base.git import git_list
from kb.base.layout import GLOBAL, KINDS
from kb.base.place import Place
from kb.candidates.branch import CandidatesBranch
from kb.candidates.record import Candidate
from kb.index.index import Index, Indexed
from kb.index.links import Graph
from kb.index.withheld import Withheld
from kb.notes.files import load_note
from kb.store.outbound import Ignored
from kb.upkeep.tidy.duplicates import text_of


class Findings(NamedTuple):
    """What is known of all the repositories."""

    indexes: Sequence[Index]
    withheld: Sequence[Withheld]
    here: Place
    personal: Path
    """The root of the person's own repository."""
    ignored: Ignored


class Inventory:
    def __init__(self, branch: CandidatesBranch, findings: Findings, waiting: Sequence[Candidate]) -> None:
        self.branch, self.findings, self.repository = branch, findings, branch.repository
        self.root = root = branch.repository.root
        self.is_personal = root == findings.personal
        self.index = next(index for index in findings.indexes if index.home.root == root)
        self.graph = Graph(findings.indexes, None)
        self.withheld = {each.path: each for each in findings.withheld if each.root == root}
        self.load = cache(partial(load_note, root))
        self.place_of = cache(self._find_place)

        entries = git_list(root, "ls-tree", "-r", "-z", self.repository.main_tip(), "--", *KINDS)
        self.blobs = {path: about.split()[2] for about, path in (entry.split("\t", 1) for entry in entries)}
        """For each file on main."""
        self._skill_files = defaultdict(list)
        for path in self.blobs:
            if path.startswith("skills/"):
                for folder in folders_above(path):
                    self._skill_files[folder].append(path)

        self.busy = {path for each in waiting for path in (each.path, *each.removes)}
        """Left alone: what the person is editing or has yet to decide, and what a draft has claimed."""
        for path in self.repository.worktree.uncommitted(list(KINDS)):
            self.busy |= {path, *folders_above(path)}

        rejected = list(branch.records("rejected"))
        self._refused = {(each.path, each.base, each.action) for each in rejected}
        self._kept_apart = {
            frozenset(pair) for each in rejected for pair in combinations((each.path, *each.removes), 2)
        }

    def open_notes(self, only: Place | None) -> list[Indexed]:
        """Those that are committed and not busy, without the skills that a person wrote."""
        return [note for note in self.index.select(only, order="path") if self._is_open(note)]

    def comparable(self, notes: Iterable[Indexed]) -> Iterator[Indexed]:
        """Those that are in force, and say all that they say in one file."""
        for note in notes:
            cause = self.withheld[note.path].cause if note.path in self.withheld else None
            # Two wordings of one definition count as a conflict until they are merged.
            is_sound = cause in (None, "duplicate", "overridden") or (cause == "conflict" and note.term)
            if is_sound and text_of(note) and not self.files_beside(note):
                yield note

    def by_scope(self, notes: Iterable[Indexed]) -> Iterable[list[Indexed]]:
        scopes = defaultdict(list)
        for note in notes:
            if note.path not in self.busy:
                scopes[note.scope].append(note)
        return scopes.values()

    def are_free(self, notes: Iterable[Indexed]) -> bool:
        return all(note.path not in self.busy for note in notes)

    def claim(self, notes: Iterable[Indexed]) -> None:
        """Two candidates for one file would make each other obsolete."""
        self.busy.update(note.path for note in notes)

    def was_refused(self, note: Indexed, action: str) -> bool:
        return (note.path, self.blobs[note.path], action) in self._refused

    def were_kept_apart(self, a: Indexed, b: Indexed) -> bool:
        """Whether the person has rejected a merge of the two."""
        return frozenset((a.path, b.path)) in self._kept_apart

    def is_ignored(self, scope: str) -> bool:
        return scope != GLOBAL and any(map(self.findings.ignored.covers, (scope, *folders_above(scope))))

    def files_beside(self, note: Indexed) -> list[str]:
        """A skill's other files."""
        files = self._skill_files[dirname(note.path)] if note.kind == "skill" else []
        return [path for path in files if path != note.path]

    def _is_open(self, note: Indexed) -> bool:
        if note.kind == "skill" and (note.origin != "learned" or dirname(note.path) in self.busy):
            return False
        return note.path in self.blobs and note.path not in self.busy

    def _find_place(self, scope: str) -> Place:
        here = self.findings.here
        return here if scope in here.names else self.repository.projects.named(scope)


def folders_above(path: str) -> Iterator[str]:
    while "/" in (path := dirname(path)):
        yield path
