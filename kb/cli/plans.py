"""What `kb connect` and `kb disconnect` share: their argument and their question."""

import click

from kb import CONNECTABLE, Plan
from kb.cli.terminal import confirm, say

names_argument = click.argument("names", nargs=-1, type=click.Choice(CONNECTABLE, case_sensitive=False))


def confirm_plans(plans: list[Plan]) -> bool:
    for plan in plans:
        say(f"{plan.title}:", bold=True)
        for change in plan.changes:
            say(f"  {change}")
    return confirm("Make these changes?")
