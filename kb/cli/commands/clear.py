import click

from kb import NotApproved
from kb.base.display import counted
from kb.cli.options import knowledge, yes_option
from kb.cli.terminal import confirm, out

_QUESTIONS = {
    "rejected": "Forget every rejection? None of them returns to the queue, as one does with `kb undo ID`.",
    "runs": "Remove every run, candidate and stamp? Accepted notes stay.",
}


@click.command()
@click.argument("what", type=click.Choice(list(_QUESTIONS)))
@yes_option
def command(what: str) -> None:
    """Forget the rejections; or remove all runs, candidates and stamps.

    Accepted notes always stay. Cleared runs come back only if you name their log to `kb ingest` or `kb review`.

    \b
    kb clear rejected
    """
    opened = knowledge()
    if not confirm(_QUESTIONS[what]):
        raise NotApproved("Nothing was cleared.")
    if what == "rejected":
        out(f"Cleared {counted(opened.clear_rejected(), 'rejected candidate')}.")
    else:
        runs, candidates = opened.clear_runs()
        out(f"Cleared {counted(runs, 'run')} and {counted(candidates, 'candidate')}.")
