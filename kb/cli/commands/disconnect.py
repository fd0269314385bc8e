import click

from kb import KnowledgeBase
from kb.cli.invocation import invocation
from kb.cli.options import yes_option
from kb.cli.plans import confirm_plans, names_argument
from kb.cli.terminal import out, say


@click.command()
@names_argument
@click.option("--folder", metavar="DIR", help="Only this configuration folder of the client.")
@yes_option
def command(names: tuple[str, ...], folder: str | None) -> None:
    """Take out what `kb connect` added. Your notes stay.

    With no name, every client and every project's Git. `git` is the project that you are in.

    \b
    kb disconnect
    kb disconnect codex
    kb disconnect claude --folder ~/.claude-work
    """
    chosen = invocation()
    result = KnowledgeBase.disconnect(
        *names,
        path=chosen.repository,
        project=chosen.project,
        folder=folder,
        confirm=confirm_plans,
        notify=say,
    )
    for each in result.applied:
        if each.advice:
            say(each.advice)
        elif each.changes or names:
            out(f"Disconnected {each.title}." if each.changes else f"{each.title} was not connected.")
    if not result.failed and not names and not any(each.changes or each.advice for each in result.applied):
        out("Nothing was connected.")
    raise SystemExit(1 if result.failed else 0)
