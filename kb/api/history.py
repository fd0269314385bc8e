"""Looking back, and undoing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kb.api.opened import Opened
from kb.base.errors import KbError, NotFound
from kb.base.layout import Kind

if TYPE_CHECKING:
    from kb.notes.change import Edit
    from kb.upkeep.history import Entry, Origin
    from kb.upkeep.reverts import Reverted


class History(Opened):
    def log(
        self,
        *,
        run: str | None = None,
        session: str | None = None,
        kind: Kind | None = None,
        since: str | None = None,
        until: str | None = None,
        limit: int | None = None,
        skip: int = 0,
    ) -> list[Entry]:
        """The commits that changed notes, newest first. Of one project only if one was given."""
        from kb.upkeep.history import Selection, log

        self.queue()
        selection = Selection(run, session, self.place if self._project else None, kind, since, until)
        return log(self.repository.with_teams(), selection, limit and limit + skip)[skip:]

    def logged(self, commit: str) -> Entry:
        """The entry of `log` for one commit."""
        from kb.store.history import one_commit
        from kb.upkeep.history import entry_of

        for repository in self.repository.with_teams():
            if found := one_commit(repository.root, commit):
                return entry_of(repository, found)
        raise NotFound(f"There is no commit {commit!r}. `kb log` lists them.")

    def edits_in(self, entry: Entry) -> list[Edit]:
        """Each file of one entry of the log, before and after."""
        from kb.upkeep.history import edits_in

        keeper = next(each for each in self.repository.with_teams() if each.root == entry.repository)
        return edits_in(keeper, entry)

    def why(self, note: str) -> list[Origin]:
        """A note's life, oldest first: each acceptance with its run and quotes, and each later edit."""
        from kb.notes.note_changes import find_note
        from kb.upkeep.history import why

        return why(self.queue(), *find_note(self.repository.with_teams(), note))

    def changes_since(self, when: str, note: str | None = None) -> str:
        """What changed in the notes since a date or a phrase such as "1 week ago", as a patch."""
        from kb.notes.note_changes import find_note
        from kb.upkeep.history import changes_since

        if note is None:
            return "".join(changes_since(repository, when) for repository in self.repository.with_teams())
        repository, path = find_note(self.repository.with_teams(), note)
        return changes_since(repository, when, path)

    def revert(
        self,
        name: str | None = None,
        *,
        run: str | None = None,
        session: str | None = None,
        reason: str = "incorrect",
    ) -> Reverted:
        """Undo the acceptance of a candidate, commit or note; or all that a run or a session taught."""
        from kb.candidates.decisions import require_reason
        from kb.upkeep import reverts
        from kb.upkeep.history import Selection

        require_reason(reason)
        if reason == "sensitive":
            raise KbError("A revert keeps the text in Git and in kb's records. Use `kb rm --sensitive NOTE`.")
        if sum(map(bool, (name, run, session))) != 1:
            raise KbError("Name one thing to revert: a candidate, a commit, a note, a run or a session.")
        queue = self.queue()
        found = reverts.named(queue, name) if name else reverts.taught_by(queue, Selection(run, session))
        return reverts.revert(queue, found, reason, self.approve)
