"""`kb hook`: answers a client or Git quickly, and ends with status 0 whatever happens.

A client's payload becomes an `Event`. The end of a turn is queued for the worker. A start or a prompt gets
its notes from `replies`. `dialogue` asks about a candidate and takes the answer. The client gives each reply its shape.
"""

import json
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from kb.base.answers import answer_in
from kb.base.errors import KbError, UnknownFormat
from kb.base.layout import Home, locate
from kb.clients.client import HOOK_DEADLINE, Client, Event, HookReply
from kb.clients.registry import NAMES, client_named
from kb.hook import dialogue, jobs, questions, replies, skills
from kb.hook.guards import denials
from kb.hook.jobs import NOTES, Job
from kb.hook.payloads import answerable, read_event, read_input
from kb.store.local import hook_failures

SOURCES = (*NAMES, "git", NOTES)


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
    home, label = None, f"{source} hook"
    try:
        with _deadline():
            client = client_named(source) if source in NAMES else None
            # Read even when it goes unused: a client may take a closed pipe for a failure.
            payload = read_input() if client else b""
            if os.environ.get("KB_REVIEWING") == "1":
                return
            try:
                home = locate(folder)
            except KbError as error:
                # With the repository gone there is nowhere to record this, so the person is told.
                if client and (event := read_event(client, payload)):
                    _say_no_notes(client, event, f"{error} If it has moved, run `kb connect` again.")
                return
            with suppress(OSError):  # On a read-only disk the agent still gets its notes.
                home.state_dir.mkdir(mode=0o700, exist_ok=True)
            if client is None:
                _answer_git(home, source)
            elif call := answerable(client, payload, home.state_dir):
                client, event = call
                label = f"{source} {event.kind} hook"
                _answer_client(home, client, event)
    except (Exception, Overdue, KeyboardInterrupt) as error:
        if home:
            _record_failure(home, label, error)


def _answer_client(home: Home, client: Client, event: Event) -> None:
    if _is_answer(client, event):
        signal.alarm(0)  # It keeps a deadline of its own, and has to reply whatever happens.
        _print(client, event, dialogue.Dialogue(home, client, event).answer())
        return
    if event.kind == "call":
        _print(client, event, denials.reply_to_call(home, client, event))
        return
    client.remember_session(home.state_dir, event)
    if event.kind in ("start", "session end") and not event.lost_context:
        dialogue.Dialogue(home, client, event).withdraw()
    if event.kind == "turn end":
        jobs.submit(home, Job(client.name, event.transcript, turn_ended=True))
        _print(client, event, HookReply(notice=dialogue.Dialogue(home, client, event).question()))
    elif event.kind == "session end":
        # A session in which nothing was typed has no log.
        log = event.transcript if os.path.exists(event.transcript) else ""
        jobs.submit(home, Job(client.name, log, ended=event.conversation))
    elif event.kind != "command":
        _give_notes(home, client, event)


def _is_answer(client: Client, event: Event) -> bool:
    if event.kind == "command":
        return bool(event.prompt)
    return bool(event.kind == "prompt" and client.answer_word and answer_in(event.prompt))


def _give_notes(home: Home, client: Client, event: Event) -> None:
    try:
        reply, index_is_behind = replies.reply_to(home, client, event)
    except UnknownFormat as error:
        _say_no_notes(client, event, str(error))
        return
    _print(client, event, reply)
    if event.kind == "start" and not event.is_borrowed:
        # Picks up what a closed terminal or a restart left undone.
        jobs.submit(home, Job(client.name, started=True))
    elif index_is_behind or questions.are_behind(home.state_dir):
        jobs.submit(home, Job(NOTES))


def _say_no_notes(client: Client, event: Event, cause: str) -> None:
    """Once a session is enough."""
    if event.kind == "start":
        _print(client, event, HookReply(notice=f"kb gave no notes. {cause}"))
    elif _is_answer(client, event):
        _print(client, event, HookReply(notice=f"kb: Nothing changed. {cause}", swallows=True))


def _print(client: Client, event: Event, reply: HookReply) -> None:
    for output in client.reply_lines(event, reply):
        print(json.dumps(output), flush=True)


def _answer_git(home: Home, source: str) -> None:
    """`source` is NOTES for a commit in the knowledge repository, and `git` for one in a project."""
    if source != NOTES:
        jobs.submit(home, Job(source, folder=os.getcwd()))
    elif skills.refresh_and_relink(home, wait=False) is None:
        jobs.submit(home, Job(NOTES))


@contextmanager
def _deadline() -> Iterator[None]:
    def give_up(*_: object) -> None:
        raise Overdue

    before = signal.signal(signal.SIGALRM, give_up)
    signal.alarm(HOOK_DEADLINE)
    try:
        yield
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, before)


def _record_failure(home: Home, label: str, error: BaseException) -> None:
    if isinstance(error, Overdue):
        error = KbError(f"It gave up after {HOOK_DEADLINE} s, and left the rest to the background.")
        with suppress(Exception):
            jobs.submit(home, Job(NOTES))
    with suppress(Exception):
        hook_failures.record_failure(home.state_dir, label, error)
