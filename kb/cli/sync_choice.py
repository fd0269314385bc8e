"""Asks, once for each remote, whether kb may sync with it in the background."""

import click

from kb import KnowledgeBase
from kb.cli.invocation import invocation
from kb.cli.terminal import is_interactive, say, styled


def ask_about_background(knowledge: KnowledgeBase) -> None:
    """`--yes` is no answer to this: a script says `kb sync --background on`."""
    if invocation().yes or not is_interactive():
        return
    for standing in knowledge.sync_status():
        if standing.background is None and not standing.stuck:
            say(
                f"kb can keep {standing.repository} in step with {standing.remote}: it would pull when a session "
                "starts, and push what you accept or commit. `kb sync --background on` or `off` changes your answer."
            )
            allowed = click.confirm(styled("Sync in the background?"), err=True)
            knowledge.allow_background_sync(allowed, standing.repository)
