from typing import Any, get_args

import click

from kb import CandidateStatus
from kb.cli.options import json_option, knowledge
from kb.cli.projects import say_what_waits
from kb.cli.terminal import out_json
from kb.cli.views import list_candidates, trial_as_json


@click.command()
@click.option(
    "--status", type=click.Choice([*get_args(CandidateStatus), "all"]), help="By default, those that wait."
)
@json_option
def command(status: Any, as_json: bool) -> None:
    """List proposed lessons project by project, the best attested first.

    A `possible` lesson stays out of the queue until it comes up in a second session.

    \b
    kb candidates --status rejected
    """
    candidates = knowledge().candidates(status)
    if as_json:
        out_json(
            [candidate.as_json() | trial_as_json(knowledge().trial(candidate)) for candidate in candidates]
        )
    else:
        list_candidates(candidates)
        say_what_waits(candidates, status)
