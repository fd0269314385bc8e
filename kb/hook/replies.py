"""What a hook gives the agent at the start and with each prompt, and what it tells the person."""

from contextlib import closing, suppress
from typing import NamedTuple

from kb.base.layout import Home
from kb.base.place import Place
from kb.clients.client import Client, Event, HookReply
from kb.hook import dialogue, pulled_notice, skills, suggestion_request, team_pointer
from kb.hook.guards import preparation
from kb.hook.recall.context import Context, at_start, for_prompt
from kb.hook.recall.phrases import asking_for_lessons
from kb.hook.sessions import Session
from kb.index.database import index_file
from kb.index.index import Index
from kb.index.refresh import consult, lacks_changes
from kb.notes.catalog import load_catalog
from kb.store.local import hook_failures
from kb.store.local.settings_file import stored_settings
from kb.store.local.state import state_for_naming
from kb.store.local.usage import record_given
from kb.store.outbound import ignored
from kb.store.projects.registry import Projects

# Seconds. Enough to sit out another process's closing of a database, and too short to notice.
BRIEFLY = 0.05
# Among a session's marks, it stands for the request to call `suggest`.
_ASKED = 0


class _Found(NamedTuple):
    """What the index has for one event."""

    contexts: list[Context]
    """The opening, if it is due, and then the notes for the prompt."""
    skills_changed: bool
    lacks_changes: bool


def reply_to(home: Home, client: Client, event: Event) -> tuple[HookReply, bool]:
    """The reply, and whether the index has fallen behind the notes."""
    session = _session_at(home, client, event)
    if event.kind == "compaction":
        return HookReply(), False
    opens = session.opening_due and (event.kind == "prompt" or not client.opens_with_prompt)
    place = _place(home, event.folder)
    contexts, skills_changed, _ = _look_up(home, event, place, session.given, opens)

    texts = [context.text for context in contexts]
    if opens and _ASKED not in session.given and _wants_suggestions(home, client, event, place):
        texts[0] = asking_for_lessons(texts[0])
        session.given.add(_ASKED)
    waiting = "" if client.answer_word_in(event) else dialogue.Dialogue(home, client, event).count()
    notice = "\n".join(filter(None, [*_team_news(home, client, event, place), waiting]))

    session.given.update(*(context.marks for context in contexts))
    if opens:
        session.opening_due = contexts[0].refresh_due  # The rest follows once the index has caught up.
    session.save()
    with suppress(OSError):
        paths = (note.path for context in contexts for note in context.notes)
        record_given(home.state_dir, paths, event.session, place.project)
    reply = HookReply("\n".join(filter(None, texts)), notice, skills_changed)
    return reply, any(context.refresh_due for context in contexts)


def _session_at(home: Home, client: Client, event: Event) -> Session:
    """The session's record, with its opening due if it has begun or has lost its context."""
    session = Session(home.state_dir, client.name, event.session)
    was_compacted, session.log_read_to = client.find_compaction(event, session.log_read_to)
    if event.lost_context or was_compacted:
        session.given, session.opening_due = set(), True
    if event.kind == "start" or (client.opens_with_prompt and session.is_new):
        session.opening_due = True
    if session.opening_due:
        session.save()  # If this call runs out of time, the next prompt makes up for it.
    return session


def _look_up(home: Home, event: Event, place: Place, given: set[int], opens: bool) -> _Found:
    """A start also looks at the notes' files and links the skills. A later prompt asks only the index."""
    catalog = load_catalog(home.state_dir, strict=False)
    looks_at_files = opens or event.kind == "start" or not index_file(home).exists()

    def ask(indexes: list[Index]) -> _Found:
        contexts = [at_start(indexes, place, catalog, given)] if opens else []
        if event.prompt:
            known = given.union(*(context.marks for context in contexts))
            contexts.append(for_prompt(indexes, place, event.prompt, known, catalog))
        skills_changed = False
        if looks_at_files and all(index.is_fresh for index in indexes):
            with hook_failures.reported(home.state_dir, "linking of skills"):
                skills_changed = skills.link_at(indexes, place)
        preparation.prepare(indexes, place, event.folder)
        return _Found(contexts, skills_changed, any(lacks_changes(index, place) for index in indexes))

    found = consult(home, ask, refreshed=looks_at_files, wait=False)
    if found.lacks_changes and not looks_at_files:
        with hook_failures.reported(home.state_dir, "preparation of guards"):
            preparation.prepare_from_files(home, place, event.folder)
    return found


def _place(home: Home, folder: str) -> Place:
    with closing(state_for_naming(home.state_dir, BRIEFLY)) as state:
        return Projects(state).at(folder)


def _wants_suggestions(home: Home, client: Client, event: Event, place: Place) -> bool:
    if not suggestion_request.is_wanted(home.state_dir, client):
        return False
    if not stored_settings(home.state_dir).get("ignore_projects"):
        return True
    with closing(state_for_naming(home.state_dir, BRIEFLY)) as state:
        return not ignored.Ignored(state).covers(place.project, event.folder)


def _team_news(home: Home, client: Client, event: Event, place: Place) -> list[str]:
    """Each is said once, so it is kept for a session in which the person can see it."""
    if event.session != event.conversation or not client.format_reply(event, HookReply(notice="kb")):
        return []
    pointer = team_pointer.news(home.state_dir, place) if event.kind == "start" else ""
    return [pulled_notice.take(home.state_dir), pointer]
