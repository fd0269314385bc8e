"""Writes what a review or a lesson leaves behind, in Git and in the local state, all or nothing.

Git decides: the acceptance commit of a lesson, or else the records on the candidates branch. What follows
from it is written down first, so that after a crash recovery.py either adds it or throws it away.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from kb.base.errors import Conflict
from kb.candidates import questions
from kb.candidates.branch import CandidatesBranch, Step
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate, write_record
from kb.runs.recorder import record
from kb.runs.review_log import LoggedReview, ReviewLog
from kb.runs.run import Run
from kb.runs.store import Reviewer, RunStore
from kb.store.local import unfinished


@dataclass(frozen=True)
class Trace:
    """The part that goes to the local state."""

    entries: Sequence[LoggedReview]
    reviewer: Reviewer = "model"
    reviewed: Sequence[tuple[int, int]] = ()
    """The versions of the stored runs to stamp."""
    own_run: Run | None = None
    """The run of a lesson, to store and stamp."""

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "Trace":
        entries = [LoggedReview.from_dict(entry) for entry in values["entries"]]
        run = Run(**values["own_run"]) if values["own_run"] else None
        return cls(entries, values["reviewer"], values["reviewed"], run)


def propose(queue: Queue, steps: Sequence[Step], trace: Trace) -> None:
    """Write the candidates of a review, and its trace. Call it inside `recovery.locked`."""
    if not steps:
        keep(queue, trace)
        return
    blobs = record_blobs(queue)
    before = {step.candidate.id: blobs.get(step.candidate.id) for step in steps}

    state_dir = queue.repository.home.state_dir
    unfinished.begin(state_dir, "trace", {"trace": asdict(trace), "before": before})
    for branch in queue.branches:
        with branch.repository.locked():
            branch.write([step for step in steps if step.candidate.repository == branch.repository.root])
    keep(queue, trace)
    unfinished.done(state_dir, "trace")
    with suppress(*unfinished.WRITE_FAILURES):  # The worker makes up for it.
        questions.prepare(queue)


def accept(queue: Queue, candidate: Candidate, trace: Trace, commit: Callable[[], str]) -> Candidate:
    """`commit` makes the acceptance commit. Call it inside `recovery.locked`."""
    branch = queue.branch_of(candidate)
    lesson = [str(branch.repository.root), branch.repository.main_tip(), candidate.id]
    details = {"trace": asdict(trace), "lesson": [*lesson, write_record(candidate).decode()]}
    unfinished.begin(queue.repository.home.state_dir, "trace", details)
    accepted = replace(candidate, status="accepted", commit=commit())
    with suppress(*unfinished.WRITE_FAILURES):  # It is learned, and the next command does the rest.
        keep(queue, trace)
        write_accepted(branch, accepted)
        unfinished.done(queue.repository.home.state_dir, "trace")
    return accepted


def write_accepted(branch: CandidatesBranch, candidate: Candidate) -> None:
    # Main has the acceptance; the record only adds the quote to `kb why`.
    with branch.repository.locked(), suppress(Conflict):
        branch.write([Step("Accept", candidate, "accepted")])


def keep(queue: Queue, trace: Trace) -> None:
    """Stamp the runs and log the review, in one transaction."""
    state = queue.repository.state
    with state.transaction():
        runs = RunStore(state)
        if trace.own_run:
            runs.stamp(record(state, [trace.own_run]), trace.reviewer)
        runs.stamp_versions(trace.reviewed, trace.reviewer)
        for entry in trace.entries:
            ReviewLog(state).add(entry)


def record_blobs(queue: Queue) -> dict[str, str]:
    return {stored.id: stored.blob for branch in queue.branches for stored in branch.listing()}
