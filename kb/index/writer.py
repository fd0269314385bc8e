"""Writes notes into the search index."""

import sqlite3
import time
from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from kb.index import process_pool
from kb.index.database import PART_BITS
from kb.index.entries import Entry, read_entry
from kb.index.folder_scopes import apply_folder_scopes

Batch = list[tuple[str, int | None]]
"""Paths and their signatures."""
_BATCH = 200
_WORTH_PROCESSES = 2000


def rewrite(
    db: sqlite3.Connection, root: Path, signatures: Mapping[str, int | None], deadline: float | None
) -> bool:
    """Replace the rows of these paths; None removes one. False where the deadline cut it short."""
    # The profile first, since that matters most if time runs out.
    files = sorted(signatures.items(), key=lambda file: (not file[0].startswith("profile/"), file[0]))
    batches = [files[start : start + _BATCH] for start in range(0, len(files), _BATCH)]
    done = 0
    read_batch = partial(_read, root)
    in_parallel = deadline is None and len(files) >= _WORTH_PROCESSES
    with (
        process_pool.parallel_map(read_batch, batches)
        if in_parallel
        else nullcontext(map(read_batch, batches)) as read
    ):
        for batch, entries in zip(batches, read, strict=True):
            _remove(db, [path for path, _ in batch])
            _add(db, entries)
            done += 1
            if deadline and time.monotonic() > deadline:
                break
    apply_folder_scopes(db)
    return done == len(batches)


def _read(root: Path, batch: Batch) -> list[Entry]:
    return [read_entry(root, path, signature) for path, signature in batch if signature is not None]


def _remove(db: sqlite3.Connection, paths: list[str]) -> None:
    ids = db.execute(f"SELECT id FROM notes WHERE path IN ({','.join('?' * len(paths))})", paths).fetchall()
    db.executemany("DELETE FROM notes WHERE id = ?", ids)
    db.executemany("DELETE FROM bodies WHERE id = ?", ids)
    db.executemany("DELETE FROM links WHERE source = ?", ids)
    spans = [(note_id << PART_BITS, (note_id + 1) << PART_BITS) for (note_id,) in ids]
    db.executemany("DELETE FROM words WHERE rowid >= ? AND rowid < ?", spans)


def _add(db: sqlite3.Connection, entries: list[Entry]) -> None:
    if not entries:
        return
    notes, bodies, words, links = [], [], [], []
    first_id = db.execute("SELECT coalesce(max(id), 0) + 1 FROM notes").fetchone()[0]
    for note_id, entry in enumerate(entries, first_id):
        notes.append((note_id, *entry.columns.values()))
        bodies.append((note_id, entry.body))
        words += [(rowid, *passage) for rowid, passage in enumerate(entry.passages, note_id << PART_BITS)]
        links += [(note_id, *link) for link in entry.links]
    columns = ["id", *entries[0].columns]
    db.executemany(f"INSERT INTO notes ({', '.join(columns)}) VALUES ({','.join('?' * len(columns))})", notes)
    db.executemany("INSERT INTO bodies VALUES (?, ?)", bodies)
    db.executemany("INSERT INTO links VALUES (?, ?, ?, ?)", links)
    db.executemany(
        "INSERT INTO words (rowid, title, keywords, body, start, stop) VALUES (?, ?, ?, ?, ?, ?)", words
    )
