"""The lessons that an agent suggests. Only the person's answer makes one a note."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from kb.api import KnowledgeBase
from kb.base.display import printable
from kb.base.errors import Conflict, KbError
from kb.base.layout import Kind
from kb.candidates import decisions
from kb.candidates.queue import Queue
from kb.notes.change import Change
from kb.review import typed_lessons
from kb.review.typed_lessons import Lesson

Answer = Literal["yes", "no", "none"]
MOST_WAITING = 10
MOST_REFUSALS = 3
LONGEST_TEXT = 8000
_VIA = " (MCP)"


class Suggestion(NamedTuple):
    lesson: Lesson
    change: Change

    @property
    def id(self) -> str:
        return self.lesson.candidate.id

    @property
    def question(self) -> str:
        """Claude Code shows only the first lines, so the lesson leads."""
        keeper = f"for the team at {self.change.team}" if self.change.team else "in kb"
        return printable(
            f"{' '.join(self.lesson.candidate.statement.split())}\n"
            f"Keep this {keeper}? These are the agent's words, not yours: {self.lesson.run.agent}.\n\n"
            f"{self.change.diff}"
        )


class Suggestions:
    """One that has been put to the person is held in memory, so that discarding it leaves no trace."""

    def __init__(self, open_knowledge: Callable[[], KnowledgeBase]) -> None:
        self._open = open_knowledge
        self.held: dict[str, Suggestion] = {}
        self._left: dict[str, Suggestion] = {}
        """Those that were made candidates while their question may still be on screen."""
        self._refused: list[str] = []
        """The texts that the person has declined since last accepting one."""

    def draft(self, text: str, client: str, kind: Kind | None, everywhere: bool | None) -> Suggestion:
        text = text.replace("\r\n", "\n").strip()
        if len(text) > LONGEST_TEXT:
            raise KbError(
                f"The text is over {LONGEST_TEXT:,} characters. Nothing was written. Give one short lesson."
            )
        if text in self._refused or len(self._refused) >= MOST_REFUSALS:
            declined = "this lesson" if text in self._refused else f"the last {MOST_REFUSALS} lessons"
            raise KbError(f"The user has declined {declined}. Nothing was written. Do not ask again.")
        for unanswered in [each for each in self.held.values() if each.lesson.run.request == text]:
            self.decide(unanswered.id, "none")
        agent = (re.sub(r"[^\w.-]+", "-", client)[:30].strip("-") or "agent") + _VIA
        with self._open() as knowledge:
            lesson = knowledge.draft_lesson(text, kind=kind, everywhere=everywhere, agent=agent)
            _require_room(knowledge.queue(), len(self.held))
            suggestion = self.held[lesson.candidate.id] = Suggestion(
                lesson, knowledge.change(lesson.candidate)
            )
        return suggestion

    def decide(self, id: str, answer: Answer) -> str:
        """Returns what to tell the agent."""
        is_held = id in self.held
        suggestion = self.held.pop(id, None) or self._left.pop(id, None)
        if suggestion is None:
            raise KbError("That question has been answered already. Nothing was written.")
        candidate = suggestion.lesson.candidate
        with self._open() as knowledge:
            queue, obstacle = knowledge.queue(), ""
            if answer == "no":
                self._refused.append(suggestion.lesson.run.request)
                if not is_held:
                    decisions.reject(queue, id, "user_declined")
                return "The user declined. The lesson was not kept."
            if answer == "yes":
                self._refused.clear()

                def is_as_shown(change: Change) -> bool:
                    return change.edits == suggestion.change.edits

                try:
                    if is_held:
                        typed_lessons.accept(queue, suggestion.lesson, is_as_shown)
                    else:
                        decisions.accept(queue, id, is_as_shown)
                    return f"The user accepted it. It is now in {candidate.path}."
                except KbError as error:
                    obstacle = f"The user agreed, but it could not be committed: {error}\n"
            if is_held:
                with knowledge.repository.locked():
                    _require_room(queue, 0)
                    typed_lessons.leave_for_review(queue, suggestion.lesson)
                self._left[id] = suggestion
        return f"{obstacle}It waits as candidate {id}, and is not active until the user accepts it in `kb inbox`."


def _require_room(queue: Queue, held: int) -> None:
    """Counted in the queue itself, so that neither a second server nor a restart gets round it."""
    waiting = sum(
        each.agent.endswith(_VIA) for branch in queue.branches for each in branch.records("pending")
    )
    if waiting + held >= MOST_WAITING:
        raise Conflict(
            f"{MOST_WAITING} lessons from agents already wait for the user. Nothing was written. "
            "Suggest no more until the user has been through `kb inbox`."
        )
