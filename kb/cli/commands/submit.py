from dataclasses import asdict

import click

from kb.cli.options import json_option, knowledge, yes_option
from kb.cli.terminal import approver_asking, out, out_json, say


@click.command()
@click.argument("id")
@click.option(
    "--with-evidence", is_flag=True, help="Put the quotes from your conversation in the pull request."
)
@yes_option
@json_option
def command(id: str, with_evidence: bool, as_json: bool) -> None:
    """Push a candidate as the branch learn/ID, and open a pull request for it.

    Merging accepts it, and `kb sync` then makes it active. Submitting again after `kb edit` updates the branch.

    \b
    kb submit 7f3a
    """
    opened = knowledge()
    opened.approve = approver_asking(
        "Push this for review, with its quotes?" if with_evidence else "Push this for review?"
    )
    submission = opened.submit(id, with_evidence=with_evidence)
    if submission.notice:
        say(submission.notice)
    if as_json:
        return out_json(asdict(submission))
    out(f"Pushed {submission.branch}.")
    if submission.opened:
        out(f"Its pull request is {submission.address}")
    else:
        out(
            f"Open its pull request at {submission.address}"
            if submission.address
            else "Have it merged into main."
        )
        if with_evidence:
            out(f"\nPaste this as the description:\n\n{submission.description}")
    return say("Once it is merged, `kb sync` makes the lesson active.")
