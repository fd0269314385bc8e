"""Sorts one reviewer's proposals into new candidates, further evidence and drops. Writes nothing."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from kb.base.display import one_line
from kb.base.secrets import redact_clipped
from kb.candidates.branch import Step
from kb.candidates.record import Candidate
from kb.review.checks.admission import Admission, AlreadyPending
from kb.review.checks.facts import MOST_EVIDENCE
from kb.review.proposal import Proposal
from kb.review.result import Dropped
from kb.runs.review_log import Drop, Kept, LoggedReview

MOST_CANDIDATES = 4


class Shortlist:
    """What a review is about to write: `steps` to the candidates branch, and `entries` to the log."""

    def __init__(self, admission: Admission, new_entry: Callable[[], LoggedReview]) -> None:
        self._admission, self._new_entry = admission, new_entry
        self.entries = [new_entry()]
        self.steps: list[Step] = []
        self.strengthened: list[str] = []
        self.left_over: list[Proposal] = []
        """What came after the fourth candidate, from the first that would have passed."""

    def consider(self, ranked: Sequence[Proposal], beyond_four: bool) -> None:
        """With `beyond_four`, each further four are logged as a review of their own."""
        for position, proposal in enumerate(ranked):
            if (candidate := self._admitted(proposal)) is None:
                continue
            if len(self.entries[-1].kept) >= MOST_CANDIDATES:
                if not beyond_four:
                    self.left_over = list(ranked[position:])
                    break
                self.entries.append(self._new_entry())
            self._keep("Propose", candidate)

    def _admitted(self, proposal: Proposal) -> Candidate | None:
        """A repeat of a note is logged as one, and may still bring the note a guard."""
        try:
            return self._admission.admit(proposal)
        except Dropped as dropped:
            if not (isinstance(dropped, AlreadyPending) and self._add_evidence(dropped)):
                self.drop(proposal, dropped)
            return (
                self._admission.guard_for(dropped.note, proposal)
                if dropped.note and proposal.guards
                else None
            )

    def drop(self, proposal: Proposal, dropped: Dropped) -> None:
        text = "" if dropped.reason in ("secret", "purged") else excerpt(proposal.text or proposal.path)
        run = excerpt(proposal.evidence[0].run) if proposal.evidence else ""
        self.entries[-1].dropped.append(
            Drop(dropped.reason, excerpt(dropped.detail), text, run, dropped.note)
        )

    def _keep(self, verb: str, candidate: Candidate) -> None:
        for entry in self.entries:
            entry.kept = [kept for kept in entry.kept if kept.id != candidate.id]
        candidate = replace(candidate, review=self.entries[-1].id)
        is_possible = candidate.status == "possible"
        self.entries[-1].kept.append(Kept(candidate.id, candidate.title, candidate.why, is_possible))
        self._write(verb, candidate)

    def _write(self, verb: str, candidate: Candidate) -> None:
        self.steps.append(Step(verb, candidate, "possible" if candidate.status == "possible" else "pending"))
        self._admission.known.add(candidate)

    def _add_evidence(self, repeat: AlreadyPending) -> bool:
        """Add the evidence of further runs to a candidate. True if that brings a possible one into the queue."""
        waiting, proposal = repeat.candidate, repeat.proposal
        cited = {item.run for item in waiting.evidence}
        evidence = (*waiting.evidence, *(item for item in proposal.evidence if item.run not in cited))
        restates_all = proposal.action != "repeat" and cited <= {item.run for item in proposal.evidence}
        joined = replace(
            waiting,
            evidence=evidence[:MOST_EVIDENCE],
            why=one_line(proposal.why, 300) if restates_all and proposal.why else waiting.why,
            score=max(waiting.score, proposal.score),
            headless=waiting.headless or any(run.headless for run in repeat.runs),
        )
        if waiting.status == "possible" and _makes_clear(repeat):
            self._keep("Promote", replace(joined, status="awaiting_review"))
            return True
        if joined.evidence != waiting.evidence:
            self._write("Add evidence to", joined)
            is_new = any(kept.id == joined.id for entry in self.entries for kept in entry.kept)
            if not is_new and joined.status != "possible" and joined.id not in self.strengthened:
                self.strengthened.append(joined.id)
        return False


def excerpt(text: str) -> str:
    return one_line(redact_clipped(text, 400), 200)


def _makes_clear(repeat: AlreadyPending) -> bool:
    """It has come up in a second session, or a reviewer now finds it clear."""
    waiting, proposal = repeat.candidate, repeat.proposal
    further = (run for run in repeat.runs if run.id not in waiting.runs)
    is_second = any(not run.session or run.session != waiting.session for run in further)
    return is_second or (proposal.action != "repeat" and proposal.strength == "clear")
