"""Reviews that start by themselves."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Unpack

from kb.api.opened import Opened
from kb.api.review_options import ReviewerChoice, overridden
from kb.base.layout import Kind

if TYPE_CHECKING:
    from kb.review.automatic.status import AutomaticStatus
    from kb.review.result import ReviewResult


class Automatic(Opened):
    def review_automatically(self, **choice: Unpack[ReviewerChoice]) -> ReviewResult:
        """Review the stored runs if a trigger fires and the cooldown allows, as hooks do.

        Otherwise the status is `skipped`, and the message says why. This reads no logs.
        `model`, `cost_limit` and `mode` override the settings.
        """
        from kb.review.automatic.schedule import review_if_due

        return review_if_due(self.repository, overridden(self.settings, choice), self.queue).result

    def suggest(
        self, lesson: str, quote: str, *, kind: Kind = "memory", everywhere: bool = False
    ) -> ReviewResult:
        """Queue an agent's wording of a lesson, once `quote` is found among the person's requests here.

        Until a log with those words has been read, for a day at most, it is held and the result is empty.
        """
        from kb.review import suggestions

        lesson, quote = lesson.replace("\r\n", "\n").strip(), quote.strip()
        new = suggestions.Suggestion(lesson, quote, kind, everywhere, self.place.project, time.time())
        suggestions.hold(self.repository, new)
        return suggestions.settle(self.queue())

    def automatic_status(self) -> AutomaticStatus:
        """What is connected, why the last automatic review did or did not run, and which hooks failed."""
        from kb.review.automatic.status import automatic_status

        return automatic_status(self.repository)
