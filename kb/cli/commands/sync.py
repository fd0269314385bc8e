from dataclasses import asdict

import click

from kb import Side
from kb.base.display import counted
from kb.cli.options import json_option, knowledge
from kb.cli.sync_choice import ask_about_background
from kb.cli.terminal import out, out_json, say


@click.command()
@click.option(
    "--prefer", type=click.Choice(["mine", "theirs"]), help="Whose lines win where both sides changed them."
)
@click.option(
    "--background",
    type=click.Choice(["on", "off"]),
    help="From now on, pull when a session starts and push after an acceptance; or stop.",
)
@click.option("--remote", metavar="ADDRESS", help="With --background: only this remote, not each of them.")
@json_option
def command(prefer: Side | None, background: str | None, remote: str | None, as_json: bool) -> None:
    """Pull and push main with your Git credentials, here and in each team's repository.

    It never forces and never pushes candidates. On a conflict it changes nothing, and says how to go on.

    \b
    kb sync
    kb sync --background on
    """
    if background and prefer:
        raise click.UsageError("--background never settles a conflict. Run `kb sync --prefer` by itself.")
    if background:
        return _choose(background == "on", remote, as_json)
    if remote:
        raise click.UsageError("--remote goes with --background.")
    results = knowledge().sync(prefer=prefer)
    if as_json:
        out_json([asdict(result) for result in results])
    for result in results:
        moved = [
            f"{verb} {counted(count, 'commit')}"
            for verb, count in (("pulled", result.pulled), ("pushed", result.pushed))
            if count
        ]
        if not as_json and (moved or not result.problem):
            out(f"{result.repository}: {' and '.join(moved) or 'up to date'}.")
        if not as_json and result.guards:
            out(f"New guards: {'; '.join(result.guards)}.")
        if not as_json and result.accepted:
            out(f"Merged, and so accepted: {', '.join(result.accepted)}.")
        if not as_json and result.names:
            out("Recorded in project-names.txt, so that their notes are found on your other machines:")
            out("\n".join(f"  {line}" for line in result.names))
        if result.problem:
            say(result.problem)
        elif result.uncommitted:
            say(
                f"{counted(len(result.uncommitted), 'edit')} made by hand stayed here. Share them with `kb commit`."
            )
    if not as_json:
        ask_about_background(knowledge())
    raise SystemExit(1 if any(result.problem for result in results) else 0)


def _choose(allowed: bool, remote: str | None, as_json: bool) -> None:
    knowledge().allow_background_sync(allowed, remote)
    standings = knowledge().sync_status()
    if as_json:
        out_json([asdict(standing) for standing in standings])
    else:
        out("\n".join(standing.summary for standing in standings))
