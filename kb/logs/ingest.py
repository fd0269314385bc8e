"""Reads logs into the run store. Reading anything twice adds nothing."""

import io
import os
import stat
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from kb.base.display import printable
from kb.base.errors import KbError
from kb.clients.readers.folders import files_in
from kb.clients.readers.reader import StoredSession, reader_of
from kb.clients.registry import NAMES, all_clients, client_named
from kb.logs.compression import Damaged, open_log, unpacked_name
from kb.logs.cursors import Cursor, Cursors
from kb.logs.log_pass import IngestContext, Log, LogPass, OpenLog
from kb.logs.records import parser_for
from kb.logs.report import IngestReport
from kb.logs.unreadable import note_unread
from kb.runs.ids import key_of
from kb.runs.places import Placer
from kb.store.local.connections import connections
from kb.store.local.state import State

__all__ = ["IngestReport", "ingest"]

Content = OpenLog | StoredSession | None
"""A stream that is open already, a session in a client's database, or None for a file."""
Source = tuple[Log, Content]


def ingest(
    state: State,
    sources: Sequence[Path | BinaryIO] | None,
    *,
    project: str | None = None,
    default_folder: Path | None = None,
    progress: Callable[[int, int], None] | None = None,
    only_project: str | None = None,
    only_clients: Collection[str] | None = None,
    changed_since: str | None = None,
    automatic: bool = False,
) -> IngestReport:
    """Store what is new in files, folders and streams, or with None in all of the person's logs.

    `project` overrides every run's project. `only_project` and `changed_since` (a timestamp) narrow which
    logs are read, and `only_clients` where a sweep looks. `automatic` says that
    a hook named the sources and the person did not, so that cleared runs stay away, as they do in a sweep.
    `progress` gets the bytes done and the bytes in all.
    """
    report, cursors = IngestReport(), Cursors(state)
    restore = sources is not None and not automatic
    clients = NAMES if only_clients is None else only_clients
    causes: dict[str, str] = {}
    found = list(
        _sweep(state, clients, report, causes) if sources is None else _named(sources, cursors, report)
    )
    placer = Placer(state, project, None if sources is None else default_folder)
    if sources is None and default_folder:
        # Makes the folder a known checkout, for logs that give only its hash.
        placer.at(str(default_folder))
    only = None if only_project is None else set(map(key_of, placer.names(placer.named(only_project))))
    since = datetime.fromisoformat(changed_since).timestamp() * 1e9 if changed_since else 0

    def advance(position: int) -> None:
        if progress and total:
            progress(min(done + position, total), total)

    recent = [(log, content) for log, content in found if not log.version or log.version[2] >= since]
    due = list(_due(recent, cursors, report, only, restore, again=restore and bool(project)))
    done, total = 0, sum(log.version[1] for log, _, _ in due if log.version)
    unread = total - sum(cursor.end for _, _, cursor in due if cursor and cursor.format)
    context = IngestContext(state, placer, report, restore, only, parser_for(unread), advance)
    for log, content, cursor in due:
        if cause := _read(context, log, content, cursor):
            report.note(log.name, cause)
        if log.path and (log.is_expected or not cause):
            causes[os.path.abspath(log.path)] = cause
        elif log.database and cause:
            causes[os.path.abspath(log.database)] = cause
        done += log.version[1] if log.version else 0
        advance(0)
    note_unread(state, causes)
    logs = [log.key for log, _ in found if log.key is not None]
    if sources is None and only_clients is None:
        cursors.prune(set(logs))
        for name in NAMES:
            reader_of(name).forget_old_sessions(state.path.parent)
    earlier = [id for log in logs for id in cursors.run_ids(log)] if restore else []
    report.run_ids = list(dict.fromkeys(earlier + report.run_ids))
    return report


def _due(
    sources: list[Source],
    cursors: Cursors,
    report: IngestReport,
    only: set[int] | None,
    restore: bool,
    again: bool,
) -> Iterator[tuple[Log, Content, Cursor | None]]:
    """The logs that may hold something new, each with the cursor to read it from."""
    for log, content in sources:
        cursor = None if log.key is None else cursors.get(log.key)
        if cursor and only is not None and cursor.project and cursor.project not in only:
            continue
        if cursor and (again or (restore and cursor.gaps)):
            cursor = replace(cursor, done=False, format="")
        if cursor and _is_current(cursor, log):
            report.unchanged_files += bool(cursor.format)
            report.unknown_files += not cursor.format and log.version[1] > 0
            report.unfinished |= bool(cursor.settles_at)
        else:
            yield log, content, cursor


