"""Writes notes into the search index."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from kb.index.database import PART_BITS
from kb.index.folder_scopes import settle_scopes
from kb.index.readers import read_batches

if TYPE_CHECKING:
    from kb.index.entries import Entry, Row

_BATCH = 200


def rewrite(
    db: sqlite3.Connection, root: Path, signatures: Mapping[str, int | None], deadline: float | None
) -> bool:
    """Replace the rows of these paths; None removes one. False where the deadline cut it short."""
    # The profile first, since that matters most if time runs out.
    paths = sorted(signatures, key=lambda path: (not path.startswith("profile/"), path))
    batches = [paths[start : start + _BATCH] for start in range(0, len(paths), _BATCH)]
    to_read = [
        [(path, signed) for path in batch if (signed := signatures[path]) is not None] for batch in batches
    ]
    done = 0
    with closing(read_batches(root, to_read)) as read:
        for batch, entries in zip(batches, read, strict=True):
            _remove(db, batch)
            _add(db, entries)
            done += 1
            if deadline and time.monotonic() > deadline:
                break
    settle_scopes(db)
    return done == len(batches)


def _remove(db: sqlite3.Connection, paths: list[str]) -> None:
    ids = db.execute(f"SELECT id FROM notes WHERE path IN ({','.join('?' * len(paths))})", paths).fetchall()
    db.executemany("DELETE FROM notes WHERE id = ?", ids)
    db.executemany("DELETE FROM bodies WHERE id = ?", ids)
    db.executemany("DELETE FROM links WHERE source = ?", ids)
    spans = [(note_id << PART_BITS, (note_id + 1) << PART_BITS) for (note_id,) in ids]
    db.executemany("DELETE FROM words WHERE rowid >= ? AND rowid < ?", spans)


def _add(db: sqlite3.Connection, entries: list[Entry]) -> None:
    notes, bodies = [], []
    words: list[Row] = []
    links: list[Row] = []
    first_id = db.execute("SELECT coalesce(max(id), 0) + 1 FROM notes").fetchone()[0]
    for note_id, (about, body, passages, related) in enumerate(entries, first_id):
        notes.append((note_id, *about))
        bodies.append((note_id, body))
        words += [(rowid, *passage) for rowid, passage in enumerate(passages, note_id << PART_BITS)]
        links += [(note_id, *link) for link in related]
    db.executemany(f"INSERT INTO notes VALUES ({','.join('?' * 20)})", notes)
    db.executemany("INSERT INTO bodies VALUES (?, ?)", bodies)
    db.executemany("INSERT INTO links VALUES (?, ?, ?, ?)", links)
    db.executemany(
        "INSERT INTO words (rowid, title, keywords, body, start, stop) VALUES (?, ?, ?, ?, ?, ?)", words
    )
