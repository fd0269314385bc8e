"""`kb log`, `kb why` and `kb diff`: what was learned, and where a note came from."""

import heapq
import re
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from kb.base.display import counted
from kb.base.errors import KbError, NotFound
from kb.base.git import git_bytes, try_git
from kb.base.layout import KINDS, Kind
from kb.base.place import Place
from kb.candidates.evidence import Evidence
from kb.candidates.queue import Queue
from kb.candidates.settlement import undone_by
from kb.candidates.squashes import with_lost_trailers
from kb.candidates.statuses import AGENT_SHELL
from kb.notes import paths
from kb.notes.change import Edit
from kb.notes.note import read_note
from kb.store.git import history
from kb.store.git.history import Commit, FileChange
from kb.store.repository import Repository
from kb.upkeep.merge_choices import with_merge_choices


@dataclass(frozen=True)
class Entry:
    """One commit that changed notes."""

    commit: str
    at: str
    subject: str
    author: str
    committer: str
    """For an acceptance, who accepted."""
    paths: list[str]
    candidate: str
    """Empty for an edit by hand, an import or a revert."""
    runs: list[str]
    session: str
    review: str
    automatic: bool
    reverts: str
    repository: Path
    agent_shell: str = ""
    """The agent from whose shell it was accepted, where the environment showed one."""
    reverted_by: str = ""
    """For an acceptance that no longer stands, the commit that took it back."""
    moves: dict[str, str] = field(default_factory=dict)
    """The new path of each file that it renamed."""

    @property
    def files_in_words(self) -> str:
        files = [f"{old} renamed to {new}" for old, new in self.moves.items()]
        files += [path for path in self.paths if path not in (*self.moves, *self.moves.values())]
        return f"{files[0]} and {counted(len(files) - 1, 'other file')}" if files[1:] else "".join(files)


@dataclass(frozen=True)
class Origin:
    """One step in a note's life. An acceptance has its reason and quotes while this machine has the record."""

    entry: Entry
    why: str = ""
    evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True)
class Selection:
    run: str | None = None
    session: str | None = None
    place: Place | None = None
    kind: Kind | None = None
    since: str | None = None
    until: str | None = None
    path: str | None = None


class Reverts:
    """The reverts on main that have not been reverted themselves. `since` spares looking at older commits."""

    def __init__(self, repository: Repository, since: Commit | None = None) -> None:
        self._root = repository.root
        self._of_candidate: dict[str, list[Commit]] = {}
        span = (repository.main_tip(), *([f"^{since.id}"] if since else []), "--")
        void: set[str] = set()
        for revert in history.commits(self._root, "-i", "--grep=reverts", *span, files=False):
            if revert.id not in void:
                void.update(revert.trailers("Reverts"))
                named = (part.trailer("Candidate") for part in undone_by(repository, revert))
                for candidate in revert.trailers("Undoes") or named:
                    self._of_candidate.setdefault(candidate, []).insert(0, revert)

    def of(self, acceptance: Commit) -> str:
        """The first that came after it. It goes by the candidate, because a rebase renames commits."""
        for revert in self._of_candidate.get(acceptance.trailer("Candidate"), ()):
            is_named = acceptance.id in revert.trailers("Reverts")
            if is_named or history.is_ancestor(self._root, acceptance.id, revert.id):
                return revert.id
        return ""


def log(repositories: list[Repository], selection: Selection, limit: int | None) -> list[Entry]:
    """Newest first. Within a repository Git's order holds, whatever each machine's clock said."""
    found = []
    for repository in repositories:
        with closing(selected(repository, selection)) as commits:
            found.append(_entries_of(repository, list(islice(commits, limit))))
    return list(heapq.merge(*found, key=lambda entry: entry.at, reverse=True))[:limit]


def selected(repository: Repository, selection: Selection) -> Generator[Commit, None, None]:
    root = repository.root
    span = []
    if selection.since:
        span.append(f"--max-age={history.seconds_at(root, selection.since)}")
    if selection.until:
        span.append(f"--min-age={history.seconds_at(root, selection.until, end_of_day=True)}")
    within = ["--", selection.path] if selection.path else ["--"]
    in_session = _runs_of(repository, selection.session) if selection.session else set()
    with closing(history.commits(root, *span, repository.main_tip(), *within)) as commits:
        for commit in with_lost_trailers(repository, with_merge_choices(repository, commits)):
            kinds = {KINDS.get(file.path.partition("/")[0]) for file in commit.files} - {None}
            runs = commit.trailers("Run")
            if not kinds or (selection.kind and selection.kind not in kinds):
                continue
            if selection.run and not any(_is_named(run, selection.run) for run in runs):
                continue
            sessions = commit.trailers("Session")
            if selection.session and not (
                in_session.intersection(runs) or any(_is_named(each, selection.session) for each in sessions)
            ):
                continue
            if selection.place is None or _concerns(repository, commit, selection.place):
                yield commit


def _entries_of(repository: Repository, commits: list[Commit]) -> list[Entry]:
    """`commits` are newest first."""
    if not commits:
        return []
    reverts = Reverts(repository, since=commits[-1])
    return [_entry_of(repository, commit, reverts.of(commit)) for commit in commits]


