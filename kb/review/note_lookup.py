"""The notes that a model may look at during one review."""

from collections.abc import Sequence

from kb.base.errors import Invalid
from kb.base.layout import GLOBAL
from kb.index.index import Indexed
from kb.index.refresh import consult
from kb.notes import paths
from kb.notes.files import load_note
from kb.notes.note import Note
from kb.runs.run import Run
from kb.store.repository import Repository


class NoteLookup:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._has_searched = False
        """Only the first search brings the index up to date."""

    def search(self, query: str, project: str, limit: int = 8) -> list[Indexed]:
        return self._search_each([query], project, limit)[0]

    def _search_each(self, queries: Sequence[str], project: str, limit: int) -> list[list[Indexed]]:
        place = self._repository.projects.named(project or GLOBAL)
        is_first, self._has_searched = not self._has_searched, True
        return consult(
            self._repository.home,
            lambda indexes: [
                [note for index in indexes for note in index.search(query, place, limit)][:limit]
                for query in queries
            ],
            refreshed=is_first,
        )

    def related(self, runs: Sequence[Run], limit: int = 8) -> list[Indexed]:
        """The best match of each of one project's runs, then the second best of each, and so on."""
        found = self._search_each([run.request for run in runs], runs[0].project, limit)
        ranked = (notes[rank] for rank in range(limit) for notes in found if rank < len(notes))
        return list({note.path: note for note in ranked}.values())[:limit]

    def read(self, path: str, project: str | None = None) -> Note | None:
        """None for a note that is missing or withheld or, given a `project`, that does not apply there."""
        names = self._repository.projects.named(project or GLOBAL).names
        try:
            paths.require_note(path)
            keepers = (
                self._repository.keeper_of(() if path.startswith("profile/") else names),
                self._repository,
            )
            note = next(
                (load_note(each.root, path) for each in keepers if each.worktree.file(path).is_file()), None
            )
        except Invalid:
            return None
        if note is None or note.errors or (project is not None and not note.applies_in(names)):
            return None
        return note
