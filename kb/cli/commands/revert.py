import click

from kb import REASONS
from kb.base.display import counted
from kb.cli.options import knowledge, yes_option
from kb.cli.terminal import out, say


@click.command()
@click.argument("name", metavar="[ID_OR_NOTE]", required=False)
@click.option("--run", metavar="ID", help="Undo everything that this run taught.")
@click.option("--session", metavar="ID", help="Undo everything that this session taught.")
@click.option("--reason", type=click.Choice([each for each in REASONS if each != "sensitive"]))
@yes_option
def command(name: str | None, run: str | None, session: str | None, reason: str | None) -> None:
    """Undo an acceptance by a new commit. The lesson is not proposed again.

    Name its candidate, its commit or its note. An edit made since is kept, or the revert is refused.
    To decide it afresh, use `kb undo`.

    \b
    kb revert 7f3a
    kb revert --session 4a5a69d7
    """
    if sum(map(bool, (name, run, session))) != 1:
        raise click.UsageError("Give one of ID_OR_NOTE, --run and --session.")
    reverted = knowledge().revert(name, run=run, session=session, reason=reason)
    out(
        f"Reverted {counted(len(reverted.commits), 'lesson')} in {', '.join(each[:7] for each in reverted.commits)}."
    )
    for cause in reverted.left:
        say(cause)
    raise SystemExit(1 if reverted.left else 0)
