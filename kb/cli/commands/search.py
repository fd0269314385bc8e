import click

from kb.cli.options import json_option, knowledge
from kb.cli.tables import out_table
from kb.cli.terminal import out_json, say


@click.command()
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option(
    "--limit", "-n", type=click.IntRange(min=1), metavar="N", help="At most N notes [20 with a query]."
)
@click.option("--all", "everywhere", is_flag=True, help="Search every project's notes.")
@json_option
def command(words: tuple[str, ...], limit: int | None, everywhere: bool, as_json: bool) -> None:
    """Find this project's and the global notes, best first. With no query, list every project's.

    \b
    kb search deploy freeze
    """
    notes = knowledge().search(" ".join(words), limit=limit, everywhere=everywhere)
    if as_json:
        out_json(
            [{key: getattr(note, key) for key in ("path", "kind", "description", "scope")} for note in notes]
        )
    elif notes:
        out_table([(note.path, note.description) for note in notes])
    elif words and not everywhere:
        say("No note matches here; --all searches every project.")
    else:
        say("No notes found.")
