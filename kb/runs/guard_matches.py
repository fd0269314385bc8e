"""Which stored calls a note's guards match. What was found is kept, so a rule is tried on a run only once."""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple
from zlib import crc32

from kb.base import guard_matching
from kb.base.calls import Call
from kb.base.guard import Guard
from kb.base.patches import FileChange
from kb.runs.ids import key_of
from kb.runs.places import checkout_root
from kb.runs.run import Run, ToolCall
from kb.runs.store import RunStore
from kb.runs.tools import changes_files, is_shell, stopped_by_kb
from kb.store.local.state import State

Outcome = Literal["ran", "stopped_by_kb", "stopped_by_person"]
_UNKNOWN_ROOT = "/project"
_MATCHING_CODE = ("guard_matching.py", "shell.py", "shell_steps.py", "globs.py")
_IN_PROJECTS = "(?1 IS NULL OR project IN (SELECT value FROM json_each(?1)))"


class Rule(NamedTuple):
    """A note's guards, and where it holds."""

    guards: tuple[Guard, ...]
    paths: tuple[str, ...]
    projects: tuple[str, ...] | None
    """Every name that its projects have had, sorted. None is all projects."""

    def matches(self, tool: ToolCall, folder: str, root: str) -> bool:
        """`folder` is the run's, and `root` that of its checkout."""
        if is_shell(tool):
            call = Call(os.path.join(folder, tool.folder), tool.input)
        else:
            paths = tool.input.splitlines()
            changes = (*map(FileChange, paths), *map(FileChange, tool.added, tool.added.values()))
            call = Call(folder, changes=changes)
        return bool(guard_matching.first_match(self.guards, call, root, self.paths, self.projects is None))


class Match(NamedTuple):
    finished_at: str
    seq: int
    position: int
    """Among the calls of its run."""
    run: str
    outcome: Outcome


def matches_of(state: State, rules: Collection[Rule]) -> dict[Rule, list[Match]]:
    """Newest first."""
    _catch_up(state, rules)
    query = f"""SELECT {", ".join(Match._fields)} FROM guard_matches WHERE rule = ?
                ORDER BY finished_at DESC, seq DESC, position DESC"""
    return {rule: list(map(Match._make, state.db.execute(query, (_key(rule),)))) for rule in rules}


def count_calls(state: State, projects: Iterable[str] | None) -> int:
    state.db.create_function("key_of", 1, key_of)
    counted = state.db.execute("SELECT coalesce(max(seq), 0) FROM call_counts").fetchone()[0]
    if counted < _last_seq(state):
        state.db.execute(
            """INSERT OR IGNORE INTO call_counts
               SELECT seq, key_of(project), json_array_length(body, '$[3]') FROM runs WHERE seq > ?""",
            (counted,),
        )
    keys = None if projects is None else json.dumps(list(map(key_of, projects)))
    return int(
        state.db.execute(f"SELECT total(calls) FROM call_counts WHERE {_IN_PROJECTS}", (keys,)).fetchone()[0]
    )


def _catch_up(state: State, rules: Collection[Rule]) -> None:
    last, tried = _last_seq(state), dict(state.db.execute("SELECT rule, seq FROM guard_trials").fetchall())
    due = {rule: seq for rule in rules if (seq := tried.get(_key(rule), 0)) < last}
    if not due:
        return
    # Worked out before taking the write lock, which hooks also need.
    rows = list(_found(state, due, last))
    with state.transaction() as db:
        # The join leaves out a run that was purged or changed while it was being read.
        db.executemany(
            "INSERT OR REPLACE INTO guard_matches SELECT ?1, finished_at, seq, ?3, id, ?4 FROM runs WHERE seq = ?2",
            rows,
        )
        db.executemany(
            "INSERT OR REPLACE INTO guard_trials VALUES (?, ?)", [(_key(rule), last) for rule in due]
        )


def _found(state: State, due: dict[Rule, int], last: int) -> Iterator[tuple[int, int, int, Outcome]]:
    @cache
    def root_of(folder: str) -> str:
        return str(checkout_root(folder) or folder)

    suspects = _suspects(state, due, last)
    for seq, run in RunStore(state).at(suspects):
        folder = run.folder or _UNKNOWN_ROOT
        for position, tool, text in _guardable_calls(run):
            for rule in suspects[seq]:
                if _may_match(rule, text) and rule.matches(tool, folder, root_of(folder)):
                    yield _key(rule), seq, position, _outcome(tool)


def _suspects(state: State, due: dict[Rule, int], last: int) -> dict[int, list[Rule]]:
    """For each run that has the words of some rules, those rules."""

    @cache
    def rules_in(project: str) -> list[tuple[Rule, int]]:
        return [each for each in due.items() if each[0].projects is None or project in each[0].projects]

    is_anywhere = any(rule.projects is None for rule in due)
    projects = None if is_anywhere else json.dumps([name for rule in due for name in rule.projects or ()])
    rows = state.db.execute(
        f"SELECT seq, project, body FROM runs WHERE {_IN_PROJECTS} AND seq > ?2 AND seq <= ?3",
        (projects, min(due.values()), last),
    )
    return {
        seq: rules
        for seq, project, body in rows
        if (rules := [rule for rule, tried in rules_in(project) if tried < seq and _may_match(rule, body)])
    }


def _guardable_calls(run: Run) -> Iterator[tuple[int, ToolCall, str]]:
    """Each with its position, and all the text that a guard can match in it."""
    for position, tool in enumerate(run.tools):
        if is_shell(tool) or changes_files(tool):
            text = " ".join((tool.input, tool.folder, run.folder, *tool.added, *tool.added.values()))
            yield position, tool, text


def _may_match(rule: Rule, text: str) -> bool:
    """Reading a shell line takes a hundred times as long as looking for a word in it."""
    for words, name in _clues(rule):
        # A folder that is removed or moved takes files with it that the line does not name.
        if all(map(text.__contains__, words)) and (name in text or "rm " in text or "mv " in text):
            return True
    return False


@cache
def _clues(rule: Rule) -> list[tuple[list[str], str]]:
    """For each guard, words that a matching call must have, and the last plain part of its glob."""
    clues = []
    for guard in rule.guards:
        program, _, arguments = guard.command.partition(" ")
        words = re.findall(r"[\w-]+", f"{program.rpartition('/')[2]} {arguments} {guard.contains}")
        names = re.findall(r"[\w.-]+", re.sub(r"[{\[](?:.*[}\]]|.*)", "*", guard.path))
        clues.append((words, names[-1] if names else ""))
    return clues


def _outcome(tool: ToolCall) -> Outcome:
    if stopped_by_kb(tool):
        return "stopped_by_kb"
    return "stopped_by_person" if tool.stopped else "ran"


def _last_seq(state: State) -> int:
    return int(state.db.execute("SELECT coalesce(max(seq), 0) FROM runs").fetchone()[0])


@cache
def _key(rule: Rule) -> int:
    return key_of(_matching_version(), json.dumps(rule))


@cache
def _matching_version() -> int:
    """Taken from the source, so that a kb which matches otherwise tries every rule again."""
    files = (Path(__file__), *map(Path(guard_matching.__file__).with_name, _MATCHING_CODE))
    return crc32(b"".join(file.read_bytes() for file in files))
