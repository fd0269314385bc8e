"""Projects whose names do not look like one, such as `harbor`.

`memories/harbor/` may be a project's folder or just a topic. It is the project's once a note in it says
`scope: harbor`, and then its notes without a `scope` belong to that project too.
"""

import re
import sqlite3
from functools import lru_cache

from kb.base.layout import GLOBAL
from kb.notes.note import Note
from kb.text.words import folded


def folder_key(note: Note) -> str:
    """The folder that the note claims for its stated project, or the one that may be claimed for it."""
    if note.kind not in ("memory", "semantic"):
        return ""
    folder = note.path.rpartition("/")[0].partition("/")[2]
    if not note.scope_is_stated:
        return _key(folder) if note.scope == GLOBAL else ""
    claimed = _key(note.scope)
    return claimed if note.scope != GLOBAL and f"{_key(folder)}/".startswith(f"{claimed}/") else ""


def apply_folder_scopes(db: sqlite3.Connection) -> None:
    """Give each note without a `scope` the project that has claimed its folder, or else `global`."""
    rows = db.execute(
        "SELECT DISTINCT folder, scope_is_stated, scope FROM notes WHERE folder != ''"
    ).fetchall()
    claims = {folder: scope for folder, is_stated, scope in rows if is_stated}
    for folder, scope in ((folder, scope) for folder, is_stated, scope in rows if not is_stated):
        claimed = folder
        while claimed and claimed not in claims:
            claimed = claimed.rpartition("/")[0]
        if scope != (settled := claims.get(claimed, GLOBAL)):
            db.execute(
                "UPDATE notes SET scope = ? WHERE folder != '' AND folder = ? AND NOT scope_is_stated",
                (settled, folder),
            )


@lru_cache(maxsize=1024)
def _key(name: str) -> str:
    """The same for a project's name and for the folder that kb, or a person, makes for it."""
    return "/".join(re.sub(r"[^\w.@+]+", "-", part).strip(".-") for part in folded(name).split("/"))
