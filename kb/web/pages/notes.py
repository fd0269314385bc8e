"""Searching and reading notes."""

import posixpath
from pathlib import Path
from urllib.parse import unquote

from starlette.responses import Response

from kb import SHELVES, NoteDetails, NotFound, labels
from kb.base.layout import KINDS
from kb.base.secrets import redact
from kb.web import diffs
from kb.web.evidence import cited
from kb.web.markdown import rendered
from kb.web.pages import history
from kb.web.projects import Filter
from kb.web.site import PAGE_SIZE, Notice, Paged, Visit

_ORIGINS_SHOWN, _QUOTES_SHOWN = 20, 3
_MOST_CHARACTERS = 200_000


def listing(visit: Visit) -> Response:
    query, kind = visit.asked("q").strip(), visit.asked("kind") if visit.asked("kind") in SHELVES else None
    found = visit.knowledge.browse(
        query, kind=kind, project=visit.project, skip=visit.skipped, limit=PAGE_SIZE
    )
    return visit.render(
        "notes.html",
        notes=Paged(found.notes, visit.skipped, found.total),
        query=query,
        kind=kind,
        projects=Filter(visit.knowledge, found.scopes, visit.project),
    )


def one(visit: Visit, code: int = 200, notice: Notice | None = None) -> Response:
    try:
        knowledge, found = visit.knowledge, asked_for(visit)
    except NotFound as error:
        return history.of_missing_note(visit, error)
    note, whole_path = found.note, str(found.root / found.note.path)
    links, withheld = knowledge.standing(whole_path)

    def resolve(written: str) -> str | None:
        file = posixpath.normpath(unquote(written))
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(note.path), file))
        if file in found.files:
            return visit.site.address("/note/file", path=found.name, file=file)
        target = links.targets.get(written) or links.targets.get(beside)
        if target:
            return visit.site.address("/note", path=knowledge.name_of(target.root, target.path))
        return "" if written == note.name or beside == note.path else None

    origins = knowledge.why(found.name)[::-1]
    return visit.render(
        "note.html",
        code,
        found=found,
        note=note,
        title=title_of(found),
        # The note may be withheld because it holds a secret.
        text=redact(note.text) if note.errors else note.text,
        body=None if note.errors else rendered(note.body, resolve),
        withheld=withheld[0] if withheld else None,
        uncommitted=diffs.shown([diffs.redacted(found.uncommitted)]) if found.uncommitted else None,
        links=links,
        scopes=labels.scopes_besides(note.scope, knowledge.projects()),
        origins=[
            (origin, cited(knowledge, origin.evidence, _QUOTES_SHOWN)) for origin in origins[:_ORIGINS_SHOWN]
        ],
        earlier=len(origins[_ORIGINS_SHOWN:]),
        **({"notice": notice} if notice else {}),
    )


def skill_file(visit: Visit) -> Response:
    found, file = asked_for(visit), visit.asked("file")
    content = visit.knowledge.skill_file(found.name, file)
    # Redacted before it is cut, or half a secret might no longer look like one.
    text = None if b"\0" in content else redact(content[: 8 * _MOST_CHARACTERS].decode(errors="replace"))
    return visit.render(
        "skill_file.html",
        found=found,
        file=file,
        size=len(content),
        text=text and text[:_MOST_CHARACTERS],
        is_cut=len(text or "") > _MOST_CHARACTERS,
    )


def asked_for(visit: Visit) -> NoteDetails:
    name = visit.asked("path")
    if inner_path(visit, name).partition("/")[0] not in KINDS:
        raise NotFound(f"There is no note {name!r}. Look for it under Notes.")
    return visit.knowledge.note_details(name)


def inner_path(visit: Visit, name: str) -> str:
    """A note's path within its own repository."""
    holding = [root for root in visit.knowledge.folders() if Path(name).is_relative_to(root)]
    # A team's clone lies within the person's own repository, and so comes after it.
    return Path(name).relative_to(holding[-1]).as_posix() if holding else name


def title_of(found: NoteDetails) -> str:
    return redact(found.note.description or found.note.name)
