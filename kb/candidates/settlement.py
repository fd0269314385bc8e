"""Main is the authority on what was accepted or reverted. This brings the records into line with it."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher

from kb.base.errors import Conflict, Invalid
from kb.base.git import git, try_git
from kb.candidates.branch import CandidatesBranch, Step, Stored
from kb.candidates.record import Candidate, Folder
from kb.candidates.squashes import remember_squash, with_lost_trailers
from kb.candidates.statuses import REASONS, Action
from kb.notes import paths
from kb.notes.note import read_note
from kb.store.git import history, shredder
from kb.store.git.history import Commit, FileChange
from kb.store.git.racing_commits import restore_undone
from kb.store.repository import CANDIDATES, Repository

_SETTLED_AT = "candidates_settled_at"
_REOPENED = "reopened_candidates"
_UNDECIDED = ("pending", "possible")


def settle(branch: CandidatesBranch) -> None:
    """Move the records that an acceptance, a merge, a revert, a reset or a crash left behind."""
    repository, state = branch.repository, branch.repository.state
    if state.get(_SETTLED_AT) == repository.branches.tip(repository.main) and not shredder.is_due(repository):
        return
    with repository.locked():
        seen = state.get(_SETTLED_AT)
        try:
            if not seen:
                _take_over_from_origin(repository)
            tip, commits = _commits_since(repository, seen)
            if restore_undone(repository, commits):
                tip, commits = _commits_since(repository, seen)
            if not _continues(repository, seen, tip, commits):
                branch.write(list(_after_rewriting(branch, tip, seen)))
            branch.write(_steps(branch, commits))
        except (Conflict, Invalid):
            return  # Git is busy, or the record is being edited in a worktree. A later command tries again.
        state.put(_SETTLED_AT, tip)
        if shredder.is_due(repository):
            shredder.shred(repository, CANDIDATES)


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


def reopened(candidate: Candidate, acceptance: str) -> Step:
    """The step that makes a decided candidate wait again. `acceptance` is its commit, if it ever had one."""
    undone = f"{candidate.undone} {acceptance}".strip()
    waiting = replace(candidate, commit="", decided="", reason="", submitted="", undone=undone)
    if candidate.offered:
        waiting = replace(waiting, content=candidate.offered, offered="")
    return Step("Reopen", waiting, "pending")


def undone_by(repository: Repository, revert: Commit) -> Iterator[Commit]:
    """The acceptances that a commit reverts."""
    only = revert.trailers("Undoes")
    for name in revert.trailers("Reverts"):
        found = history.one_commit(repository.root, name)
        for part in with_lost_trailers(repository, iter([found] if found else [])):
            if (candidate := part.trailer("Candidate")).isalnum() and (not only or candidate in only):
                yield part


def _take_over_from_origin(repository: Repository) -> None:
    """`git clone` of a backup brings the candidates only as the remote's branch."""
    if repository.is_teams or repository.branches.tip(CANDIDATES):
        return
    found = try_git(repository.root, "rev-parse", "-q", "--verify", f"refs/remotes/origin/{CANDIDATES}")
    if tip := found.stdout.decode().strip():
        repository.branches.advance(CANDIDATES, None, tip, "kb")


def _commits_since(repository: Repository, seen: str | None) -> tuple[str, list[Commit]]:
    """Main's tip, and what is new on it, oldest first."""
    tip = repository.main_tip()
    since = ["--ignore-missing", "--reverse", "--no-merges", tip, *([f"^{seen}"] if seen else []), "--"]
    return tip, list(history.commits(repository.root, *since, files=False))


def _continues(repository: Repository, seen: str | None, tip: str, commits: list[Commit]) -> bool:
    """Whether main still has all that it had."""
    if not seen:
        return False
    return any(seen in commit.parents for commit in commits) or history.is_ancestor(
        repository.root, seen, tip
    )


def _after_rewriting(branch: CandidatesBranch, tip: str, seen: str | None) -> Iterator[Step]:
    """A reset or a rebase may have dropped, joined or renamed the commits that records name."""
    repository, root = branch.repository, branch.repository.root
    if not branch.listing("accepted", "rejected"):
        return
    on_main = set(git(root, "rev-list", tip).split())
    moved = [each for each in branch.records("accepted") if each.commit and each.commit not in on_main]
    reverted = [
        each for each in branch.records("rejected", holding=b"\ncommit:") if each.path and each.commit
    ]
    if not (moved or reverted):
        return
    main = list(history.commits(root, "--reverse", "--no-merges", tip, "--"))
    naming = {each.trailer("Candidate"): each for each in with_lost_trailers(repository, iter(main))}
    new = {commit.id for commit in _commits_since(repository, seen)[1]}
    for candidate in moved:
        named = naming.get(candidate.id)
        taken = (named if named and named.id not in candidate.undone else None) or next(
            (commit for commit in main if commit.id in new and _brings(repository, candidate, commit)), None
        )
        if taken:
            remember_squash(repository, candidate, taken)
            yield Step("Accept", replace(candidate, commit=taken.id), "accepted")
        else:
            repository.state.put(_REOPENED, sorted({*repository.state.get(_REOPENED, []), candidate.id}))
            yield Step("Reopen", replace(candidate, commit="", decided=""), "pending")
    last_to_change = {file.path: commit.id for commit in main for file in commit.files}
    for candidate in reverted:
        taken = naming.get(candidate.id)
        if taken is None or candidate.reason == "sensitive":
            continue
        if last_to_change.get(candidate.path) == taken.id and _brings(repository, candidate, taken):
            yield _accepted(candidate, taken)  # Its revert was dropped.


