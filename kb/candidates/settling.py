"""Main is the authority on what was accepted or reverted. This brings the records into line with it."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher

from kb.base.errors import Conflict, Invalid
from kb.candidates.branch import CandidatesBranch, Step, Stored
from kb.candidates.record import Candidate
from kb.candidates.words import REASONS, Action
from kb.notes import paths
from kb.notes.note import read_note
from kb.store import history, shredding
from kb.store.history import Commit, FileChange
from kb.store.repository import CANDIDATES, Repository

_SETTLED_AT = "candidates_settled_at"
_SQUASHED = "squashed_acceptances"


def settle(branch: CandidatesBranch) -> None:
    """Move the records that an acceptance, a merge, a revert or a crash left behind."""
    repository, state = branch.repository, branch.repository.state
    if state.get(_SETTLED_AT) == repository.branches.tip(repository.main) and not shredding.is_due(
        repository
    ):
        return
    with repository.locked():
        tip, seen = repository.main_tip(), state.get(_SETTLED_AT)
        since = ["--ignore-missing", "--reverse", "--no-merges", tip, *([f"^{seen}"] if seen else []), "--"]
        try:
            branch.write(list(_steps(branch, list(history.commits(repository.root, *since, files=False)))))
        except (Conflict, Invalid):
            return  # The record is being edited in a worktree. It shows as obsolete until a later try.
        state.put(_SETTLED_AT, tip)
        if shredding.is_due(repository):
            shredding.shred(repository, CANDIDATES)


def with_lost_trailers(repository: Repository, commits: Iterator[Commit]) -> Iterator[Commit]:
    """Gives back to a squashed acceptance the trailers that the forge dropped, where this machine knows them."""
    lost = repository.state.get(_SQUASHED, {})
    return (
        replace(each, message=f"{each.message}\n\n{lost[each.id]}") if each.id in lost else each
        for each in commits
    )


def merged_as(repository: Repository, candidate: Candidate, commits: list[Commit]) -> Commit | None:
    """The commit that took a submitted candidate, whatever the forge or a reviewer did to it."""
    for commit in commits:
        if named := commit.trailers("Candidate"):
            if candidate.id in named:
                return commit
            continue
        change = next((file for file in commit.files if file.path == candidate.path), None)
        is_named = candidate.submitted in commit.message or candidate.title[:50] in commit.subject
        if change and (is_named or _goes_the_same_way(repository, candidate, change)):
            return commit
    return None


def _steps(branch: CandidatesBranch, commits: list[Commit]) -> Iterator[Step]:
    repository = branch.repository
    pending = {stored.id: stored for stored in branch.listing("pending", "possible")}
    for commit in commits:
        for name in commit.trailers("Candidate"):
            if name in pending:
                record = _readable(branch, pending.pop(name)) or _rebuilt(repository, name, commit)
                if record:
                    yield _accepted(record, commit)
    if pending and (unnamed := [commit for commit in commits if not commit.trailers("Candidate")]):
        submitted = [
            each for each in branch.records("pending", holding=b"\nsubmitted:") if each.id in pending
        ]
        for candidate in submitted:
            span = (
                "--reverse",
                "--no-merges",
                f"--since={candidate.created}",
                unnamed[-1].id,
                "--",
                candidate.path,
            )
            new = {commit.id for commit in unnamed}
            touching = [commit for commit in history.commits(repository.root, *span) if commit.id in new]
            if taken := merged_as(repository, candidate, touching):
                remember_squash(repository, candidate, taken)
                yield _accepted(candidate, taken)
    for commit in commits:
        for name in commit.trailers("Reverts"):
            yield from _rejected(branch, name, commit)


def remember_squash(repository: Repository, candidate: Candidate, commit: Commit) -> None:
    if not commit.trailers("Candidate"):
        trailers = "\n".join(f"{key}: {value}" for key, value in candidate.trailers)
        repository.state.put(_SQUASHED, repository.state.get(_SQUASHED, {}) | {commit.id: trailers})


def _readable(branch: CandidatesBranch, stored: Stored | None) -> Candidate | None:
    """One record that was damaged by hand must not keep all the others from settling."""
    try:
        return branch.read(stored) if stored else None
    except Invalid:
        return None


def _accepted(candidate: Candidate, commit: Commit) -> Step:
    return Step("Accept", replace(candidate, commit=commit.id, decided=commit.at), "accepted")


def _goes_the_same_way(repository: Repository, candidate: Candidate, change: FileChange) -> bool:
    if candidate.action != "update":
        return (bool(change.before), bool(change.after)) == (
            candidate.action == "delete",
            candidate.action == "create",
        )
    if not (change.before and change.after):
        return False

    def words_in_common(blob: str) -> int:
        words = repository.objects.read(blob).decode(errors="replace").split()
        blocks = SequenceMatcher(None, words, candidate.content.split()).get_matching_blocks()
        return sum(block.size for block in blocks)

    # Someone else's edit of the same note brings in few of the words that the candidate adds.
    missing = len(candidate.content.split()) - words_in_common(change.before)
    gained = words_in_common(change.after) - words_in_common(change.before)
    same_file = repository.objects.read(change.after).split() == candidate.content.encode().split()
    return same_file or 2 * gained > missing > 0


def _rejected(branch: CandidatesBranch, reverted: str, revert: Commit) -> Iterator[Step]:
    """A reverted lesson counts as rejected, so it is not proposed again, on a teammate's machine either."""
    repository = branch.repository
    found = history.one_commit(repository.root, reverted)
    undone = next(with_lost_trailers(repository, iter([found]))) if found else None
    reason = revert.trailer("Reason") if revert.trailer("Reason") in REASONS else "incorrect"
    records: dict[str, Stored] = {stored.id: stored for stored in branch.listing()}
    for name in undone.trailers("Candidate") if undone else ():
        if undone is None or not name.isalnum() or (name in records and records[name].folder == "rejected"):
            continue
        record = _readable(branch, records.get(name)) or _rebuilt(repository, name, undone)
        if record:
            yield Step("Revert", replace(record, reason=reason, decided=revert.at), "rejected")


def _rebuilt(repository: Repository, name: str, commit: Commit) -> Candidate | None:
    file = next((file for file in commit.files if file.after and paths.kind_of(file.path)), None)
    note = read_note(file.path, repository.objects.read(file.after)) if file else None
    if file is None or note is None or note.errors:
        return None
    old = read_note(file.path, repository.objects.read(file.before)).body.splitlines() if file.before else []
    added = "\n".join(line for line in note.body.splitlines() if line not in old) if old else ""
    action: Action = "update" if file.before else "create"
    return Candidate(
        name, note.kind, action, file.path, note.text, base=file.before, lesson=added, commit=commit.id
    )
