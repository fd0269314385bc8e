"""Carries out `kb yes` and the other answers. The hook starts it, since deciding takes the whole of kb."""

import sqlite3
import sys
from contextlib import closing, suppress

from kb.base.answers import EVERYWHERE, NO, NO_GUARD
from kb.base.display import printable
from kb.base.errors import Conflict, KbError
from kb.base.layout import GLOBAL, locate
from kb.candidates import decisions, labels, recovery, revisions
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate
from kb.clients.shells import agent_shell
from kb.hook.sessions import Session
from kb.notes.catalog import load_catalog
from kb.sharing import background, shared_notes
from kb.store.repository import Repository


def main(root: str, client: str, session: str, id: str, version: str, answer: str) -> int:
    """`version` is the one that this session of `client` was shown. Prints what the person is to be told."""
    try:
        with (
            closing(Repository(locate(root))) as repository,
            background.commits_sent_on(repository),
            shared_notes.own_copies_retired(repository),
            repository.locked(),
        ):
            queue = recovery.open_queue(repository, load_catalog(repository.home.state_dir))
            with queue.locate(id)[0].repository.locked():
                said, status = _decide(queue, queue.undecided(id, version), answer, client, session), 0
    except KbError as error:
        said, status = str(error), 1
    except (OSError, sqlite3.DatabaseError) as error:
        said, status = f"Your answer could not be written: {error}. Mend that, and type it again.", 1
    with suppress(BrokenPipeError):  # The hook has stopped waiting.
        print(printable(said), flush=True)
    return status


def _decide(queue: Queue, shown: Candidate, answer: str, client: str, session: str) -> str:
    undo = f"`kb undo {shown.id}` takes it back."
    if answer == NO:
        decisions.reject(queue, shown.id, "user_declined")
        return f"Rejected. It will not be proposed again. {undo}"
    if doubts := labels.doubts(shown):
        raise Conflict(
            f"Nothing was written, because there is more to judge now. {doubts[0]} Run `kb inbox`."
        )
    if answer == EVERYWHERE:
        decisions.acceptable(queue, shown.id, shown.version)
        queue.repository.require_main_checked_out()
        shown = revisions.rescope(queue, shown.id, GLOBAL, shown.version)
    # A client that another agent started has no person at its keys.
    shell = agent_shell(ignoring=client)
    accepted = decisions.accept(
        queue, shown.id, lambda _: True, shown.version, shell=shell, guard=answer != NO_GUARD
    )
    record = Session(queue.repository.home.state_dir, client, session)
    record.owed.add(f"{accepted.repository}/{accepted.path}")
    record.save()
    how = {EVERYWHERE: " for everywhere", NO_GUARD: " without its guard"}.get(answer, "")
    team = f" It is for the team at {accepted.team}." if accepted.team else ""
    return f"Accepted{how} in {accepted.commit[:7]}. It holds from your next prompt.{team} {undo}"


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
