import os
import sys
from collections import Counter

import click

from kb import KbError
from kb.base.display import counted
from kb.cli.inbox.screen import Screen
from kb.cli.inbox.session import Session
from kb.cli.options import knowledge
from kb.cli.terminal import out, say
from kb.cli.views import report_purge


@click.command()
def command() -> None:
    """Decide candidates one at a time, each with its reason, evidence and diff.

    \b
    a  accept          e  edit            s  skip    ?  all keys
    r  reject          c  change scope    b  back    q  quit

    \b
    kb inbox
    kb inbox --project github.com/acme/harbor
    """
    opened = knowledge()
    waiting = opened.candidates()
    if not waiting:
        return say("No candidates wait. `kb review` looks for lessons.")
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or os.environ.get("TERM") == "dumb":
        raise KbError(
            "`kb inbox` needs a terminal that it can draw on. Without one, use `kb candidates`, `kb show ID`, "
            "`kb accept ID --yes` and `kb reject ID --reason R`, or `kb web`."
        )
    # The key is the answer: the diff is on screen, and only that version is accepted.
    opened.approve = lambda _: True
    screen = Screen()
    session = Session(opened, screen, [candidate.id for candidate in waiting])
    try:
        with screen:
            session.run()
    finally:
        if session.notice:
            say(session.notice.plain)
        for purge in session.purges:
            report_purge(purge)
        left = len(opened.candidates())
        outcomes = Counter(session.decided.values())
        decided = f"{outcomes['accepted']} accepted, {outcomes['rejected']} rejected"
        out(f"{decided}; {counted(left, 'candidate') if left else 'none'} left.")
    raise SystemExit(1 if any(purge.remaining for purge in session.purges) else 0)
