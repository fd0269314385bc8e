"""What a candidate conflicts with or is similar to, as that reads now."""

import re
from contextlib import suppress
from typing import Literal, NamedTuple

from kb.base.errors import KbError
from kb.base.secrets import redact
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate
from kb.notes import paths
from kb.notes.files import load_note

_INSTRUCTION = re.compile(r"(?P<place>.+?:\d+):? (?P<text>.*)", re.DOTALL)


class Comparison(NamedTuple):
    conflicts: bool
    """Otherwise it is only similar."""
    what: Literal["note", "candidate", "instruction"]
    name: str
    """As commands take it or, for a line of an instruction file, `FILE:LINE`."""
    text: str
    """Empty where it is gone."""


def compared(queue: Queue, candidate: Candidate) -> list[Comparison]:
    """The conflicts come first."""
    named = dict.fromkeys([*candidate.conflicts, *candidate.similar])
    return [_looked_up(queue, candidate, name, name in candidate.conflicts) for name in named]


def _looked_up(queue: Queue, candidate: Candidate, name: str, conflicts: bool) -> Comparison:
    if line := _INSTRUCTION.fullmatch(name):
        return Comparison(conflicts, "instruction", line["place"], redact(line["text"]))
    if paths.kind_of(name):
        return Comparison(conflicts, "note", *_note_at(queue, candidate, name))
    if not name.isalnum():
        return Comparison(conflicts, "instruction", name, "")
    with suppress(KbError):
        return Comparison(conflicts, "candidate", name, queue.get(name).note.body)
    return Comparison(conflicts, "candidate", name, "")


def _note_at(queue: Queue, candidate: Candidate, path: str) -> tuple[str, str]:
    """As in the review: one's own note, or else that of the project's team."""
    own = queue.repository
    for repository in (own, own.keeper_of([candidate.project]), queue.branch_of(candidate).repository):
        with suppress(KbError):
            paths.require_inside(path)
            if repository.worktree.file(path).is_file():
                note = load_note(repository.root, path)
                return paths.name_in(own.root, repository.root, path), redact(note.body or note.description)
    return path, ""
