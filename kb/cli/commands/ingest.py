from dataclasses import asdict

import click

from kb.cli.ingestion import read_logs, summary_of
from kb.cli.options import json_option
from kb.cli.terminal import out, out_json


@click.command()
@click.argument("paths", nargs=-1)
@json_option
def command(paths: tuple[str, ...], as_json: bool) -> None:
    """Read session logs into redacted runs, without reviewing them. Reading one twice adds nothing.

    PATHS are files, folders, or - for stdin. With none, kb finds your agents' logs.

    \b
    kb ingest
    my-agent --log | kb ingest -
    """
    report = read_logs(paths)
    if as_json:
        out_json(asdict(report))
    else:
        out(summary_of(report))
