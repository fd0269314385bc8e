from dataclasses import asdict

import click

from kb import LoggedReview
from kb.base.clock import local
from kb.base.display import counted, one_line
from kb.cli.options import json_option, knowledge
from kb.cli.terminal import advise, out, out_json, say


@click.command()
@click.option("--limit", "-n", type=click.IntRange(min=1), metavar="N", help="Only the newest N.")
@json_option
def command(limit: int | None, as_json: bool) -> None:
    """Show what each review kept and why, what it dropped, and what it cost; newest first.

    \b
    kb reviews -n 3
    """
    reviews = knowledge().reviews(limit)
    if as_json:
        out_json([asdict(review) for review in reviews])
    elif reviews:
        for review in reviews:
            _print_review(review)
    else:
        say("No reviews yet. Run `kb review`.")


def _print_review(review: LoggedReview) -> None:
    facts = [local(review.at), review.reviewer]
    if review.automatic:
        facts.append("automatic")
    if review.runs:
        facts.append(counted(review.runs, "run"))
    if review.requests:
        facts.append(f"{counted(review.requests, 'request')}, US${review.cost_usd:.4f}")
    out(f"review {review.id}  {', '.join(filter(None, facts))}", fg="yellow")
    if review.status != "completed":
        advise(f"  {review.status_in_words}. {one_line(review.message)}")
    elif not review.kept:
        out("  Nothing new." if review.dropped else "  Nothing to keep.")
    for kept in review.kept:
        out(f"  {'possible' if kept.possible else 'kept'} {kept.id}: {kept.title or '(text removed)'}")
        if kept.why:
            out(f"    {kept.why}")
    for drop in review.dropped:
        out(f"  dropped ({drop.reason_in_words}): {drop.text}".rstrip(": "))
        if drop.detail:
            out(f"    {drop.detail}")
