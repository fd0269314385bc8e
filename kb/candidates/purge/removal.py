"""`kb reject --reason sensitive`, `kb rm --sensitive` and `kb clear runs`, each safe against a crash."""

from dataclasses import replace

from kb import gate
from kb.base.errors import Conflict
from kb.candidates import recovery
from kb.candidates.purge import steps
from kb.candidates.purge.plan import plan_purge
from kb.candidates.purge.steps import Purge
from kb.candidates.queue import Queue
from kb.candidates.settlement import settle
from kb.notes.change import Approver, Change
from kb.store.local import unfinished
from kb.store.outbound import push_checks
from kb.store.repository import Repository


def preview_candidate(queue: Queue, prefix: str) -> list[str]:
    return plan_purge(queue, ids=[_purgeable(queue, prefix)]).lines()


def preview_note(queue: Queue, repository: Repository, path: str) -> list[str]:
    plan = plan_purge(queue, path=path, blob=repository.worktree.blob(path), root=str(repository.root))
    return [f"the note {path}", *plan.lines()]


def purge_candidate(queue: Queue, prefix: str) -> Purge:
    with recovery.locked(queue):
        settle(queue.locate(prefix)[0])
        ids = [_purgeable(queue, prefix)]
        unfinished.begin(queue.repository.home.state_dir, "purge", {"ids": ids})
        return steps.purge(queue, ids)


def _purgeable(queue: Queue, prefix: str) -> str:
    branch, stored = queue.locate(prefix)
    if stored.folder == "accepted":
        path = branch.read(stored).path
        raise Conflict(f"{stored.id} was accepted, so main has its text. Run `kb rm --sensitive {path}`.")
    return stored.id


def purge_note(
    queue: Queue, repository: Repository, path: str, removal: Change, approve: Approver | None
) -> Purge:
    """Commit the `removal` of a note, and purge everything that led to it."""
    removal = replace(removal, summary=push_checks.SENSITIVE_REMOVAL)
    gate.require_approved(repository, removal, approve)
    with recovery.locked(queue), repository.locked():
        note = {"path": path, "blob": repository.worktree.blob(path), "root": str(repository.root)}
        unfinished.begin(queue.repository.home.state_dir, "purge", note)
        try:
            gate.write(repository, removal)
        except Conflict:
            unfinished.done(queue.repository.home.state_dir, "purge")
            raise
        return steps.purge(queue, (), **note)


def clear_runs(queue: Queue) -> tuple[int, int]:
    """Remove every run, candidate and stamp, and return how many runs and candidates went. Notes stay."""
    with recovery.locked(queue):
        unfinished.begin(queue.repository.home.state_dir, "clearing", {})
        return steps.clear(queue)
