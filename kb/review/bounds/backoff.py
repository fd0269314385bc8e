"""What holds automatic reviews back: a pause after a failure, and runs not worth another try."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zlib import crc32

from kb.base.clock import now, timestamp
from kb.base.model_failure import Stopped
from kb.review.bounds.ledger import KEPT_DAYS, days_ago, today
from kb.runs.run import Run
from kb.store.local.settings import Settings
from kb.store.local.state import State

FIRST_PAUSE = timedelta(minutes=15)
LONGEST_PAUSE = timedelta(days=1)
MOST_FAILURES = 3


class Attempts(NamedTuple):
    score: float | None = None
    """The judge's, if it has seen the run."""
    failures: int = 0


def require_no_pause(state: State, model: str) -> None:
    pause = state.get(_pause_key(model))
    if pause and pause["until"] > now():
        raise Stopped(
            "skipped",
            f"The last review with {model} ended in {pause['status']}, so automatic ones wait until "
            f"{pause['until']}. `kb review` tries at once.",
        )


def record_failure(state: State, model: str, runs: Sequence[Run], stop: Stopped) -> None:
    with state.transaction():
        pause = state.get(_pause_key(model))
        failures = pause["failures"] if pause else 0
        until = datetime.now(UTC) + min(FIRST_PAUSE * 2 ** min(failures, 10), LONGEST_PAUSE)
        state.put(
            _pause_key(model), {"status": stop.status, "failures": failures + 1, "until": timestamp(until)}
        )
        # An outage is not the runs' fault. Anything else may be, and may cost money each time.
        if stop.status != "provider_failed":
            _record(state, runs, "failures = failures + ?", 1)


def record_success(state: State, model: str) -> None:
    state.put(_pause_key(model), None)


def record_score(state: State, runs: Sequence[Run], score: float) -> None:
    _record(state, runs, "score = ?", score)


def is_passed_over(state: State, run: Run, settings: Settings) -> bool:
    score, failures = attempts_at(state, run)
    is_judged_empty = settings.judge != "off" and score is not None and score < settings.judge_threshold
    return is_judged_empty or failures >= MOST_FAILURES


def attempts_at(state: State, run: Run) -> Attempts:
    query = "SELECT score, failures FROM model_attempts WHERE run = ? AND digest = ?"
    return Attempts(*state.db.execute(query, _key(run)).fetchone() or ())


def _record(state: State, runs: Sequence[Run], change: str, value: float) -> None:
    with state.transaction() as db:
        db.execute("DELETE FROM model_attempts WHERE day < ?", (days_ago(KEPT_DAYS),))
        for key in map(_key, runs):
            db.execute(
                "INSERT OR IGNORE INTO model_attempts (run, digest, day) VALUES (?, ?, ?)", (*key, today())
            )
            db.execute(f"UPDATE model_attempts SET {change} WHERE run = ? AND digest = ?", (value, *key))


def _pause_key(model: str) -> str:
    return f"model_pause {model}"


def _key(run: Run) -> tuple[str, int]:
    return run.id, crc32(f"{run.request}\0{run.answer}\0{len(run.tools)}".encode(errors="replace"))
