"""The `judge` setting: a cheap look at some runs before an automatic review pays for a close one."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field

from kb.base.model_exchange import Request
from kb.base.model_failure import Stopped
from kb.review.bounds import backoff
from kb.review.bounds.budget import Budget
from kb.review.bounds.conversation import Conversation
from kb.review.builtin import usefulness
from kb.review.models.access import ModelAccess
from kb.review.models.brief import EXCERPT, Turn, turns_that_fit, write_brief
from kb.review.providers.json_answers import Shape, read_answer, schema_of
from kb.review.providers.prompts import prompt
from kb.runs.run import Run

SHOWN = EXCERPT._replace(before=0, calls_before=0, words=600)
# The answer is a few tokens. The rest is for a model that must reason first.
JUDGE_OUTPUT = 400


class Verdict(Shape):
    score: float = Field(ge=0, le=1)


def require_worth_reviewing(budget: Budget, runs: Sequence[Run]) -> None:
    """Raises only on a low score. With the judge off, slow or failing, the review goes ahead."""
    settings, state = budget.settings, budget.state
    # Runs with a low score are not offered again, so a score here is one that passed.
    if settings.judge == "off" or any(backoff.attempts_at(state, run).score is not None for run in runs):
        return
    try:
        score = usefulness.score(runs) if settings.judge == "builtin" else _model_score(budget, runs)
    except Stopped:
        return
    backoff.record_score(state, runs, score)
    if score < settings.judge_threshold:
        raise Stopped(
            "skipped",
            f"The judge scored this work {score:.2f}, below {settings.judge_threshold:g}. "
            "`kb review` reviews it anyway.",
        )


def _model_score(budget: Budget, runs: Sequence[Run]) -> float:
    model = ModelAccess(budget.state, budget.settings, automatic=True).judge(runs[0])
    request = Request(prompt("judge"), schema=schema_of(Verdict), max_output=JUDGE_OUTPUT)
    room = budget.room_for_brief(model, request)
    turns = turns_that_fit((Turn(run, SHOWN) for run in runs), room, model.encode)
    if len(turns) < len(runs):
        raise Stopped("skipped", "The judge cannot pass over runs that it has no room to read.")
    request = replace(request, brief=write_brief(turns, room, encode=model.encode).text)
    reply = Conversation(budget, model, model.connect(), judging=True).ask(request)
    return read_answer(reply, Verdict, model).score
