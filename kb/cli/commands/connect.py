import click

from kb import Plan
from kb.cli.invocation import invocation
from kb.cli.model_choice import ask_about_model
from kb.cli.options import knowledge, yes_option
from kb.cli.plans import confirm_plans, names_argument
from kb.cli.terminal import is_interactive, out, say


@click.command()
@names_argument
@yes_option
def command(names: tuple[str, ...]) -> None:
    """Have agents give kb their turns and get its notes, with no further command.

    With no name, every client that is installed. `git` connects the project that you are in, so that each
    commit has kb look at its runs. You see the changes first, and `kb disconnect` undoes them.

    \b
    kb connect
    kb connect claude codex
    kb connect git
    """
    result = knowledge().connect(*names, confirm=confirm_plans, notify=say)
    for plan in result.applied:
        _report(plan, result.obstacles.get(plan.name))
    if result.lacks_mcp:
        say(
            'To let agents search your notes too, run `pip install ".[mcp]"` in kb\'s folder and connect again.'
        )
    if not knowledge().settings.auto_review:
        say("Automatic reviews are off. `kb config auto_review true` turns them on.")
    if not result.failed and is_interactive() and not invocation().yes:
        ask_about_model(knowledge())
    raise SystemExit(1 if result.failed else 0)


def _report(plan: Plan, obstacle: str | None) -> None:
    if obstacle:
        out(f"{plan.title} is set up, but not connected yet.")
        say(f"  Its hooks {obstacle}")
        return
    out(f"Connected {plan.title}." if plan.changes else f"{plan.title} is already connected.")
    if plan.changes:
        say(f"  {plan.advice}")
