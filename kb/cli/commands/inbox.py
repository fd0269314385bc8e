import os
import sys
from collections import Counter

import click

from kb import CandidateStatus, KbError
from kb.base.display import counted
from kb.cli.inbox.screen import Screen
from kb.cli.inbox.session import Session
from kb.cli.options import knowledge
from kb.cli.projects import given_project, say_what_waits
from kb.cli.terminal import out, say
from kb.cli.views import report_purge


@click.command()
@click.option("--possible", is_flag=True, help="Go through the lessons that the reviewer was unsure of.")
def command(possible: bool) -> None:
    """Decide candidates one at a time, each with its reason, evidence and diff.

    \b
    a  accept          e  edit            s  skip    ?  all keys
    r  reject          c  change scope    b  back    q  quit
    w  accept without the guard           f  filter by project
    u  undo the last decision

    \b
    kb inbox
    kb inbox --project github.com/acme/harbor
    """
    opened = knowledge()
    status: CandidateStatus | None = "possible" if possible else None
    shown = opened.candidates(status)
    if not shown:
        return say_what_waits(shown, status)
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or os.environ.get("TERM") == "dumb":
        raise KbError(
            "`kb inbox` needs a terminal that it can draw on. Without one, use `kb candidates`, `kb show ID`, "
            "`kb accept ID --yes` and `kb reject ID --reason R`, or `kb web`."
        )
    # The key is the answer: the diff is on screen, and only that version is accepted.
    opened.approve = lambda _: True
    screen = Screen()
    session = Session(opened, screen, shown, opened.candidates(status, everywhere=True), given_project())
    try:
        with screen:
            session.run()
    finally:
        if session.notice:
            say(session.notice.plain)
        if session.decided and not session.purges:
            say(f"`kb undo {next(reversed(session.decided))}` takes back the last decision.")
        for purge in session.purges:
            report_purge(purge)
        left = len(opened.candidates(status, everywhere=True))
        outcomes = Counter(session.decided.values())
        decided = f"{outcomes['accepted']} accepted, {outcomes['rejected']} rejected"
        out(f"{decided}; {counted(left, 'candidate') if left else 'none'} left.")
    raise SystemExit(1 if any(purge.remaining for purge in session.purges) else 0)
