"""Proposes every lesson that some unreviewed runs hold, citing the other runs that hold it too."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from kb.base.guard import Guard
from kb.candidates.evidence import Evidence
from kb.review.builtin.enrichment import enriched
from kb.review.builtin.findings import Finding, findings, is_reviewable, turns_before
from kb.review.builtin.lessons import as_lesson
from kb.review.builtin.skills import requested_skill
from kb.review.proposal import Proposal
from kb.runs.run import Run
from kb.runs.store import RunStore
from kb.store.local.state import State
from kb.store.outbound import Ignored
from kb.store.projects.registry import Projects

MOST_RUNS_CITED = 20
TURNS_LOOKED_BACK = 2
_SCORES = {"stated": 0.8, "failure": 0.7, "instruction": 0.4}


def propose(state: State, runs: Sequence[Run]) -> list[Proposal]:
    """Best first. `runs` are stored ones; each proposal cites at least one of them."""
    given = {run.id: run for run in runs}
    proposals = [
        enriched(skill, run)
        for run in filter(is_reviewable, runs)
        if (skill := requested_skill(run, turns_before(state, run, TURNS_LOOKED_BACK)))
    ]
    for same, everywhere in _lessons(state, given):
        first = next(finding for finding in same if finding.run in given)
        proposal = _proposal(first, same, given[first.run])
        proposals.append(
            enriched(replace(proposal, everywhere=everywhere or proposal.everywhere), given[first.run])
        )
    return sorted(proposals, key=lambda proposal: -proposal.score)


def _lessons(state: State, given: dict[str, Run]) -> Iterator[tuple[list[Finding], bool]]:
    """The findings of each lesson that is in a `given` run, and whether they are from several projects."""
    everything, ignored, store = findings(state), Ignored(state), RunStore(state)
    projects = Projects(state)
    histories = sorted((projects.names(name) for name in {each.project for each in everything}), key=len)
    present_name = {name: names[0] for names in histories for name in names}

    @cache
    def may_be_cited(name: str) -> bool:
        run = store.get(name) if ignored and name not in given else None
        return not (run and ignored.covers(run.project, run.folder))

    new = {finding.key for finding in everything if finding.run in given}
    groups: dict[str, dict[str, list[Finding]]] = defaultdict(lambda: defaultdict(list))
    for finding in everything:
        if finding.key in new and may_be_cited(finding.run):
            groups[finding.key][present_name.get(finding.project, finding.project)].append(finding)
    for by_project in groups.values():
        lessons = [(same, False) for same in by_project.values() if _is_lesson(same)]
        together = [finding for same in by_project.values() for finding in same]
        for same, everywhere in lessons or [(together, True)]:
            if _is_lesson(same) and any(finding.run in given for finding in same):
                yield same, everywhere


def _is_lesson(same: list[Finding]) -> bool:
    return any(each.kind != "instruction" for each in same) or len({each.session for each in same}) > 1


def _proposal(first: Finding, same: list[Finding], run: Run) -> Proposal:
    """The wording of `first`, with the latest of the others as further evidence."""
    others = {
        each.run: Evidence(each.run, each.details.quotes[0]) for each in reversed(same) if each.run != run.id
    }
    own = (Evidence(run.id, quote) for quote in first.details.quotes)
    strongest = max(same, key=lambda each: _SCORES[each.kind])
    why = strongest.details.why
    return replace(
        as_lesson(first.details.text, run),
        why=f"Seen in {len(others) + 1:,} runs. {why}" if others else why,
        evidence=(*own, *list(others.values())[: MOST_RUNS_CITED - 1]),
        guards=(Guard(first.details.failed),) if first.details.is_guardable else (),
        score=1 - (1 - _SCORES[strongest.kind]) / len({each.session for each in same}),
    )
