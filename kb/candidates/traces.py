"""Writes what a review or a lesson leaves behind, in Git and in the local state, all or nothing.

Git decides: the acceptance commit of a lesson, or else the records on the candidates branch. What follows
from it is noted first, so that after a crash the next command either adds it or throws it away.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from kb.base.errors import Conflict
from kb.candidates.branch import CandidatesBranch, Step
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate, read_record, write_record
from kb.review.result import Drop
from kb.runs.recorder import record
from kb.runs.review_log import Kept, LoggedReview, ReviewLog
from kb.runs.run import Run
from kb.runs.store import Reviewer, RunStore
from kb.store.git import history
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


def propose(queue: Queue, steps: Sequence[Step], trace: Trace) -> None:
    """Hold the lock, and `finish` first."""
    if not steps:
        return _keep(queue, trace)
    blobs = _blobs(queue)
    before = {step.candidate.id: blobs.get(step.candidate.id) for step in steps}

    def write() -> None:
        for branch in queue.branches:
            with branch.repository.locked():
                branch.write([step for step in steps if step.candidate.repository == branch.repository.root])

    _decide(queue, {"trace": asdict(trace), "before": before}, write)
    _keep(queue, trace)
    return unfinished.done(queue.repository.home.state_dir, "trace")


def accept(queue: Queue, candidate: Candidate, trace: Trace, commit: Callable[[], str]) -> Candidate:
    """`commit` makes the acceptance commit. Hold the lock, and `finish` first."""
    branch = queue.branch_of(candidate)
    lesson = [str(branch.repository.root), branch.repository.main_tip(), candidate.id]
    details = {"trace": asdict(trace), "lesson": [*lesson, write_record(candidate).decode()]}
    accepted = replace(candidate, status="accepted", commit=_decide(queue, details, commit) or "")
    with suppress(*unfinished.WRITE_FAILURES):  # It is learned, and the next command does the rest.
        _keep(queue, trace)
        _write_accepted(branch, accepted)
        unfinished.done(queue.repository.home.state_dir, "trace")
    return accepted


def finish(queue: Queue) -> None:
    """Complete or drop a trace that was cut short. Hold the lock."""
    state_dir = queue.repository.home.state_dir
    if details := unfinished.noted(state_dir, "trace"):
        trace = _trace_from(details["trace"])
        if "lesson" in details:
            _finish_lesson(queue, trace, *details["lesson"])
        else:
            blobs = _blobs(queue)
            written = [blobs.get(id) != blob for id, blob in details["before"].items()]
            if any(written):
                # Where a team's branch was not reached, its lessons come from a second look at the runs.
                _keep_once(queue, trace if all(written) else replace(trace, reviewed=()))
    unfinished.done(state_dir, "trace")


def _decide(queue: Queue, details: dict[str, Any], write: Callable[[], str | None]) -> str | None:
    try:
        unfinished.note(queue.repository.home.state_dir, "trace", details)
        return write()
    except Exception:
        with suppress(*unfinished.WRITE_FAILURES):
            finish(queue)
        raise


def _finish_lesson(queue: Queue, trace: Trace, root: str, since: str, id: str, text: str) -> None:
    # The person's own repository may have been moved since.
    branch = next((each for each in queue.branches if str(each.repository.root) == root), queue.branches[0])
    repository = branch.repository
    candidate = read_record("accepted", f"{id}.md", text.encode(), repository.root)
    with repository.locked():
        span = ("--ignore-missing", repository.main_tip(), f"^{since}", "--")
        for commit in history.commits(repository.root, *span, files=False):
            if commit.trailer("Review") == candidate.review:
                _keep_once(queue, trace)
                if all(stored.id != id for stored in branch.listing("rejected")):
                    _write_accepted(branch, replace(candidate, commit=commit.id))


def _write_accepted(branch: CandidatesBranch, candidate: Candidate) -> None:
    # Main has the acceptance; the record only adds the quote to `kb why`.
    with branch.repository.locked(), suppress(Conflict):
        branch.write([Step("Accept", candidate, "accepted")])


def _keep(queue: Queue, trace: Trace) -> None:
    state = queue.repository.state
    with state.transaction():
        runs = RunStore(state)
        if trace.own_run:
            runs.stamp(record(state, [trace.own_run]), trace.reviewer)
        runs.stamp_versions(trace.reviewed, trace.reviewer)
        for entry in trace.entries:
            ReviewLog(state).add(entry)


def _keep_once(queue: Queue, trace: Trace) -> None:
    logged = "SELECT 1 FROM reviews WHERE id = ?"
    if not queue.repository.state.db.execute(logged, (trace.entries[0].id,)).fetchone():
        _keep(queue, trace)


def _blobs(queue: Queue) -> dict[str, str]:
    return {stored.id: stored.blob for branch in queue.branches for stored in branch.listing()}


def _trace_from(values: dict[str, Any]) -> Trace:
    entries = [LoggedReview(**entry) for entry in values["entries"]]
    for entry, given in zip(entries, values["entries"], strict=True):
        entry.kept = [Kept(**kept) for kept in given["kept"]]
        entry.dropped = [Drop(**drop) for drop in given["dropped"]]
    run = Run(**values["own_run"]) if values["own_run"] else None
    return Trace(entries, values["reviewer"], values["reviewed"], run)
