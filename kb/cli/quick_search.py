"""`kb search WORDS` without click, whose import would be a third of its time."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from kb.api import KnowledgeBase
from kb.cli.tables import out_table

if TYPE_CHECKING:
    from kb.index.index import Indexed


def answered(words: list[str]) -> bool:
    """False after an error, which the full command then meets again and explains."""
    try:
        with KnowledgeBase() as knowledge:
            notes = knowledge.search(" ".join(words))
    except Exception:
        return False
    out_matches(notes, only_here=bool(words))
    return True


def out_matches(notes: list[Indexed], only_here: bool) -> None:
    out_table([(note.path, note.description) for note in notes])
    if not notes:
        nothing = "No note matches here; --all searches every project." if only_here else "No notes found."
        print(nothing, file=sys.stderr, flush=True)
