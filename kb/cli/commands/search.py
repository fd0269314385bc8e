from __future__ import annotations

from typing import TYPE_CHECKING

import click

from kb.cli.invocation import invocation
from kb.cli.options import json_option, knowledge
from kb.cli.tables import out_table
from kb.cli.terminal import out_json, say

if TYPE_CHECKING:
    from kb import Listed

_USUAL_LIMIT = 20


@click.command()
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option(
    "--limit", "-n", type=click.IntRange(min=1), metavar="N", help="At most N notes [20 with a query]."
)
@click.option("--all", "everywhere", is_flag=True, help="Search every project's notes.")
@json_option
def command(words: tuple[str, ...], limit: int | None, everywhere: bool, as_json: bool) -> None:
    """Find this project's and the global notes, best first. With no query, list every project's.

    Part of a word is enough, and a phrase in double quotes must be there as it is. A team's note is listed
    by its absolute path, which is how other commands tell it from one of yours.

    \b
    kb search deploy freeze
    kb search '"never on Fridays"'
    """
    opened, query = knowledge(), " ".join(words)
    if as_json:
        keys = ("path", "kind", "description", "scope")
        notes = opened.search(query, limit=limit, everywhere=everywhere)
        return out_json(
            [{key: getattr(note, key) for key in keys} | {"repository": note.root} for note in notes]
        )
    if everywhere or not (query.strip() or invocation().project):
        listed = opened.browse(query, limit=limit or (_USUAL_LIMIT if query.strip() else None)).notes
        rows = [(opened.name_of(each.root, each.path), _about(each)) for each in listed]
    else:
        notes = opened.search(query, limit=limit)
        rows = [(opened.name_of(note.root, note.path), note.description) for note in notes]
    if rows:
        return out_table(rows)
    if words and not everywhere:
        return say("No note matches here; --all searches every project.")
    return say("No notes found.")


def _about(listed: Listed) -> str:
    marks = f"[{', '.join(listed.marks)}] " if listed.marks else ""
    return marks + (listed.note.description if listed.note else "")
