"""Says which projects a list of candidates is of, and what `--project` left out."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from kb import Candidate, CandidateStatus
from kb.base.display import counted, one_line
from kb.cli.invocation import invocation
from kb.cli.options import knowledge
from kb.cli.terminal import say


def given_project() -> str:
    """The short name of what `--project` named. Empty without it."""
    return knowledge().short_name(knowledge().place.project) if invocation().project else ""


def say_what_waits(shown: Sequence[Candidate], status: CandidateStatus | Literal["all"] | None) -> None:
    project, ids = given_project(), {candidate.id for candidate in shown}
    others = (
        [each for each in knowledge().candidates(status, everywhere=True) if each.id not in ids]
        if project
        else []
    )
    if others:
        say(f"These apply in {project}." if shown else f"No candidate applies in {project}.")
        say(
            f"Without --project there {'is' if len(others) == 1 else 'are'} {len(others):,} more: {_tally(others)}."
        )
    elif not shown:
        say("There are none." if status else "No candidates wait. `kb review` looks for lessons.")
    elif len({candidate.note.scope for candidate in shown}) > 1:
        say(f"{counted(len(shown), 'candidate')}: {_tally(shown)}.")


def _tally(candidates: Sequence[Candidate]) -> str:
    names = knowledge().short_names({candidate.note.scope for candidate in candidates})
    counts = Counter(names[candidate.note.scope] for candidate in candidates)
    return one_line(", ".join(f"{name} {count:,}" for name, count in counts.most_common()), 400)
