"""Reads one log from its cursor on, and stores its runs in short transactions."""

import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from kb.base.clock import moment
from kb.base.errors import Invalid
from kb.base.json_shapes import Record
from kb.clients.readers.reader import Found, Reader, Resume, Turn
from kb.clients.readers.shapes import shows_a_model
from kb.logs.cursors import Cursor, Cursors, check_of
from kb.logs.formats import READERS, reader_for
from kb.logs.native import NativeReader
from kb.logs.records import Parser, Records
from kb.logs.report import IngestReport
from kb.runs.ids import key_of
from kb.runs.places import Placer, is_reviewers_folder
from kb.runs.store import RunStore
from kb.store.local.state import State

# Seconds of silence after which a last turn with no end marker is taken as it stands.
QUIET_AFTER_ANSWER = 120
QUIET_MID_TURN = 3600

_SNIFFED_RECORDS = 1000
_BOOKKEEPING_RECORDS = 10
_BATCH_RUNS = 200
_BATCH_BYTES = 16 * 2**20


class OpenLog:
    """A log's records, with its format worked out from the first of them."""

    def __init__(
        self, stream: BinaryIO, start: int = 0, format: str = "", parse: Parser = json.loads
    ) -> None:
        self.stream = stream
        self.records = Records(stream, start, parse)
        self.items: Iterator[tuple[int, Record | None]] = iter(self.records)
        self.format = format
        self.passed_over = 0
        """How many records came before the first that a reader knows."""
        self.faults: list[str] = []
        self.shows_a_model = False
        """One of the records so far is a model's, so the log is no empty session."""
        if not format:
            self._sniff()

    def _sniff(self) -> None:
        for position, record in islice(self.items, _SNIFFED_RECORDS):
            if record is not None and (reader := reader_for(record)):
                self.format, self.items = reader.format, chain([(position, record)], self.items)
                return
            self.passed_over += 1
            self.shows_a_model = self.shows_a_model or shows_a_model(record)
            if record is None or "type" not in record:
                self.faults.append(self.fault(self.records.fault if record is None else "no `request` text"))

    def fault(self, cause: str) -> str:
        return f"{'record' if self.records.is_document else 'line'} {self.records.line}: {cause}"

    @property
    def is_unknown(self) -> bool:
        """An empty file is not: it may be a log that has only just been made."""
        return not self.format and self.passed_over > 0


@dataclass
class IngestContext:
    """What all the logs of one ingest share."""

    state: State
    placer: Placer
    report: IngestReport
    restore: bool
    only: set[int] | None
    """Hashes of the names of the one project that is wanted."""
    parse: Parser
    advance: Callable[[int], None]


@dataclass
class Log:
    name: str
    key: int | None = None
    """None for a stream, which has no cursor."""
    version: tuple[int, ...] = ()
    path: Path | None = None
    is_expected: bool = False
    """It lies where a client keeps its logs, so the person must hear of it if it is none."""
    database: Path | None = None
    """The one that holds it, where it is no file."""


