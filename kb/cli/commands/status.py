from dataclasses import asdict

import click

from kb.base.display import counted
from kb.cli.options import json_option, knowledge
from kb.cli.terminal import advise, out, out_json

_LISTED = 20
_NOUNS = {
    "memory": ("memory", "memories"),
    "profile": ("preference", "preferences"),
    "semantic": ("definition", "definitions"),
    "skill": ("skill", "skills"),
}


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Say what waits, what is wrong, and what to do next."""
    status = knowledge().status()
    if as_json:
        return out_json(asdict(status) | {"next_steps": status.next_steps})
    kinds = ", ".join(_counted_notes(kind, count) for kind, count in sorted(status.notes.items()))
    obsolete = f", {status.obsolete:,} obsolete" if status.obsolete else ""
    unread = f"; {status.unread_by_model:,} not read by a model" if status.unread_by_model else ""
    automatic = status.automatic
    is_older = automatic.last_review not in (None, automatic.reason)
    for label, value in (
        ("Repository", status.repository),
        ("Project", knowledge().short_name(status.project)),
        ("Team", status.team),
        *(("Sync", standing.summary) for standing in status.sync),
        ("Reviewer", status.reviewer),
        ("Notes", kinds or "none yet"),
        ("Runs", f"{status.runs:,}, of which {status.unreviewed_runs:,} unreviewed{unread}"),
        ("Candidates", f"{status.awaiting_review:,} awaiting review{obsolete}"),
        ("Connected", ", ".join(automatic.connected) or "nothing"),
        ("Stopped", ", ".join(automatic.not_running)),
        ("Automatic", _dated(automatic.checked_at, automatic.reason)),
        ("Last ran", _dated(automatic.reviewed_at, automatic.last_review) if is_older else ""),
    ):
        if value:
            advise(f"{label + ':':<12}{value}")
    _section("Edited by hand, not committed", status.uncommitted)
    _section("Withheld from agents", [f"{path}: {cause}" for path, cause in status.withheld.items()])
    _section("Problems", status.problems)
    _section("Next", status.next_steps or ["Nothing waits."])
    return None


def _counted_notes(kind: str, count: int) -> str:
    one, several = _NOUNS[kind]
    return f"{count:,} {one if count == 1 else several}"


def _dated(moment: str | None, text: str | None) -> str:
    return f"{text} ({moment})" if moment else text or ""


def _section(title: str, lines: list[str]) -> None:
    if lines:
        out(f"\n{title}:", bold=True)
    for line in lines[:_LISTED]:
        advise(f"  {line}")
    if len(lines) > _LISTED:
        out(f"  … and {counted(len(lines) - _LISTED, 'other')}; see --json.")
