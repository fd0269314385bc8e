import click

from kb.cli.options import invocation
from kb.hook.entry import SOURCES, answer


@click.command()
@click.argument("source", type=click.Choice(SOURCES))
def command(source: str) -> None:
    """Answer a hook. `kb connect` sets this up, so you need it only to install hooks by hand.

    A client's payload comes on stdin. `git` is for a project's post-commit hook, and `notes` for the knowledge
    repository's. The exit status is always 0, and failures show in `kb status`.

    \b
    echo '{"hook_event_name": "SessionStart", "session_id": "1"}' | kb hook claude
    """
    answer(source, invocation().repository)
