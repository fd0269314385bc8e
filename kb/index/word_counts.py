"""Counts words in passages, stemmed exactly as the index stems them."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing

from kb.index.database import TOKENIZER

Counts = dict[str, tuple[int, int]]
"""For each of the words that a passage has: how often in its heading, and how often in all."""


def counts_in(words: list[str], passages: Sequence[tuple[str, str]]) -> list[Counts]:
    """Each passage is a heading and a body. They are put through FTS5 in a table in memory."""
    found: list[Counts] = [{} for _ in passages]
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(
            f"""CREATE VIRTUAL TABLE texts USING fts5 (heading, body, content = '', tokenize = '{TOKENIZER}');
                CREATE VIRTUAL TABLE tokens USING fts5vocab (texts, instance)"""
        )
        adding = "INSERT INTO texts (rowid, heading, body) VALUES (?, ?, ?)"
        db.executemany(adding, [(number, word, "") for number, word in enumerate(words)])
        stems = {stem: words[row] for stem, row in db.execute("SELECT term, min(doc) FROM tokens GROUP BY 1")}
        first = len(words)
        db.executemany(adding, [(number, *passage) for number, passage in enumerate(passages, first)])
        counting = (
            "SELECT doc, sum(col = 'heading'), count(*) FROM tokens WHERE term = ? AND doc >= ? GROUP BY 1"
        )
        for stem, word in stems.items():
            for row, in_heading, times in db.execute(counting, (stem, first)):
                found[row - first][word] = in_heading, times
    return found
