"""In which runs the person said a note again, or its failure happened. Nothing here guesses at meaning."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from kb.candidates.evidence import Evidence
from kb.index.index import Indexed
from kb.review.builtin.commands import actions
from kb.runs.review_log import ReviewLog
from kb.runs.run import Run, ToolCall
from kb.store.local.state import State
from kb.text.comparison import canonical_sentences
from kb.upkeep.stats.timeline import Reach, Timeline

_LONGEST_READ = 20_000
_VARYING = re.compile(r"""(?<![^\s'"(=])[/~][^\s'")]*/|\d+""")
_NO_STATEMENT = re.compile(r"(?ms)^```.*?(?:^```|\Z)|^#[^\n]*")


class Seen(NamedTuple):
    said: set[str]
    failed: set[str]


class Recurrence:
    def __init__(self, state: State, timeline: Timeline) -> None:
        self._turns, self._typed_in = timeline.turns, timeline.typed_in
        self._repeats = ReviewLog(state).repeats()
        self._failures = timeline.failures

    def of(
        self,
        note: Indexed,
        paths: Iterable[str],
        reach: Reach,
        cited: Collection[str],
        quotes: Iterable[Evidence],
    ) -> Seen:
        """`paths` are those that the note has had. It was learned from the `quotes` of the `cited` runs."""
        said = {*cited, *(run for path in paths for run in self._repeats.get(path, ()))}
        failed: set[str] = set()
        # Asking for a skill's task again is what the skill is for.
        if note.kind != "skill":
            text = (note.body or note.description)[:_LONGEST_READ]
            for sentence in canonical_sentences(_NO_STATEMENT.sub("", text)):
                said |= self._typed_in.get(sentence, set())
            learned_from = [each for each in quotes if each.run in cited]
            # A model or an edit may have reworded the lesson, and the person will repeat their own words.
            for each in learned_from:
                typed = [self._typed_in.get(sentence, set()) for sentence in canonical_sentences(each.quote)]
                if typed and each.run in (runs := set.intersection(*typed)):
                    said |= runs
            # A fix quotes the command that failed, and then its line of error.
            for command, error in pairwise(learned_from):
                if command.run == error.run:
                    failed |= self._failed_like(command.quote, error.quote)
        return Seen(self._within(reach, said - failed), self._within(reach, failed))

    def _failed_like(self, command: str, error: str) -> set[str]:
        """The same command with the same line of error is the same failure, whatever the agent did next."""
        heads, error = _heads(command), _lasting(error)
        programs = {head.partition(" ")[0] for head in heads}
        return {
            failure.run
            for program in programs
            for failure in self._failures
            if error
            and program in failure.command
            and error in _lasting(failure.output)
            and heads & _heads(failure.command)
        }

    def _within(self, reach: Reach, runs: set[str]) -> set[str]:
        return {
            run for run in runs if run in self._turns and (reach is None or self._turns[run].project in reach)
        }


def _heads(line: str) -> set[str]:
    """The commands of a line that do its work, without that day's arguments."""
    done = actions(Run("", tools=[ToolCall("bash", line)]))
    return {action.head for action in done if action.words and action.role != "look"}


@lru_cache(maxsize=50_000)
def _lasting(error: str) -> str:
    """Without the folders and numbers that differ from one checkout or day to the next."""
    return " ".join(_VARYING.sub("", error).split())
