"""`kb undo`: takes back one decision, so that its candidate waits again."""

from kb.base.errors import Conflict, Invalid
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate
from kb.candidates.settlement import reopened, settle
from kb.notes.change import Approver
from kb.upkeep import reverts


def undo(queue: Queue, prefix: str, approve: Approver | None) -> Candidate:
    """An acceptance is taken back by a commit, which `approve` is asked about. A rejection needs none."""
    candidate = _decided(queue, prefix)
    branch = queue.branch_of(candidate)
    if candidate.status == "accepted" and reverts.take_back(branch.repository, candidate, approve):
        settle(branch)  # Main now says that it waits again, so a crash before this loses nothing.
    else:
        with branch.repository.locked():
            settle(branch)
            branch.write([reopened(_decided(queue, candidate.id), candidate.commit)])
    return queue.get(candidate.id)


def _decided(queue: Queue, prefix: str) -> Candidate:
    candidate = queue.get(prefix)
    if candidate.is_undecided:
        raise Conflict(
            f"{candidate.id} is not decided, so there is nothing to undo. `kb show {candidate.id}` shows it."
        )
    if not candidate.path:
        raise Invalid(
            f"The text of {candidate.id} is gone, and a purge cannot be undone. "
            "To keep the lesson after all, type it with `kb learn`."
        )
    return candidate
