from __future__ import annotations

from collections import Counter

import click

from kb import TRENDS, Decisions, NoteStats, Stats, dollars
from kb.base.display import counted
from kb.cli.options import json_option, knowledge
from kb.cli.tables import out_table
from kb.cli.terminal import advise, out, out_json, say

_USUAL_ROWS, _USUAL_CONCERNS = 20, 5


@click.command()
@click.option("--all", "everything", is_flag=True, help=f"List every note, not only the first {_USUAL_ROWS}.")
@json_option
def command(everything: bool, as_json: bool) -> None:
    """Show which notes need attention, and whether the lessons help.

    For each note: how often it was given, the calls that its guards stopped, and in how many runs its correction
    or failure occurred before and after it was accepted. Also what you decided, and what models cost.

    \b
    kb stats --project .
    """
    stats = knowledge().stats()
    if as_json:
        return out_json(stats.as_json())
    _say_what_needs_attention(stats, None if everything else _USUAL_CONCERNS)
    out(_overview(stats))
    shown = stats.notes if everything else [note for note in stats.notes if note.has_counts][:_USUAL_ROWS]
    if shown:
        out()
        out_table([("NOTE", "GIVEN", "STOPPED", "BEFORE", "AFTER", "OCCURS"), *map(_row, shown)])
    if len(shown) < len(stats.notes):
        out(f"{counted(len(stats.notes) - len(shown), 'note')} not shown; --all lists every note.")
    out()
    for line in (*_decided(stats.decisions), _spent(stats)):
        out(line)
    if not stats.runs:
        say("There are no runs to count yet. `kb ingest` reads your agents' logs.")
    return None


def _say_what_needs_attention(stats: Stats, most: int | None) -> None:
    for concern, advice, notes in stats.attention:
        for note, matter in notes[:most]:
            out(f"! {note.name} {matter}.", fg="yellow" if concern == "never_given" else "red")
        if most and len(notes) > most:
            out(f"  … and {len(notes) - most:,} more.")
        advise(f"  {advice}")
        out()


def _overview(stats: Stats) -> str:
    counts = f"{counted(len(stats.notes), 'note')}, {counted(stats.runs, 'run')}."
    if not (stats.stopped or stats.broken):
        return counts
    return f"{counts} Guards stopped {counted(stats.stopped, 'call')}, and {stats.broken:,} broke a lesson anyway."


def _row(note: NoteStats) -> tuple[str, ...]:
    before, after = (f"{count.occurred:,} of {count.runs:,}" for count in (note.before, note.after))
    occurs = "-" if note.trend == "never_seen" else TRENDS[note.trend]
    return note.name, f"{note.given:,}", f"{note.stopped:,}", before, after, occurs


def _decided(decisions: Decisions) -> list[str]:
    accepted, rate = decisions.accepted, decisions.acceptance_rate
    decided = accepted + decisions.rejected
    facts = ["none decided" if rate is None else f"{accepted:,} of {decided:,} accepted ({rate:.0%})"]
    if decisions.undecided:
        facts.append(f"{decisions.undecided:,} waiting")
    if decisions.accepted_automatically:
        facts.append(f"{decisions.accepted_automatically:,} accepted automatically")
    if decisions.taught:
        facts.append(f"{decisions.taught:,} from `kb learn`")
    lines = [f"Candidates: {', '.join(facts)}."]
    if decisions.reasons:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in decisions.reasons.items())
        lines.append(f"Rejected: {reasons}.")
    return lines


def _spent(stats: Stats) -> str:
    if not stats.spending:
        return "Spending: no requests to a model."
    requests: Counter[str] = Counter()
    for row in stats.spending:
        requests[row.model] += row.requests
    models = ", ".join(f"{counted(count, 'request')} to {model}" for model, count in requests.most_common())
    return f"Spending: {dollars(stats.cost_usd)} since {stats.spending[-1].day}; {models}."
