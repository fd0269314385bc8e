"""The marks that the checks left on a candidate last only as long as what they are about."""

import re

from kb.base.display import one_line
from kb.base.layout import GLOBAL
from kb.candidates.record import Candidate
from kb.notes.note import Note
from kb.text.comparison import content_words

REMOVES_MOST = "It removes most of"
"""How the mark on an update begins. One about a command, path or number has it in backticks."""
FOR_EVERYWHERE = "offered for everywhere."
"""How the mark on a lesson from several projects ends."""


def removes_most(before: str, after: str) -> bool:
    words = content_words(before)
    return 2 * len(words & content_words(after)) < len(words)


def remaining(old: Candidate, new: Candidate, target: Note | None) -> tuple[str, ...]:
    """The marks of `old` that still hold after its edit to `new`, which writes over `target`."""

    def holds(mark: str) -> bool:
        if about := re.match("`(.+)`", mark):
            return _mentions(new.note, about[1]) or not _mentions(old.note, about[1])
        if mark.startswith(REMOVES_MOST):
            return target is not None and removes_most(target.body, new.note.body)
        return new.note.scope == GLOBAL or not mark.endswith(FOR_EVERYWHERE)

    return tuple(filter(holds, old.marks))


def _mentions(note: Note, detail: str) -> bool:
    """30 is in 30s but not in 300, and `make lint` is not in `make linters`."""
    wanted = detail.removesuffix("…")
    edge = "[0-9]" if re.fullmatch("[0-9.:]+", wanted) else r"\w"
    ending = f"(?!{edge})" if wanted == detail else ""
    text = one_line(f"{note.description} {note.body}".replace("\\\n", " "))
    return re.search(f"(?<!{edge}){re.escape(wanted)}{ending}", text) is not None
