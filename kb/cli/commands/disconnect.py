from functools import partial
from pathlib import Path

import click

from kb.base.errors import KbError
from kb.base.layout import chosen_root
from kb.cli.options import invocation, knowledge, yes_option
from kb.cli.plans import carry_out, current_project, names_argument
from kb.cli.terminal import out, say
from kb.clients.registry import NAMES
from kb.hook.skills import relink
from kb.store.local.connections import GIT, connections
from kb.upkeep import connection_plans


@click.command()
@names_argument
@yes_option
def command(names: tuple[str, ...]) -> None:
    """Take out what `kb connect` added. Your notes stay.

    With no name, every client and every project's Git. `git` is the project that you are in.

    \b
    kb disconnect
    kb disconnect codex
    """
    root = chosen_root(invocation().repository)
    try:
        repository = knowledge().repository
    except KbError:
        repository = None  # Its hooks outlive a deleted repository.

    def plan(name: str, checkout: Path | None = None) -> connection_plans.Plan:
        if name == GIT:
            return connection_plans.disconnect_git(repository, checkout or current_project())
        return connection_plans.disconnect_client(repository, name, root)

    planners = [partial(plan, name) for name in dict.fromkeys(names or NAMES)]
    if repository and not names:
        connected = connections(repository.home.state_dir).values()
        planners += [partial(plan, GIT, Path(each.checkout)) for each in connected if each.client == GIT]
    done: list[connection_plans.Plan] = []
    went_well = carry_out(planners, done.append)
    for problem in relink(repository.home) if repository else ():
        say(problem)
    for each in done:
        if each.advice:
            say(each.advice)
        elif each.changes or names:
            out(f"Disconnected {each.title}." if each.changes else f"{each.title} was not connected.")
    if went_well and not names and not any(each.changes or each.advice for each in done):
        out("Nothing was connected.")
    raise SystemExit(0 if went_well else 1)
