"""Reads a note's file into what the search index holds about it."""

import os
import time
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from kb.index.folder_scopes import folder_key
from kb.index.links import name_key
from kb.index.passages import passages
from kb.notes.files import load_note
from kb.notes.keys import keys_as_json
from kb.notes.note import Note
from kb.text.words import composed, folded, searchable

_CLOCK_TICK = 0.01


class Entry(NamedTuple):
    """A note's rows, without its id."""

    columns: dict[str, object]
    body: str
    passages: list[tuple[str, str, str, int, int]]
    links: list[tuple[str, str, str]]


def read_entry(root: Path, path: str, signature: int) -> Entry:
    modified = _saved_at(f"{root}/{path}")
    note, problem = _readable(load_note(root, path))
    columns = {
        "path": path,
        "kind": note.kind,
        "name": note.name,
        "problem": problem,
        "off_main": False,
        "standing": _standing(note),
        "modified": modified,
        "signature": signature,
        "digest": _digest(note),
        "scope": composed(note.scope),
        "scope_is_stated": note.scope_is_stated,
        "folder": "" if problem else folder_key(note),
        "name_key": name_key(path),
        "term_key": folded(note.term) if note.kind == "semantic" else "",
        "supersedes": bool(note.supersedes),
        "keys": keys_as_json(note),
    }
    links = [("link", written, name_key(written)) for written in note.links]
    links += [("supersedes", written, name_key(written)) for written in note.supersedes]
    return Entry(columns, note.body, _passages_of(note), links)


def _standing(note: Note) -> int:
    if note.pinned:
        return 0
    return 1 if note.guards else 2


def _saved_at(file: str) -> int:
    """When the file was saved. Two saves in one tick have one signature, so it is read only after that tick."""
    try:
        found = os.lstat(file)
    except OSError:
        return 0
    if abs(time.time() - found.st_ctime) < _CLOCK_TICK:
        time.sleep(_CLOCK_TICK)
    return found.st_mtime_ns // 1_000_000


def _readable(note: Note) -> tuple[Note, str]:
    """Of a file with an error only the error is kept, since it may hold a secret."""
    if not note.problems or not note.errors:
        return note, ""
    error = note.errors[0]
    problem = f"line {error.line}: {error.message}" if error.path == note.path else str(error)
    return Note(note.path, note.kind, note.name), problem.encode(errors="replace").decode()


def _passages_of(note: Note) -> list[tuple[str, str, str, int, int]]:
    """The title and the keywords go with the first."""
    title = searchable(f"{note.term}\n{note.name}\n{note.description}")
    keywords = searchable(", ".join(note.keywords))
    rows = []
    for start, stop in passages(note.body):
        rows.append((title, keywords, searchable(note.body[start:stop]), start, stop))
        title = keywords = ""
    return rows


def _digest(note: Note) -> int:
    """Spacing does not count. A note for other paths is no copy, and nor is a skill under another name."""
    said = " ".join((note.body or note.description).split())
    text = f"{note.path if note.kind == 'skill' else folded(note.term)}\0{composed(said)}"
    text = "\0".join([text, *sorted(note.paths)])
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)
