"""Lessons in an agent's words. Only the person's answer makes one a note, and only so many may wait."""

import re
import time
from collections.abc import Iterable

from kb.base.errors import Conflict, KbError
from kb.base.guard import Guard
from kb.base.layout import Kind
from kb.base.place import Place
from kb.candidates import decisions
from kb.candidates.queue import Queue
from kb.notes.change import Approver
from kb.review import suggestions, typed_lessons
from kb.review.checks import proposed_keys
from kb.review.typed_lessons import Lesson
from kb.store.outbound import ignored_in
from kb.store.repository import Repository

MOST_WAITING = 10
_VIA = " (MCP)"


def hold_quoted(
    repository: Repository,
    place: Place,
    lesson: str,
    quote: str,
    kind: Kind,
    everywhere: bool,
    paths: Iterable[str],
    guards: Iterable[Guard],
) -> None:
    text = lesson.replace("\r\n", "\n").strip()
    limits = proposed_keys.usable_paths(paths), proposed_keys.usable_guards(guards)
    new = suggestions.Suggestion(text, quote.strip(), kind, everywhere, place.project, time.time(), *limits)
    suggestions.hold(repository, new)


def draft(
    queue: Queue,
    place: Place,
    text: str,
    agent: str,
    kind: Kind | None,
    everywhere: bool | None,
    unanswered: int,
) -> Lesson:
    if ignored_in(queue.repository).covers(place.project, str(place.checkout or "")):
        raise KbError(
            "This project is in `ignore_projects`, so kb takes no lesson from an agent here. "
            "Nothing was written. The person can add one with `kb learn`."
        )
    name = re.sub(r"[^\w.-]+", "-", agent)[:30].strip("-") or "agent"
    lesson = typed_lessons.prepare(queue, text, place, kind=kind, everywhere=everywhere, agent=name + _VIA)
    _require_room(queue, unanswered)
    return lesson


def leave_for_review(queue: Queue, lesson: Lesson) -> None:
    with queue.repository.locked():
        _require_room(queue, 0)
        typed_lessons.leave_for_review(queue, lesson)


def accept(queue: Queue, lesson: Lesson, is_queued: bool, approve: Approver | None) -> None:
    """The person answered in the client's own dialog, so the commit does not name an agent's shell."""
    if is_queued:
        decisions.accept(queue, lesson.candidate.id, approve)
    else:
        typed_lessons.accept(queue, lesson, approve)


def _require_room(queue: Queue, unanswered: int) -> None:
    """Counted in the queue itself, so that neither a second server nor a restart gets round it."""
    pending = [each for branch in queue.branches for each in branch.records("pending")]
    if sum(each.agent.endswith(_VIA) for each in pending) + unanswered >= MOST_WAITING:
        raise Conflict(
            f"{MOST_WAITING} lessons from agents already wait for the user. Nothing was written. "
            "Suggest no more until the user has been through `kb inbox`."
        )
