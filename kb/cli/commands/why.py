from dataclasses import asdict
from shlex import quote

import click

from kb import KbError
from kb.base.clock import local_day
from kb.base.display import one_line
from kb.base.secrets import redact
from kb.cli.options import json_option, knowledge
from kb.cli.terminal import advise, out, out_json, say
from kb.cli.views import candidate_named, show_evidence


@click.command()
@click.argument("note", metavar="ID_OR_NOTE")
@json_option
def command(note: str, as_json: bool) -> None:
    """Say where a note came from: its run, quote and review, who accepted it, and each later edit.

    \b
    kb why net-revenue
    """
    candidate = candidate_named(note)
    if candidate and candidate.status != "accepted":
        raise KbError(f"{candidate.id} has not been accepted. `kb show {candidate.id}` gives its evidence.")
    found = knowledge().note_details(
        knowledge().name_of(candidate.repository, candidate.path) if candidate else note
    )
    origins = knowledge().why(found.name)
    source = redact(found.note.source) if found.note else ""
    if as_json:
        return out_json(
            [
                asdict(each.entry) | {"why": each.why, "evidence": asdict(each)["evidence"], "source": source}
                for each in origins
            ]
        )
    if source:
        out(one_line(f"Imported from {source.replace('#', ', under ', 1)}"))
    for number, origin in enumerate(origins):
        entry = origin.entry
        if number:
            out()
        out(f"{entry.commit[:7]}  {local_day(entry.at)}  {one_line(entry.subject)}", fg="yellow")
        if not entry.candidate:
            out(f"By {one_line(entry.author)}.")
            continue
        who = f"{'automatically for' if entry.automatic else 'by'} {entry.committer}"
        if entry.agent_shell:
            who = f"in {entry.agent_shell}'s shell, as {entry.committer}"
        proposed = f"from run {', '.join(entry.runs)}" if entry.runs else "by kb tidy"
        review = f" in review {entry.review}" if entry.review else ""
        out(one_line(f"Proposed {proposed}{review} as candidate {entry.candidate}. Accepted {who}."))
        if entry.reverted_by:
            out(f"Taken back in {entry.reverted_by[:7]}.")
        if origin.why:
            out(f"Why: {one_line(origin.why)}")
        if origin.evidence:
            show_evidence(origin.evidence)
        else:
            out("Its quote is not on this machine: evidence stays where the run was reviewed.")
    if not origins:
        say("That note has never been committed. `kb commit` keeps it.")
    elif found.uncommitted:
        out()
        advise(f"It was since edited by hand, uncommitted. `kb diff {quote(found.name)}` shows that edit.")
    return None
