import posixpath
import shlex

import click

from kb.cli.options import knowledge, yes_option
from kb.cli.terminal import advise, out, say
from kb.cli.views import announce_purge, report_purge


@click.command()
@click.argument("name", metavar="NOTE")
@click.option("--sensitive", is_flag=True, help="Also purge kb's local copies, and say how to rewrite main.")
@yes_option
def command(name: str, sensitive: bool) -> None:
    """Remove a note, or a skill with all its files, in one commit.

    It says first if agents will then get a copy of it, or a note that it superseded.

    \b
    kb rm memories/old-staging-host.md
    """
    found = knowledge().note_details(name)
    note, name = found.note, found.name
    for sentence in knowledge().removal_consequences(name):
        say(sentence, fg="yellow")
    if sensitive:
        announce_purge(knowledge().note_purge_preview(name))
    purge = knowledge().remove(name, sensitive=sensitive)
    out(f"Removed {name}.")
    if purge is None:
        return
    report_purge(purge)
    path = shlex.quote(posixpath.dirname(note.path) if note.kind == "skill" else note.path)
    advise(
        "\nkb never rewrites main. To remove the note from its history, with the commits that only touched it,\n"
        "run this (git-filter-repo is a separate install):\n\n"
        f"  git -C {shlex.quote(str(found.root))} filter-repo --force --invert-paths --path {path}\n\n"
        "That also drops reflogs and the remote's address. Until then `kb sync` pushes no commit that adds it.\n"
        "If it was pushed already, force-push main, and treat a credential in the note as leaked."
    )
