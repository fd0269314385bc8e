from dataclasses import asdict

import click

from kb import Side
from kb.base.display import counted
from kb.cli.options import json_option, knowledge
from kb.cli.terminal import out, out_json, say


@click.command()
@click.option(
    "--prefer", type=click.Choice(["mine", "theirs"]), help="Whose lines win where both sides changed them."
)
@json_option
def command(prefer: Side | None, as_json: bool) -> None:
    """Pull and push main with your Git credentials, here and in each team's repository.

    It never forces and never pushes candidates. On a conflict it changes nothing, and says how to go on.
    """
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
    raise SystemExit(1 if any(result.problem for result in results) else 0)
