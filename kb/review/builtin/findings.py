"""What each run holds, kept in a table so that a run is read once and can still count as a repeat."""

import json
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple
from zlib import crc32

from kb.base.calls import Call
from kb.base.guard import Guard
from kb.base.guard_matching import first_match
from kb.review.builtin.commands import actions, start_of
from kb.review.builtin.fixes import fixes
from kb.review.builtin.skills import ask_in, dictated
from kb.review.builtin.statements import statements_in
from kb.review.checks.proposed_keys import usable_guards
from kb.runs.run import Run, ToolCall
from kb.runs.store import RunStore
from kb.store.local.state import State
from kb.text import comparison

_BATCH = 500
_PROGRESS = "builtin_findings"


class Details(NamedTuple):
    text: str
    why: str
    quotes: list[str]
    failed: str = ""
    """For a fix, the command that failed, without that day's arguments."""
    error: str = ""
    is_guardable: bool = False
    """A guard for `failed` would let the command that worked through."""


Kind = Literal["stated", "instruction", "failure"]
"""An instruction is proposed only once it has been typed in two sessions."""


class Finding(NamedTuple):
    run: str
    kind: Kind
    key: str
    """The same for equal texts."""
    project: str
    session: str
    details: Details


def findings(state: State) -> list[Finding]:
    """Those of every stored run, oldest first."""
    _catch_up(state)
    rows = state.db.execute(
        f"SELECT {', '.join(Finding._fields)} FROM builtin_findings ORDER BY finished_at, seq, position"
    )
    return [Finding._make([*row, Details(*json.loads(details))]) for *row, details in rows]


def is_reviewable(run: Run) -> bool:
    return run.speaker == "person" and run.agent != "kb-learn"


def turns_before(state: State, run: Run, most: int) -> Iterator[Run]:
    """Those of the same session, the latest first. Nothing is read until one is asked for."""
    rows = state.db.execute(
        """SELECT id FROM runs INDEXED BY runs_by_session
           WHERE session = ?1 AND session != '' AND project = ?2
           AND (finished_at, seq) < (SELECT finished_at, seq FROM runs WHERE id = ?3)
           ORDER BY finished_at DESC, seq DESC LIMIT ?4""",
        (run.session, run.project, run.id, most),
    )
    for (name,) in rows.fetchall():
        if (turn := RunStore(state).get(name)) and is_reviewable(turn):
            yield turn


def _catch_up(state: State) -> None:
    """Read the runs stored since last time, or all of them if the rules have changed."""
    with state.transaction() as db:
        rules, seq = state.get(_PROGRESS, (None, 0))
        if rules != _rules_version():
            db.execute("DELETE FROM builtin_findings")
            seq = 0
            state.put(_PROGRESS, (_rules_version(), seq))
    new = RunStore(state).since(seq)
    while batch := list(islice(new, _BATCH)):
        # Worked out before taking the write lock, which hooks also need.
        rows = [
            (seq, position, kind, comparison.fingerprint(details.text), json.dumps(details))
            for seq, run in batch
            if is_reviewable(run)
            for position, (kind, details) in enumerate(_found_in(state, run))
        ]
        with state.transaction() as db:
            # The join leaves out a run that was purged or changed while it was being read.
            db.executemany(
                """INSERT OR REPLACE INTO builtin_findings
                   SELECT seq, ?2, id, ?3, ?4, project, 0, coalesce(nullif(session, ''), id), finished_at, ?5
                   FROM runs WHERE seq = ?1""",
                rows,
            )
            state.put(_PROGRESS, (_rules_version(), batch[-1][0]))


def _found_in(state: State, run: Run) -> Iterator[tuple[Kind, Details]]:
    ask = ask_in(run.request)
    of_the_skill = [ask["ask"], *dictated(run.request, ask).values()] if ask else []
    for said in statements_in(run):
        # A script sends the same prompt every time, which is no sign of a person repeating themselves.
        if not (said.needs_repeating and run.headless) and not any(
            part in said.quote for part in of_the_skill
        ):
            yield (
                "instruction" if said.needs_repeating else "stated",
                Details(said.quote, said.why, [said.quote]),
            )
    if not run.tools:
        return
    # The person may have explained a failure of the turn before.
    failed_before = (turn for turn in turns_before(state, run, 1) if not all(call.ok for call in turn.tools))
    done = [action for turn in (*failed_before, run) for action in actions(turn)]
    own = set(map(id, run.tools))
    for bad, good, fix in fixes(done, start_of(run)):
        if id(good.call) in own:
            # Only this run's words, so that purging the turn before leaves no copy.
            quotes = (
                [good.call.input, bad.call.input, fix.error] if id(bad.call) in own else [good.call.input]
            )
            why = "A command failed, and worked once it was changed."
            text, error = fix.advice + fix.reason, "".join(quotes[2:])
            yield "failure", Details(text, why, quotes, bad.head, error, _lets_through(bad.head, good.call))


def _lets_through(command: str, call: ToolCall) -> bool:
    guards = usable_guards([Guard(command)])
    return bool(guards) and not first_match(guards, Call("/", call.input), "/", everywhere=True)


@cache
def _rules_version() -> int:
    """Taken from the rules' source, so that nobody has to remember to raise it."""
    folders = (Path(__file__).parent, Path(comparison.__file__).parent)
    return crc32(b"".join(path.read_bytes() for folder in folders for path in sorted(folder.glob("*.py"))))