def _entry_of(repository: Repository, commit: Commit, reverted_by: str) -> Entry:
    return Entry(
        commit=commit.id,
        at=commit.at,
        subject=commit.subject,
        author=commit.author,
        committer=commit.committer,
        paths=[file.path for file in commit.files if file.path.partition("/")[0] in KINDS],
        candidate=commit.trailer("Candidate"),
        runs=commit.trailers("Run"),
        session=commit.trailer("Session"),
        review=commit.trailer("Review"),
        automatic=commit.trailer("Accepted") == "automatically",
        reverts=commit.trailer("Reverts"),
        repository=repository.root,
        agent_shell=commit.trailer(AGENT_SHELL),
        reverted_by=reverted_by,
        moves=_moves_in(repository, commit),
    )


def entry_with_edits(repositories: list[Repository], name: str) -> tuple[Entry, list[Edit]]:
    """One commit's entry, and each of its files before and after."""
    for repository in repositories:
        if whole := history.one_commit(repository.root, name):
            commit = next(with_merge_choices(repository, [whole]), whole)
            (entry,) = _entries_of(repository, [commit])
            return entry, [_edit_of(repository, file) for file in _with_moves_joined(commit, entry)]
    raise NotFound(f"There is no commit {name!r}. `kb log` lists them.")


def _with_moves_joined(commit: Commit, entry: Entry) -> list[FileChange]:
    """A renamed file is one change, from its old text to its new."""
    before = {entry.moves[file.path]: file.before for file in commit.files if file.path in entry.moves}
    kept = (file for file in commit.files if file.path in entry.paths and file.path not in entry.moves)
    return [replace(file, before=before.get(file.path, file.before)) for file in kept]


def _edit_of(repository: Repository, file: FileChange) -> Edit:
    before = repository.objects.read(file.before) if file.before else None
    after = repository.objects.read(file.after) if file.after else None
    return Edit(file.path, before, after)


def why(queue: Queue, repository: Repository, path: str) -> list[Origin]:
    """Oldest first."""
    origins, life = [], list(life_of(repository, path))
    # A revert would have touched the note, so one that nothing has touched since spares the search for one.
    entries = [_entry_of(repository, life[0], "")] if len(life) == 1 else _entries_of(repository, life)
    for entry in reversed(entries):
        origin = Origin(entry)
        with suppress(KbError):
            record = queue.get(entry.candidate)
            origin = Origin(entry, record.why, record.evidence)
        origins.append(origin)
    return origins


def life_of(repository: Repository, path: str) -> Iterator[Commit]:
    """Newest first, back through moves. Git's --follow would take two short notes for one."""
    start: str | None = repository.main_tip()
    while start:
        commits, start = history.commits(repository.root, "--no-merges", start, "--", path), None
        with closing(commits):
            for commit in commits:
                # Whole, so that each lesson of a squash is told by its own files.
                whole = history.one_commit(repository.root, commit.id) or commit
                parts = with_lost_trailers(repository, iter([whole]))
                yield from (part for part in parts if any(file.path == path for file in part.files))
                added = next((file for file in commit.files if file.path == path and not file.before), None)
                if added and not commit.trailer("Restores"):
                    sources = {new: old for old, new in _moves_in(repository, whole).items()}
                    if path in sources:
                        start, path = commit.parents[0], sources[path]
                    break


def _moves_in(repository: Repository, commit: Commit) -> dict[str, str]:
    """A file that keeps its text or its name has moved, and so has one that Git takes as renamed."""
    removed = [file for file in commit.files if not file.after]
    added = [file for file in commit.files if not file.before]
    if not (removed and added and commit.parents):
        return {}
    by_text = {file.after: file.path for file in added}
    by_name = {paths.name_of(file.path): file.path for file in added if paths.kind_of(file.path)}
    by_git = history.moves(repository.root, commit.parents[0], commit.id)
    sources: dict[str, str] = {}
    for file in removed:
        namesake = by_name.get(paths.name_of(file.path)) if paths.kind_of(file.path) else None
        if new := by_git.get(file.path) or by_text.get(file.before) or namesake:
            sources.setdefault(new, file.path)
    return {old: new for new, old in sources.items()}


def changes_since(repository: Repository, when: str, path: str | None = None) -> str:
    """What changed in the notes on main, as one patch."""
    root, tip = repository.root, repository.main_tip()
    before = f"--min-age={history.seconds_at(root, when) - 1}"
    start = try_git(root, "rev-list", "-1", "--first-parent", before, tip).stdout.decode().strip()
    start = start or git_bytes(root, "hash-object", "-t", "tree", "--stdin").decode().strip()
    return git_bytes(root, "diff-tree", "-p", start, tip, "--", *([path] if path else KINDS)).decode(
        errors="replace"
    )


def _is_named(name: str, typed: str) -> bool:
    """Only a random id may be cut short, or `session-1` would also name `session-12`."""
    return name == typed or (name.startswith(typed) and re.fullmatch(r"[0-9a-f-]{8,}", typed) is not None)


def _runs_of(repository: Repository, session: str) -> set[str]:
    return {
        run for (run,) in repository.state.db.execute("SELECT id FROM runs WHERE session = ?", (session,))
    }


def _concerns(repository: Repository, commit: Commit, place: Place) -> bool:
    if stated := commit.trailer("Project"):
        return stated in place.names
    files = (file for file in commit.files if paths.kind_of(file.path))
    notes = (read_note(file.path, repository.objects.read(file.after or file.before)) for file in files)
    return any(
        note.applies_in(place.names) and (note.scope == "global") == (not place.names) for note in notes
    )
