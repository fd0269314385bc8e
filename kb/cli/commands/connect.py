from functools import partial

import click

from kb.base.errors import KbError
from kb.cli.model_choice import ask_about_model
from kb.cli.options import invocation, knowledge, yes_option
from kb.cli.plans import carry_out, current_project, names_argument
from kb.cli.terminal import is_interactive, out, say
from kb.hook.skills import relink
from kb.review.automatic.status import obstacles
from kb.store.local.connections import GIT
from kb.store.local.hook_failures import clear_failures
from kb.upkeep import connection_plans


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
    repository = knowledge().repository
    names = names or tuple(connection_plans.installed_clients())
    if not names:
        raise KbError(
            "Found none of Claude Code, Codex, Gemini CLI and OpenCode. "
            "Name one, as in `kb connect claude`, or run `kb connect git` in a project."
        )
    connection_plans.require_startable()

    def plan(name: str) -> connection_plans.Plan:
        if name == GIT:
            return connection_plans.connect_git(repository, current_project())
        return connection_plans.connect_client(repository, name)

    done: list[connection_plans.Plan] = []
    went_well = carry_out([partial(plan, name) for name in dict.fromkeys(names)], done.append)
    clear_failures(repository.home.state_dir)
    stopped = obstacles(repository)
    for each in done:
        _report(each, stopped.get(each.name))
    knowledge().place  # noqa: B018 - makes this checkout known, so that it gets its skills now
    for problem in relink(repository.home):
        say(problem)
    if set(names) != {GIT} and not connection_plans.has_mcp():
        say(
            'To let agents search your notes too, run `pip install ".[mcp]"` in kb\'s folder and connect again.'
        )
    if not knowledge().settings.auto_review:
        say("Automatic reviews are off. `kb config auto_review true` turns them on.")
    if went_well and is_interactive() and not invocation().yes:
        ask_about_model(knowledge())
    raise SystemExit(0 if went_well else 1)


def _report(plan: connection_plans.Plan, obstacle: str | None) -> None:
    if obstacle:
        out(f"{plan.title} is set up, but not connected yet.")
        say(f"  Its hooks {obstacle}")
        return
    out(f"Connected {plan.title}." if plan.changes else f"{plan.title} is already connected.")
    if plan.changes:
        say(f"  {plan.advice}")
