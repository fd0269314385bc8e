"""The two ways of asking: one request without tools, or a few steps with the narrow tools."""

from dataclasses import replace

from pydantic import ValidationError

from kb.base.model_exchange import Request, Step, size
from kb.review.bounds.conversation import Conversation
from kb.review.checks.shortlist import MOST_CANDIDATES
from kb.review.models.brief import Brief
from kb.review.models.lesson_answers import Lesson, Lessons, Unchecked
from kb.review.models.tools import ToolSession, tools
from kb.review.proposal import Proposal
from kb.review.providers.json_answers import malformed, mistake, read_answer, schema_of
from kb.review.providers.prompts import prompt
from kb.review.review import Review
from kb.store.local.settings import Settings

MOST_CALLS = 12
MOST_RESULT_BYTES = 8000
# Kept free in a step for the short results, such as "Proposed.", and for the model's next calls.
SPARE_BYTES = 1000


def first_request(settings: Settings, max_output: int, *, detailed: bool) -> Request:
    """The first request, as yet without a brief. A `detailed` one also asks what the agent's work teaches."""
    work = f"\n{prompt('work')}\n" if detailed else ""
    shared = {"lessons": prompt("lessons", work=work), "most": MOST_CANDIDATES}
    if settings.mode == "steps":
        return Request(
            prompt("steps", steps=settings.max_steps, **shared), tools=tools(), max_output=max_output
        )
    return Request(prompt("single", **shared), schema=schema_of(Lessons), max_output=max_output)


def ask_once(review: Review, conversation: Conversation, request: Request, brief: Brief) -> list[Proposal]:
    answer = read_answer(conversation.ask(request), Unchecked, conversation.model)
    proposals = []
    for rank, given in enumerate(answer.proposals):
        try:
            lesson = Lesson.model_validate(given)
        except ValidationError as error:
            review.drop("malformed_proposal", detail=mistake(error))
            continue
        if lesson.action == "update" and lesson.path in brief.partly_shown:
            review.drop("note_not_read", detail=f"{lesson.path} was too long to show whole")
        else:
            proposals.append(lesson.as_proposal(brief.runs, rank))
    return proposals


def ask_in_steps(
    review: Review, conversation: Conversation, request: Request, brief: Brief
) -> list[Proposal]:
    """A model that uses up its steps keeps what it has proposed by then."""
    session, model, budget = ToolSession(review, brief), conversation.model, conversation.budget
    for _ in range(budget.settings.max_steps):
        reply = conversation.ask(request)
        if reply.flaw or not (reply.calls or reply.text.strip() or request.steps):
            raise malformed(model, reply.flaw or "it was empty")
        if not reply.calls:
            break
        unanswered = replace(request, steps=(*request.steps, Step(reply, ("",) * len(reply.calls))))
        room = min(
            MOST_RESULT_BYTES,
            budget.tokens_for_request(model) - model.at_worst(unanswered).total - SPARE_BYTES,
        )
        results = []
        for count, call in enumerate(reply.calls):
            results.append(
                session.use(call, room) if count < MOST_CALLS else "Refused: too many calls in one reply."
            )
            room -= size(model.encode(results[-1]))
        request = replace(request, steps=(*request.steps, Step(reply, tuple(results))))
    return session.proposals
