import shlex

import click

from kb.cli.options import knowledge, yes_option
from kb.cli.terminal import out, say
from kb.cli.views import say_doubts


@click.command()
@click.argument("id")
@yes_option
def command(id: str) -> None:
    """Show a candidate's diff, ask once, and commit it to main with its run as the author.

    \b
    kb accept 7f3a
    """
    candidate = knowledge().candidate(id)
    if candidate.is_undecided:
        say_doubts(candidate)
    accepted = knowledge().accept(candidate.id, version=candidate.version)
    out(f"Accepted {accepted.id} in {accepted.commit[:7]}: {accepted.path}")
    if accepted.team:
        say(f"The next `kb sync` pushes it to the team at {accepted.team}.")
    if caution := knowledge().out_of_reach(accepted):
        say(f"{caution} Change its `scope` with `kb edit {shlex.quote(accepted.path)}`.")
    elif accepted.content and not accepted.note.applies_in(knowledge().place.names):
        project = shlex.quote(knowledge().short_name(accepted.note.scope))
        say(f"Agents get it in its own project. To see it from here: kb recall --project {project}")
