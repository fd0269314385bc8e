"""`kb hook`: answers an agent or Git quickly, and ends with status 0 whatever happens."""

import json
import os
import signal
import sys
from contextlib import suppress

from kb.base.errors import KbError, UnknownFormat
from kb.base.layout import Home, locate
from kb.clients.claude.gateways import note_gateway
from kb.hook import jobs
from kb.hook.jobs import NOTES
from kb.hook.payloads import CLIENTS, MOST_INPUT, Event, read_event

SOURCES = (*CLIENTS, "git", NOTES)
# Seconds. Clients are told to wait longer, so that it is kb that gives up, and quietly.
DEADLINE = 5


class Overdue(BaseException):
    """Not an Exception, so that no code on the way takes it for its own."""


def main(arguments: list[str]) -> None:
    """`arguments` are `hook` and a source, with `-C DIR` before, between or after them."""
    folder, words = None, list(arguments)
    if "-C" in words[:-1]:
        at = words.index("-C")
        folder, words = words[at + 1], words[:at] + words[at + 2 :]
    if len(words) == 2 and words[1] in SOURCES:
        answer(words[1], folder)
    else:
        # Status 2, usual for wrong usage, would make the client block the prompt.
        print(f"Usage: kb hook {'|'.join(SOURCES)} [-C DIR]", file=sys.stderr)


def answer(source: str, folder: str | None) -> None:
    home, kind = None, ""
    before = signal.signal(signal.SIGALRM, _give_up)
    try:
        try:
            signal.alarm(DEADLINE)
            # Read even when it goes unused: a client may take a closed pipe for a failure.
            payload = _read_input() if source in CLIENTS else b""
            if os.environ.get("KB_REVIEWING") == "1":
                return
            if (home := _home(folder, source, payload)) is None:
                return
            with suppress(OSError):  # On a read-only disk the agent still gets its notes.
                home.state_dir.mkdir(mode=0o700, exist_ok=True)
            if source not in CLIENTS:
                _answer_git(home, source)
            elif event := read_event(source, payload):
                kind = event.kind
                _answer_client(home, event)
        finally:
            signal.alarm(0)
    except (Exception, Overdue, KeyboardInterrupt) as error:
        if home:
            _report(home, " ".join(filter(None, (source, kind, "hook"))), error)
    finally:
        signal.signal(signal.SIGALRM, before)


def _read_input() -> bytes:
    """One byte more than the limit at most. The rest is read and let go."""
    content = sys.stdin.buffer.read(MOST_INPUT + 1)
    while len(content) > MOST_INPUT and sys.stdin.buffer.read(1024 * 1024):
        pass
    return content


def _home(folder: str | None, source: str, payload: bytes) -> Home | None:
    """None where the repository has gone. That leaves nowhere to record it, so the person is told."""
    try:
        return locate(folder)
    except KbError as error:
        if source in CLIENTS and (event := read_event(source, payload)) and event.kind == "start":
            notice = f"kb gave no notes. {error} If it has moved, run `kb connect` again."
            print(json.dumps({"systemMessage": notice}), flush=True)
        return None


def _give_up(*_: object) -> None:
    raise Overdue


def _answer_git(home: Home, source: str) -> None:
    if source == NOTES:
        from kb.hook.skills import refresh_and_relink

        if refresh_and_relink(home, wait=False) is None:
            jobs.submit(home, jobs.Job(NOTES))
    else:
        jobs.submit(home, jobs.Job(source, folder=os.getcwd()))


def _answer_client(home: Home, event: Event) -> None:
    if event.client == "claude":
        note_gateway(home.state_dir, event.conversation)
    if event.kind in ("turn end", "session end"):
        # A session in which nothing was typed has no log.
        turn_ended = event.kind == "turn end"
        log = event.transcript if turn_ended or os.path.exists(event.transcript) else ""
        ended = "" if turn_ended else event.conversation
        jobs.submit(home, jobs.Job(event.client, log, turn_ended=turn_ended, ended=ended))
        return
    from kb.hook.replies import give

    try:
        context, notice, refresh_due, relinked = give(home, event)
    except UnknownFormat as error:
        if event.kind == "start":
            print(json.dumps({"systemMessage": f"kb gave no notes. {error}"}), flush=True)
        return
    reply: dict[str, object] = {"systemMessage": notice} if notice else {}
    details: dict[str, object] = {"additionalContext": context} if context else {}
    if relinked and (event.client, event.kind) == ("claude", "start"):
        details["reloadSkills"] = True  # It listed them before it called this hook.
    if details:
        reply["hookSpecificOutput"] = {"hookEventName": event.name, **details}
    if reply:
        print(json.dumps(reply), flush=True)
    if event.kind == "start":
        # Picks up what a closed terminal or a restart left undone.
        jobs.submit(home, jobs.Job(event.client))
    elif refresh_due:
        jobs.submit(home, jobs.Job(NOTES))


def _report(home: Home, hook: str, error: BaseException) -> None:
    if isinstance(error, Overdue):
        error = KbError(f"It gave up after {DEADLINE} s, and left the rest to the background.")
        with suppress(Exception):
            jobs.submit(home, jobs.Job(NOTES))
    with suppress(Exception):
        from kb.store.local.hook_failures import record_failure

        record_failure(home.state_dir, hook, error)
