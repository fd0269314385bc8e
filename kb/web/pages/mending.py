"""Editing, pinning, moving and removing a note. Each is one commit through the API."""

from collections.abc import Callable
from functools import wraps

from starlette.responses import Response

from kb import MAX_BYTES, Conflict, Edit, Invalid, KbError, NoteDetails, Overtaken, read_note
from kb.base.display import one_line
from kb.base.secrets import redact
from kb.web import diffs
from kb.web.markdown import rendered
from kb.web.pages import notes
from kb.web.site import Notice, Visit, status_code


def _change(change: Callable[[Visit, NoteDetails], Response]) -> Callable[[Visit], Response]:
    """It applies only to the version that was on screen. A refusal shows the note as it is now."""

    @wraps(change)
    def page(visit: Visit) -> Response:
        found = notes.asked_for(visit)
        try:
            if found.version != visit.form.get("version"):
                raise Conflict("The note changed after you saw it. Nothing was written. This is it now.")
            return change(visit, found)
        except KbError as error:
            return notes.one(visit, status_code(error), Notice(str(error), "bad"))

    return page


@_change
def pin(visit: Visit, found: NoteDetails) -> Response:
    commit = visit.knowledge.pin(found.name, not found.note.pinned)
    done = "Unpinned." if found.note.pinned else "Pinned: agents get it at every start, before all others."
    return _back(visit, found, done, commit)


@_change
def rescope(visit: Visit, found: NoteDetails) -> Response:
    commit = visit.knowledge.rescope_note(found.name, visit.typed_scope)
    now = visit.knowledge.note(found.name)
    done = f"Scope: {visit.knowledge.short_name(now.scope)}."
    if now.depends_on != found.note.depends_on:
        done += " It no longer rests on files of the old project."
    return _back(visit, found, done, commit)


def confirm_removal(visit: Visit) -> Response:
    found = notes.asked_for(visit)
    return visit.render(
        "remove.html",
        found=found,
        title=notes.title_of(found),
        diff=diffs.shown([diffs.redacted(Edit(found.note.path, found.note.text.encode(), None))]),
        consequences=visit.knowledge.removal_consequences(found.name),
    )


@_change
def remove(visit: Visit, found: NoteDetails) -> Response:
    consequences = visit.knowledge.removal_consequences(found.name)
    visit.knowledge.remove(found.name)
    done = f"Removed “{one_line(notes.title_of(found), 120)}”. History keeps its text.{_for_team(found)}"
    return visit.go_to("/notes", Notice(done, "warn" if consequences else "good", consequences))


def start_edit(visit: Visit) -> Response:
    found = notes.asked_for(visit)
    try:
        text = visit.knowledge.open_note(found.name).draft.decode()
    except UnicodeDecodeError:
        raise Invalid(f"{found.name} is not UTF-8, so a page cannot hold it. Save it as UTF-8.") from None
    safe = redact(text)
    hidden = Notice("What looks like a secret is redacted here. Saving takes it out of the file.", "warn")
    return _editor(visit, safe, found.version, text.encode(), notice=None if safe == text else hidden)


def preview(visit: Visit) -> Response:
    return _received(visit, save=False)


def save(visit: Visit) -> Response:
    return _received(visit, save=True)


def _received(visit: Visit, save: bool) -> Response:
    """Whatever goes wrong, the answer holds the typed text."""
    knowledge, version, before = visit.knowledge, visit.form.get("version", ""), None
    text = visit.typed_text(like="")
    try:
        found = notes.asked_for(visit)
        opened = knowledge.open_note(found.name, version=version)
        before, text = opened.before, visit.typed_text(like=opened.draft.decode(errors="replace"))
        if not save:
            return _editor(visit, text, version, before)
        if not text.strip():
            raise Invalid(
                "The text is empty. Nothing was written. To drop the note, cancel and choose Remove."
            )
        commit = knowledge.save_note(opened, text)
    except Overtaken as error:
        notice = Notice(f"{error} The box now holds your text together with that change.", "warn")
        both = redact(error.text.decode(errors="replace"))
        return _editor(visit, both, found.version, error.present, 409, notice, replaces_text=True)
    except KbError as error:
        return _editor(visit, text, version, before, status_code(error), Notice(str(error), "bad"))
    done = "Saved." if version == found.version else "Saved, and merged with what the note gained meanwhile."
    return _back(visit, found, done, commit)


def _editor(
    visit: Visit,
    text: str,
    version: str,
    before: bytes | None,
    code: int = 200,
    notice: Notice | None = None,
    replaces_text: bool = False,
) -> Response:
    name, content = visit.asked("path"), text.encode()
    note = read_note(notes.inner_path(visit, name), content)
    edits = [diffs.redacted(Edit(note.path, before, content))] if len(content) <= MAX_BYTES else []
    return visit.render(
        "edit_note.html",
        code,
        notice=notice,
        name=name,
        text=text,
        version=version,
        replaces_text=replaces_text,
        note=note,
        diff=diffs.shown(edits),
        body=rendered(note.body),
    )


def _back(visit: Visit, found: NoteDetails, done: str, commit: str | None) -> Response:
    told = f"{done} It is commit {commit[:7]}.{_for_team(found)}" if commit else "Nothing changed."
    return visit.go_to("/note", Notice(told), path=found.name)


def _for_team(found: NoteDetails) -> str:
    return " The next `kb sync` pushes this to the team." if found.is_teams else ""
