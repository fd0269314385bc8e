"""The optional judge: whether paying a model to review some runs could find anything."""

from collections.abc import Sequence

from kb.review.builtin.findings import is_reviewable
from kb.review.builtin.skills import ask_in
from kb.review.builtin.statements import corrects_or_instructs
from kb.runs.run import Run
from kb.text.words import COMMON, words_of

# A request made of these alone acknowledges, or asks for routine work. Any other word may be a lesson.
_EMPTY_WORDS = """again ahead commit continue cool done fine go good great hello hi lgtm looks nice okay perfect
proceed push retry run test tests thank try works y yeah yep"""


def score(runs: Sequence[Run]) -> float:
    """From 0 to 1. Only plainly empty work scores below 0.15."""
    return max(map(_score, filter(is_reviewable, runs)), default=0.0)


def _score(run: Run) -> float:
    words = words_of(run.request)
    if ask_in(run.request) or corrects_or_instructs(run):
        return 0.9
    if any(not call.ok and not call.stopped for call in run.tools[:-1]):
        return 0.6
    if set(words) - COMMON - set(_EMPTY_WORDS.split()):
        return 0.4 if len(words) > 8 else 0.2
    return 0.3 if len(run.tools) >= 10 else 0.05
