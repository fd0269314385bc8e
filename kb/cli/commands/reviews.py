from dataclasses import asdict

import click

from kb.base.display import counted, one_line
from kb.cli.options import json_option, knowledge
from kb.cli.terminal import out, out_json, say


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
        return out_json([asdict(review) for review in reviews])
    for review in reviews:
        facts = [
            review.at,
            review.reviewer,
            "automatic" * review.automatic,
            counted(review.runs, "run") * bool(review.runs),
        ]
        spent = f"{counted(review.requests, 'request')}, US${review.cost_usd:.4f}" * bool(review.requests)
        out(f"review {review.id}  {', '.join(filter(None, [*facts, spent]))}", fg="yellow")
        if review.status != "completed":
            out(f"  {review.status}: {one_line(review.message)}")
        elif not review.kept:
            out("  Nothing new." if review.dropped else "  Nothing to keep.")
        for kept in review.kept:
            out(f"  kept {kept.id}: {kept.title or '(text removed)'}" + f"\n    {kept.why}" * bool(kept.why))
        for drop in review.dropped:
            out(
                f"  dropped ({drop.reason}): {drop.text}".rstrip(": ")
                + f"\n    {drop.detail}" * bool(drop.detail)
            )
    if not reviews:
        say("No reviews yet. Run `kb review`.")
    return None
