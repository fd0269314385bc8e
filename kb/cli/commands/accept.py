import shlex

import click

from kb.cli.options import knowledge, yes_option
from kb.cli.terminal import out, say, say_verbatim
from kb.cli.views import say_doubts, trial_text


@click.command()
@click.argument("id")
@click.option("--no-guard", is_flag=True, help="Accept the lesson without the guard that comes with it.")
@yes_option
def command(id: str, no_guard: bool) -> None:
    """Show a candidate's diff, ask once, and commit it to main with its run as the author.

    \b
    kb accept 7f3a
    """
    candidate = knowledge().candidate(id)
    if candidate.is_undecided:
        say_doubts(candidate)
        if not no_guard and (trial := knowledge().trial(candidate)):
            say_verbatim(trial_text(trial))
            if not candidate.only_guards:
                say(f"For the lesson alone: `kb accept {candidate.id} --no-guard`")
    accepted = knowledge().accept(candidate.id, version=candidate.version, guard=not no_guard)
    name = knowledge().name_of(accepted.repository, accepted.path)
    out(f"Accepted {accepted.id} in {accepted.commit[:7]}: {name}")
    if accepted.team:
        say(f"The next `kb sync` pushes it to the team at {accepted.team}.")
    if caution := knowledge().out_of_reach(accepted):
        say(f"{caution} Change that with `kb scope {shlex.quote(name)} PROJECT`.")
    elif accepted.content and not accepted.note.applies_in(knowledge().place.names):
        project = shlex.quote(knowledge().short_name(accepted.note.scope))
        say(f"Agents get it in its own project. To see it from here: kb recall --project {project}")
