"""A removal that `kb tidy` proposed can be accepted only while its cause lasts."""

from pathlib import Path

from kb.candidates.record import Candidate
from kb.index.links import name_key
from kb.notes import paths
from kb.notes.files import load_note
from kb.notes.staleness import Catalog, why_stale
from kb.store.repository import Repository

STALE_IN = "stale_in"
"""A key of the record: the checkout in which the note was stale, or `anywhere` for one that needs none."""
SUPERSEDED_BY = "superseded_by"
"""A key of the record: the note that took its place, by its absolute path if another repository has it."""
CONTRADICTED_BY = "contradicted_by"
"""A key of the record: the blob and the path of the newer note that it contradicts."""
ANYWHERE = "anywhere"


def why_groundless(candidate: Candidate, repository: Repository, catalog: Catalog | None) -> str | None:
    """`repository` holds the candidate's target."""
    blob, _, path = str(candidate.other_keys.get(CONTRADICTED_BY, "")).partition(" ")
    if path and not (paths.kind_of(path) and repository.worktree.holds(path, blob)):
        return f"{path}, which it contradicted, has changed"
    if candidate.action != "delete":
        return None
    if where := str(candidate.other_keys.get(STALE_IN, "")):
        note = load_note(repository.root, candidate.path)
        if not why_stale(note.depends_on, note.expires, None if where == ANYWHERE else Path(where), catalog):
            return f"{candidate.path} is no longer stale"
    if newer := str(candidate.other_keys.get(SUPERSEDED_BY, "")):
        named = _superseded_by(repository.root / newer)
        if name_key(candidate.path) not in map(name_key, named):
            return f"{newer} no longer supersedes {candidate.path}"
    return None


def _superseded_by(file: Path) -> tuple[str, ...]:
    root = next((folder for folder in file.parents if (folder / ".git").exists()), None)
    if root is None or not paths.kind_of(path := file.relative_to(root).as_posix()):
        return ()
    note = load_note(root, path)
    return () if note.errors else note.supersedes
