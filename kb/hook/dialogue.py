"""Shows the person one waiting candidate at a turn's end, and takes their answer from a later prompt."""

import os
import select
from contextlib import closing, suppress

from kb.base import printed_commands
from kb.base.answers import LATER, answer_in
from kb.base.launcher import python_command
from kb.base.layout import Home
from kb.clients.client import Client, Event, HookReply
from kb.hook import jobs, questions, sessions, small_files
from kb.hook.questions import Question
from kb.store.local.state import state_for_naming
from kb.store.projects.registry import Projects

ANSWER_DEADLINE = 8
"""Seconds. Longer than for other events, and still less than clients are told to wait."""
_BRIEFLY = 0.05


class Dialogue:
    """What one session's person has been shown. Its record holds ids and versions, and no text."""

    def __init__(self, home: Home, client: Client, event: Event) -> None:
        self._home, self._client, self._event = home, client, event
        self._file = sessions.file_of(home.state_dir, client.name, f"questions {event.session}")
        saved = small_files.load(self._file) if event.session else {}
        self._shown: list[str] = saved.get("shown", [])
        self._open: str = saved.get("open", "")
        """The key of the question that an answer is about."""
        self._offered: list[str] = saved.get("offered", [])

    def withdraw(self) -> None:
        """A session that is resumed, as every further headless prompt is, has no question on its screen."""
        if self._open:
            self._shown = [key for key in self._shown if key != self._open]
            with suppress(OSError):
                self._close()

    def count(self) -> str:
        """For a session that cannot be asked: how many candidates wait, whenever there is a new one."""
        if self._event.session != self._event.conversation:
            return ""
        waiting = [each.key for each in self._waiting_here()]
        if set(waiting) <= set(self._shown):
            return ""
        self._shown = waiting
        with suppress(OSError):
            self._save()
        subject = "1 candidate awaits" if len(waiting) == 1 else f"{len(waiting):,} candidates await"
        return self._aimed(f"kb: {subject} your review. Run `kb inbox`.")

    def question(self) -> str:
        """The next candidate, unless the last one still waits for its answer."""
        word = self._client.answer_word_in(self._event)
        if not word or self._event.name in self._client.unseen_events:
            return ""
        waiting = self._waiting_here()
        if any(each.key == self._open and each.answers for each in waiting):
            return ""
        left = questions.left_for_inbox(self._home.state_dir) if waiting else set()
        new = [each for each in waiting if each.key not in self._shown and each.id not in left]
        if not new:
            return ""
        question = min(new, key=lambda each: (not self._is_own(each), not each.answers))
        self._open, self._offered = question.key if question.answers else "", list(question.answers)
        # One pointer to the inbox stands for all the rest that only the inbox can decide.
        told = [question] if question.answers or self._is_own(question) else new
        self._shown += [each.key for each in told]
        self._save()  # First, so that nothing is asked whose answer could not be taken.
        inbox, others = self._aimed("`kb inbox`"), len(waiting) - 1
        if not question.answers:
            return f"kb: {question.text} waits in {inbox}" + (f", with {others:,} more." if others else ".")
        more = f"\n{inbox} has {others:,} more." if others else ""
        return f"kb: {question.text}\nType {self._choices(word)}{more}"

    def answer(self) -> HookReply:
        """Whatever happens, the prompt is swallowed and the person is told the outcome."""
        try:
            said = self._decide(answer_in(self._event.prompt))
        except (OSError, ValueError) as error:
            said = f"That could not be done: {error}. `kb inbox` has what still waits."
        return HookReply(notice=self._aimed(f"kb: {said}"), swallows=True)

    def _decide(self, answer: str) -> str:
        if not self._open:
            return "This session has no open question, so nothing changed. `kb inbox` has what waits."
        word = self._client.answer_word_in(self._event) or self._client.answer_word
        if not answer:
            return f"Nothing changed. Type {self._choices(word)}"
        id, version = self._open.split()
        if answer == LATER:
            questions.leave_for_inbox(self._home.state_dir, id)
            self._close()
            return f"Left {id} for `kb inbox`."
        asked = (str(self._home.root), self._client.name, self._event.session, id, version, answer)
        outcome = _output_of(python_command("kb.upkeep.answers", *asked))
        with suppress(OSError):  # The worker pushes the commit, where the person has allowed that.
            jobs.submit(self._home, jobs.Job(jobs.SYNC))
        if outcome is None:
            return f"Still writing your answer, in the background. `kb show {id}` tells how it ended."
        return outcome or f"Your answer was cut short. `kb show {id}` tells if it was kept."

    def _waiting_here(self) -> list[Question]:
        if not (stored := questions.stored(self._home.state_dir)):
            return []
        with closing(state_for_naming(self._home.state_dir, _BRIEFLY)) as state:
            names = Projects(state).at(self._event.folder).names
        here = [each for each in stored if each.project in names or self._is_own(each)]
        return questions.still_waiting(self._home.state_dir, here)

    def _is_own(self, question: Question) -> bool:
        return self._event.conversation in question.sessions

    def _choices(self, word: str) -> str:
        return " · ".join(f"{word} {answer}" for answer in self._offered)

    def _aimed(self, message: str) -> str:
        return printed_commands.aimed_at(self._home.root, message)

    def _close(self) -> None:
        self._open, self._offered = "", []
        self._save()

    def _save(self) -> None:
        if self._event.session:
            small_files.store(
                self._file, {"shown": self._shown, "open": self._open, "offered": self._offered}
            )


def _output_of(command: list[str]) -> str | None:
    """None if it takes too long. It then goes on by itself, as it does if the client ends the hook."""
    from subprocess import DEVNULL, PIPE, Popen  # Here, because only an answer should wait for it to load.

    # The client waits until every copy of the hook's own streams is closed.
    process = Popen(command, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL, start_new_session=True)
    assert process.stdout is not None
    with process.stdout as pipe:
        if not select.select([pipe], [], [], ANSWER_DEADLINE)[0]:
            return None
        return os.read(pipe.fileno(), 65536).decode(errors="replace").strip()
