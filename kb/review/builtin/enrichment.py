"""Adds to a proposal the words that help find it and the project files that it rests on."""

from dataclasses import replace

from kb.review.builtin.dependencies import dependencies
from kb.review.builtin.keywords import keywords
from kb.review.proposal import Proposal
from kb.runs.run import Run

MOST_KEYWORDS = 10


def enriched(proposal: Proposal, run: Run) -> Proposal:
    """What the proposal already has is kept."""
    if proposal.action == "delete":
        return proposal
    found = dict.fromkeys((*proposal.keywords, *keywords(proposal.text)))
    depends_on = proposal.depends_on
    # A note that holds everywhere is also read in projects that never had the file.
    if not depends_on and run.folder and proposal.kind != "profile" and not proposal.everywhere:
        depends_on = dependencies(proposal.text, run.folder)
    most = max(MOST_KEYWORDS, len(proposal.keywords))
    return replace(proposal, keywords=tuple(found)[:most], depends_on=depends_on)
