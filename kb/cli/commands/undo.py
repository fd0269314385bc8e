import click

from kb import labels
from kb.cli.options import knowledge, yes_option
from kb.cli.terminal import out, say


@click.command()
@click.argument("id")
@yes_option
def command(id: str) -> None:
    """Take back a decision: that one accepted or rejected candidate waits again.

    An acceptance is undone by a new commit, which keeps later edits or is refused. A purge cannot be undone.

    \b
    kb undo 7f3a
    """
    waiting = knowledge().undo(id)
    out(f"{labels.named(waiting)} waits again.")
    if waiting.obsolete_because:
        say(f"It is obsolete: {waiting.obsolete_because}. `kb edit {waiting.id}` brings it up to date.")
