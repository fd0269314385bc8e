"""The queue, one candidate of it, and the decisions."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import wraps

from starlette.responses import Response

from kb import REASONS, Candidate, CandidateStatus, Conflict, KbError, labels
from kb.web import diffs
from kb.web.evidence import cited
from kb.web.markdown import rendered
from kb.web.projects import Filter
from kb.web.site import PAGE_SIZE, Notice, Paged, Visit, status_code

_OUTSIDE_QUEUE: dict[str, CandidateStatus] = {
    "possible": "possible",
    "accepted": "accepted",
    "rejected": "rejected",
}


def first(visit: Visit) -> Response:
    status = _OUTSIDE_QUEUE.get(visit.asked("status"))
    listed, projects = _listed(visit, status)
    if not listed:
        return visit.render("empty_queue.html", status=status, projects=projects)
    return _page(visit, listed[min(visit.skipped, len(listed) - 1)], listed, projects)


def one(visit: Visit, code: int = 200, notice: Notice | None = None) -> Response:
    candidate = visit.knowledge.candidate(visit.asked("id"))
    return _page(visit, candidate, *_listed(visit, _OUTSIDE_QUEUE.get(candidate.status)), code, notice)


def _listed(visit: Visit, status: CandidateStatus | None) -> tuple[list[Candidate], Filter]:
    found = visit.knowledge.candidates(status, everywhere=True)
    projects = Filter(visit.knowledge, Counter(each.note.scope for each in found), visit.project)
    kept = [each for each in found if projects.keeps(each.note.scope)]
    return kept[::-1] if status in ("accepted", "rejected") else kept, projects


def _page(
    visit: Visit,
    candidate: Candidate,
    listed: list[Candidate],
    projects: Filter,
    code: int = 200,
    notice: Notice | None = None,
) -> Response:
    knowledge = visit.knowledge
    if all(each.id != candidate.id for each in listed):
        listed = [candidate, *listed]
    at = [each.id for each in listed].index(candidate.id)
    start = at - at % PAGE_SIZE
    return visit.render(
        "candidate.html",
        code,
        candidate=candidate,
        status=_OUTSIDE_QUEUE.get(candidate.status),
        position=at + 1,
        queue=Paged(listed[start : start + PAGE_SIZE], start, len(listed)),
        previous=listed[at - 1] if at else None,
        next=listed[(at + 1) % len(listed)] if len(listed) > 1 else None,
        evidence=cited(knowledge, candidate.evidence),
        diff=diffs.shown(
            knowledge.change(candidate).edits if candidate.path else (), bool(visit.asked("whole"))
        ),
        body=rendered(candidate.note.body),
        scopes=labels.other_scopes(candidate, knowledge.projects()),
        caution=knowledge.out_of_reach(candidate) if candidate.is_undecided else "",
        # Conflicts are shown side by side instead.
        doubts=labels.doubts(replace(candidate, conflicts=())),
        comparisons=knowledge.compared(candidate),
        trial=knowledge.trial(candidate) if candidate.is_undecided else None,
        projects=projects,
        reasons=REASONS,
        whole=visit.asked("whole"),
        **({"notice": notice} if notice else {}),
    )


def _decision(decide: Callable[[Visit, Candidate], Response]) -> Callable[[Visit], Response]:
    """It applies only to the version that was on screen. A refusal shows the candidate as it is now."""

    @wraps(decide)
    def page(visit: Visit) -> Response:
        candidate = visit.knowledge.candidate(visit.asked("id"))
        try:
            if not candidate.is_undecided:
                raise Conflict(
                    f"{labels.named(candidate)} was {candidate.status} elsewhere meanwhile. Nothing was written."
                )
            if not candidate.proposes_as_in(visit.form.get("version", "")):
                raise Conflict(
                    f"{candidate.id} was edited after you saw it. Nothing was written. This is it now."
                )
            return decide(visit, candidate)
        except KbError as error:
            return one(visit, status_code(error), Notice(str(error), "bad"))

    return page


@_decision
def accept(visit: Visit, candidate: Candidate) -> Response:
    guard = visit.form.get("guard") != "no"
    accepted = visit.knowledge.accept(candidate.id, version=candidate.version, guard=guard)
    told = f"Accepted {labels.named(accepted)} in {accepted.commit[:7]}."
    if accepted.team:
        told += f" The next `kb sync` pushes it to the team at {accepted.team}."
    return _on_to_the_next(visit, Notice(told, undoes=accepted.id))


def undo(visit: Visit) -> Response:
    try:
        waiting = visit.knowledge.undo(visit.asked("id"))
    except KbError as error:
        return one(visit, status_code(error), Notice(str(error), "bad"))
    return visit.go_to(f"/candidates/{waiting.id}", Notice(f"{labels.named(waiting)} waits again."))


def reject(visit: Visit) -> Response:
    """One that is already rejected may still be purged."""
    candidate = visit.knowledge.candidate(visit.asked("id"))
    if candidate.status == "rejected" and visit.form.get("reason") == "sensitive":
        return _reject(visit, candidate)
    return _decision(_reject)(visit)


def _reject(visit: Visit, candidate: Candidate) -> Response:
    reason = visit.form.get("reason", "")
    purge = visit.knowledge.reject(candidate.id, reason)
    if purge is None:
        told = f"Rejected {labels.named(candidate)}. {REASONS[reason]}."
        return _on_to_the_next(visit, Notice(told, undoes=candidate.id))
    visit.site.notices.clear()
    purged, left = f"Purged {', '.join(purge.candidates)}.", "Your agent's own session log was left as it is."
    if purge.remaining:
        return _on_to_the_next(visit, Notice(f"{purged} {left} A copy remains in:", "bad", purge.remaining))
    return _on_to_the_next(visit, Notice(f"{purged} No copy is left in Git or in kb's local state. {left}"))


def confirm_purge(visit: Visit) -> Response:
    """A page of its own, because finding all that would go reads every note and record."""
    candidate = visit.knowledge.candidate(visit.asked("id"))
    doomed = visit.knowledge.purge_preview(candidate.id)
    return visit.render("purge.html", candidate=candidate, doomed=doomed, next=visit.asked("next"))


@_decision
def rescope(visit: Visit, candidate: Candidate) -> Response:
    moved = visit.knowledge.rescope(candidate.id, visit.typed_scope, version=candidate.version)
    done = f"Scope: {visit.knowledge.short_name(moved.note.scope)}."
    notice = Notice(labels.outcome(done, candidate, moved))
    return visit.go_to(f"/candidates/{moved.id}", notice)


def _on_to_the_next(visit: Visit, notice: Notice) -> Response:
    with suppress(KbError):
        following = visit.knowledge.candidate(visit.form.get("next", ""))
        if following.is_undecided:
            return visit.go_to(f"/candidates/{following.id}", notice)
    return visit.go_to("/", notice)
