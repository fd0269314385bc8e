"""Git remotes, pull requests and teams."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from kb.api.opened import Opened

if TYPE_CHECKING:
    from kb.sharing.pull_requests import Submission
    from kb.sharing.sync import Synced
    from kb.store.merges import Side


class Sharing(Opened):
    def sync(self, *, prefer: Side | None = None) -> list[Synced]:
        """Pull and push main, in this repository and each team's. `prefer` settles conflicts.

        One that stops short has a `problem`, and the others still go on.
        """
        from kb.sharing.remote import NoRemote, Remote
        from kb.sharing.sync import sync
        from kb.upkeep.maintenance import maintain

        branches, results = self.queue().branches, []
        for branch in reversed(branches):
            try:
                results.append(sync(branch, Remote.of(branch.repository), prefer))
            except NoRemote:
                if branch is branches[0] and not results:
                    raise
        maintain(self.repository)
        return results[::-1]

    def submit(self, id: str, *, with_evidence: bool = False) -> Submission:
        """Ask the approver, push the branch `learn/<id>`, and open its pull request where `gh` can."""
        from kb.sharing.pull_requests import submit

        return submit(self.queue(), id, self.approve, with_evidence)

    def teams(self) -> dict[str, str]:
        """Each attached project, and the folder of its team's repository."""
        from kb.store.settings_file import attached_teams

        return attached_teams(self.repository.home.state_dir)

    def attach(self, source: str) -> Path:
        """Send this project's lessons to the team's repository at an address or in a folder, and recall from it."""
        from kb.sharing.teams import attach

        return attach(self.repository, self.place, source)

    def detach(self) -> Path:
        from kb.sharing.teams import detach

        return detach(self.repository, self.place)
