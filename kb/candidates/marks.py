"""What the checks point out on a candidate: the wording of each mark, and whether it outlasts an edit."""

import re
from typing import NamedTuple

from kb.base.display import one_line
from kb.base.layout import GLOBAL
from kb.candidates.record import Candidate
from kb.notes.note import Note
from kb.text.comparison import content_words


class Mark(NamedTuple):
    """One kind of mark. A record holds only the sentence, so a change of wording must still read the old one."""

    opening: str
    ending: str

    def about(self, subject: str) -> str:
        return f"{self.opening}{subject}{self.ending}"

    def subject_of(self, sentence: str) -> str:
        """Empty for a sentence of another kind."""
        if sentence.startswith(self.opening) and sentence.endswith(self.ending):
            return sentence.removeprefix(self.opening).removesuffix(self.ending)
        return ""


ONLY_IN_OUTPUT = Mark("`", "` is only in a tool's output.")
NOT_IN_SESSION = Mark("`", "` is not in the session.")
REMOVES_MOST = Mark("It removes most of ", ".")
KEEPS_GUARD = Mark("It rewords a note that stops ", ". Check that the guard still fits.")
FROM_OTHER_PROJECTS = Mark("It came up in ", " too, so it is offered for everywhere.")


def removes_most(before: str, after: str) -> bool:
    words = content_words(before)
    return 2 * len(words & content_words(after)) < len(words)


def remaining(old: Candidate, new: Candidate, target: Note | None) -> tuple[str, ...]:
    """The marks of `old` that still hold after its edit to `new`, which writes over `target`."""

    def holds(mark: str) -> bool:
        if detail := ONLY_IN_OUTPUT.subject_of(mark) or NOT_IN_SESSION.subject_of(mark):
            return _mentions(new.note, detail) or not _mentions(old.note, detail)
        if REMOVES_MOST.subject_of(mark):
            return target is not None and removes_most(target.body, new.note.body)
        if KEEPS_GUARD.subject_of(mark):
            return bool(new.note.guards)
        if FROM_OTHER_PROJECTS.subject_of(mark):
            return new.note.scope == GLOBAL
        return True

    return tuple(filter(holds, old.marks))


def _mentions(note: Note, detail: str) -> bool:
    """30 is in 30s but not in 300, and `make lint` is not in `make linters`."""
    wanted = detail.removesuffix("…")
    edge = "[0-9]" if re.fullmatch("[0-9.:]+", wanted) else r"\w"
    ending = f"(?!{edge})" if wanted == detail else ""
    text = one_line(f"{note.description} {note.body} {' '.join(note.paths)}".replace("\\\n", " "))
    return re.search(f"(?<!{edge}){re.escape(wanted)}{ending}", text) is not None
