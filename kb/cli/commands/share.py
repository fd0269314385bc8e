import click

from kb.cli.options import json_option, knowledge
from kb.cli.terminal import out, out_json, say


@click.command()
@click.argument("note")
@json_option
def command(note: str, as_json: bool) -> None:
    """Propose a note of yours in the repository of its project's team, as a candidate there.

    Your own copy goes when the team's is active. A global note is shared for this project, and you keep it.

    \b
    kb share deploys
    """
    candidate = knowledge().share(note)
    if as_json:
        return out_json(candidate.as_json())
    out(f"Candidate {candidate.id} proposes {candidate.path} for the team at {candidate.team}.")
    return say(
        f"Nothing was sent yet. `kb submit {candidate.id}` opens a pull request, "
        f"and `kb accept {candidate.id}` commits it to the team's main."
    )
