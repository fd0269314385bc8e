"""Undoes acceptances by new commits. Their `Reverts` trailers keep the lessons from being proposed again."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from kb import gate
from kb.base.display import counted
from kb.base.errors import Conflict, KbError, NotFound
from kb.base.git import git_bytes
from kb.candidates.decisions import require_reason
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate
from kb.candidates.settlement import settle
from kb.candidates.squashes import with_lost_trailers
from kb.notes.change import Approver, Change, Edit
from kb.notes.note_changes import find_note
from kb.store.git import history
from kb.store.git.history import Commit, FileChange
from kb.store.git.merges import merge_text
from kb.store.repository import Repository
from kb.upkeep.history import Reverts, Selection, life_of, selected

Acceptance = tuple[Repository, Commit]
Planned = dict[tuple[Repository, str], bytes | None]
"""What each file will hold after the reverts that are planned so far."""


@dataclass
class Reverted:
    commits: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    """Why each of the others could not be undone."""


def revert_chosen(
    queue: Queue,
    name: str | None,
    run: str | None,
    session: str | None,
    reason: str | None,
    approve: Approver | None,
) -> Reverted:
    """Undo the acceptance that `name` names, or else all that the run or the session taught."""
    if reason:
        require_reason(reason)
    if reason == "sensitive":
        raise KbError("A revert keeps the text in Git and in kb's records. Use `kb rm --sensitive NOTE`.")
    if len([given for given in (name, run, session) if given]) != 1:
        raise KbError("Name one thing to revert: a candidate, a commit, a note, a run or a session.")
    found = named(queue, name) if name else taught_by(queue, Selection(run, session))
    return revert(queue, found, reason, approve)


def named(queue: Queue, name: str) -> list[Acceptance]:
    """The acceptance of a candidate, a commit, or the last one of a note."""
    repositories = queue.repository.with_teams()
    for repository in repositories:
        found = history.one_commit(repository.root, name)
        if found and history.is_ancestor(repository.root, found.id, repository.main_tip()):
            return _revertible(repository, list(with_lost_trailers(repository, iter([found]))), name)
    if name.isalnum():
        for repository in repositories:
            main = history.commits(repository.root, "--no-merges", repository.main_tip(), "--", files=False)
            taken = {
                commit.trailer("Candidate"): commit
                for commit in reversed(list(with_lost_trailers(repository, main)))
                if commit.trailer("Candidate").startswith(name)
            }
            if len(taken) > 1:
                raise KbError(f"{name!r} could be {' or '.join(sorted(taken)[:5])}. Give more of the id.")
            if taken:
                candidate, commit = taken.popitem()
                whole = history.one_commit(repository.root, commit.id) or commit
                parts = with_lost_trailers(repository, iter([whole]))
                return _revertible(
                    repository, [each for each in parts if each.trailer("Candidate") == candidate], name
                )
    try:
        repository, path = find_note(repositories, name)
    except NotFound:
        raise NotFound(
            f"There is no accepted candidate, commit or note {name!r}. `kb log` lists them."
        ) from None
    return _revertible(repository, list(life_of(repository, path)), name)[:1]


def taught_by(queue: Queue, selection: Selection) -> list[Acceptance]:
    found = [
        (repository, commit)
        for repository in queue.repository.with_teams()
        for commit in _not_reverted(repository, list(selected(repository, selection)))
    ]
    if not found:
        source = f"run {selection.run!r}" if selection.run else f"session {selection.session!r}"
        raise NotFound(f"No lesson of {source} stands on main. `kb log` shows each lesson's run.")
    return found


def revert(
    queue: Queue, acceptances: Sequence[Acceptance], reason: str | None, approve: Approver | None
) -> Reverted:
    """Newest first, one commit each, after one question."""
    result, planned = Reverted(), []
    files: Planned = {}
    for repository, commit in acceptances:
        changed = _files_now(repository, commit)
        try:
            edits = _inverse_edits(repository, commit, changed, files)
        except Conflict as conflict:
            result.left.append(str(conflict))
            continue
        files |= {(repository, edit.path): edit.after for edit in edits}
        if edits:
            trailers = (*_naming(commit), ("Reason", reason)) if reason else _naming(commit)
            planned.append((repository, Change(f"Revert {commit.subject}", edits, trailers=trailers)))
    if not planned:
        raise Conflict("\n".join(result.left) or "Those changes are gone already. Nothing was written.")
    whole = Change(
        f"Revert {counted(len(planned), 'lesson')}", tuple(e for _, each in planned for e in each.edits)
    )
    gate.validate(whole)
    gate.ask(whole, approve)
    for repository, change in planned:
        result.commits.append(gate.apply(repository, change, lambda _: True))
        settle(queue.branch_in(repository))
    return result


def take_back(repository: Repository, candidate: Candidate, approve: Approver | None) -> bool:
    """Revert one acceptance without rejecting its lesson. False where main has none of it left to take back."""
    whole = history.one_commit(repository.root, candidate.commit)
    parts = with_lost_trailers(repository, iter([whole] if whole else []))
    commit = next((part for part in parts if part.trailer("Candidate") == candidate.id), None)
    if commit is None:
        raise NotFound(f"Main has no commit that names {candidate.id}. Use `kb rm {candidate.path}`.")
    edits = _inverse_edits(repository, commit, _files_now(repository, commit), {})
    if edits:
        trailers = (*_naming(commit), ("Reopens", candidate.id))
        change = Change(f"Undo {commit.subject}", edits, trailers=trailers, team=candidate.team)
        gate.apply(repository, change, approve)
    return bool(edits)


def _naming(acceptance: Commit) -> tuple[tuple[str, str], ...]:
    return (("Reverts", acceptance.id), ("Undoes", acceptance.trailer("Candidate")))


def _files_now(repository: Repository, commit: Commit) -> list[FileChange]:
    """The commit's files, under the names that they have today."""
    repository.require_main_checked_out()
    moves = history.moves(repository.root, commit.id, repository.main_tip())
    changed = [replace(file, path=moves.get(file.path, file.path)) for file in commit.files]
    repository.worktree.require_committed([file.path for file in changed])
    return changed


