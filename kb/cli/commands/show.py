from dataclasses import asdict

import click

from kb import NotFound
from kb.base.secrets import redact
from kb.cli.options import json_option, knowledge
from kb.cli.terminal import out, out_json, say, say_verbatim
from kb.cli.views import candidate_named, neither, show_candidate, trial_as_json, trial_text


@click.command()
@click.argument("name", metavar="ID_OR_NOTE")
@json_option
def command(name: str, as_json: bool) -> None:
    """Show a candidate with its reason, evidence and diff; or a note. A guard comes with its trial on past calls.

    \b
    kb show 7f3a
    kb show profile/commit-messages.md
    """
    if candidate := candidate_named(name):
        patch = knowledge().change(candidate).diff if candidate.path else ""
        if as_json:
            return out_json(
                candidate.as_json() | {"diff": patch} | trial_as_json(knowledge().trial(candidate))
            )
        return show_candidate(candidate, patch)
    try:
        found = knowledge().note_details(name)
    except NotFound:
        raise neither(name) from None
    note = found.note
    # An agent may be the reader, so a secret that withholds the note is not printed either.
    text = redact(note.text)
    trial = knowledge().trial(note) if text == note.text else None
    if as_json:
        about = {
            "path": note.path,
            "repository": found.root,
            "kind": note.kind,
            "description": redact(note.description),
            "scope": note.scope,
        }
        problems = [asdict(problem) for problem in note.problems]
        return out_json(about | {"content": text, "problems": problems} | trial_as_json(trial))
    out(text.removeprefix("\ufeff").replace("\r\n", "\n").rstrip("\n"))
    if trial:
        say_verbatim(f"\n{trial_text(trial)}")
    if found.uncommitted:
        say("It has an uncommitted edit. `kb commit` keeps it.")
    for file in found.files:
        say_verbatim(f"Also in this skill: {(found.root / note.path).parent / file}")
    for problem in note.problems:
        say(str(problem))
    return None
