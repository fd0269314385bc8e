"""What a hook gives the agent at the start and with each prompt, and what it tells the person."""

import math
import os
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from kb.base.layout import Home
from kb.base.place import Place
from kb.clients import log_bytes
from kb.clients.client import Client, Event, HookReply
from kb.clients.registry import PROJECT_SKILLS
from kb.hook import dialogue, pulled_notice, skills, suggestion_request, team_pointer
from kb.hook.guards import preparation
from kb.hook.recall.context import SPARE_BYTES, Agent, Context, at_start, for_prompt
from kb.hook.recall.instructions import Instructions
from kb.hook.recall.phrases import asking_for_lessons, size
from kb.hook.recall.whereabouts import Whereabouts
from kb.hook.sessions import Session
from kb.index import guard_files
from kb.index.database import index_file
from kb.index.index import Index
from kb.index.refresh import consult, has_few_notes, may_lack_changes
from kb.notes import paths
from kb.notes.catalog import load_catalog
from kb.store import outbound
from kb.store.local import hook_failures
from kb.store.local.settings_file import stored_settings
from kb.store.local.state import state_for_naming
from kb.store.local.usage import record_given
from kb.store.projects.registry import Projects

# Seconds. Enough to sit out another process's closing of a database, and too short to notice.
BRIEFLY = 0.05
# Among a session's marks, it stands for the request to call `suggest`.
_ASKED = 0
_STARTS = ("start", "subagent start")


class _Found(NamedTuple):
    """What the index has for one event."""

    contexts: list[Context]
    """The opening, if it is due, and then the notes for the prompt."""
    skills_changed: bool
    may_lack_changes: bool
    has_few_notes: bool
    is_glanced: bool


def reply_to(home: Home, client: Client, event: Event) -> tuple[HookReply, bool]:
    """The reply, and whether the index has fallen behind the notes."""
    session = Session(home.state_dir, client.name, event.session)
    unread = session.log_read_to, log_bytes.size_of(event.transcript)
    _note_beginning(home, session, client, event, client.was_compacted(event, *unread))
    if event.kind == "compaction":
        return HookReply(), False
    opens = session.opening_due and (event.kind == "prompt" or not client.opens_with_prompt)
    place = _place(home, event.folder)
    agent = _agent(client, event, place, session, unread)
    found = _look_up(home, event, place, agent, session, opens)
    contexts = found.contexts

    texts = [context.text for context in contexts]
    if opens and _ASKED not in session.given and _wants_suggestions(home, client, event, place):
        texts[0] = asking_for_lessons(texts[0])
        session.given.add(_ASKED)

    session.given.update(*(context.marks for context in contexts))
    session.log_read_to = unread[1]
    if opens:
        # What a glance missed comes with the first prompt, and so before the agent does anything.
        session.opening_due = contexts[0].refresh_due or (found.is_glanced and event.kind == "start")
    session.save()
    _record(home, event, place, contexts, agent)
    reply = HookReply(
        "\n".join(filter(None, texts)), _notice(home, client, event, place), found.skills_changed
    )
    return reply, found.may_lack_changes or any(context.refresh_due for context in contexts)


def _note_beginning(home: Home, session: Session, client: Client, event: Event, was_compacted: bool) -> None:
    """The opening is due where the session has begun, or has lost its context."""
    lost_context = event.lost_context or was_compacted
    if lost_context:
        session.given = set()
    if event.inherits_context:
        session.given |= Session(home.state_dir, client.name, event.conversation).given
    if lost_context or event.kind in _STARTS or (client.opens_with_prompt and session.is_new):
        session.opening_due, session.began_at = True, time.time()
        session.save()  # If this call runs out of time, the next prompt makes up for it.


def _agent(client: Client, event: Event, place: Place, session: Session, unread: tuple[int, int]) -> Agent:
    def touched() -> list[str]:
        return [*log_bytes.touched_in(event.transcript, *unread), *event.touched]

    folder = Path(os.path.realpath(event.folder))
    checkout = place.checkout or folder
    instructions = Instructions(
        client, folder, checkout, checkout / PROJECT_SKILLS[client.name], session.began_at
    )
    return Agent(
        Whereabouts(place.checkout, event.folder, event.prompt, touched),
        None if event.skips_instructions else instructions,
        sorted(session.owed),
    )


