"""`kb learn` with a model: it chooses the kind of note, and the note to update."""

from dataclasses import replace

from kb.base.layout import Kind
from kb.base.model_exchange import Request
from kb.base.model_failure import Stopped, cited
from kb.candidates.evidence import Evidence
from kb.review.bounds.budget import Budget
from kb.review.bounds.conversation import Conversation
from kb.review.builtin.lessons import as_lesson
from kb.review.models.access import ModelAccess
from kb.review.models.brief import GAP, WORDS_ONLY, Background, Turn, write_brief
from kb.review.models.lesson_answers import keywords
from kb.review.proposal import Proposal
from kb.review.providers.json_answers import Shape, malformed, read_answer, schema_of
from kb.review.providers.prompts import prompt
from kb.review.review import Review
from kb.runs.run import Run
from kb.store.local.settings import Settings

RELATED_NOTES = 8


class Filing(Shape):
    kind: Kind
    term: str = ""
    path: str = ""
    text: str = ""
    keywords: tuple[str, ...] = ()
    everywhere: bool = False


def file_lesson(review: Review, settings: Settings, run: Run) -> Proposal | None:
    """One request, in either mode. None after a failure, which `review` then holds."""
    budget = Budget(review.state, settings, capped=False)
    try:
        return _filed(review, budget, run)
    except Stopped as stop:
        review.stop(stop.status, str(stop), *budget.unreported())
        return None


def _filed(review: Review, budget: Budget, run: Run) -> Proposal:
    # An agent's lesson comes through the MCP server, whose environment may be a project's.
    model = ModelAccess(review.state, budget.settings, automatic=run.speaker == "agent").for_typed(run)
    if model is None:
        raise Stopped("skipped", "No model may read this lesson.")
    budget.require_limit(model)
    request = Request(prompt("learn"), schema=schema_of(Filing), max_output=budget.output_limit(model))
    notes = review.notes.related([run], RELATED_NOTES)
    room = budget.room_for_brief(model, request)
    brief = write_brief([Turn(run, WORDS_ONLY)], room, Background(notes), model.encode)
    reply = Conversation(budget, model, model.connect()).ask(replace(request, brief=brief.text))
    filing = read_answer(reply, Filing, model)
    # A new note keeps the person's words, whatever text the model wrote.
    plain = as_lesson(run.request, run)
    proposal = replace(
        plain,
        kind=filing.kind,
        name="" if filing.term else plain.name,
        term=filing.term or plain.term,
        keywords=keywords(filing.keywords),
        everywhere=filing.everywhere or filing.kind == "profile",
    )
    if not filing.path:
        return proposal
    if filing.path in brief.partly_shown or GAP in brief.text.rpartition("\n")[2]:
        raise malformed(model, f"it would rewrite {cited(filing.path)} without having read the whole text")
    evidence = (Evidence(run.id, run.request),)
    return replace(proposal, action="update", path=filing.path, text=filing.text, evidence=evidence)
