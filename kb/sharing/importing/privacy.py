"""Whether an imported note must stay out of what is shared."""

from contextlib import suppress
from pathlib import Path

from kb.base.errors import Invalid
from kb.notes.note import Note
from kb.sharing.importing.pieces import pieces_of, read_source
from kb.store import outbound


def is_private(note: Note, checkout: Path | None) -> bool:
    """One that was imported without the key is known by its source, while the project still has that."""
    if note.private is not None or not (note.source_digest and checkout):
        return bool(note.private)
    for name in (*outbound.PERSONAL_FILES, "CLAUDE.md", "AGENTS.md", "GEMINI.md"):
        file = checkout / name
        with suppress(Invalid, OSError):
            if any(piece.digest == note.source_digest for piece in pieces_of(file, read_source(file))):
                return outbound.is_private_file(file)
    return False
