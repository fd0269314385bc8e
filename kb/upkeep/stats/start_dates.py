"""Since when each note has said what it says, from main's history."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from kb.base.clock import timestamp
from kb.base.layout import GLOBAL
from kb.index.index import Indexed
from kb.notes.note import read_note
from kb.store.git import history
from kb.store.git.commits import message
from kb.store.git.history import Commit, FileChange
from kb.store.repository import Repository
from kb.text.comparison import equal
from kb.upkeep.tidy import AUTHOR as TIDY

_COMMITS_A_CALL = 500


@dataclass(slots=True)
class Start:
    paths: list[str]
    """The note's own, then those that it had before and those of the notes that were merged into it."""
    at: str = ""
    runs: list[str] = field(default_factory=list)
    """Those that its candidate cited."""


def starts_of(repository: Repository, notes: Sequence[Indexed], log: Sequence[Commit]) -> list[Start]:
    """One for each note. `log` is main's commits, newest first and without their files."""
    found = {note.path: Start([note.path]) for note in notes}
    unexplained = {path: [start] for path, start in found.items()}
    named = _named_by_subject(notes, log)
    # Comparing two trees takes time for every file in a folder, so only the other commits are compared.
    others = [commit.id for commit in log if commit.id not in named]
    places = {name: at for at, name in enumerate(others)}
    files: dict[str, list[FileChange]] = {}
    for commit in log:
        if not unexplained:
            break
        if (path := named.get(commit.id)) and len(found[path].paths) == 1:
            _start_at(unexplained.pop(path, []), commit)
            continue
        if commit.id not in files:
            at = places.get(commit.id)
            batch = [commit.id] if at is None else others[at : at + _COMMITS_A_CALL]
            compared = history.commits(repository.root, "--no-walk=unsorted", *batch, "--")
            files |= {each.id: each.files for each in compared}
        _follow(repository, commit, files[commit.id], unexplained)
    for path, start in found.items():
        start.at = start.at or _saved_at(repository, path)
    return list(found.values())


def _named_by_subject(notes: Sequence[Indexed], log: Sequence[Commit]) -> dict[str, str]:
    """The acceptances whose subject and project fit exactly one note, and that note's path."""
    paths, commits = defaultdict(list), defaultdict(list)
    for note in notes:
        paths[message(f"Learn: {note.description}"), note.scope].append(note.path)
    for commit in log:
        if commit.subject.startswith("Learn: ") and commit.trailer("Candidate"):
            commits[commit.subject, commit.trailer("Project") or GLOBAL].append(commit.id)
    return {ids[0]: paths[key][0] for key, ids in commits.items() if len(ids) == len(paths[key]) == 1}


def _follow(
    repository: Repository, commit: Commit, files: list[FileChange], unexplained: dict[str, list[Start]]
) -> None:
    """Take each note that the commit wrote one step back, or end its search here."""
    removed = [file for file in files if not file.after]
    moved_from = {file.before: file.path for file in removed}
    for file in files:
        if not file.after or not (waiting := unexplained.pop(file.path, None)):
            continue
        if commit.author == TIDY:
            earlier = [file.path, *(each.path for each in removed)]
        elif not file.before:
            earlier = [moved_from[file.after]] if file.after in moved_from else []
        else:
            earlier = [file.path] if _says_the_same(repository, file) else []
        if not earlier:
            _start_at(waiting, commit)
        for path in earlier:
            unexplained.setdefault(path, []).extend(waiting)
            for start in waiting:
                if path not in start.paths:
                    start.paths.append(path)


def _start_at(waiting: list[Start], commit: Commit) -> None:
    """Of notes that were merged, the oldest counts."""
    for start in waiting:
        start.at = min(start.at or commit.at, commit.at)
        start.runs += commit.trailers("Run")


def _says_the_same(repository: Repository, file: FileChange) -> bool:
    old, new = (
        read_note(file.path, repository.objects.read(blob)).body for blob in (file.before, file.after)
    )
    return old == new or equal(old, new)


def _saved_at(repository: Repository, path: str) -> str:
    """For a note that is not committed, and which agents get all the same."""
    try:
        return timestamp(datetime.fromtimestamp((repository.root / path).stat().st_mtime, UTC))
    except OSError:
        return timestamp(datetime.now(UTC))
