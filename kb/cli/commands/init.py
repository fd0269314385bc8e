import click

from kb import KnowledgeBase
from kb.base.layout import chosen_root
from kb.cli import model_choice
from kb.cli.invocation import invocation
from kb.cli.sync_choice import ask_about_background
from kb.cli.terminal import is_interactive, out, say

_OUTCOMES = {
    "created": "Created a knowledge repository in {}.",
    "adopted": "Adopted the repository in {}. None of its files changed.",
    "unchanged": "{} is already set up.",
}


@click.command()
@click.argument("folder", required=False)
@click.option(
    "--from", "source", metavar="URL", help="Clone your knowledge repository, as on a second machine."
)
def command(folder: str | None, source: str | None) -> None:
    """Create the knowledge repository, or adopt an existing one without changing its files.

    \b
    kb init
    kb init --from git@github.com:you/knowledge.git
    """
    chosen = invocation()
    knowledge = chosen.opened = KnowledgeBase.init(folder or chosen.repository, source=source)
    cloned = source and knowledge.init_outcome == "adopted"
    out(
        f"Cloned into {knowledge.path}."
        if cloned
        else _OUTCOMES[knowledge.init_outcome].format(knowledge.path)
    )
    if is_interactive() and not chosen.yes:
        was_asked = model_choice.ask_about_model(knowledge)
        if not was_asked and knowledge.init_outcome != "unchanged":
            model_choice.offer_models(knowledge)
    if source:
        ask_about_background(knowledge)
    if knowledge.path != chosen_root():
        say(f"Other commands find it with `-C {knowledge.path}`, or with KB_REPO set to it.")
    say("Next: `kb review` finds lessons in your agents' logs, and `kb connect` keeps doing so.")
