"""Editing a candidate beside a preview. Whatever goes wrong, the answer holds the typed text."""

from starlette.responses import Response

from kb import MAX_BYTES, Candidate, Edit, KbError, Overtaken, labels, read_note
from kb.web import diffs
from kb.web.markdown import rendered
from kb.web.site import Notice, Visit, status_code


def start(visit: Visit) -> Response:
    candidate = visit.knowledge.candidate(visit.asked("id"))
    return _editor(visit, candidate, visit.knowledge.draft(candidate.id), candidate.version)


def preview(visit: Visit) -> Response:
    return _received(visit, save=False)


def save(visit: Visit) -> Response:
    return _received(visit, save=True)


def _received(visit: Visit, save: bool) -> Response:
    knowledge, version = visit.knowledge, visit.form.get("version", "")
    text = visit.typed_text(like="")
    candidate = None
    try:
        candidate = knowledge.candidate(visit.asked("id"))
        draft = knowledge.draft(candidate.id)
        text = visit.typed_text(like=draft)
        if save and candidate.proposes_as_in(replaced := visit.form.get("replace", "")):
            version = replaced
        if not candidate.proposes_as_in(version):
            warning = (
                "This candidate was edited elsewhere after you began, so saving writes nothing. "
                "The diff shows your text against that edit. Replace that edit, or cancel."
            )
            return _editor(visit, candidate, text, version, 409, Notice(warning, "warn"), draft)
        if not save:
            return _editor(visit, candidate, text, version)
        if text == draft and not candidate.obsolete_because:
            return visit.go_to(f"/candidates/{candidate.id}", Notice("Nothing changed."))
        edited = knowledge.edit_candidate(candidate.id, text, version=version)
    except Overtaken as error:
        notice = Notice(f"{error} The box now holds your text together with that change.", "warn")
        both = error.text.decode(errors="replace")
        return _editor(visit, candidate, both, error.version, 409, notice, replaces_text=True)
    except KbError as error:
        return _editor(visit, candidate, text, version, status_code(error), Notice(str(error), "bad"))
    done = "Edited." if version == candidate.version else "Edited, and merged with the note as it is now."
    return visit.go_to(f"/candidates/{candidate.id}", Notice(labels.outcome(done, candidate, edited)))


def _editor(
    visit: Visit,
    candidate: Candidate | None,
    text: str,
    version: str,
    code: int = 200,
    notice: Notice | None = None,
    against: str | None = None,
    replaces_text: bool = False,
) -> Response:
    values: dict[str, object] = {
        "id": visit.asked("id"),
        "candidate": candidate,
        "text": text,
        "version": version,
        "note": None,
        "replaces_text": replaces_text,
        "rival": candidate.version if candidate and against is not None else "",
    }
    if candidate and candidate.is_undecided:
        content = text.encode()
        note = read_note(candidate.path, content)
        before = visit.knowledge.present_content(candidate) if against is None else against.encode()
        edits = [Edit(candidate.path, before, content)] if len(content) <= MAX_BYTES else []
        values |= {"note": note, "diff": diffs.shown(edits), "body": rendered(note.body)}
    return visit.render("edit.html", code, notice=notice, **values)
