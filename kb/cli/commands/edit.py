import os
from dataclasses import replace
from typing import BinaryIO

import click

from kb import MAX_BYTES, Candidate, KbError, NotFound, Overtaken, labels
from kb.cli.editor import edit_candidate, edit_until_saved
from kb.cli.options import knowledge, yes_option
from kb.cli.terminal import out, say
from kb.cli.views import candidate_named, neither


@click.command()
@click.argument("name", metavar="ID_OR_NOTE")
@click.option("--file", type=click.File("rb"), help="Take the new text from this file, or - for stdin.")
@click.option(
    "--version", metavar="V", help="With --file: the candidate's `version` that the text began from."
)
@yes_option
def command(name: str, file: BinaryIO | None, version: str | None) -> None:
    """Edit a candidate or a note in Git's editor. A path that has no note yet starts from a template.

    A note is validated and committed. A candidate still has to be accepted. What the note gained
    meanwhile is merged in. Text that does not validate is reopened, and emptying the file cancels.

    \b
    kb edit 7f3a
    kb edit skills/release
    """
    content = file.read(MAX_BYTES + 1) if file else None
    if candidate := candidate_named(name):
        _edit_candidate(candidate, content, version)
    elif version:
        raise click.UsageError("--version is for a candidate, and this is not a candidate's id.")
    else:
        _edit_note(name, content)


def _edit_candidate(candidate: Candidate, content: bytes | None, version: str | None) -> None:
    if content is None:
        edited = edit_candidate(knowledge(), candidate)
    else:
        try:
            edited = knowledge().edit_candidate(candidate.id, content, version=version)
        except Overtaken as error:
            raise KbError(
                f"{error} `kb edit {candidate.id}` shows both. To put your text in the note's place "
                f"all the same, add `--version {error.version}`."
            ) from None
    if edited is None:
        return out("Nothing changed.")
    out(" ".join([f"Edited {edited.id}.", *labels.consequences(candidate, edited)]))
    if edited.obsolete_because:
        return say(
            f"It is still obsolete: {edited.obsolete_because}. Edit its `depends_on` or `expires`, or reject it."
        )
    return say(f"Next: `kb accept {edited.id}`.")


def _edit_note(name: str, given: bytes | None) -> None:
    try:
        note = knowledge().open_note(name)
    except NotFound:
        raise NotFound(f"{neither(name)} To start a note, give its path, such as skills/{name}.") from None

    def save(content: bytes) -> None:
        nonlocal note
        untouched = content == note.draft and given is None
        try:
            commit = None if untouched else knowledge().save_note(note, content)
        except Overtaken as error:
            note = replace(note, before=error.present)
            raise
        out(
            f"Saved {knowledge().name_of(note.repository.root, note.path)} in {commit[:7]}."
            if commit
            else "Nothing changed."
        )

    if given is None:
        edit_until_saved(knowledge().path, os.path.basename(note.path), note.draft, save)
    else:
        save(given)
