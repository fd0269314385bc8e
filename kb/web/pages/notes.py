"""Searching and reading notes."""

import posixpath
from pathlib import Path
from urllib.parse import unquote

from starlette.responses import Response

from kb import NotFound, labels
from kb.base.layout import KINDS
from kb.base.secrets import redact
from kb.web.evidence import cited
from kb.web.markdown import rendered
from kb.web.site import Visit

_MOST_FOUND = 500
_ORIGINS_SHOWN, _QUOTES_SHOWN = 20, 3


def listing(visit: Visit) -> Response:
    knowledge, query, kind = visit.knowledge, visit.asked("q").strip(), visit.asked("kind") or None
    if kind == "withheld":
        return visit.render("withheld.html", notes=visit.paged(knowledge.withheld()), own=knowledge.path)
    found = knowledge.search(query, limit=_MOST_FOUND, everywhere=True) if query else knowledge.search()
    notes = visit.paged([note for note in found if kind in (None, note.kind)])
    return visit.render(
        "notes.html",
        notes=notes,
        query=query,
        kind=kind,
        own=knowledge.path,
        is_cut=query and len(found) == _MOST_FOUND,
    )


def one(visit: Visit) -> Response:
    knowledge, path = visit.knowledge, visit.asked("path")
    roots = knowledge.folders()
    root = next((root for root in roots if Path(path).is_relative_to(root)), None)
    if root is None and path.partition("/")[0] not in KINDS:
        raise NotFound(f"There is no note {path!r}. Look for it under Notes.")
    note = knowledge.note(path)
    root = root or next(root for root in roots if (root / note.path).exists())
    links, withheld = knowledge.links(str(root / note.path)), knowledge.withheld(str(root / note.path))

    def resolve(written: str) -> str | None:
        beside = posixpath.join(posixpath.dirname(note.path), unquote(written.partition("#")[0]))
        target = links.targets.get(written) or links.targets.get(posixpath.normpath(beside))
        if target is None:
            return None
        whole = target.root / target.path
        return visit.site.access.address(
            "/note", path=target.path if target.root == knowledge.path else whole
        )

    origins = knowledge.why(path)[::-1]
    return visit.render(
        "note.html",
        note=note,
        own=knowledge.path,
        team=root if root != knowledge.path else None,
        # The note may be withheld because it holds a secret.
        title=redact(note.description or note.name),
        text=redact(note.text) if note.errors else note.text,
        body=None if note.errors else rendered(note.body, resolve),
        withheld=withheld[0] if withheld else None,
        links=links,
        origins=[
            (origin, cited(knowledge, labels.quotes_in(origin.evidence)[:_QUOTES_SHOWN]))
            for origin in origins[:_ORIGINS_SHOWN]
        ],
        earlier=len(origins[_ORIGINS_SHOWN:]),
    )
