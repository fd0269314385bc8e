"""The lessons that an agent suggests. Only the person's answer makes one a note."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from kb import Change, KbError, KnowledgeBase, Lesson
from kb.base.display import printable
from kb.base.layout import Kind

Answer = Literal["yes", "no", "none"]
MOST_REFUSALS = 3
LONGEST_TEXT = 8000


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
        with self._open() as knowledge:
            lesson = knowledge.draft_lesson(
                text, agent=client, kind=kind, everywhere=everywhere, unanswered=len(self.held)
            )
            suggestion = Suggestion(lesson, knowledge.change(lesson.candidate))
        self.held[suggestion.id] = suggestion
        return suggestion

    def decide(self, id: str, answer: Answer) -> str:
        """Returns what to tell the agent."""
        is_held = id in self.held
        suggestion = self.held.pop(id, None) or self._left.pop(id, None)
        if suggestion is None:
            raise KbError("That question has been answered already. Nothing was written.")
        lesson, obstacle = suggestion.lesson, ""
        with self._open() as knowledge:
            if answer == "no":
                self._refused.append(lesson.run.request)
                if not is_held:
                    knowledge.decline_lesson(lesson)
                return "The user declined. The lesson was not kept."
            if answer == "yes":
                self._refused.clear()
                # The person agreed to the change that was shown, and to no other.
                knowledge.approve = lambda change: change.edits == suggestion.change.edits
                try:
                    knowledge.accept_lesson(lesson, is_queued=not is_held)
                    return f"The user accepted it. It is now in {lesson.candidate.path}."
                except KbError as error:
                    obstacle = f"The user agreed, but it could not be committed: {error}\n"
            if is_held:
                knowledge.queue_lesson(lesson)
                self._left[id] = suggestion
        return f"{obstacle}It waits as candidate {id}, and is not active until the user accepts it in `kb inbox`."
