"""Which unreviewed runs call for a review, and which runs that review gets."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from kb.base.display import counted
from kb.base.model_failure import Stopped
from kb.review.automatic.horizon import Horizon
from kb.review.automatic.pace import Pace
from kb.review.bounds import backoff
from kb.review.builtin.statements import corrects_or_instructs
from kb.review.models import access
from kb.review.reviewer_names import BUILT_IN, reviewer_in
from kb.runs.run import Run
from kb.runs.store import RunStore
from kb.runs.tools import stopped_by_kb
from kb.store import outbound
from kb.store.local.chosen_model import OWN
from kb.store.local.ended_sessions import ended_sessions
from kb.store.local.settings import Settings
from kb.store.local.state import State
from kb.store.repository import Repository

MOST_RUNS = 2000
QUIET = 20 * 60
"""Seconds without a turn after which a session counts as over."""


class Positions(NamedTuple):
    """The `seq` of the newest stored run at the last review, and at the last look at history."""

    review: int = 0
    history: int = 0


class Trigger(NamedTuple):
    reason: str
    """Why a review is due or, with no runs, why none is. It holds no text of a run."""
    run_ids: tuple[str, ...] = ()
    is_history: bool = False
    quiet_in: float | None = None
    """Where none is due yet, the seconds until a session with unread turns has gone quiet."""
    is_reply: bool = False
    """The person has just replied to an agent's work, so a lesson in that should be put to them soon."""


class _Turn(NamedTuple):
    seq: int
    run: Run


def why_qualifies(run: Run, settings: Settings) -> str | None:
    if run.speaker != "person":
        return None
    if run.status == "completed":
        if sum(not stopped_by_kb(tool) for tool in run.tools) >= settings.min_tools:
            return f"a turn used {counted(len(run.tools), 'tool')}"
        if any(not tool.ok and not tool.stopped for tool in run.tools):
            return "a turn met a failed tool"
    return "you corrected or instructed an agent" if corrects_or_instructs(run) else None


def find_trigger(repository: Repository, settings: Settings, positions: Positions, pace: Pace) -> Trigger:
    """New runs come first. History gets one look, and only from the built-in reviewer, which costs nothing."""
    horizon, is_built_in = Horizon(repository), reviewer_in(settings) == BUILT_IN
    ended = ended_sessions(repository.state)

    def is_new(run: Run) -> bool:
        return horizon.is_new(run)

    new = (turn for turn in _unreviewed(repository, settings, since=horizon.earliest) if is_new(turn.run))
    turns = list(islice(new, MOST_RUNS))
    # The built-in reviewer has no cooldown to cut short, and its own triggers say when it would find something.
    if (
        not is_built_in
        and pace.hurries_replies
        and (trigger := _reply_among(turns, RunStore(repository.state)))
    ):
        return trigger
    trigger = _trigger_among(turns, pace, positions.review, is_built_in, ended)
    if trigger.run_ids or not is_built_in:
        return trigger
    old = (
        turn for turn in _unreviewed(repository, settings, after=positions.history) if not is_new(turn.run)
    )
    history = _trigger_among(list(islice(old, MOST_RUNS)), pace, positions.history, is_built_in, ended)
    return history._replace(is_history=True) if history.run_ids else trigger


def newest_seq(repository: Repository) -> int:
    return int(repository.state.db.execute("SELECT coalesce(max(seq), 0) FROM runs").fetchone()[0])


def _unreviewed(
    repository: Repository, settings: Settings, since: str = "", after: int = 0
) -> Iterator[_Turn]:
    """Newest first, without ignored projects and without what a model has been held back from."""
    state, store = repository.state, RunStore(repository.state)
    ignored = outbound.ignored_in(repository)
    is_built_in = reviewer_in(settings) == BUILT_IN
    rows = state.db.execute(
        """SELECT seq, id, project, level FROM runs_due JOIN runs USING (seq)
           WHERE level < ? AND finished_at >= ? AND seq > ? ORDER BY finished_at DESC, seq DESC""",
        (1 if is_built_in else 2, since, after),
    )
    is_due = _due_check(state, settings)
    for seq, id, project, level in rows.fetchall():
        if ignored.covers(project) or (run := store.get(id)) is None or ignored.covers(project, run.folder):
            continue
        if is_due(run, bool(level)):
            yield _Turn(seq, run)


