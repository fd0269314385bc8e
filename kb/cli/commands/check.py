from dataclasses import asdict

import click

from kb.base.display import counted
from kb.cli.options import json_option, knowledge
from kb.cli.terminal import advise, out_json, say


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Report each problem in the notes as FILE:LINE. Exits 1 on an error, and 0 on warnings alone.

    Every note that is withheld from agents is listed. One that cannot be read, or conflicts with another, is
    an error; one that is stale or superseded is a warning. This works in a plain clone, so a team's CI can run it.

    \b
    kb -C . check
    """
    problems = knowledge().check()
    errors = sum(problem.severity == "error" for problem in problems)
    if as_json:
        out_json([asdict(problem) for problem in problems])
    else:
        for problem in problems:
            advise(str(problem))
        say(
            f"{counted(errors, 'error')}, {counted(len(problems) - errors, 'warning')}."
            if problems
            else "No problems."
        )
    raise SystemExit(1 if errors else 0)
