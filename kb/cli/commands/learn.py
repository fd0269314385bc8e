import sys

import click

from kb import MAX_BYTES, AlreadyKnown, KbError
from kb.base.layout import FOLDERS, GLOBAL, Kind
from kb.cli.options import knowledge, yes_option
from kb.cli.terminal import out, say


@click.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--kind", type=click.Choice(list(FOLDERS)), help="By default kb chooses.")
@click.option("--global/--here", "everywhere", default=None, help="For every project, or only this one.")
@click.option(
    "--source", "sources", multiple=True, metavar="RESOURCE", help="A catalog resource that it rests on."
)
@yes_option
def command(
    words: tuple[str, ...], kind: Kind | None, everywhere: bool | None, sources: tuple[str, ...]
) -> None:
    """Keep a lesson in your own words: one question, one commit. TEXT may be - for stdin.

    \b
    kb learn "Remember that net revenue excludes refunded invoices."
    """
    try:
        text = (
            sys.stdin.buffer.read(MAX_BYTES + 4).decode("utf-8-sig") if words == ("-",) else " ".join(words)
        )
        text.encode()
    except UnicodeError:
        raise KbError(
            "The text is not UTF-8, or is over 1 MB. Nothing was written. Give it as UTF-8."
        ) from None
    try:
        lesson = knowledge().learn(
            text.replace("\r\n", "\n"), kind=kind, everywhere=everywhere, sources=sources, notify=say
        )
    except AlreadyKnown as known:
        say(str(known))
    else:
        out(f"Learned {knowledge().name_of(lesson.repository, lesson.path)} in {lesson.commit[:7]}.")
        if lesson.note.scope != GLOBAL:
            say(f"It applies in {knowledge().short_name(lesson.note.scope)}.")
