"""Whether the notes help, and which could go."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kb.api.opened import Opened

if TYPE_CHECKING:
    from kb.upkeep.stats.report import Stats
    from kb.upkeep.tidy.proposals import Tidied


class Upkeep(Opened):
    def stats(self) -> Stats:
        """How often each note was given and had to be repeated, what was decided, and what it cost.

        Where a `project` was given, the notes and runs are only that project's.
        """
        from kb.upkeep.stats.totals import stats

        return stats(self.queue(), self.place if self._project else None)

    def tidy(self) -> Tidied:
        """Propose merging equal notes, and removing learned notes that are stale, expired or superseded.

        Where a model is set, it also looks for paraphrases and contradictions.
        No note changes until a candidate is accepted. Where a `project` was given, only its notes are looked at.
        """
        from kb.upkeep.tidy.proposals import tidy

        return tidy(self.queue(), self.place, self.catalog, only_here=bool(self._project))

    def purge_preview(self, id: str) -> list[str]:
        """All that rejecting a candidate as `sensitive` would remove, a line each. Nothing changes."""
        from kb.candidates.purge.removal import preview_candidate

        return preview_candidate(self.queue(), id)

    def note_purge_preview(self, name: str) -> list[str]:
        """All that removing a note as `sensitive` would remove, a line each. Nothing changes."""
        from kb.candidates.purge.removal import preview_note
        from kb.notes.note_changes import find_note

        return preview_note(self.queue(), *find_note(self.repository.with_teams(), name))
