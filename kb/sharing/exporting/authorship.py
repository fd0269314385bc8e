"""Tells the lessons that this person's repositories exported from those of teammates, which must stay."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from kb.base.git import git, git_list
from kb.notes import paths
from kb.notes.note import Note, read_note
from kb.sharing.exporting import wording
from kb.sharing.exports import Mark
from kb.store.git import history
from kb.store.git.worktree import blob_id
from kb.store.repository import Repository

_WRITTEN = "exported_marks"


class Authorship:
    """A lesson is ours if a repository here has had that version of its note. A newer one is a teammate's."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._ours = {Mark(*pair) for pair in repository.state.get(_WRITTEN, [])}
        self._asked: set[Mark] = set()

    @cached_property
    def _origins(self) -> dict[Path, list[str]]:
        """A repository is known by its first commit, which all its clones share. A merge may have joined two."""
        return {
            each.root: [
                commit[:4]
                for commit in git(
                    each.root, "rev-list", "--max-parents=0", "--reverse", each.main_tip()
                ).split()
            ]
            for each in self._repository.with_teams()
        }

    def mark_for(self, root: Path, note: Note) -> Mark:
        name = hashlib.sha256(note.path.encode(errors="replace")).hexdigest()[:6]
        mark = Mark(self._origins[root][0] + name, blob_id((root / note.path).read_bytes())[:7])
        self._ours.add(mark)
        return mark

    def ours_among(self, marks: Iterable[Mark]) -> set[Mark]:
        given = set(marks)
        unknown = sorted(given - self._ours - self._asked)
        self._asked.update(unknown)
        for root, origins in self._origins.items() if unknown else ():
            if asked := [mark for mark in unknown if mark.note[:4] in origins]:
                versions = "".join(f"{mark.version}\n" for mark in asked).encode()
                answers = git(root, "cat-file", "--batch-check", stdin=versions).splitlines()
                self._ours.update(
                    mark for mark, said in zip(asked, answers, strict=True) if "missing" not in said
                )
        return given & self._ours

    def remember(self, marks: Iterable[Mark]) -> None:
        """Git never has a version that was exported uncommitted, and forgets one that was purged."""
        state = self._repository.state
        state.put(_WRITTEN, sorted({*(Mark(*pair) for pair in state.get(_WRITTEN, [])), *marks}))

    def others_part(self, unmarked: str, notes: Iterable[Note]) -> str:
        """What is left of a block without marks, less every version of our own notes."""
        rest = f"\n{unmarked}\n"
        for text in sorted({*map(wording.as_released, notes), *self._former_texts}, key=len, reverse=True):
            rest = rest.replace(f"\n{text}\n\n", "\n").replace(f"\n{text}\n", "\n")
        return rest.strip()

    def files_ever_in(self, skill: str) -> set[str]:
        """From the skill's folder. Any other file beside an exported copy is somebody's own."""
        folder = f"skills/{skill}/"
        return {
            path.removeprefix(folder)
            for each in self._repository.with_teams()
            for path in git_list(
                each.root,
                "log",
                "-z",
                "--format=",
                "--name-only",
                "--no-renames",
                each.main_tip(),
                "--",
                folder,
            )
        }

    @cached_property
    def _former_texts(self) -> set[str]:
        return {
            wording.as_released(note) for each in self._repository.with_teams() for note in _replaced(each)
        }


def _replaced(repository: Repository) -> Iterator[Note]:
    for commit in history.commits(repository.root, "--diff-filter=DM", repository.main_tip(), "--"):
        for file in commit.files:
            if file.before and paths.kind_of(file.path):
                yield read_note(file.path, repository.objects.read(file.before))
