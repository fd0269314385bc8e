"""The worker's reading of logs: the one that a hook named, and a sweep for turns that fired no hook."""

import os
import time
from datetime import UTC, datetime
from pathlib import Path

from kb.base.clock import timestamp
from kb.base.errors import KbError
from kb.clients.registry import NAMES
from kb.hook.jobs import Job
from kb.logs.ingest import IngestReport, ingest
from kb.logs.log_pass import QUIET_AFTER_ANSWER
from kb.review.automatic.horizon import Horizon, heard_from
from kb.store.local.connections import GIT
from kb.store.local.ended_sessions import record_end
from kb.store.local.hook_failures import record_failure, reported
from kb.store.repository import Repository

# All in seconds.
WAIT_FOR_TURN_END = 8
WAIT_FOR_TURN_START = 1.5
SECOND_LOOK = QUIET_AFTER_ANSWER + 5
_POLL = 0.2
# The first call of a hook that was installed by hand comes just after the turn that it is about.
_JUST_BEFORE = 600


def gather(repository: Repository, taken: list[Job]) -> list[Job]:
    """Returns the jobs whose log has not marked the turn's end, and which are worth one more look."""
    unfinished = []
    latest = {job._replace(at=0): job for job in taken}  # The same job twice is one.
    for job in latest.values():
        with reported(repository.home.state_dir, f"reading of {job.source} runs"):
            first_heard = timestamp(datetime.fromtimestamp(job.at - _JUST_BEFORE, UTC))
            if job.source == GIT:
                project = repository.projects.at(job.folder).project
                heard_from(repository.state, project, first_heard)
                _ingest(repository, only_project=project, default_folder=Path(job.folder))
            elif job.source in NAMES:
                heard_from(repository.state, job.source, first_heard)
                if job.ended:
                    # A client may write the last turn just after it has called the hook.
                    at = datetime.fromtimestamp(job.at + WAIT_FOR_TURN_END, UTC)
                    record_end(repository.state, job.ended, timestamp(at))
                is_recent = time.time() < job.at + QUIET_AFTER_ANSWER
                if (job.transcript or job.turn_ended) and not _read_turn(repository, job) and is_recent:
                    unfinished.append(job)
    # Esc, an API error or a closed terminal can end a turn without any hook.
    for client in Horizon(repository).since.keys() & NAMES:
        with reported(repository.home.state_dir, f"reading of {client} runs"):
            _sweep(repository, client)
    return unfinished


def _read_turn(repository: Repository, job: Job) -> bool:
    """Whether the log is complete. A client may call the hook before it has written the turn."""
    while True:
        age = time.time() - job.at if job.turn_ended else WAIT_FOR_TURN_END
        is_early = 0 <= age < WAIT_FOR_TURN_START
        if job.transcript and not os.path.isfile(job.transcript):
            if not is_early:
                raise KbError(f"The log {job.transcript} is missing, so its turn was not read.")
        else:
            report = (
                _ingest(repository, Path(job.transcript))
                if job.transcript
                else _sweep(repository, job.source)
            )
            has_turn = report.added or report.updated or not is_early
            if (has_turn and not report.unfinished) or not 0 <= age < WAIT_FOR_TURN_END:
                return not report.unfinished
        time.sleep(_POLL)


def _sweep(repository: Repository, client: str) -> IngestReport:
    return _ingest(repository, client=client, changed_since=Horizon(repository).since[client])


def _ingest(
    repository: Repository,
    log: Path | None = None,
    *,
    client: str | None = None,
    changed_since: str | None = None,
    only_project: str | None = None,
    default_folder: Path | None = None,
) -> IngestReport:
    report = ingest(
        repository.state,
        [log] if log else None,
        only_clients=[client] if client else None,
        changed_since=changed_since,
        only_project=only_project,
        default_folder=default_folder,
        automatic=True,
    )
    # Lines that were skipped are not worth a word; a log that gave nothing at all is. A sweep keeps its own list.
    if log and report.problems and not (report.skipped_lines or report.files):
        name, problems = next(iter(report.problems.items()))
        record_failure(repository.home.state_dir, "reading of logs", KbError(f"{name}: {problems[0]}"))
    return report
