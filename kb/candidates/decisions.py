"""Accepting and rejecting."""

from contextlib import suppress
from dataclasses import replace

from kb import gate
from kb.base.clock import now
from kb.base.errors import Conflict, Invalid, KbError
from kb.candidates import new_guards, traces
from kb.candidates.branch import Step
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate
from kb.candidates.settlement import settle
from kb.candidates.statuses import AGENT_SHELL, REASONS
from kb.notes.change import Approver, Change, Edit
from kb.store.git.commits import identity
from kb.store.local.unfinished import WRITE_FAILURES
from kb.store.repository import Repository

RUN_EMAIL = "run@kb.invalid"
_VERBS = {"create": "Learn", "update": "Update", "delete": "Forget"}


def change_of(repository: Repository, candidate: Candidate) -> Change:
    """The acceptance commit of a candidate. Its message comes from the note, never from the evidence."""

    def before(path: str, blob: str) -> bytes | None:
        if not blob:
            return None
        if candidate.is_undecided and repository.worktree.holds(path, blob):
            return repository.worktree.read(path)
        return repository.objects.read(blob) if repository.objects.has(blob) else b""

    after = None if candidate.action == "delete" else candidate.content.encode()
    edits = [Edit(candidate.path, before(candidate.path, candidate.base), after)]
    edits += [Edit(path, before(path, blob), None) for path, blob in candidate.removes.items()]
    about = candidate.path if after is None else candidate.note.description
    return Change(
        summary=f"{_VERBS[candidate.action]}: {about}",
        edits=tuple(edits),
        author=identity(
            f"{candidate.agent} {candidate.runs[0]}".strip()
            if candidate.runs
            else candidate.agent or "kb tidy",
            RUN_EMAIL,
        ),
        trailers=candidate.trailers,
        team=candidate.team,
    )


def made_in(change: Change, shell: str) -> Change:
    """Records the agent from whose shell an acceptance was made, if it was."""
    return replace(change, trailers=(*change.trailers, (AGENT_SHELL, shell))) if shell else change


def acceptable(queue: Queue, prefix: str, version: str | None = None) -> Candidate:
    """The candidate, or a refusal that says why it cannot be accepted as it is."""
    candidate = queue.undecided(prefix, version)
    repository = queue.branch_of(candidate).repository
    if candidate.obsolete_because:
        steps = f"Bring it up to date with `kb edit {candidate.id}`, or reject it."
        if by_hand := repository.worktree.uncommitted([candidate.path, *candidate.removes]):
            steps = f"Keep the uncommitted edit of {by_hand[0]} with `kb commit`, then run `kb edit {candidate.id}`."
        raise Conflict(
            f"Cannot accept {candidate.id}: {candidate.obsolete_because}. Nothing was written. {steps}"
        )
    return candidate


def accept(
    queue: Queue,
    prefix: str,
    approve: Approver | None,
    version: str | None = None,
    automatic: bool = False,
    shell: str = "",
    guard: bool = True,
) -> Candidate:
    """Without `guard`, the lesson is taken and the guards that it would add are not."""
    candidate = acceptable(queue, prefix, version)
    branch = queue.branch_of(candidate)
    taken = candidate if guard else new_guards.left_out(branch.repository, candidate)
    change = made_in(change_of(branch.repository, taken), shell)
    if automatic:
        change = replace(change, trailers=(*change.trailers, ("Accepted", "automatically")))

    def recheck() -> None:
        settle(branch)
        acceptable(queue, candidate.id, candidate.version)

    commit = gate.apply(branch.repository, change, approve, recheck)
    # Main alone records acceptance, so a crash or a full disk here loses nothing.
    with suppress(*WRITE_FAILURES):
        settle(branch)
        if taken is not candidate and (record := queue.get(candidate.id)).status == "accepted":
            traces.write_accepted(branch, replace(record, content=taken.content, offered=candidate.content))
    return replace(taken, status="accepted", commit=commit)


def reject(queue: Queue, prefix: str, reason: str) -> Candidate:
    branch, stored = queue.locate(prefix)
    with branch.repository.locked():
        settle(branch)
        try:
            candidate = queue.undecided(stored.id)
        except Invalid:
            candidate = Candidate(stored.id, "memory", "create", path="", content="")
        rejected = replace(candidate, status="rejected", reason=reason, decided=now(), obsolete_because="")
        branch.write([Step("Reject", rejected, "rejected")])
    return rejected


def clear_rejected(queue: Queue) -> int:
    """Rejected lessons may be proposed again. The runs behind a purged one stay forgotten."""
    cleared = 0
    for branch in queue.branches:
        with branch.repository.locked():
            if rejected := len(branch.listing("rejected")):
                branch.rebuild("Clear rejections", keep=lambda stored: stored.folder != "rejected")
            cleared += rejected
    return cleared


def require_reason(reason: str) -> None:
    if reason not in REASONS:
        raise KbError(f"{reason!r} is not a reason. Choose one of {', '.join(REASONS)}.")