def _is_current(cursor: Cursor, log: Log) -> bool:
    if log.is_expected and not cursor.format:
        return False
    return cursor.done and cursor.version == log.version and not 0 < cursor.settles_at <= time.time()


def _read(context: IngestContext, log: Log, content: Content, cursor: Cursor | None) -> str:
    """Why some or all of the log could not be read, or "" if it was."""
    log_pass = LogPass(context, log, cursor)
    try:
        if isinstance(content, OpenLog):
            log_pass.read(content)
        elif content:
            if context.only is None or key_of(context.placer.at(content.folder)) in context.only:
                log_pass.read(_checked(content.id, io.BytesIO(content.export())))
        elif log.path:
            with open_log(log.path) as file:
                log.version = _version(os.fstat(file.fileno()) if file.seekable() else os.stat(log.path))
                log_pass.read_file(file)
    except OSError as error:
        return f"cannot be read: {error.strerror}"
    except KbError as error:
        return str(error)
    return log_pass.doubt


def _version(status: os.stat_result) -> tuple[int, ...]:
    return (status.st_ino, status.st_size, status.st_mtime_ns)


def _file(path: Path, status: os.stat_result) -> Log:
    return Log(printable(str(path)), key_of(os.fsencode(os.path.abspath(path))), _version(status), path)


def _files(paths: Iterable[Path], report: IngestReport) -> Iterator[Source]:
    for path in paths:
        try:
            status = os.stat(path)
        except OSError as error:
            report.note(printable(str(path)), f"cannot be read: {error.strerror}")
            continue
        if stat.S_ISREG(status.st_mode):
            yield _file(path, status), None


def _sweep(
    state: State, clients: Collection[str], report: IngestReport, causes: dict[str, str]
) -> Iterator[Source]:
    """The person's own sessions in each client. `causes` gets each database, with why it cannot be read."""
    connected = connections(state.path.parent).values()
    for name in (name for name in NAMES if name in clients):
        reader, title = reader_of(name), client_named(name).title
        folders = [Path(each.folder) for each in connected if each.client == name]
        found = dict.fromkeys(chain(reader.find_logs(), *map(reader.logs_in, folders)))
        paths = (path for path in found if unpacked_name(path).endswith(reader.log_endings))
        for log, content in _files(paths, report):
            yield replace(log, is_expected=True), content
        for database in reader.find_databases():
            for session in database.sessions:
                version = (0, 1, session.updated_ms * 10**6)
                yield Log(title, key_of(name, session.id), version, database=database.path), session
            causes[os.path.abspath(database.path)] = database.problem
            if database.problem:
                report.note(title, database.problem)


def _named(sources: Sequence[Path | BinaryIO], cursors: Cursors, report: IngestReport) -> Iterator[Source]:
    """Each source, having checked that it can be read and is a log."""
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            yield Log("stdin"), _checked("stdin", source)
            continue
        path = Path(source)
        try:
            status = os.stat(path)
            if stat.S_ISDIR(status.st_mode):
                yield from _files(files_in(path), report)
                continue
            log = _file(path, status)
            if not stat.S_ISREG(status.st_mode):
                # A pipe can be read only once, so it stays open.
                yield Log(log.name), _checked(log.name, path.open("rb"))
                continue
            cursor = cursors.get(log.key or 0)
            if not (cursor and cursor.format and cursor.version == log.version):
                with open_log(path) as file:
                    _checked(log.name, file)
            yield log, None
        except Damaged as error:
            raise KbError(f"{printable(str(path))} {error}. Nothing was stored.") from None
        except OSError as error:
            raise KbError(
                f"Cannot read {printable(str(path))}: {error.strerror}. Nothing was stored."
            ) from None


def _checked(name: str, stream: BinaryIO) -> OpenLog:
    opened = OpenLog(stream)
    if opened.is_unknown:
        cause = opened.records.document_fault or next(iter(opened.faults), "its format is unknown")
        *others, last = (client.title for client in all_clients())
        raise KbError(
            f"{name} is not a session log ({cause}). kb reads logs of {', '.join(others)} and {last}, "
            "message lists, and runs with a `request`. Nothing was stored."
        )
    return opened