def _brings(repository: Repository, candidate: Candidate, commit: Commit) -> bool:
    """Whether a commit that does not name the candidate makes its change, perhaps among others."""
    change = next((file for file in commit.files if file.path == candidate.path), None)
    if change is None:
        return False
    if _goes_the_same_way(repository, candidate, change):
        return True
    if candidate.action != "update" or change.before or not change.after:
        return False
    # An update, squashed with the commit that made the note.
    return set(candidate.note.body.encode().splitlines()) <= set(
        repository.objects.read(change.after).splitlines()
    )


class _Records:
    """The records as the steps so far leave them, since one candidate may be accepted, undone and accepted."""

    def __init__(self, branch: CandidatesBranch) -> None:
        self._branch = branch
        self._stored = {stored.id: stored for stored in branch.listing()}
        self.steps: list[Step] = []
        self._latest: dict[str, Step] = {}

    def folder_of(self, name: str) -> Folder | None:
        known = self._latest.get(name) or self._stored.get(name)
        return known.folder if known else None

    def get(self, name: str) -> Candidate | None:
        if step := self._latest.get(name):
            return step.candidate
        return _readable(self._branch, self._stored.get(name))

    def add(self, step: Step) -> None:
        self.steps.append(step)
        self._latest[step.candidate.id] = step

    def undecided(self) -> dict[str, Stored]:
        return {name: each for name, each in self._stored.items() if self.folder_of(name) in _UNDECIDED}


def _steps(branch: CandidatesBranch, commits: list[Commit]) -> list[Step]:
    repository, records = branch.repository, _Records(branch)
    unnamed = [commit for commit in commits if not commit.trailers("Candidate")]
    if unnamed and (undecided := records.undecided()):
        named = {name for commit in commits for name in commit.trailers("Candidate")}
        waiting = {name: stored for name, stored in undecided.items() if name not in named}
        for step in _taken_unnamed(branch, waiting, unnamed):
            records.add(step)
    for commit in commits:
        for name in commit.trailers("Candidate"):
            if records.folder_of(name) in _UNDECIDED:
                record = records.get(name) or _rebuilt(repository, name, commit)
                if record and commit.id not in record.undone:
                    records.add(_accepted(record, commit))
        if commit.trailers("Reverts"):
            _follow_revert(repository, records, commit)
    return records.steps


def _taken_unnamed(
    branch: CandidatesBranch, pending: dict[str, Stored], commits: list[Commit]
) -> Iterator[Step]:
    """Those that a forge squashed, or that the person committed again after a reset."""
    repository, new = branch.repository, {commit.id for commit in commits}
    reopened = [_readable(branch, pending.get(name)) for name in repository.state.get(_REOPENED, [])]
    submitted = [each for each in branch.records("pending", holding=b"\nsubmitted:") if each.id in pending]
    for candidate in {each.id: each for each in (*submitted, *reopened) if each}.values():
        span = (
            "--reverse",
            "--no-merges",
            f"--since={candidate.created}",
            commits[-1].id,
            "--",
            candidate.path,
        )
        touching = [commit for commit in history.commits(repository.root, *span) if commit.id in new]
        if candidate.submitted:
            taken = merged_as(repository, candidate, touching)
        else:
            taken = next((commit for commit in touching if _brings(repository, candidate, commit)), None)
        if taken:
            remember_squash(repository, candidate, taken)
            yield _accepted(candidate, taken)


def _readable(branch: CandidatesBranch, stored: Stored | None) -> Candidate | None:
    """One record that was damaged by hand must not keep all the others from settling."""
    try:
        return branch.read(stored) if stored else None
    except Invalid:
        return None


def _accepted(candidate: Candidate, commit: Commit) -> Step:
    return Step("Accept", replace(candidate, commit=commit.id, decided=commit.at, reason=""), "accepted")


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


def _follow_revert(repository: Repository, records: _Records, revert: Commit) -> None:
    """A reverted lesson counts as rejected, on a teammate's machine too. After `kb undo` it waits again."""
    reason = revert.trailer("Reason") if revert.trailer("Reason") in REASONS else ""
    for undone in undone_by(repository, revert):
        name = undone.trailer("Candidate")
        record = records.get(name)
        if records.folder_of(name) == "rejected" or (record and undone.id in record.undone):
            continue
        if name in revert.trailers("Reopens"):
            if record:
                records.add(reopened(record, undone.id))
        elif record := record or _rebuilt(repository, name, undone):
            rejected = replace(record, reason=reason, decided=revert.at, commit=record.commit or undone.id)
            records.add(Step("Revert", rejected, "rejected"))
    # Reverting a revert brings the lesson back.
    earlier = (history.one_commit(repository.root, name) for name in revert.trailers("Reverts"))
    for restored in (each for commit in earlier if commit for each in undone_by(repository, commit)):
        record = records.get(restored.trailer("Candidate"))
        if record and record.path and record.reason != "sensitive":
            still_undone = " ".join(name for name in record.undone.split() if name != restored.id)
            records.add(_accepted(replace(record, undone=still_undone), restored))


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
