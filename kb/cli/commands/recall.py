import sys

import click

from kb import KbError
from kb.base.layout import GLOBAL
from kb.cli.options import json_option, knowledge
from kb.cli.terminal import out, out_json, say

_MOST_BYTES = 64 * 2**20


@click.command()
@click.argument("words", metavar="[TEXT]", nargs=-1)
@json_option
def command(words: tuple[str, ...], as_json: bool) -> None:
    """Print what an agent in this project gets for a prompt or, with no TEXT, when it starts.

    \b
    kb recall "run the tests"
    """
    text = _piped() if words == ("-",) else " ".join(words)
    context = knowledge().recall(text if words else None)
    if as_json:
        out_json({"text": context.text, "notes": [note.path for note in context.notes]})
    elif context.text:
        out(context.text)
    else:
        project = knowledge().place.project
        where = "outside a project" if project == GLOBAL else f"in {knowledge().short_name(project)}"
        nothing = f"This prompt adds no note {where}" if words else f"No note applies {where}"
        say(f"{nothing}. `kb search` lists every project's.")


def _piped() -> str:
    content = sys.stdin.buffer.read(_MOST_BYTES + 1)
    if len(content) > _MOST_BYTES:
        raise KbError("The text on stdin is over 64 MB. Give a shorter prompt.")
    return content.decode(errors="replace")
