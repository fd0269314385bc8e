"""What `kb connect` and `kb disconnect` share: show each plan, ask once, and apply."""

from collections.abc import Callable, Iterable
from pathlib import Path

import click

from kb.base.errors import KbError, NotApproved
from kb.cli.options import invocation
from kb.cli.terminal import confirm, say
from kb.clients.registry import NAMES
from kb.store.local.connections import GIT
from kb.upkeep.connection_plans import Plan, project_checkout

names_argument = click.argument("names", nargs=-1, type=click.Choice([*NAMES, GIT], case_sensitive=False))


def current_project() -> Path:
    folder = Path(invocation().project or ".").expanduser().absolute()
    if checkout := project_checkout(folder):
        return checkout
    raise KbError(f"{folder} is not in a Git project. Run this in one, or name its folder with --project.")


def carry_out(planners: Iterable[Callable[[], Plan]], report: Callable[[Plan], None]) -> bool:
    """One that fails does not stop the others. Returns whether all went well."""
    plans, went_well = [], True
    for planner in planners:
        try:
            plans.append(planner())
        except KbError as error:
            say(str(error))
            went_well = False
    changing = [plan for plan in plans if plan.changes]
    for plan in changing:
        say(f"{plan.title}:", bold=True)
        for change in plan.changes:
            say(f"  {change}")
    if changing and not confirm("Make these changes?"):
        raise NotApproved("Not approved. Nothing was written.")
    for plan in plans:
        try:
            plan.apply()
            report(plan)
        except KbError as error:
            say(str(error))
            went_well = False
    return went_well