def _look_up(home: Home, event: Event, place: Place, agent: Agent, session: Session, opens: bool) -> _Found:
    """A start also looks at the notes' files and links the skills. A later prompt asks only the index."""
    catalog, given = load_catalog(home.state_dir, strict=False), session.given
    looks_at_files = opens or event.kind == "start" or not index_file(home).exists()

    def ask(indexes: list[Index]) -> _Found:
        contexts = [at_start(indexes, place, catalog, given, agent)] if opens else []
        if event.kind == "prompt":
            known = given.union(*(context.marks for context in contexts))
            spare = max(SPARE_BYTES - sum(size(context.text) for context in contexts), 0)
            contexts.append(for_prompt(indexes, place, event.prompt, known, catalog, agent, spare))
        skills_changed = False
        if looks_at_files and all(index.is_fresh for index in indexes):
            with hook_failures.reported(home.state_dir, "linking of skills"):
                skills_changed = skills.link_at(indexes, place)
        preparation.prepare(indexes, place, event.folder)
        is_behind = event.kind == "prompt" and any(map(may_lack_changes, indexes))
        are_few, is_glanced = all(map(has_few_notes, indexes)), any(index.is_glanced for index in indexes)
        return _Found(contexts, skills_changed, is_behind, are_few, is_glanced)

    found = consult(
        home, ask, refreshed=looks_at_files, wait=False, glance_after=_trusted_after(event, session)
    )
    if found.is_glanced and any(context.refresh_due for context in found.contexts):
        again = consult(home, ask, wait=False)
        found = again._replace(skills_changed=found.skills_changed or again.skills_changed)
    # A guard that was just saved holds in this very turn. A prompt does not wait to look at many files for one:
    # the worker does that, or the first call if it comes sooner.
    if found.may_lack_changes and found.has_few_notes and not looks_at_files:
        with hook_failures.reported(home.state_dir, "preparation of guards"):
            consult(home, lambda indexes: preparation.prepare(indexes, place, event.folder), wait=False)
    elif found.may_lack_changes:
        guard_files.expect_changes(home)
    return found


def _trusted_after(event: Event, session: Session) -> float:
    """An agent's first turn waits for a look at every file, begun after its start.

    Where a prompt is yet to come, the worker makes that look while the person types. Any older one will do till then.
    """
    if event.kind == "prompt":
        return session.began_at
    return 0 if event.kind == "start" and not event.lost_context else math.inf


def _record(home: Home, event: Event, place: Place, contexts: list[Context], agent: Agent) -> None:
    """A note that the client loads by itself has reached the agent too."""
    notes = [note for context in contexts for note in context.notes]
    notes += agent.instructions.found if agent.instructions else ()
    with suppress(OSError):
        names = (paths.name_in(home.root, note.root, note.path) for note in notes)
        record_given(home.state_dir, names, event.session, place.project)


def _notice(home: Home, client: Client, event: Event, place: Place) -> str:
    if event.kind == "subagent start":
        return ""
    waiting = "" if client.answer_word_in(event) else dialogue.Dialogue(home, client, event).count()
    return "\n".join(filter(None, [*_team_news(home, client, event, place), waiting]))


def _place(home: Home, folder: str) -> Place:
    with closing(state_for_naming(home.state_dir, BRIEFLY)) as state:
        return Projects(state).at(folder)


def _wants_suggestions(home: Home, client: Client, event: Event, place: Place) -> bool:
    # Nobody corrects a subagent but its parent.
    if event.kind == "subagent start" or not suggestion_request.is_wanted(home.state_dir, client):
        return False
    if not stored_settings(home.state_dir).get("ignore_projects"):
        return True
    with closing(state_for_naming(home.state_dir, BRIEFLY)) as state:
        return not outbound.Ignored(state).covers(place.project, event.folder)


def _team_news(home: Home, client: Client, event: Event, place: Place) -> list[str]:
    """Each is said once, so it is kept for a session in which the person can see it."""
    if event.session != event.conversation or not client.format_reply(event, HookReply(notice="kb")):
        return []
    if client.answer_word and not client.answer_word_in(event):
        return []
    pointer = team_pointer.news(home.state_dir, place) if event.kind == "start" else ""
    pulled = pulled_notice.for_session(home.state_dir, client.name, event.session, event.kind == "prompt")
    return [pulled, pointer]
