"""Runs, reviews and `learn`."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Unpack

from kb.api.opened import Opened, PathLike
from kb.api.review_options import ReviewerChoice, ReviewOptions, overridden
from kb.base.agent_shells import agent_shell
from kb.base.errors import KbError
from kb.base.layout import Kind

if TYPE_CHECKING:
    from kb.candidates.record import Candidate
    from kb.logs.report import IngestReport
    from kb.review.bounds.ledger import Spending
    from kb.review.log import LoggedReview
    from kb.review.models.backlog import Backlog
    from kb.review.models.preview import Preview
    from kb.review.result import ReviewResult
    from kb.review.typed_lessons import Lesson
    from kb.review.unread import Unread
    from kb.runs.run import Run
    from kb.store.settings import Settings


class Learning(Opened):
    def ingest(
        self, *sources: PathLike | BinaryIO, progress: Callable[[int, int], None] | None = None
    ) -> IngestReport:
        """Read files, folders or streams; with none, find the person's logs. Nothing is added twice.

        Where a `project` was given, named logs are taken as that project's, and a search finds only its logs.
        """
        from kb.logs.ingest import ingest

        named = [Path(each).expanduser() if isinstance(each, str | os.PathLike) else each for each in sources]
        chosen = self.place.project if self._project else None
        return ingest(
            self.repository.state,
            named or None,
            project=chosen if named else None,
            only_project=None if named else chosen,
            default_folder=self.place.checkout,
            progress=progress,
        )

    def record(self, run: Run | Mapping[str, Any]) -> Run | None:
        """Store one run of your own agent. Returns it as stored, or None if it was purged or is ignored."""
        from kb.runs.recorder import record

        stated = run.get("project") if isinstance(run, Mapping) else run.project
        project = None if stated else self.place.project
        return next(iter(record(self.repository.state, [run], project=project)), None)

    def runs(self, limit: int | None = None) -> list[Run]:
        """Oldest first; with `limit`, that many of the newest. Of one project only if one was given."""
        from kb.runs.store import RunStore

        return list(RunStore(self.repository.state).all(self.place.names if self._project else None, limit))

    def run(self, id: str) -> Run | None:
        from kb.runs.store import RunStore

        return RunStore(self.repository.state).get(id)

    def spending(self, days: int = 30) -> list[Spending]:
        """What models cost, by day and model."""
        from kb.review.bounds.ledger import spending

        return spending(self.repository.state, days)

    def review(self, *sources: PathLike | BinaryIO, **options: Unpack[ReviewOptions]) -> ReviewResult:
        """Review the runs of `sources`, or those in `run_ids`, or else every stored run that is unreviewed.

        Unlike `kb review`, this does not look for logs by itself: call `ingest()` first for that.
        `all` goes on to the end, and `model`, `cost_limit` and `mode` override the settings.
        Every outcome is a status, not an exception.
        """
        from kb.review import suggestions
        from kb.review.automatic.auto_accept import accept_automatically
        from kb.review.reviewers import run_review
        from kb.upkeep.maintenance import maintain

        settings, run_ids, everything = self._chosen(sources, **options)
        result = run_review(self.queue(), settings, run_ids, everything)
        accept_automatically(self.queue(), settings, result)
        if suggestions.any_held(self.repository.state):
            result.candidates += suggestions.settle(self.queue()).candidates
        maintain(self.repository)
        return result

    def preview_review(self, *sources: PathLike | BinaryIO, **options: Unpack[ReviewOptions]) -> Preview:
        """Exactly what `review` would send to a model, and its worst-case cost. Nothing is sent."""
        from kb.review.models.preview import preview
        from kb.review.review import Review
        from kb.review.reviewer_names import BUILT_IN, reviewer_in

        settings, run_ids, everything = self._chosen(sources, **options)
        if reviewer_in(settings) == BUILT_IN:
            raise KbError(
                "The built-in reviewer sends nothing and costs nothing. Add --model to see a model's brief."
            )
        return preview(
            Review(self.queue(), reviewer_in(settings), run_ids=run_ids, everything=everything), settings
        )

    def backlog(self, **choice: Unpack[ReviewerChoice]) -> Backlog | None:
        """The last 30 days that the model has not read, with an estimate. None once read or declined."""
        from kb.review.reviewer_names import BUILT_IN, reviewer_in

        settings = overridden(self.settings, choice)
        if reviewer_in(settings) == BUILT_IN or self._project:
            return None
        from kb.review.models.backlog import find_backlog

        return find_backlog(self.queue(), settings)

    def review_backlog(
        self,
        backlog: Backlog,
        progress: Callable[[int], None] | None = None,
        **choice: Unpack[ReviewerChoice],
    ) -> ReviewResult:
        """Read it, within the cost limit and the daily caps. `progress` hears of each brief's number of runs."""
        from kb.review.automatic.auto_accept import accept_automatically
        from kb.review.models.backlog import remember
        from kb.review.reviewers import run_review

        settings = overridden(self.settings, choice)
        remember(self.repository.state, backlog, is_open=True)
        result = run_review(self.queue(), settings, backlog.run_ids, True, capped=True, progress=progress)
        remember(self.repository.state, backlog, is_open=result.failed)
        accept_automatically(self.queue(), settings, result)
        return result

    def decline_backlog(self, backlog: Backlog) -> None:
        """It is not offered again for this model. `review(all=True)` still reads it."""
        from kb.review.models.backlog import remember

        remember(self.repository.state, backlog, is_open=False)

    def unread(self) -> Unread:
        """How many requests no model reads, and the command that changes that."""
        from kb.review.unread import unread_by_a_model

        return unread_by_a_model(self.repository, self.settings)

    def reviews(self, limit: int | None = None) -> list[LoggedReview]:
        """What each review kept and dropped, newest first."""
        from kb.review.log import ReviewLog

        self.queue()  # Finishes a purge that was cut short, before its text could be listed.
        return ReviewLog(self.repository.state).recent(limit)

    def learn(
        self,
        text: str,
        *,
        kind: Kind | None = None,
        everywhere: bool | None = None,
        sources: Iterable[str] = (),
        notify: Callable[[str], None] | None = None,
    ) -> Candidate:
        """Keep the person's own lesson: one question, one commit.

        `sources` are catalog resources that it rests on. `notify` hears why a model that is set was not used.
        """
        from kb.review import typed_lessons

        lesson = self.draft_lesson(text, kind=kind, everywhere=everywhere, sources=sources)
        if lesson.notice and notify:
            notify(lesson.notice)
        return typed_lessons.accept(self.queue(), lesson, self.approve, agent_shell())

    def draft_lesson(
        self,
        text: str,
        *,
        kind: Kind | None = None,
        everywhere: bool | None = None,
        sources: Iterable[str] = (),
        agent: str | None = None,
    ) -> Lesson:
        """Check and word a lesson, and write nothing. With `agent`, it is labelled as that agent's words."""
        from kb.review import typed_lessons
        from kb.store.outbound import ignored_in

        if agent and ignored_in(self.repository).covers(self.place.project, str(self.place.checkout or "")):
            raise KbError(
                "This project is in `ignore_projects`, so kb takes no lesson from an agent here. "
                "Nothing was written. The person can add one with `kb learn`."
            )
        return typed_lessons.prepare(
            self.queue(),
            text,
            self.place,
            kind=kind,
            everywhere=everywhere,
            sources=list(sources),
            agent=agent,
        )

    def _chosen(
        self,
        sources: Sequence[PathLike | BinaryIO],
        run_ids: Collection[str] | None = None,
        all: bool = False,
        **choice: Unpack[ReviewerChoice],
    ) -> tuple[Settings, Collection[str] | None, bool]:
        settings = overridden(self.settings, choice)
        if sources:
            run_ids = [*self.ingest(*sources).run_ids, *(run_ids or ())]
        elif run_ids is None and self._project:
            run_ids = [run.id for run in self.runs()]
        return settings, run_ids, all
