"""What a candidate conflicts with or is similar to, as that reads now."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from kb.base.display import with_line_feeds
from kb.base.errors import KbError
from kb.base.files import read_whole
from kb.base.layout import GLOBAL
from kb.base.secrets import redact
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate
from kb.clients import instruction_rules
from kb.notes import paths
from kb.notes.files import load_note

_INSTRUCTION = re.compile(r"(?P<file>.+) line (?P<number>[1-9]\d{0,6})")


class Comparison(NamedTuple):
    conflicts: bool
    """Otherwise it is only similar."""
    what: Literal["note", "candidate", "instruction"]
    name: str
    """As commands take it or, for a line of an instruction file, `FILE line N`."""
    text: str
    """Empty where it is gone."""


def compared(queue: Queue, candidate: Candidate) -> list[Comparison]:
    """The conflicts come first."""
    named = dict.fromkeys([*candidate.conflicts, *candidate.similar])
    return [_looked_up(queue, candidate, name, name in candidate.conflicts) for name in named]


def _looked_up(queue: Queue, candidate: Candidate, name: str, conflicts: bool) -> Comparison:
    if line := _INSTRUCTION.fullmatch(name):
        return Comparison(
            conflicts, "instruction", *_rule_in(queue, candidate, name, line["file"], int(line["number"]))
        )
    if paths.kind_of(name):
        return Comparison(conflicts, "note", *_note_at(queue, candidate, name))
    if not name.isalnum():
        return Comparison(conflicts, "instruction", name, "")
    with suppress(KbError):
        return Comparison(conflicts, "candidate", name, queue.get(name).note.body)
    return Comparison(conflicts, "candidate", name, "")


def _rule_in(queue: Queue, candidate: Candidate, name: str, file: str, number: int) -> tuple[str, str]:
    """Where the rule that the review cited stands now, and its text."""
    cited = (each for each in candidate.conflicts if _INSTRUCTION.fullmatch(each))
    wanted = dict(zip(cited, candidate.conflict_digests, strict=False)).get(name)
    for at, rule in sorted(_rules_of(queue, candidate, file), key=lambda each: abs(each[0] - number)):
        if instruction_rules.digest(rule) == wanted or (wanted is None and at == number):
            return f"{file} line {at}", rule
    return name, ""


def _rules_of(queue: Queue, candidate: Candidate, name: str) -> list[tuple[int, str]]:
    """kb keeps no copy of an instruction file, so it is read where it lies."""
    checkout = queue.repository.projects.named(candidate.project or GLOBAL).checkout
    file = Path(os.path.expanduser(name))
    if checkout:
        file = checkout / file
    if file.is_absolute() and file.is_file():
        with suppress(OSError, KbError):
            text = with_line_feeds(read_whole(file, 1).decode("utf-8-sig", "replace"))
            return instruction_rules.rules_in(text)
    return []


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
