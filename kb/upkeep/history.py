"""`kb log`, `kb why` and `kb diff`: what was learned, and where a note came from."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from kb.base.errors import KbError, NotFound
from kb.base.git import git_bytes, try_git
from kb.base.layout import KINDS, Kind
from kb.base.place import Place
from kb.candidates.evidence import Evidence
from kb.candidates.queue import Queue
from kb.candidates.squashes import with_lost_trailers
from kb.candidates.statuses import AGENT_SHELL
from kb.notes import paths
from kb.notes.change import Edit
from kb.notes.note import read_note
from kb.store.git import history
from kb.store.git.history import Commit, FileChange
from kb.store.repository import Repository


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


def log(repositories: list[Repository], selection: Selection, limit: int | None) -> list[Entry]:
    """Newest first."""
    found = []
    for repository in repositories:
        with closing(selected(repository, selection)) as commits:
            found += [entry_of(repository, commit) for commit in islice(commits, limit)]
    return sorted(found, key=lambda entry: entry.at, reverse=True)[:limit]


def selected(repository: Repository, selection: Selection) -> Generator[Commit, None, None]:
    root = repository.root
    span = []
    if selection.since:
        span.append(f"--max-age={history.seconds_at(root, selection.since)}")
    if selection.until:
        span.append(f"--min-age={history.seconds_at(root, selection.until, end_of_day=True)}")
    within = ["--", selection.path] if selection.path else ["--"]
    in_session = _runs_of(repository, selection.session) if selection.session else set()
    with closing(history.commits(root, "--no-merges", *span, repository.main_tip(), *within)) as commits:
        for commit in with_lost_trailers(repository, commits):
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


def entry_of(repository: Repository, commit: Commit) -> Entry:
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
    )


def entry_with_edits(repositories: list[Repository], name: str) -> tuple[Entry, list[Edit]]:
    """One commit's entry, and each of its files before and after."""
    for repository in repositories:
        if commit := history.one_commit(repository.root, name):
            entry = entry_of(repository, commit)
            return entry, [_edit_of(repository, file) for file in commit.files if file.path in entry.paths]
    raise NotFound(f"There is no commit {name!r}. `kb log` lists them.")


def _edit_of(repository: Repository, file: FileChange) -> Edit:
    before = repository.objects.read(file.before) if file.before else None
    after = repository.objects.read(file.after) if file.after else None
    return Edit(file.path, before, after)


def why(queue: Queue, repository: Repository, path: str) -> list[Origin]:
    """Oldest first."""
    origins = []
    for commit in reversed(list(life_of(repository, path))):
        entry = entry_of(repository, commit)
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
                    if source := _moved_from(whole, added):
                        start, path = commit.parents[0], source
                    break


def _moved_from(commit: Commit, added: FileChange) -> str | None:
    removed = [file for file in commit.files if not file.after and paths.kind_of(file.path)]
    name = paths.name_of(added.path)
    return next(
        (file.path for file in removed if file.before == added.after or paths.name_of(file.path) == name),
        None,
    )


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
