import click

from kb.cli.options import knowledge, yes_option
from kb.cli.terminal import out


@click.command()
@click.argument("name", metavar="NOTE")
@click.option("--off", is_flag=True, help="Unpin it.")
@yes_option
def command(name: str, off: bool) -> None:
    """Have a note given at the start of every session, before all others.

    \b
    kb pin deploy-freeze
    """
    name = knowledge().note_details(name).name
    commit = knowledge().pin(name, not off)
    out(f"{'Unpinned' if off else 'Pinned'} {name} in {commit[:7]}." if commit else "Nothing changed.")
