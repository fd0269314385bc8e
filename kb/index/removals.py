"""What agents would get once a note is removed, that the person may not expect."""

from pathlib import Path

from kb.base.layout import GLOBAL
from kb.base.place import Place
from kb.index.index import Index, Indexed
from kb.index.refresh import consult
from kb.index.verdicts import Judge
from kb.index.withheld import withheld_in
from kb.notes.staleness import Catalog
from kb.store.repository import Repository


class _Without(Index):
    """An index as it would be without one note."""

    def __init__(self, index: Index, note: Indexed) -> None:
        super().__init__(index.home, index.db, index.team_projects)
        self.is_fresh, self._id = index.is_fresh, note.id

    def applying(self, place: Place | None) -> tuple[str, list[str]]:
        where, values = super().applying(place)
        return f"{where} AND id != {self._id}", values


def consequences(
    repository: Repository, here: Place, catalog: Catalog | None, root: Path, path: str
) -> list[str]:
    """A sentence for each copy that stays, and for each note that this one has been holding back."""

    def told(indexes: list[Index]) -> list[str]:
        holder = next(index for index in indexes if index.home.root == root)
        if (note := holder.get(path)) is None:
            return []
        rest = [_Without(index, note) if index is holder else index for index in indexes]
        before, after = (
            {(each.root, each.path): each.cause for each in withheld_in(state, repository, here, catalog)}
            for state in (indexes, rest)
        )
        name, sentences = Judge(indexes, here).name, {}
        for index in rest:
            for (other_root, other_path), cause in before.items():
                other = index.get(other_path) if other_root == index.home.root else None
                if other and (other_root, other_path) not in after:
                    held = "supersedes" if cause == "superseded" else "holds back"
                    sentences[other] = f"Agents will then get {name(other)}, which this note {held}."
            for copy in index.select(None, "digest = ?", [note.digest], "path"):
                is_given = after.get((copy.root, copy.path)) in (None, "overridden", "not_here")
                if is_given and (GLOBAL in (copy.scope, note.scope) or copy.scope == note.scope):
                    sentences[copy] = f"Agents will still get {name(copy)}, which says the same."
        return list(sentences.values())

    return consult(repository.home, told)
