from functools import cache

import click

from kb import run_as_json
from kb.base.clock import local_day
from kb.base.display import one_line
from kb.cli.options import json_option, knowledge
from kb.cli.tables import out_table
from kb.cli.terminal import out_json, say


@click.command()
@click.option("--limit", "-n", type=click.IntRange(min=1), metavar="N", help="Only the newest N.")
@json_option
def command(limit: int | None, as_json: bool) -> None:
    """List the stored runs, oldest first.

    \b
    kb runs -n 20 --project .
    """
    runs = knowledge().runs(limit)
    if as_json:
        out_json([run_as_json(run) for run in runs])
    elif runs:
        short_name = cache(knowledge().short_name)
        out_table(
            [
                (
                    run.id,
                    local_day(run.finished_at),
                    run.agent,
                    short_name(run.project),
                    one_line(run.request[:400], 100),
                )
                for run in runs
            ]
        )
    else:
        say("No runs yet. `kb ingest` reads your agents' logs.")
