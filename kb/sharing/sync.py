"""Pulls and pushes main. It never forces, never pushes candidates, and leaves no conflict in the work tree."""

from dataclasses import dataclass, field
from pathlib import Path

from kb.base.errors import Conflict, KbError
from kb.base.git import try_git
from kb.candidates.branch import CandidatesBranch
from kb.candidates.queue import Queue
from kb.candidates.settlement import merged_as, settle
from kb.candidates.squashes import remember_squash
from kb.index.refresh import consult
from kb.notes.note import errors_in
from kb.notes.note_changes import edited_by_hand
from kb.sharing import rewrites, shared_notes
from kb.sharing.arrivals import announced, arrivals
from kb.sharing.names_file import record_names
from kb.sharing.remote import Behind, NoRemote, Refused, Remote
from kb.sharing.standing import count_automatic, count_commits, record_outcome
from kb.store.format import require_known_format
from kb.store.git import commits, history
from kb.store.git.branches import Moved
from kb.store.git.merges import Side, merge_trees
from kb.store.outbound.push_checks import require_fit_to_pull

_TRIES = 4


@dataclass
class Synced:
    repository: Path
    pulled: int = 0
    pushed: int = 0
    accepted: list[str] = field(default_factory=list)
    """Submitted candidates that turned out to be merged."""
    uncommitted: list[str] = field(default_factory=list)
    """Edits made by hand, which stay here until they are committed."""
    names: list[str] = field(default_factory=list)
    """The lines added to project-names.txt, such as `NEW was OLD`."""
    guards: list[str] = field(default_factory=list)
    """The new guards among what was pulled."""
    problem: str = ""
    """Why it stopped short, and how to go on."""


def sync_all(queue: Queue, prefer: Side | None) -> list[Synced]:
    """The teams' repositories go first, and the person's own is first in the result."""
    results = []
    for branch in reversed(queue.branches):
        try:
            results.append(sync(branch, Remote.of(branch.repository), prefer))
        except NoRemote:
            if branch is queue.branches[0] and not results:
                raise
        shared_notes.retire_own_copies(queue.repository)
    return results[::-1]


def sync(branch: CandidatesBranch, remote: Remote, prefer: Side | None = None) -> Synced:
    repository, result = branch.repository, Synced(branch.repository.root)
    waiting = {stored.id for stored in branch.listing("pending")}
    try:
        repository.require_main_checked_out()
        for tries_left in reversed(range(_TRIES)):
            try:
                with repository.branches.using_remote():
                    theirs = rewrites.fetch(remote)
                    rewrites.require_nothing_dropped(remote, theirs)
                    if theirs:
                        _pull(branch, remote, theirs, prefer, result)
                    if not _would_ask_to_sign(remote):
                        result.names += record_names(repository)
                    result.pushed = _push(remote, theirs)
                break
            except (Behind, Moved):
                if not tries_left:
                    raise
    except Refused as refusal:
        result.problem = (
            f"{refusal} Your commits are safe here. If {remote.branch} is protected, "
            "open a pull request for each lesson with `kb submit ID`; `kb candidates --status accepted` has the ids."
        )
    except KbError as error:
        result.problem = str(error)
    record_outcome(remote, result.problem)
    settle(branch)
    if result.pulled:
        consult(repository.home, lambda _: None)  # So that the very next prompt has the new notes.
    result.accepted = sorted(waiting.intersection(stored.id for stored in branch.listing("accepted")))
    result.uncommitted = edited_by_hand(repository)
    return result


def _pull(branch: CandidatesBranch, remote: Remote, theirs: str, prefer: Side | None, result: Synced) -> None:
    repository, root = branch.repository, branch.repository.root
    with repository.locked():
        mine = repository.main_tip()
        incoming = count_commits(repository, mine, theirs)
        if not incoming:
            return
        require_fit_to_pull(repository, mine, theirs, remote.name)
        declared = try_git(root, "cat-file", "blob", f"{theirs}:kb.toml").stdout
        require_known_format(f"kb.toml at {remote.name}", declared)
        if history.is_ancestor(root, mine, theirs) or _all_merged_there(branch, mine, theirs):
            new = theirs
        else:
            new = _merged(remote, mine, theirs, prefer)
        found = arrivals(remote, mine, new)
        with announced(remote, new, found):
            repository.branches.advance(repository.main, mine, new, "kb sync")
    result.pulled += incoming
    result.guards += [guard for guards in found.guards.values() for guard in guards]


def _would_ask_to_sign(remote: Remote) -> bool:
    """A signing key may ask for its passphrase in a window of its own."""
    return remote.is_unattended and commits.signs(remote.repository)


def _merged(remote: Remote, mine: str, theirs: str, prefer: Side | None) -> str:
    repository, there = remote.repository, f"{remote.name}/{remote.branch}"
    # Joining strangers would push these notes to whatever the remote happens to be.
    if (
        try_git(repository.root, "merge-base", mine, theirs).returncode
        and count_commits(repository, None, mine) > 1
    ):
        raise Conflict(
            f"{repository.root} and {there} share no history. Nothing was changed. If it is the right remote, "
            f"run `git merge --allow-unrelated-histories {there}` there; for a team's, use `kb team attach`."
        )
    tree, conflicts = merge_trees(repository, mine, theirs, lambda *file: not errors_in(*file), prefer)
    if conflicts:
        raise Conflict(
            f"{', '.join(conflicts[:5])} changed both here and at {remote.name}. Nothing was changed. "
            f"Compare with `git -C {repository.root} diff {repository.main} {there}`, then run "
            "`kb sync --prefer mine` or `kb sync --prefer theirs`. The other version stays in the history."
        )
    if _would_ask_to_sign(remote):
        raise Conflict(
            f"Both sides have new commits, and a merge with {there} needs your signature. Run `kb sync`."
        )
    return commits.commit_tree(repository, tree, [mine, theirs], f"Merge {there}")


def _all_merged_there(branch: CandidatesBranch, mine: str, theirs: str) -> bool:
    """Whether main is ahead only by acceptances that have since gone in through their pull requests.

    Keeping those beside their squashed twins would leave a protected main unpushable for ever.
    """
    repository, root = branch.repository, branch.repository.root
    submitted = {each.id: each for each in branch.records("accepted", holding=b"\nsubmitted:")}
    ahead = list(history.commits(root, "--no-merges", mine, f"^{theirs}", "--", files=False))
    if not ahead or any(commit.trailer("Candidate") not in submitted for commit in ahead):
        return False
    there = list(history.commits(root, "--no-merges", "--reverse", theirs, "--not", f"{ahead[-1].id}^", "--"))
    candidates = [submitted[commit.trailer("Candidate")] for commit in ahead]
    twins = [(candidate, merged_as(repository, candidate, there)) for candidate in candidates]
    for candidate, twin in twins:
        if twin:
            remember_squash(repository, candidate, twin)
    return all(twin for _, twin in twins)


def _push(remote: Remote, theirs: str | None) -> int:
    repository = remote.repository
    mine = repository.main_tip()
    outgoing = count_commits(repository, theirs, mine)
    if remote.is_unattended and count_automatic(repository, theirs, mine):
        return 0  # Any later commit would carry them along.
    if outgoing:
        remote.push(mine, remote.branch, theirs)
        rewrites.remember_tip(remote)
    return outgoing
