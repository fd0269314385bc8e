from dataclasses import asdict
from typing import Any

import click

from kb.base.clock import local_day
from kb.base.display import one_line
from kb.base.layout import FOLDERS
from kb.cli.options import json_option, knowledge
from kb.cli.terminal import out, out_json, say, styled


@click.command()
@click.option("--run", metavar="ID", help="Only what this run taught.")
@click.option("--session", metavar="ID", help="Only what this session taught.")
@click.option("--kind", type=click.Choice(list(FOLDERS)))
@click.option("--since", metavar="DATE", help='A date, or a phrase such as "1 week ago".')
@click.option("--until", metavar="DATE")
@click.option("--limit", "-n", type=click.IntRange(min=1), metavar="N", help="Only the newest N.")
@json_option
def command(as_json: bool, **selection: Any) -> None:
    """List what was learned, edited and reverted, newest first. --project keeps one project's.

    \b
    kb log --kind skill --since "1 month ago"
    """
    entries = knowledge().log(**selection)
    if as_json:
        return out_json([asdict(entry) for entry in entries])
    for entry in entries:
        click.echo(
            f"{styled(entry.commit[:7], fg='yellow')}  {local_day(entry.at)}  {styled(one_line(entry.subject))}"
        )
        facts = [
            entry.files_in_words,
            f"from run {entry.runs[0]}" if entry.runs else f"by {entry.author}",
            "accepted automatically" if entry.automatic else "",
            f"accepted in {entry.agent_shell}'s shell" if entry.agent_shell else "",
            f"taken back in {entry.reverted_by[:7]}" if entry.reverted_by else "",
        ]
        out(" " * 21 + one_line(", ".join(filter(None, facts))), dim=True)
    if not entries:
        say("Nothing matches." if any(selection.values()) else "Nothing was learned yet.")
    return None
