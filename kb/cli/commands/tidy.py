import click

from kb.base.display import counted
from kb.cli.options import json_option, knowledge
from kb.cli.terminal import out, out_json, say

_MOST_LISTED = 20


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Propose merging equal notes, and removing learned notes that are stale, expired or superseded.

    Where a model is set, it also looks for paraphrases and contradictions, within your cost limit.
    These are ordinary candidates: no note changes until you accept one.

    \b
    kb tidy && kb inbox
    """
    result = knowledge().tidy()
    if as_json:
        return out_json(result.as_json())
    for candidate in result.candidates:
        if candidate.action == "delete":
            verb = "remove"
        elif candidate.removes:
            verb = "merge into"
        else:
            verb = "mend"
        out(f"{candidate.id}  {verb} {candidate.path}", fg="yellow")
        out(f"  {candidate.why}")
    for path, other in result.similar[:_MOST_LISTED]:
        out(f"{path} is similar to {other}")
    if result.similar[_MOST_LISTED:]:
        out(f"… and {len(result.similar) - _MOST_LISTED:,} more similar notes, which `kb tidy --json` lists.")
    verdicts = result.verdicts
    if verdicts.requests:
        say(f"Asked a model: {counted(verdicts.requests, 'request')}, ${verdicts.cost_usd:.4f}.")
    if verdicts.unread:
        say(
            f"The model left {counted(verdicts.unread, 'note')} unread. {verdicts.problem or 'Run `kb tidy` again.'}"
        )
    for candidate in result.withdrawn:
        say(f"Withdrew {candidate.id}: {candidate.obsolete_because}.")
    for drop in result.dropped:
        say(f"Left alone: {drop.detail}")
    if result.candidates:
        say(f"Proposed {counted(len(result.candidates), 'candidate')}. Decide with `kb inbox`.")
    if result.remaining:
        say(
            f"{result.remaining:,} more can be proposed. Run `kb tidy` again once you have decided those that wait."
        )
    elif not result.candidates:
        say("Nothing new to tidy.")
    return None
