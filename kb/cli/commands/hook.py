import click

from kb import HOOK_SOURCES, answer_hook
from kb.cli.invocation import invocation


@click.command()
@click.argument("source", type=click.Choice(HOOK_SOURCES))
def command(source: str) -> None:
    """Answer a hook. `kb connect` sets this up, so you need it only to install hooks by hand.

    A client's payload comes on stdin. `git` is for a project's post-commit hook, and `notes` for the knowledge
    repository's. The exit status is always 0, and failures show in `kb status`.

    \b
    echo '{"hook_event_name": "SessionStart", "session_id": "1"}' | kb hook claude
    """
    answer_hook(source, invocation().repository)
