"""What a hook gives the agent at the start and with each prompt, and what it tells the person."""

import os
from contextlib import closing, suppress
from typing import NamedTuple

from kb.base.layout import Home, chosen_root
from kb.base.place import Place
from kb.hook.payloads import Event
from kb.hook.recall.context import Context, at_start, for_prompt
from kb.hook.recall.phrases import asking_for_lessons
from kb.hook.sessions import Session
from kb.hook.waiting_candidates import pending_ids
from kb.index.database import index_file
from kb.index.index import Index
from kb.index.refresh import consult
from kb.notes.catalog import load_catalog
from kb.store.local.chosen_model import model_reviews
from kb.store.local.settings_file import stored_settings
from kb.store.local.state import state_for_naming
from kb.store.local.usage import record_given
from kb.store.projects import Projects

# Seconds. Enough to sit out another process's closing of a database, and too short to notice.
BRIEFLY = 0.05
# Gemini CLI can splice a start hook's text into the person's prompt, and OpenCode has no such hook.
_OPENS_WITH_A_PROMPT = ("gemini", "opencode")
# Among a session's marks, it stands for the request to call `suggest`.
_ASKED = 0
_MOST_LOG_BYTES = 8 * 1024 * 1024


class Reply(NamedTuple):
    context: str = ""
    """For the model."""
    notice: str = ""
    """For the person."""
    refresh_due: bool = False
    relinked: bool = False


def give(home: Home, event: Event) -> Reply:
    session = Session(home.state_dir, event.client, event.session)
    if event.forgets or (event.client == "gemini" and _was_compressed(session, event.transcript)):
        session.given, session.opening_due = set(), True
    if event.kind == "start" or (event.client in _OPENS_WITH_A_PROMPT and session.is_new):
        session.opening_due = True
    if session.opening_due:
        session.save()  # If this call runs out of time, the next prompt makes up for it.
    if event.name == "session.compacted":
        return Reply()
    opens = session.opening_due and (event.kind == "prompt" or event.client not in _OPENS_WITH_A_PROMPT)
    place, catalog = _place(home, event.folder), load_catalog(home.state_dir, strict=False)
    looks_at_files = opens or event.kind == "start" or not index_file(home).exists()

    def ask(indexes: list[Index]) -> tuple[list[Context], list[str], bool]:
        contexts = [at_start(indexes, place, catalog, session.given)] if opens else []
        if event.prompt:
            given = session.given.union(*(each.marks for each in contexts))
            contexts.append(for_prompt(indexes, place, event.prompt, given, catalog))
        relinked = (
            looks_at_files and all(index.is_fresh for index in indexes) and _link_skills(indexes, place)
        )
        return contexts, [id for index in indexes for id in pending_ids(index.home)], relinked

    contexts, pending, relinked = consult(home, ask, refreshed=looks_at_files, wait=False)
    is_behind = any(each.refresh_due for each in contexts)
    notice = _notice(home, len(pending)) if not session.told.issuperset(pending) else ""
    texts = [each.text for each in contexts]
    if opens and _ASKED not in session.given and _wants_suggestions(home, event, place):
        texts[0] = asking_for_lessons(texts[0])
        session.given.add(_ASKED)
    session.given.update(*(each.marks for each in contexts))
    session.told = set(pending)
    if opens:
        session.opening_due = contexts[0].refresh_due  # The rest follows once the index has caught up.
    session.save()
    with suppress(OSError):
        paths = (note.path for each in contexts for note in each.notes)
        record_given(home.state_dir, paths, event.session, place.project)
    return Reply("\n".join(filter(None, texts)), notice, is_behind, relinked)


def _place(home: Home, folder: str) -> Place:
    with closing(state_for_naming(home.state_dir, BRIEFLY)) as state:
        return Projects(state).at(folder)


def _wants_suggestions(home: Home, event: Event, place: Place) -> bool:
    """Whether kb learns here, has its MCP server, and has no model to read this client's runs."""
    from importlib.util import find_spec

    settings = stored_settings(home.state_dir)
    if settings.get("auto_review") is False or model_reviews(home.state_dir, event.client):
        return False
    if settings.get("ignore_projects"):
        from kb.store.outbound.ignored import Ignored

        with closing(state_for_naming(home.state_dir, BRIEFLY)) as state:
            if Ignored(state).covers(place.project, event.folder):
                return False
    return find_spec("mcp") is not None


def _link_skills(indexes: list[Index], place: Place) -> bool:
    from kb.hook.skills import link_at
    from kb.store.local.hook_failures import reported

    with reported(indexes[0].home.state_dir, "linking of skills"):
        return link_at(indexes, place)
    return False


def _notice(home: Home, count: int) -> str:
    command = "kb inbox"
    if home.root != chosen_root():
        from shlex import quote

        command = f"kb -C {quote(str(home.root))} inbox"
    waiting = "1 candidate awaits" if count == 1 else f"{count:,} candidates await"
    return f"kb: {waiting} your review. Run `{command}`."


def _was_compressed(session: Session, log: str) -> bool:
    """Gemini CLI's PreCompress hook fires before every request, so only its log can tell."""
    try:
        with open(log, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            file.seek(max(session.log_read_to, size - _MOST_LOG_BYTES))
            added = file.read(_MOST_LOG_BYTES)
    except (OSError, ValueError):
        return False
    session.log_read_to = size
    return b'"<state_snapshot>' in added