def _due_check(state: State, settings: Settings) -> Callable[[Run, bool], bool]:
    """Tells whether an automatic review would read a run, given whether the built-in reviewer has."""
    if reviewer_in(settings) == BUILT_IN:
        return lambda run, is_stamped: not is_stamped
    models = access.ModelAccess(state, settings, automatic=True)

    def is_due(run: Run, is_stamped: bool) -> bool:
        with suppress(Stopped):  # The review itself says what is wrong with the setting.
            if settings.model == OWN and models.model_for(run) is None:
                return not is_stamped
        return not backoff.is_passed_over(state, run, settings)

    return is_due


def _reply_among(turns: list[_Turn], store: RunStore) -> Trigger | None:
    """The newest turn in which a person who may still be there replied to an agent's work."""
    for _, run in turns:
        if datetime.fromisoformat(run.finished_at).timestamp() + QUIET < time.time():
            break
        if _replies_to_work(run, store):
            same_project = tuple(turn.run.id for turn in turns if turn.run.project == run.project)
            return Trigger("you replied to an agent's work", same_project, is_reply=True)
    return None


def _replies_to_work(run: Run, store: RunStore) -> bool:
    """Only a model can tell if it is a correction. Its length says nothing, unless it is one word like `ok`."""
    is_one_word = run.request.isascii() and len(run.request.split()) < 2  # Some scripts have no spaces.
    if run.speaker != "person" or run.headless or is_one_word:
        return False
    return run.after_stop or bool((before := store.before(run)) and before.tools)


def _trigger_among(
    turns: list[_Turn], pace: Pace, last_review: int, is_built_in: bool, ended: dict[str, str]
) -> Trigger:
    settings, runs = pace.settings, [turn.run for turn in turns]
    reasons = {run.id: reason for run in runs if (reason := why_qualifies(run, settings))}
    counting = [run for seq, run in turns if seq > last_review and run.status == "completed"]
    over_at = _when_over(runs, ended)
    over = [run for run in runs if over_at.get(run.id, math.inf) <= time.time()]
    qualifying = [run for run in runs if run.id in reasons]
    if reasons:
        reason = next(iter(reasons.values()))
    elif len(counting) >= settings.turn_interval:
        reason = f"{counted(len(counting), 'turn')} ended since the last review"
    elif len(over) >= pace.least_turns_at_end:
        reason, qualifying = "a session ended or went quiet", over
    elif not runs:
        return Trigger("No new turn has ended since the last review.")
    else:
        still_open = [at - time.time() for at in over_at.values() if at > time.time()]
        return Trigger(
            f"No turn qualifies: none of {len(runs):,} used {settings.min_tools} tools, met a failed tool or "
            f"corrected the agent, and {len(counting):,} of {settings.turn_interval} have ended since the last review.",
            quiet_in=min(still_open, default=None),
        )
    chosen = runs if is_built_in else _for_a_model(runs, qualifying, counting)
    return Trigger(reason, tuple(run.id for run in chosen))


def _when_over(runs: list[Run], ended: dict[str, str]) -> dict[str, float]:
    """For each of the person's turns, newest first, the time from which its session counts as over."""
    sessions: dict[tuple[str, str], float] = {}
    over_at = {}
    for run in (run for run in runs if run.speaker == "person"):
        has_ended = run.finished_at <= ended.get(run.session, "")
        end = 0 if has_ended else datetime.fromisoformat(run.finished_at).timestamp() + QUIET
        over_at[run.id] = sessions.setdefault((run.project, run.session), end)
    return over_at


def _for_a_model(runs: list[Run], qualifying: list[Run], counting: list[Run]) -> list[Run]:
    """One brief holds one project. The one that has waited longest goes first, so that none is crowded out."""
    busiest = Counter(run.project for run in counting).most_common(1)
    project = qualifying[-1].project if qualifying else busiest[0][0]
    return [run for run in runs if run.project == project]
