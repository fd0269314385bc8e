"""Puts what could be tidied into the queue, as one logged review."""

from dataclasses import dataclass, field, replace
from typing import Any

from kb.base.clock import now
from kb.base.display import one_line
from kb.base.errors import Invalid
from kb.base.place import Place
from kb.candidates.branch import CandidatesBranch, Step
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate, new_id
from kb.candidates.statuses import Status
from kb.index.index import Index, Indexed
from kb.index.refresh import consult
from kb.index.withheld import withheld_in
from kb.notes.staleness import Catalog
from kb.review.reviewer_names import BUILT_IN, reviewer_in
from kb.runs.review_log import Drop, Kept, LoggedReview, ReviewLog
from kb.store.outbound import ignored_in
from kb.upkeep.tidy import AUTHOR, model_verdicts, survey
from kb.upkeep.tidy.inventory import Findings, Inventory
from kb.upkeep.tidy.verdicts import Verdicts

MOST_WAITING = 50
"""Each is decided singly, and more would bury the lessons in the queue."""
_PENDING: list[Status] = ["awaiting_review", "obsolete"]
_READ = "tidy_read_by_a_model"


@dataclass
class Tidied:
    candidates: list[Candidate] = field(default_factory=list)
    withdrawn: list[Candidate] = field(default_factory=list)
    """Its own earlier candidates that had become obsolete."""
    dropped: list[Drop] = field(default_factory=list)
    remaining: int = 0
    """How many more it would propose if the queue had room."""
    similar: list[tuple[str, str]] = field(default_factory=list)
    """The paths of notes that share many words. Nothing is proposed for them."""
    verdicts: Verdicts = field(default_factory=Verdicts)

    def as_json(self) -> dict[str, Any]:
        return {
            "candidates": [candidate.id for candidate in self.candidates],
            "withdrawn": [candidate.id for candidate in self.withdrawn],
            "dropped": [{"reason": drop.reason, "detail": drop.detail} for drop in self.dropped],
            "remaining": self.remaining,
            "similar": [list(pair) for pair in self.similar],
            "requests": self.verdicts.requests,
            "cost_usd": self.verdicts.cost_usd,
            "unread": self.verdicts.unread,
            "message": self.verdicts.problem,
        }


def tidy(queue: Queue, here: Place, catalog: Catalog | None, only_here: bool) -> Tidied:
    repository, review = queue.repository, LoggedReview(new_id(), AUTHOR)
    only = here if only_here else None

    def inventories(indexes: list[Index], pending: list[Candidate]) -> list[Inventory]:
        withheld = withheld_in(indexes, repository, here, catalog)
        findings = Findings(indexes, withheld, here, repository.root, ignored_in(repository))
        waiting = [each for each in pending if not _is_left_over(each)]
        return [Inventory(branch, findings, _of(branch, waiting)) for branch in queue.branches]

    def for_a_model(indexes: list[Index]) -> list[list[Indexed]]:
        return [
            notes
            for inventory in inventories(indexes, queue.having(_PENDING))
            for notes in survey.notes_for_a_model(inventory, only)
        ]

    def look(indexes: list[Index]) -> Tidied:
        pending = queue.having(_PENDING)
        result = Tidied(withdrawn=list(filter(_is_left_over, pending)), verdicts=verdicts)
        room = MOST_WAITING + len(result.withdrawn) - sum(each.agent == AUTHOR for each in pending)
        for inventory in inventories(indexes, pending):
            for draft in survey.drafts(inventory, only, verdicts):
                if len(result.candidates) >= room:
                    result.remaining += 1
                    continue
                try:
                    result.candidates.append(replace(draft(), review=review.id, created=now()))
                except Invalid as error:
                    result.dropped.append(Drop("invalid_note", one_line(str(error), 200)))
            result.similar += survey.similar_notes(inventory, only)
        return result

    verdicts = Verdicts()
    # Before the lock, which nothing should hold while a model thinks.
    if reviewer_in(repository.settings) != BUILT_IN:
        verdicts = model_verdicts.judge(
            repository, consult(repository.home, for_a_model), repository.state.get(_READ, ())
        )
    with repository.locked():
        result = consult(repository.home, look)
        for branch in queue.branches:
            with branch.repository.locked():
                steps = [Step("Withdraw", each, None) for each in _of(branch, result.withdrawn)]
                branch.write(
                    steps + [Step("Propose", each, "pending") for each in _of(branch, result.candidates)]
                )
        review.kept = [Kept(each.id, each.title, each.why) for each in result.candidates]
        review.dropped, review.message = result.dropped, verdicts.problem
        review.requests, review.cost_usd = verdicts.requests, verdicts.cost_usd
        # A verdict that found no room in the queue has to be asked for again.
        if verdicts.marks is not None and not result.remaining:
            repository.state.put(_READ, sorted(verdicts.marks))
        ReviewLog(repository.state).add(review)
    return result


def _is_left_over(candidate: Candidate) -> bool:
    """One that the person has edited or submitted is theirs to decide."""
    is_untouched = candidate.agent == AUTHOR and not (candidate.edited or candidate.submitted)
    return is_untouched and candidate.status == "obsolete"


def _of(branch: CandidatesBranch, candidates: list[Candidate]) -> list[Candidate]:
    return [each for each in candidates if each.repository == branch.repository.root]
