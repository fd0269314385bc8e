"""What every reader shares: gathering records into turns, and knowing where reading can resume."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from kb.base.clock import moment
from kb.base.guard import STOPPED
from kb.base.json_shapes import Record, as_text
from kb.runs.cleanup import FAILED_OUTPUT, FIRST_TOOLS, MAX_TOOLS, REQUEST, clean, clean_name, clean_text
from kb.runs.ids import run_id
from kb.runs.run import Run, RunStatus, ToolCall
from kb.runs.tools import shows_files

# Longer texts are cut as they arrive, so that a turn of any size fits in memory.
_HELD_OUTPUT = 20_000
_DENIAL_LABEL = 1000
"""A client puts its own words, and perhaps the hook's command, before the reason for a denial."""
_HELD_WORDS = 200


class Found(NamedTuple):
    """A clean run, and the position in its log at which it starts."""

    run: Run
    position: int
    numbered: bool = False
    """Its id comes from its content, so an equal run elsewhere in the log needs another."""
    unanswered_id: str = ""
    """The other id that it has if it was read before its reply."""


class StoredSession(NamedTuple):
    """A session in a client's database."""

    id: str
    folder: str
    updated_ms: int
    export: Callable[[], bytes]
    """The session as a log that the client's reader takes."""


class SessionDatabase(NamedTuple):
    path: Path
    sessions: Sequence[StoredSession]
    problem: str
    """Why some or all of its sessions cannot be read."""


class Resume(NamedTuple):
    """Read again from `start`. Turns before `wanted` only give context."""

    start: int = 0
    wanted: int = 0
    chain: str = ""


@dataclass(slots=True)
class Turn:
    position: int
    key: tuple[str, ...]
    """What the client calls this turn. Without it, the turn is known by its place and its words."""
    session: str
    time: Any = None
    words: list[str] = field(default_factory=list)
    tools: list[ToolCall] = field(default_factory=list)
    waiting: dict[str, ToolCall] = field(default_factory=dict)
    answer: str = ""
    status: RunStatus | None = None
    """Set once the log says that the turn is over."""
    first_reply: str = ""
    spoke_last: bool = False
    stopped: bool = False
    """The person stopped or denied something during the turn."""
    ended_by_stop: bool = False
    needs_reply: bool = False
    """It may be a command to the client, and is a turn only if the agent responds."""
    headless: bool = False
    provider: str = ""

    @property
    def replied(self) -> bool:
        return bool(self.answer or self.tools)

    def hear(self, words: str) -> None:
        words = words.strip()
        if len(words) > 2 * sum(REQUEST):
            words = clean_text(words, REQUEST)
        if words and words not in self.words[-3:] and len(self.words) < _HELD_WORDS:
            self.words.append(words)

    def say(self, answer: str) -> None:
        if answer := answer.strip():
            self.first_reply = self.first_reply or answer
            self.answer, self.spoke_last, self.ended_by_stop = answer, True, False

    def call(self, call_id: str, tool: ToolCall) -> ToolCall:
        """Until its result arrives, a call counts as stopped."""
        if len(self.tools) == MAX_TOOLS:
            del self.tools[FIRST_TOOLS]
        if len(self.waiting) == MAX_TOOLS:
            del self.waiting[next(iter(self.waiting))]
        if len(tool.input) > _HELD_OUTPUT:
            tool.input = clean_text(tool.input, (2_000, 1_000))
        self.first_reply = self.first_reply or tool.input
        tool.ok, tool.stopped = False, True
        self.tools.append(tool)
        self.waiting[call_id] = tool
        self.status, self.spoke_last, self.ended_by_stop = None, False, False
        return tool

    def result(self, call_id: str, ok: bool, output: str, stopped: bool = False) -> None:
        if tool := self.waiting.pop(call_id, None):
            if not ok and STOPPED in output[:_DENIAL_LABEL]:
                # No failure, and the lesson that follows must not come back as evidence.
                output, stopped = STOPPED, True
            tool.ok, tool.stopped = ok and not stopped, stopped
            if tool.ok and shows_files(tool):
                # An instruction file that the agent opened must not come back as evidence.
                output = ""
            tool.output = clean_text(output, FAILED_OUTPUT) if len(output) > _HELD_OUTPUT else output

    def interrupt(self) -> None:
        self.stopped = self.ended_by_stop = True
        if self.status != "completed":
            self.status = "interrupted"


