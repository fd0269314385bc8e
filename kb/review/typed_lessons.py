"""`kb learn`: a typed lesson becomes a run of its own, passes the usual checks, and is accepted in one commit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from shlex import quote

from kb import gate
from kb.base.clock import now
from kb.base.dependency import Dependency
from kb.base.errors import Conflict, Invalid, KbError
from kb.base.layout import Kind
from kb.base.place import Place
from kb.base.secrets import find_secrets
from kb.candidates import recovery, traces
from kb.candidates.branch import Step
from kb.candidates.decisions import change_of, made_in
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate, new_id
from kb.candidates.traces import Trace
from kb.index.index import Index
from kb.index.refresh import consult
from kb.notes import paths
from kb.notes.change import Approver
from kb.notes.note import MAX_BYTES
from kb.review import review as reviews
from kb.review.builtin.enrichment import enriched
from kb.review.builtin.lessons import as_lesson
from kb.review.checks.admission import Admission
from kb.review.checks.known_lessons import KnownLessons
from kb.review.models import lesson_filing
from kb.review.proposal import Proposal
from kb.review.result import Dropped
from kb.review.reviewer_names import BUILT_IN, reviewer_in
from kb.runs.review_log import Kept, LoggedReview
from kb.runs.run import Run
from kb.store.local.settings_file import stored_settings
from kb.text.comparison import says

AGENT = "kb-learn"


class AlreadyKnown(Invalid):
    """A note says it already."""


@dataclass(frozen=True)
class Lesson:
    """Checked and drafted, but not yet written anywhere."""

    run: Run
    candidate: Candidate
    notice: str = ""
    """What to tell the person before they decide: similar notes, or why the model did not file it."""


def prepare(
    queue: Queue,
    text: str,
    place: Place,
    *,
    kind: Kind | None = None,
    everywhere: bool | None = None,
    sources: Sequence[str] = (),
    agent: str | None = None,
) -> Lesson:
    """With `agent`, the text is that agent's and not the person's: it is labelled so, and no model sees it."""
    _require_storable(text)
    if unknown := [resource for resource in sources if resource not in (queue.catalog or {})]:
        raise KbError(
            f"The catalog has no resource {unknown[0]!r}, so its revision is unknown. Nothing was written. "
            "Name a catalog that has it with `kb config catalog FILE`."
        )
    run = Run(
        request=text.strip(),
        id=f"learn-{new_id()}",
        agent=agent or AGENT,
        project=place.project,
        finished_at=now(),
        folder=str(place.checkout or ""),
        sources=list(sources),
        speaker="agent" if agent else "person",
    )
    filed, notice = (None, "") if agent else _filed_by_model(queue, run)

    def drafted(proposal: Proposal) -> Candidate:
        proposal = _with_options(proposal, run, kind, everywhere)
        return consult(queue.repository.home, lambda indexes: _admitted(queue, indexes, proposal, run, place))

    candidate = None
    if filed:
        try:
            candidate, notice = drafted(filed), ""
        except Dropped as dropped:
            notice = f"The model's wording was dropped: {dropped.detail}."
    try:
        candidate = candidate or drafted(as_lesson(run.request, run))
    except Dropped as dropped:
        if dropped.reason in ("already_active", "already_pending"):
            raise AlreadyKnown(f"Nothing was written, because {dropped.detail} already.") from None
        raise Invalid(f"This cannot be learned: {dropped.detail}. Nothing was written. Reword it.") from None
    remarks = (notice, *candidate.marks, *map(_likeness, candidate.similar))
    return Lesson(run, replace(candidate, review=new_id()), "\n".join(filter(None, remarks)))


def accept(queue: Queue, lesson: Lesson, approve: Approver | None, shell: str = "") -> Candidate:
    """A lesson that is not approved leaves no trace, not even its run."""
    repository = queue.branch_of(lesson.candidate).repository
    change = made_in(change_of(repository, replace(lesson.candidate, team=queue.team_of(repository))), shell)
    gate.require_approved(repository, change, approve)
    with recovery.locked(queue), repository.locked():
        _require_still_new(queue, lesson)
        candidate = replace(lesson.candidate, decided=now())
        return traces.accept(queue, candidate, _trace(lesson), lambda: gate.write(repository, change))


def leave_for_review(queue: Queue, lesson: Lesson) -> Candidate:
    candidate = lesson.candidate
    with recovery.locked(queue):
        _require_still_new(queue, lesson)
        for waiting in queue.branch_of(candidate).records("pending"):
            is_same = waiting.path == candidate.path and waiting.statement == candidate.statement
            if is_same and waiting.id != candidate.id:
                raise AlreadyKnown(f"Nothing was written, because {waiting.id} proposes it already.")
        traces.propose(queue, [Step("Propose", candidate, "pending")], _trace(lesson))
    return candidate


def _likeness(other: str) -> str:
    """`other` is a note or a waiting candidate. Only the person can tell whether the lesson replaces it."""
    command = f"kb rm {quote(other)}" if paths.kind_of(other) else f"kb reject {other} --reason incorrect"
    return f"It is similar to {other}. If that no longer holds, run `{command}`, or agents can get both."


def _require_not_accepted(known: KnownLessons, text: str, place: Place) -> None:
    """A reviewer may have reworded this very text. That counts while the note keeps the accepted words."""
    accepted = known.same_accepted(text, (), place)
    note = accepted and known.note_at(accepted.path, place)
    if accepted and note and not accepted.edited and says(note.body, accepted.statement):
        raise Dropped("already_active", f"{accepted.path} says it")


def _require_still_new(queue: Queue, lesson: Lesson) -> None:
    """A lesson may take over a waiting candidate, which someone else can decide while the person reads."""
    branch, id = queue.branch_of(lesson.candidate), lesson.candidate.id
    if len(lesson.candidate.evidence) > 1 and any(
        each.id == id for each in branch.listing("accepted", "rejected")
    ):
        raise Conflict(
            f"Candidate {id} said the same, and was decided meanwhile. Nothing was written. Try again."
        )


def _require_storable(text: str) -> None:
    if not text.strip():
        raise Invalid('There is nothing to learn in an empty text. Try `kb learn "We deploy on Tuesdays."`.')
    if len(text) > MAX_BYTES:
        raise Invalid("The text is over 1 MB, the limit for a note. Split it into smaller lessons.")
    if found := find_secrets(text):
        raise Invalid(
            f"The text holds what looks like a secret ({found[0].kind}). Nothing was written. "
            "Name an environment variable in its place."
        )


def _filed_by_model(queue: Queue, run: Run) -> tuple[Proposal | None, str]:
    """The lesson as a model files it or, where one is set and failed, the reason."""
    if not stored_settings(queue.repository.home.state_dir).get("model"):
        return None, ""
    settings = queue.repository.settings
    if reviewer_in(settings) == BUILT_IN:
        return None, ""
    review = reviews.Review(queue, reviewer_in(settings))
    return lesson_filing.file_lesson(review, settings, run), review.result.message


def _with_options(proposal: Proposal, run: Run, kind: Kind | None, everywhere: bool | None) -> Proposal:
    """What the caller said of its kind, scope and sources overrides what was read from its text."""
    if everywhere is None:
        is_no_longer_personal = proposal.kind == "profile" and kind not in (None, "profile")
        proposal = replace(proposal, everywhere=proposal.everywhere and not is_no_longer_personal)
    else:
        proposal = replace(proposal, everywhere=everywhere)
    kind = kind or proposal.kind
    if everywhere is False and kind == "profile":
        kind = "memory"
    proposal = enriched(replace(proposal, kind=kind), run)
    sources = (Dependency(resource=name) for name in run.sources)
    proposal = replace(proposal, depends_on=(*proposal.depends_on, *sources))
    if run.speaker == "agent":
        return replace(
            proposal, why=f"The agent {run.agent} wrote this; these are not your words.", score=0.5
        )
    return proposal


def _admitted(queue: Queue, indexes: list[Index], proposal: Proposal, run: Run, place: Place) -> Candidate:
    admission = Admission(queue, indexes, {run.id: run}.get)
    if run.speaker == "agent":
        return admission.admit(proposal)
    candidate = admission.admit(proposal, asked_for=True)
    if candidate.similar:
        _require_not_accepted(admission.known, proposal.text, place)
    waiting = admission.known.same_undecided(proposal.text, (), place)
    if waiting is None or waiting.repository != candidate.repository:
        return candidate
    # Saying a waiting lesson outright decides it.
    return replace(
        candidate,
        id=waiting.id,
        path=waiting.path if _same_file(queue, waiting, candidate) else candidate.path,
        evidence=(*candidate.evidence, *waiting.evidence),
        similar=tuple(other for other in candidate.similar if other != waiting.id),
    )


def _same_file(queue: Queue, waiting: Candidate, candidate: Candidate) -> bool:
    return (
        waiting.action == candidate.action == "create"
        and waiting.kind == candidate.kind != "skill"
        and waiting.note.scope == candidate.note.scope
        and queue.judged(waiting).status != "obsolete"
    )


def _trace(lesson: Lesson) -> Trace:
    candidate = lesson.candidate
    kept = [Kept(candidate.id, candidate.title, candidate.why)]
    return Trace([LoggedReview(candidate.review, "kb learn", runs=1, kept=kept)], own_run=lesson.run)