class LogPass:
    def __init__(self, context: IngestContext, log: Log, old: Cursor | None = None) -> None:
        self._context, self._log, self._old = context, log, old
        self._store, self._cursors = RunStore(context.state), Cursors(context.state)
        self._cursor = Cursor(version=log.version)
        self._counts: dict[str, int] = {}
        self._unanswered: set[str] = set()
        """The ids of such runs in this pass, which may not be stored yet."""
        self._resumed = False
        self._first_batch = True
        self.doubt = ""
        """Why the log, though read, may hold more than it gave."""

    def read_file(self, file: BinaryIO) -> None:
        old, version = self._old, self._log.version
        # A change that leaves the size alone is an edit, and may be anywhere.
        grew = (
            old and old.version[0] == version[0] and (old.version == version or old.version[1] < version[1])
        )
        if not (old and grew and old.format and old.resume.start and old.check == check_of(file, old.end)):
            self.read(OpenLog(file, parse=self._context.parse))
            return
        self._resumed = True
        reader = READERS[old.format](self._log.path, old.resume)
        reader.headers = old.headers
        for position in old.headers:
            file.seek(position)
            reader.describe(next(iter(Records(file, position)), (0, None))[1] or {})
        file.seek(old.resume.start)
        self._read(OpenLog(file, old.resume.start, old.format, self._context.parse), reader, old.end)

    def read(self, opened: OpenLog) -> None:
        if opened.format:
            for fault in opened.faults:
                self._skip(fault)
            self._read(opened, READERS[opened.format](self._log.path, Resume()), 0)
            return
        # A session that was opened and left holds only a few records of the client's own.
        has_content = opened.faults or opened.shows_a_model or opened.passed_over > _BOOKKEEPING_RECORDS
        if self._log.is_expected and has_content:
            cause = opened.records.document_fault or "it is damaged, or in a format that kb does not know"
            raise Invalid(f"cannot be read: {cause}")
        self._context.report.unknown_files += opened.is_unknown
        if self._log.key is not None:
            self._cursors.put(self._log.key, replace(self._cursor, done=True))

    def _read(self, opened: OpenLog, reader: Reader, seen_until: int) -> None:
        self._cursor.format = opened.format
        records, feed, found = opened.records, reader.feed, reader.found
        saved_at, placed = records.end, False
        for position, record in opened.items:
            if len(found) >= _BATCH_RUNS or position - saved_at > _BATCH_BYTES:
                self._save(opened, reader, position)
                saved_at = position
                self._context.advance(records.end)
            try:
                if record is None:
                    raise Invalid(records.fault)
                opened.shows_a_model = opened.shows_a_model or shows_a_model(record)
                feed(record, position)
            except Invalid as error:
                if position >= seen_until:
                    self._skip(f"byte {position}: {error}" if self._resumed else opened.fault(str(error)))
            if not placed and (reader.folder or reader.has_no_person):
                placed = True
                if self._passes_over(reader):
                    return
        if not placed and self._passes_over(reader):
            return
        turn = reader.in_progress()
        if turn and (settles_at := self._settles_at(turn)) > time.time():
            self._cursor.settles_at, self._context.report.unfinished = settles_at, True
        else:
            reader.finish()
            if opened.shows_a_model and not (reader.is_understood or self._resumed):
                reader.doubt_shape("a conversation")
        self.doubt = reader.doubt and f"{reader.doubt}. A newer kb may read it"
        if self.doubt:
            reader.resume = Resume()
        # A log in doubt is read again, from its start, until a kb understands it.
        self._cursor.done = not self.doubt
        self._context.report.files += 1
        self._save(opened, reader, records.whole_end)

    def _skip(self, problem: str) -> None:
        self._context.report.skipped_lines += 1
        self._context.report.note(self._log.name, problem)

    def _passes_over(self, reader: Reader) -> bool:
        """Whether the log is not the person's, or is left for a sweep of another project."""
        context, cursor = self._context, self._cursor
        if reader.has_no_person or is_reviewers_folder(reader.folder):
            cursor.done = True
            context.report.files += 1
        else:
            if reader.folder or reader.folder_hash or context.only is not None:
                cursor.project = key_of(context.placer.at(reader.folder, reader.remote, reader.folder_hash))
            if context.only is None or cursor.project in context.only:
                return False
        if self._log.key is not None and not self._resumed:
            self._cursors.put(self._log.key, cursor)
        return True

    def _settles_at(self, turn: Turn) -> float:
        said = moment(turn.time)
        logged = datetime.fromisoformat(said).timestamp() if said else None
        written = self._log.version[2] / 1e9 if self._log.version else logged or 0
        if turn.spoke_last:
            return min(written, logged or written) + QUIET_AFTER_ANSWER
        return written + QUIET_MID_TURN

    def _placed(self, reader: Reader, found: Found) -> Found:
        run, placer = found.run, self._context.placer
        if found.numbered:
            run.id = self._cursors.number(self._log.key if self._resumed else None, found, self._counts)
        if found.unanswered_id and self._is_reply_to(found.unanswered_id, run.id):
            run.id = found.unanswered_id
        elif not (run.answer or run.tools):
            self._unanswered.add(run.id)
        reader.add_from_hooks(run, self._context.state.path.parent)
        # A run stays where it was first put, whichever folder a later ingest is run from.
        run.project = (
            placer.stated(run)
            or self._store.project_of(run.id)
            or placer.at(run.folder, reader.remote, reader.folder_hash)
        )
        return found

    def _is_reply_to(self, unanswered: str, answered: str) -> bool:
        """A turn that was read before its reply keeps that id. The first reply to be read is its reply."""
        state, key = self._context.state, f"reply to {unanswered}"
        if reply := state.get(key):
            return bool(reply == answered)
        was_read = unanswered in self._unanswered or self._store.project_of(unanswered) is not None
        if not was_read or self._store.project_of(answered) is not None:
            return False
        state.put(key, answered)
        return True

    def _save(self, opened: OpenLog, reader: Reader, end: int) -> None:
        context, key, cursor = self._context, self._log.key, self._cursor
        placed = [self._placed(reader, found) for found in reader.found]
        reader.found.clear()
        kept = [found for found in placed if not context.placer.is_ignored(found.run)]
        context.report.ignored += len(placed) - len(kept)
        can_resume = self._log.path and opened.stream.seekable() and opened.records.is_one_a_line
        if can_resume and not reader.is_document:
            cursor.end, cursor.check, cursor.headers = end, check_of(opened.stream, end), reader.headers
            cursor.resume = Resume(end) if reader.is_between_runs else reader.resume
        else:
            cursor.resume = Resume()
        with context.state.transaction():
            stored = None if key is None else self._cursors.get(key)
            # Another process may have seen more of the log, and its runs must not be cut back to ours.
            moved = stored is not None and stored.version != (self._old.version if self._old else ())
            behind = bool(stored and moved and stored.version[::-1] > cursor.version[::-1])
            outcomes = self._store.put(
                [found.run for found in kept],
                restore=context.restore,
                overwrite=not behind,
                only_grows=reader.format != NativeReader.format,
            )
            left_out = len(kept) < len(placed) or any(outcome == "withheld" for _, outcome in outcomes)
            if key is not None and not behind:
                afresh = self._first_batch and not self._resumed
                if afresh:
                    self._cursors.forget_runs(key)
                cursor.gaps = left_out or (not afresh and bool(stored and stored.gaps))
                self._cursors.put(key, cursor)
                self._cursors.note_runs(
                    key, [(id, f.position) for (id, _), f in zip(outcomes, kept, strict=True)]
                )
        self._first_batch = False
        context.report.run_ids += [id for id, outcome in outcomes if outcome != "withheld"]
        context.report.added += sum(outcome == "added" for _, outcome in outcomes)
        context.report.updated += sum(outcome == "updated" for _, outcome in outcomes)
