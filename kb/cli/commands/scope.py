import click

from kb import labels
from kb.cli.options import knowledge, yes_option
from kb.cli.terminal import out
from kb.cli.views import candidate_named


@click.command()
@click.argument("name", metavar="ID_OR_NOTE")
@click.argument("scope", metavar="PROJECT")
@yes_option
def command(name: str, scope: str) -> None:
    """Make a candidate or a note apply in a project, or `everywhere`.

    \b
    kb scope deploy-freeze harbor
    kb scope 7f3a everywhere
    """
    opened = knowledge()
    if candidate := candidate_named(name):
        moved = opened.rescope(candidate.id, scope, version=candidate.version)
        return out(labels.outcome(f"Scope: {opened.short_name(moved.note.scope)}.", candidate, moved))
    commit = opened.rescope_note(name, scope)
    now = opened.short_name(opened.note(name).scope)
    return out(f"Scope: {now}, in {commit[:7]}." if commit else "Nothing changed.")