def _revertible(repository: Repository, commits: list[Commit], name: str) -> list[Acceptance]:
    if not any(commit.trailer("Candidate") for commit in commits):
        raise KbError(f"{name} did not come from a candidate. Use `kb rm`, `kb edit` or `git revert`.")
    if standing := _not_reverted(repository, commits):
        return [(repository, commit) for commit in standing]
    raise Conflict(f"{name} was reverted already. Nothing was written.")


def _not_reverted(repository: Repository, commits: list[Commit]) -> list[Commit]:
    reverts = Reverts(repository)
    return [commit for commit in commits if commit.trailer("Candidate") and not reverts.of(commit)]


def _inverse_edits(
    repository: Repository, commit: Commit, changed: list[FileChange], planned: Planned
) -> tuple[Edit, ...]:
    return tuple(edit for file in changed if (edit := _inverse_edit(repository, commit, file, planned)))


def _inverse_edit(
    repository: Repository,
    commit: Commit,
    file: FileChange,
    planned: Planned,
) -> Edit | None:
    def content(blob: str) -> bytes | None:
        return (
            git_bytes(repository.root, "cat-file", "--filters", f"--path={file.path}", blob) if blob else None
        )

    key = (repository, file.path)
    present = planned[key] if key in planned else repository.worktree.read(file.path)
    before, after = content(file.before), content(file.after)
    if present == before or (present is None and after is not None):
        return None
    if present is None or (after is not None and present.splitlines() == after.splitlines()):
        return Edit(file.path, present, before, file.was_executable)
    if before is not None and after is not None:
        merged = merge_text(after, {"now": present, "before": before})
        if merged.is_clean:
            return Edit(file.path, present, merged.content)
    raise Conflict(
        f"{file.path} was edited after {commit.id[:7]}, and undoing that commit would lose the edit. "
        f"Use `kb edit {file.path}` or `kb rm {file.path}`."
    )
