"""Takes a squashed commit apart again, so that each lesson has its own message and its own files."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache

from kb.base.errors import Invalid
from kb.candidates.branch import CandidatesBranch
from kb.candidates.record import Candidate
from kb.notes import paths
from kb.notes.note import read_note
from kb.store.git.history import Commit, FileChange
from kb.store.repository import Repository

_SQUASHED = "squashed_acceptances"


def remember_squash(repository: Repository, candidate: Candidate, commit: Commit) -> None:
    """Keeps the trailers that a forge or a rebase dropped."""
    lost = repository.state.get(_SQUASHED, {})
    known = lost.get(commit.id, "")
    if candidate.id not in commit.trailers("Candidate") and f"Candidate: {candidate.id}" not in known:
        trailers = "\n".join(f"{key}: {value}" for key, value in candidate.trailers)
        block = f"{known}\n\nLearn: {candidate.title}\n\n{trailers}"
        repository.state.put(_SQUASHED, lost | {commit.id: block.strip()})


def with_lost_trailers(repository: Repository, commits: Iterator[Commit]) -> Iterator[Commit]:
    """The commits with the trailers that this machine knows, and a squashed one once for each of its lessons."""
    lost, branch = repository.state.get(_SQUASHED, {}), CandidatesBranch(repository)
    listed = cache(lambda: {stored.id: stored for stored in branch.listing()})

    def record_of(name: str) -> Candidate | None:
        with suppress(Invalid, KeyError):
            return branch.read(listed()[name])
        return None

    for commit in commits:
        if commit.id in lost:
            commit = replace(commit, message=f"{commit.message}\n\n{lost[commit.id]}")
        named = commit.trailers("Candidate")
        if len(named) > 1 or (named and len(commit.files) > 1):
            yield from _parts(repository, commit, record_of)
        else:
            yield commit


def _parts(
    repository: Repository, commit: Commit, record_of: Callable[[str], Candidate | None]
) -> Iterator[Commit]:
    """The last lesson first, then what was changed by hand."""
    messages = commit.messages()
    records = {name: record for name in messages if (record := record_of(name)) and record.path}
    files: dict[str, list[FileChange]] = {}
    for name, message in messages.items():
        if record := records.get(name):
            files[name] = [file for file in commit.files if file.path in (record.path, *record.removes)]
        elif len(messages) > 1:
            files[name] = [file for file in commit.files if _is_described(repository, file, message)]
    claimed = [file.path for own in files.values() for file in own]
    rest = [file for file in commit.files if file.path not in claimed]
    unplaced = [name for name in messages if not files.get(name)]
    if len(unplaced) == 1 and (len(messages) == 1 or len(rest) == 1):
        files[unplaced[0]], rest = rest, []
    for name, message in reversed(messages.items()):
        own = [
            _as_accepted(repository, file, records[name])
            if claimed.count(file.path) > 1 and name in records
            else file
            for file in files.get(name, ())
        ]
        yield replace(commit, message=message if len(messages) > 1 else commit.message, files=own)
    if rest:
        yield replace(commit, message=commit.subject, files=rest)


def _is_described(repository: Repository, file: FileChange, message: str) -> bool:
    """For a teammate's lesson, which has no record here: its subject is the note's description, or its path."""
    about = message.partition("\n")[0].partition(": ")[2].rstrip("…")
    if not about or not paths.kind_of(file.path):
        return False
    described = (
        read_note(file.path, repository.objects.read(file.after)).description if file.after else file.path
    )
    return described.startswith(about)


def _as_accepted(repository: Repository, file: FileChange, record: Candidate) -> FileChange:
    """One lesson's step, where the squash joined several on one file."""
    if file.path != record.path or (record.base and not repository.objects.has(record.base)):
        return file
    after = repository.objects.write_blob(record.content.encode()) if record.content else ""
    return replace(file, before=record.base, after=after)