class Reader:
    """Takes a log's records in order, and leaves finished runs in `found`."""

    format: ClassVar[str]
    agent: ClassVar[str] = ""
    log_places: ClassVar[tuple[str, ...]] = ()
    """Where the client keeps logs, as globs inside its configuration folder."""
    log_endings: ClassVar[tuple[str, ...]] = (".jsonl",)

    def __init__(self, path: Path | None, resume: Resume) -> None:
        self.path = path
        self.resume = resume
        self.found: list[Found] = []
        self.headers: list[int] = []
        """Positions of the records that `describe` needs again when reading resumes."""
        self.session = self.folder = self.remote = ""
        self.folder_hash = ""
        """The SHA-256 of the folder, in logs that give only that."""
        self.is_document = False
        """The log is rewritten whole as it grows, so reading cannot resume."""
        self.is_between_runs = False
        """Reading can resume right after the last record."""
        self.has_no_person = False
        """The log is a subagent's, so the rest need not be read."""
        self.is_understood = False
        """It has read an exchange, or knows why the log has none."""
        self.doubt = ""
        """Why runs may be missing or wrong: a version or shape that it does not know. `kb status` tells."""
        self.turn: Turn | None = None
        self._client_folder = _client_folder_of(path, self.log_places) if path else ""
        self._wanted = resume.wanted
        self._chain = resume.chain
        self._previous = ""
        self._after_stop = False

    @staticmethod
    def find_logs() -> Iterable[Path]:
        """The files where the client keeps the person's sessions. Those with `log_endings` are read."""
        return ()

    @classmethod
    def logs_in(cls, folder: Path) -> Iterable[Path]:
        """The same for a configuration folder that was connected, whatever the environment names now."""
        return (path for place in cls.log_places for path in sorted(folder.glob(place)))

    @staticmethod
    def find_databases() -> Iterable[SessionDatabase]:
        """For a client that keeps its sessions in a database."""
        return ()

    @staticmethod
    def add_from_hooks(run: Run, state_dir: Path) -> None:
        """Give a run what `Client.remember_session` kept."""

    @staticmethod
    def forget_old_sessions(state_dir: Path) -> None:
        """Remove what `Client.remember_session` kept long ago."""

    @staticmethod
    def recognises(record: Record) -> bool:
        raise NotImplementedError

    def describe(self, record: Record) -> None:
        """Take the session's name and folder from a header."""

    def feed(self, record: Record, position: int) -> None:
        """Take one record. Raises `Invalid` for one that the person should hear about."""
        raise NotImplementedError

    def check_version(self, stated: object, known: int) -> None:
        """A newer log is still read, as far as it can be."""
        version = clean_name(as_text(stated))[:20].removesuffix(".0")
        if version and version not in map(str, range(known + 1)):
            self.doubt = f"its format is version {version}, and kb knows up to {known}"

    def doubt_shape(self, what: str) -> None:
        self.doubt = self.doubt or f"it holds {what} in a shape that kb does not know"

    def begin(self, position: int, *key: str) -> Turn:
        self.close()
        self.turn, self.is_between_runs = Turn(position, key, self.session), False
        return self.turn

    def close(self) -> None:
        turn, self.turn = self.turn, None
        if turn is None:
            return
        self.complete(turn)
        is_cut_short = turn.stopped or turn.status == "failed"
        self.is_understood |= bool(turn.answer or is_cut_short or (turn.words and turn.tools))
        request = "\n\n".join(turn.words)
        id = run_id(self.format, *(turn.key or self.content_key(turn)))
        # Only a turn that sets all the context for the next one is a place to resume from.
        real = turn.replied or (bool(request) and not turn.needs_reply)
        if turn.answer or (real and not self._previous):
            self.resume = Resume(turn.position, max(turn.position + 1, self._wanted), self._chain)
        if turn.position >= self._wanted and real and (request or turn.tools):
            self.found.append(Found(self._run(turn, id, request), turn.position))
        self._chain = id
        self._previous = turn.answer or self._previous
        self._after_stop = turn.ended_by_stop or (self._after_stop and not real)

    def start_afresh(self) -> None:
        """Nothing from here on depends on what came before."""
        self.close()
        self.is_between_runs, self.resume, self.session = True, Resume(), ""
        self._chain, self._previous, self._after_stop = "", "", False

    def complete(self, turn: Turn) -> None:
        """Last changes to a turn, before it becomes a run."""

    def content_key(self, turn: Turn) -> tuple[str, ...]:
        return (self.lineage(), self._chain, clean_text(turn.words[0] if turn.words else "", REQUEST))

    def lineage(self) -> str:
        """What a session shares with its forks."""
        return self.session

    def _run(self, turn: Turn, id: str, request: str) -> Run:
        run = Run(
            request=request,
            agent=self.agent or self.format,
            session=turn.session,
            status=turn.status or ("completed" if turn.spoke_last else "interrupted"),
            tools=turn.tools,
            answer=turn.answer,
            folder=self.folder,
            previous=self._previous,
            after_stop=self._after_stop or turn.stopped,
            headless=turn.headless,
            client_folder=self._client_folder,
            provider=turn.provider,
        )
        run = clean(run)
        run.id, run.finished_at = id, moment(turn.time)
        return run

    def in_progress(self) -> Turn | None:
        """The last turn, if the log does not say that it is over."""
        turn = self.turn
        return turn if turn and turn.status is None and (turn.replied or not turn.needs_reply) else None

    def finish(self) -> None:
        """Give the last turn as a run. It may yet grow, so it will be read again."""
        resume = self.resume
        self.close()
        self.resume = resume


def reader_of(client: str) -> type[Reader]:
    reader: type[Reader] = import_module(f"kb.clients.{client}.log").READER
    return reader


def _client_folder_of(log: Path, places: Iterable[str]) -> str:
    """The configuration folder above a log that lies where its client put it."""
    log = Path(os.path.abspath(log))
    for place in places:
        if log.match(place):
            return os.path.realpath(log.parents[place.count("/")])
    return ""
