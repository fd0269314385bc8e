"""Decides whether a call is stopped, and words the reason."""

import os
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import NamedTuple

from kb.base.calls import Call
from kb.base.display import one_line
from kb.base.guard import STOPPED, Guard
from kb.base.guard_matching import first_match
from kb.base.layout import GLOBAL, Home
from kb.base.place import Place
from kb.clients.client import Client, Event, HookReply
from kb.hook import sessions
from kb.hook.guards.preparation import prepare, root_of
from kb.hook.recall.phrases import limit
from kb.index.database import index_file
from kb.index.guard_files import expects_changes
from kb.index.index import Index, Indexed
from kb.index.refresh import consult
from kb.index.verdicts import Judge
from kb.notes.catalog import load_catalog
from kb.store.local.state import state_for_naming
from kb.store.local.stops import record_stop
from kb.store.projects.registry import Projects

_BRIEFLY = 0.05
_MOST_LESSONS, _LONGEST_LESSON = 4, 1500
_ONCE = "Do as the lesson says. If the person asked for this exception, repeat the call, and it will run."
_ALWAYS = "Do as the lesson says. This is stopped every time: if you see no other way, tell the person."


class _Breach(NamedTuple):
    note: Indexed
    guard: Guard


def reply_to_call(home: Home, client: Client, event: Event) -> HookReply:
    """Empty where the call may run. One stop gives every lesson that it breaks, so one retry is enough."""
    if event.call is None:
        return HookReply()
    with closing(state_for_naming(home.state_dir, _BRIEFLY)) as state:
        place = Projects(state).at(event.call.folder)
    breaches = [
        breach
        for breach in _breaches(home, place, event.call)
        if breach.note.enforce == "block" or _is_first_reminder(home, client, event, breach.note)
    ]
    if not breaches:
        return HookReply()
    breaches.sort(key=lambda breach: breach.note.enforce != "block")
    with suppress(OSError):
        for note, _ in breaches:
            record_stop(home.state_dir, note.root, note.path, event.conversation, place.project)
    note, guard = breaches[0]
    notice = f"kb stopped a call ({one_line(guard.description, 80)}): {one_line(note.description, 120)}"
    return HookReply(notice=notice, denial=_reason(breaches))


def _breaches(home: Home, place: Place, call: Call) -> list[_Breach]:
    root, catalog = root_of(place, os.path.abspath(call.folder)), load_catalog(home.state_dir, strict=False)

    def ask(indexes: Sequence[Index]) -> tuple[list[_Breach], bool]:
        prepare(indexes, place, call.folder)
        judge, found = Judge(indexes, place, catalog), []
        for note in (note for index in indexes for note in index.with_key("guards", place)):
            if guard := first_match(note.guards, call, root, note.paths, everywhere=note.scope == GLOBAL):
                verdict = judge.verdict(note)
                # A duplicate's lesson is given through its copy, which may lack the guard.
                if verdict is None or verdict.cause == "duplicate":
                    found.append(_Breach(note, guard))
        return found, judge.met_change

    is_behind = expects_changes(home) or not index_file(home).exists()
    found, met_change = consult(home, ask, refreshed=is_behind, wait=False)
    return consult(home, ask, wait=False)[0] if met_change else found


def _is_first_reminder(home: Home, client: Client, event: Event, note: Indexed) -> bool:
    return sessions.is_first_time(home.state_dir, client.name, event.session, f"{note.root}/{note.path}")


def _reason(breaches: list[_Breach]) -> str:
    lessons = [
        f"- {_lesson(note)}\n  ({note.path} stops {guard.description})"
        for note, guard in breaches[:_MOST_LESSONS]
    ]
    advice = _ALWAYS if breaches[0].note.enforce == "block" else _ONCE
    return "\n".join([f"{STOPPED} It breaks a lesson that the person accepted:", *lessons, advice])


def _lesson(note: Indexed) -> str:
    text = note.body or note.description
    if len(text) > _LONGEST_LESSON:
        text = f"{text[:_LONGEST_LESSON]}… The rest is in {note.root}/{note.path}."
    return (f"{limit(note)}: {text}" if note.paths else text).replace("\n", "\n  ")
