import click

from kb import REASONS, NotApproved
from kb.base.display import one_line
from kb.cli.options import knowledge, yes_option
from kb.cli.terminal import confirm, is_interactive, out
from kb.cli.views import announce_purge, report_purge


@click.command()
@click.argument("id")
@click.option("--reason", required=True, type=click.Choice(list(REASONS)))
@yes_option
def command(id: str, reason: str) -> None:
    """Turn a candidate down. Its lesson is not proposed again, from any run.

    `sensitive` also removes the text from the branch's history, Git's objects and the local state, and
    exits 1 if a copy remains. It lists what will go, and at a terminal it asks first.

    \b
    kb reject 7f3a --reason not_durable
    """
    if reason == "sensitive":
        announce_purge(knowledge().purge_preview(id))
        if is_interactive() and not confirm("Purge all of this?"):
            raise NotApproved("Not approved. Nothing was purged.")
    purge = knowledge().reject(id, reason)
    if purge is None:
        rejected = knowledge().candidate(id)
        return out(f"Rejected {rejected.id} as {reason}: {one_line(rejected.title, 100)}")
    report_purge(purge)
    raise SystemExit(1 if purge.remaining else 0)
