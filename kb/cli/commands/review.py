import sys
from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from kb import KbError, ReviewResult
from kb.base.display import counted
from kb.cli.ingestion import read_logs, summary_of
from kb.cli.invocation import invocation
from kb.cli.options import json_option, knowledge
from kb.cli.terminal import is_interactive, out, out_json, say
from kb.cli.views import list_candidates

if TYPE_CHECKING:
    from kb import Preview


@click.command()
@click.argument("paths", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Go on until every run is reviewed.")
@click.option("--model", metavar="PROVIDER:NAME", help="Use a model, own, claude-code, codex, or builtin.")
@click.option(
    "--cost-limit", type=click.FloatRange(min=0), metavar="USD", help="The most this call may cost."
)
@click.option(
    "--mode", type=click.Choice(["single", "steps"]), help="One request, or steps with narrow tools."
)
@click.option("--dry-run", is_flag=True, help="Print what a model would be sent, and send nothing.")
@click.option("--auto", is_flag=True, help="Review only if a trigger has fired, as hooks do.")
@json_option
def command(
    paths: tuple[str, ...], everything: bool, dry_run: bool, auto: bool, as_json: bool, **choices: Any
) -> None:
    """Read logs, and propose the best four lessons of the unreviewed runs.

    PATHS are files, folders, or - for stdin, and only their runs are reviewed. With none, kb finds your
    agents' logs. The built-in reviewer uses no model and no network. With a model, the first review on a
    terminal offers to read the last 30 days.

    \b
    kb review
    kb review --all ~/.codex/sessions
    kb review --model anthropic:claude-haiku-4-5 --cost-limit 0.05
    """
    if auto and (everything or dry_run):
        raise click.UsageError(
            "--auto makes one review by the triggers, so it takes neither --all nor --dry-run."
        )
    try:
        report = read_logs(paths)
        say(summary_of(report))
        run_ids = report.run_ids if paths else None
        if dry_run:
            return _print_preview(
                knowledge().preview_review(run_ids=run_ids, all=everything, **choices), as_json
            )
        if auto:
            result = knowledge().review_automatically(**choices)
        else:
            is_bare = not (paths or everything or as_json or choices["model"] or invocation().yes)
            offered = _offer_backlog(choices) if is_bare and is_interactive() else None
            result = offered or knowledge().review(run_ids=run_ids, all=everything, **choices)
    except KbError as error:
        if as_json:
            out_json(ReviewResult("not_configured", str(error)).as_json())
        raise
    if as_json:
        out_json(result.as_json())
    else:
        _print_result(result)
    if result.message:
        say(result.message)
    if not (auto or choices["model"]) and (unread := knowledge().unread()).requests:
        say(str(unread))
    raise SystemExit(1 if result.failed else 0)


def _offer_backlog(choices: dict[str, Any]) -> ReviewResult | None:
    """None where there is no backlog, or the person declines it."""
    backlog = knowledge().backlog(**choices)
    if backlog is None:
        return None
    if backlog.is_agreed:
        say(f"Going on with the last 30 days: {counted(len(backlog.run_ids), 'request')} to read.")
    else:
        say(str(backlog))
        if not click.confirm("Read them all? With no, only the newest are read", default=True, err=True):
            knowledge().decline_backlog(backlog)
            return None
    try:
        with click.progressbar(
            length=len(backlog.run_ids), label="Reading requests", show_pos=True, file=sys.stderr
        ) as bar:
            return knowledge().review_backlog(backlog, bar.update, **choices)
    except KeyboardInterrupt:
        say("What was found so far is in `kb inbox`. `kb review` goes on from here.")
        raise


def _print_result(result: ReviewResult) -> None:
    if result.reviewed_runs:
        found = [counted(len(result.candidates), "candidate")] if result.candidates else []
        if result.strengthened:
            found.append(f"more evidence for {counted(len(result.strengthened), 'waiting candidate')}")
        if result.possible:
            found.append(counted(len(result.possible), "possible lesson"))
        out(f"Reviewed {counted(result.reviewed_runs, 'run')}: {', and '.join(found) or 'nothing to keep'}.")
    proposed = [
        knowledge().candidate(name) for name in dict.fromkeys([*result.candidates, *result.strengthened])
    ]
    waiting = [candidate for candidate in proposed if candidate.is_undecided]
    if proposed:
        out()
        list_candidates(proposed)
        out()
    reasons = Counter(drop.reason.replace("_", " ") for drop in result.dropped)
    reasons -= Counter({"already pending": len(result.strengthened)})
    if reasons:
        say(
            f"Dropped: {', '.join(f'{count} {reason}' for reason, count in reasons.items())}. See `kb reviews`."
        )
    if result.possible:
        say(
            "A possible lesson waits until it comes up in another session: `kb candidates --status possible`."
        )
    if result.cost_usd:
        say(f"Spent US${result.cost_usd:.4f} on {counted(result.requests, 'request')}.")
    elif result.requests:
        say(f"Made {counted(result.requests, 'request')} to the model.")
    if result.remaining_runs and result.status == "completed":
        say(f"{counted(result.remaining_runs, 'run')} left for the next review; --all goes on to the end.")
    if waiting:
        say(f"Next: `kb inbox`, or `kb show {waiting[0].id}` and `kb accept {waiting[0].id}`.")


def _print_preview(preview: "Preview", as_json: bool) -> None:
    if as_json:
        out_json(asdict(preview))
    else:
        out(preview.text)
        say(preview.summary())
