"""A guard's trial: the past calls that it would have stopped. The person sees it before they decide."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from kb.base.display import counted, one_line
from kb.base.errors import NotFound
from kb.base.guard import Guard
from kb.base.layout import GLOBAL
from kb.candidates import new_guards
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate
from kb.notes.keys import Keys
from kb.runs import guard_matches, store
from kb.runs.run import ToolCall
from kb.runs.tools import is_shell
from kb.store.outbound import ignored_in
from kb.store.repository import Repository

MOST_EXAMPLES = 20
_LONGEST_EXAMPLE = 200


class PastCall(NamedTuple):
    run: str
    at: str
    agent: str
    text: str
    """On one line: the command, or the tool and its files."""
    outcome: guard_matches.Outcome


@dataclass(frozen=True)
class Trial:
    guards: tuple[Guard, ...]
    enforce: str
    matched: int
    calls: int
    """All the calls of the stored runs in the note's scope."""
    examples: list[PastCall]
    """The newest of those that it matched, without those of ignored projects."""

    @property
    def rules(self) -> list[str]:
        """A line for each guard: stops running `npm install`, once a session."""
        how_often = "every time" if self.enforce == "block" else "once a session"
        return [f"stops {guard.description}, {how_often}" for guard in self.guards]

    @property
    def summary(self) -> str:
        return f"would have stopped {self.matched:,} of {counted(self.calls, 'past call')}"

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {
            "guards": [guard.as_dict() for guard in self.guards],
            "examples": [call._asdict() for call in self.examples],
        }


def of(
    queue: Callable[[], Queue], subject: Candidate | Keys | str, note_named: Callable[[str], Keys]
) -> Trial | None:
    if isinstance(subject, str):
        try:
            subject = queue().get(subject)
        except NotFound:
            subject = note_named(str(subject))
    if isinstance(subject, Candidate):
        return of_candidate(queue(), subject) if subject.content and subject.note.guards else None
    return of_note(queue().repository, subject) if subject.guards else None


def of_candidate(queue: Queue, candidate: Candidate) -> Trial | None:
    """Of the guards that it adds. None if it adds none."""
    guards = new_guards.added_by(queue.branch_of(candidate).repository, candidate)
    return _trial(queue.repository, candidate.note, guards) if guards else None


def of_note(repository: Repository, note: Keys) -> Trial | None:
    return _trial(repository, note, note.guards) if note.guards else None


def those_that_match(
    repository: Repository, guards: Sequence[Guard], scope: str, paths: tuple[str, ...]
) -> tuple[Guard, ...]:
    """The guards that would each have stopped a stored call."""
    rules = [rule_of(repository, (guard,), scope, paths) for guard in guards]
    return tuple(
        rule.guards[0] for rule, found in guard_matches.matches_of(repository.state, rules).items() if found
    )


def rule_of(
    repository: Repository, guards: tuple[Guard, ...], scope: str, paths: tuple[str, ...]
) -> guard_matches.Rule:
    if scope == GLOBAL:
        return guard_matches.Rule(guards, paths, None)
    # A note that takes its project from its folder may be in a subfolder of the project's.
    parts = scope.split("/")
    scopes = ("/".join(parts[:length]) for length in range(len(parts), 0, -1))
    project = next((each for each in scopes if store.RunStore(repository.state).has_project(each)), scope)
    return guard_matches.Rule(
        guards, paths, tuple(sorted({scope, project, *repository.projects.named(project).names}))
    )


def _trial(repository: Repository, note: Keys, guards: tuple[Guard, ...]) -> Trial:
    state, rule = repository.state, rule_of(repository, guards, note.scope, note.paths)
    matches = guard_matches.matches_of(state, [rule])[rule]
    newest = matches[:MOST_EXAMPLES]
    runs = dict(store.RunStore(state).at({match.seq for match in newest}))
    ignored = ignored_in(repository)
    examples = [
        PastCall(
            run.id, match.finished_at, run.agent, _in_short(run.tools[match.position], guards), match.outcome
        )
        for match in newest
        if (run := runs.get(match.seq)) and not ignored.covers(run.project, run.folder)
    ]
    return Trial(
        guards, note.enforce, len(matches), guard_matches.count_calls(state, rule.projects), examples
    )


def _in_short(tool: ToolCall, guards: Sequence[Guard]) -> str:
    if is_shell(tool):
        return one_line(tool.input, _LONGEST_EXAMPLE)
    lines = (line for text in tool.added.values() for line in text.splitlines())
    line = next(
        (line for line in lines if any(each.contains and each.contains in line for each in guards)), ""
    )
    edit = f"{tool.name} {', '.join(tool.input.splitlines())}"
    return one_line(f"{edit}: {line}" if line else edit, _LONGEST_EXAMPLE)
