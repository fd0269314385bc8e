"""How candidates and reports look in a terminal."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

import click

from kb import NotFound, labels
from kb.base.clock import local
from kb.base.display import counted, one_line
from kb.cli.options import knowledge
from kb.cli.terminal import coloured_diff, out, say, say_verbatim, styled

if TYPE_CHECKING:
    from kb import Candidate, Evidence, KnowledgeBase, Purge, Trial

_QUOTES_SHOWN, _CALLS_SHOWN = 5, 5
_OUTCOMES = {"ran": "", "stopped_by_kb": "  (kb stopped it)", "stopped_by_person": "  (you stopped it)"}


def candidate_named(name: str) -> Candidate | None:
    """For commands that take a candidate or a note. An id never has a slash or a dot."""
    try:
        return knowledge().candidate(name) if name.isalnum() else None
    except NotFound:
        return None


def neither(name: str) -> NotFound:
    hint = knowledge().near_misses(name)
    return NotFound(
        f"There is no candidate or note {name!r}. {hint or '`kb candidates` and `kb search` list them.'}"
    )


def state_of(candidate: Candidate) -> str:
    cause = candidate.obsolete_because or candidate.reason
    if candidate.submitted and candidate.is_undecided:
        cause = cause or f"submitted as {candidate.submitted}"
    return candidate.status.replace("_", " ") + (f": {cause}" if cause else "")


def list_candidates(candidates: Sequence[Candidate], opened: KnowledgeBase | None = None) -> None:
    short_name = cache((opened or knowledge()).short_name)
    for candidate in candidates:
        runs, indent = len(candidate.runs), " " * (len(candidate.id) + 2)
        facts = [
            candidate.kind if candidate.action == "create" else f"{candidate.action} {candidate.path}",
            short_name(candidate.note.scope) if candidate.content else "",
            f"only in {' '.join(candidate.note.paths)}" if candidate.content and candidate.note.paths else "",
            labels.destination(candidate),
            f"seen in {runs} runs" if runs > 1 else "",
            state_of(candidate) if candidate.status != "awaiting_review" or candidate.submitted else "",
            labels.likeness(candidate),
        ]
        click.echo(f"{styled(candidate.id, fg='yellow')}  {styled(one_line(labels.gist(candidate), 240))}")
        out(indent + one_line(", ".join(filter(None, facts))), dim=True)
        if candidate.is_undecided and (trial := (opened or knowledge()).trial(candidate)):
            out(f"{indent}Guard: {one_line('; '.join([*trial.rules, trial.summary]), 400)}", dim=True)
        if candidate.is_undecided and (doubts := labels.doubts(candidate)):
            for item in candidate.evidence[:1]:
                out(f"{indent}> {one_line(item.quote, 240)}", dim=True)
            for doubt in doubts:
                out(f"{indent}! {one_line(doubt, 240)}", fg="yellow")


def show_candidate(candidate: Candidate, patch: str, opened: KnowledgeBase | None = None) -> None:
    out(f"candidate {candidate.id} ({state_of(candidate)})", fg="yellow")
    for label, value in (
        ("Change", f"{candidate.action} {candidate.kind} {candidate.path}" if candidate.path else "purged"),
        ("Project", candidate.project and (opened or knowledge()).short_name(candidate.project)),
        ("Shared", labels.destination(candidate)),
        ("Proposed", f"{local(candidate.created)} by review {candidate.review}"),
        ("Why", candidate.why),
        ("Compare", labels.likeness(candidate)),
    ):
        if value:
            out(f"{label + ':':<10}{one_line(value)}")
    show_evidence(labels.as_it_happened(candidate.evidence, (opened or knowledge()).run))
    for doubt in labels.doubts(candidate):
        out(f"  ! {one_line(doubt)}", fg="yellow")
    for other in (opened or knowledge()).compared(candidate):
        if other.conflicts and other.text:
            out(f"    {one_line(other.name)}: {one_line(other.text, 400)}")
    if trial := (opened or knowledge()).trial(candidate):
        out(f"\n{trial_text(trial)}")
    if candidate.path:
        click.echo(f"\n{coloured_diff(patch)}")


def trial_text(trial: Trial) -> str:
    """The guards, and the newest of the past calls that they match."""
    lines = [f"Guard:    {one_line(rule, 400)}" for rule in trial.rules]
    lines.append(f"Trial:    {trial.summary}")
    lines += [
        f"  {local(call.at)}  {one_line(call.text, 120)}{_OUTCOMES[call.outcome]}"
        for call in trial.examples[:_CALLS_SHOWN]
    ]
    if trial.matched > _CALLS_SHOWN:
        lines.append(f"  … and {trial.matched - _CALLS_SHOWN:,} more")
    return "\n".join(lines)


def trial_as_json(trial: Trial | None) -> dict[str, object]:
    return {"trial": trial.as_json()} if trial else {}


def say_doubts(candidate: Candidate) -> None:
    """Before the person is asked to accept it."""
    if doubts := labels.doubts(candidate):
        for quote in labels.quotes_in(candidate.evidence)[:_QUOTES_SHOWN]:
            say_verbatim(f"> {one_line(quote.text, 400)}")
        for doubt in doubts:
            say_verbatim(f"! {one_line(doubt)}", fg="yellow")
    if likeness := labels.likeness(candidate):
        say(f"It is {one_line(likeness)}.")


def show_evidence(evidence: Sequence[Evidence]) -> None:
    for source, items in groupby(evidence[:_QUOTES_SHOWN], lambda item: item.run):
        out(f"\nEvidence from {source if source.startswith('note:') else f'run {source}'}:")
        out("\n".join(f"  > {line}" for item in items for line in item.quote.splitlines()))
    if len(evidence) > _QUOTES_SHOWN:
        out(f"\n… and {counted(len(evidence) - _QUOTES_SHOWN, 'more quote')}; see --json.")


def announce_purge(lines: list[str]) -> None:
    say("A purge cannot be undone. This one removes:")
    for line in lines:
        say_verbatim(f"  {line}")


def report_purge(purge: Purge) -> None:
    if purge.candidates:
        out(f"Purged {', '.join(purge.candidates)}.")
    if purge.remaining:
        say("A copy of the text remains in:", fg="red")
        for place in purge.remaining:
            say(f"  {place}")
    else:
        out("Verified: no copy is left in Git's objects or in kb's local state.")
    say("Your agent's own session log is not kb's, and was left as it is.")
