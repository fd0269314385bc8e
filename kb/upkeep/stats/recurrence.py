"""In which runs the person said a note again, or its failure happened. Nothing here guesses at meaning."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from kb.candidates.evidence import Evidence
from kb.index.index import Indexed
from kb.review.builtin.findings import findings
from kb.runs.review_log import ReviewLog
from kb.store.local.state import State
from kb.text.comparison import canonical, canonical_sentences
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
        self._failed_in: dict[str, set[str]] = defaultdict(set)
        """For the text of each fix, the runs that had its failure."""
        self._fixed_by: dict[Evidence, str] = {}
        errors: dict[str, dict[str, str]] = defaultdict(dict)
        for finding in findings(state):
            if finding.kind == "failure":
                details, fix = finding.details, canonical(finding.details.text)
                self._failed_in[fix].add(finding.run)
                self._fixed_by[Evidence(finding.run, details.quotes[0])] = fix
                if details.error:
                    errors[details.failed][_lasting(details.error)] = fix
        # The same command with the same line of error is the same failure, whatever the agent did next.
        for run, turn in self._turns.items():
            for command, output in turn.failures:
                for error, fix in errors.get(command, {}).items():
                    if error in _lasting(output):
                        self._failed_in[fix].add(run)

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
            failed |= self._failed_in.get(canonical(text), set())
            # A model or an edit may have reworded the lesson, and the person will repeat their own words.
            for each in (each for each in quotes if each.run in cited):
                typed = [self._typed_in.get(sentence, set()) for sentence in canonical_sentences(each.quote)]
                if typed and each.run in (runs := set.intersection(*typed)):
                    said |= runs
                failed |= self._failed_in.get(self._fixed_by.get(each, ""), set())
        return Seen(self._within(reach, said - failed), self._within(reach, failed))

    def _within(self, reach: Reach, runs: set[str]) -> set[str]:
        return {
            run for run in runs if run in self._turns and (reach is None or self._turns[run].project in reach)
        }


def _lasting(error: str) -> str:
    """Without the folders and numbers that differ from one checkout or day to the next."""
    return " ".join(_VARYING.sub("", error).split())
