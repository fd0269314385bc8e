"""Works out what a purge takes. A candidate goes only if it says the same; sharing words is not enough."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from kb.base.display import counted, one_line
from kb.base.errors import Invalid
from kb.candidates.branch import CandidatesBranch, Stored
from kb.candidates.evidence import Evidence
from kb.candidates.queue import Queue
from kb.candidates.record import LIST_FIELDS, Candidate
from kb.notes.files import load_note
from kb.notes.note import Note, read_note
from kb.notes.scan import scan
from kb.runs.scrubber import REMOVED
from kb.store.repository import Repository
from kb.text.comparison import are_similar, content_words, says
from kb.text.sentences import sentences

_SHORTEST = 12


class Texts:
    """Finds the texts whatever their case, spacing, punctuation and escaping."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.plain = sorted({text.strip() for text in texts if _letters(text)}, key=len, reverse=True)
        spellings = (spelling for text in self.plain for spelling in (text, json.dumps(text)))
        self._needles = set(map(_letters, spellings))

    def occur_in(self, text: str | bytes) -> bool:
        letters = _letters(text.decode(errors="ignore") if isinstance(text, bytes) else text)
        return any(needle in letters for needle in self._needles)

    def are_said_by(self, content: bytes) -> bool:
        """Whether a note's file has one of them whole, and not as a part of a longer sentence."""
        if not self.occur_in(content):
            return False
        body = read_note("memories/note.md", content).body
        return any(says(body, text) for text in self.plain)

    def include(self, part: str) -> bool:
        return any(_letters(part) in needle for needle in self._needles)


@dataclass
class PurgePlan:
    records: dict[CandidatesBranch, dict[Stored, Candidate]]
    named: list[Candidate]
    texts: Texts
    purged: dict[str, Candidate] = field(default_factory=dict)
    """The named ones, and those that say the same."""
    trimmed: dict[str, Candidate] = field(default_factory=dict)
    """Other lessons whose quotes had the text, as they will be."""
    spared: dict[str, Candidate] = field(default_factory=dict)
    """Those that have the words in a longer sentence, or whose note is still there. They stay whole."""
    notes: list[tuple[Repository, Note]] = field(default_factory=list)
    """Other notes that have the words."""

    @property
    def runs(self) -> set[str]:
        return {run for record in self.named for run in record.runs}

    @property
    def survivors(self) -> list[Candidate]:
        every = (record for held in self.records.values() for record in held.values())
        return [self.trimmed.get(record.id, record) for record in every if record.id not in self.purged]

    def lines(self) -> list[str]:
        """All that will go, for the person to read before they agree."""
        return [
            *(f"candidate {_named(each)}" for each in self.purged.values() if each.content or each.path),
            *(f"these words in the quotes of {_named(each)}" for each in self.trimmed.values()),
            *(
                [f"{counted(len(self.runs), 'cited run')}, apart from what other candidates quote"]
                if self.runs
                else []
            ),
            "these words in other runs, now and later",
        ]


def plan_purge(
    queue: Queue, ids: Collection[str] = (), path: str = "", blob: str = "", root: str = ""
) -> PurgePlan:
    """For candidates by id, or for everything that led to the note that was `blob` at `path` in `root`."""

    def is_that_note(repository: Path | None, name: str) -> bool:
        # A team's note and one's own at the same path are two notes.
        return bool(path) and name == path and root in ("", str(repository))

    records = {
        branch: {stored: _read(branch, stored) for stored in branch.listing()} for branch in queue.branches
    }
    every = [record for held in records.values() for record in held.values()]
    named = [record for record in every if record.id in ids or is_that_note(record.repository, record.path)]
    texts = Texts([*(text for record in named for text in _telling(record)), *_note_texts(queue, path, blob)])
    plan = PurgePlan(records, named, texts, purged={record.id: record for record in named})
    notes = (
        (each, load_note(each.root, name))
        for each in queue.repository.with_teams()
        for name in scan(each.root)
    )
    plan.notes = [
        (each, note)
        for each, note in notes
        if not is_that_note(each.root, note.path) and texts.occur_in(note.text)
    ]
    for record in every:
        if record.id in plan.purged:
            continue
        if texts.occur_in(f"{record.content} {record.lesson} {record.offered}"):
            goes = _says_any(record, texts) and not _is_live(record, plan)
            (plan.purged if goes else plan.spared)[record.id] = record
        elif (trimmed := _trimmed(record, texts)) != record:
            plan.trimmed[record.id] = trimmed
    return plan


def _says_any(record: Candidate, texts: Texts) -> bool:
    own = (record.lesson, record.note.body) if record.path else (record.content,)
    return any(says(text, purged) for text in own for purged in texts.plain)


def _is_live(record: Candidate, plan: PurgePlan) -> bool:
    """An accepted lesson is live while its note is there, under any name."""
    if record.status != "accepted" or record.repository is None:
        return False
    return (record.repository / record.path).exists() or any(
        each.root == record.repository and says(note.body, record.statement) for each, note in plan.notes
    )


def _trimmed(record: Candidate, texts: Texts) -> Candidate:
    def is_kept(sentence: str) -> bool:
        is_own = are_similar(content_words(sentence), content_words(record.statement))
        return not texts.occur_in(sentence) and (is_own or not texts.include(sentence))

    def trimmed(item: Evidence) -> Evidence:
        kept = " ".join(filter(is_kept, sentences(item.quote)))
        return Evidence(item.run, kept if kept and not texts.occur_in(kept) else REMOVED)

    lists: dict[str, Any] = {
        name: tuple(item for item in getattr(record, name) if not texts.occur_in(item))
        for name in LIST_FIELDS
    }
    return replace(
        record,
        evidence=tuple(trimmed(item) if texts.occur_in(item.quote) else item for item in record.evidence),
        why="" if texts.occur_in(record.why) else record.why,
        **lists,
    )


def _named(record: Candidate) -> str:
    return f"{record.id}: {one_line(record.title, 100)}"


def _read(branch: CandidatesBranch, stored: Stored) -> Candidate:
    try:
        return branch.read(stored)
    except Invalid:
        content = branch.repository.objects.read(stored.blob).decode(errors="replace")
        return Candidate(stored.id, "memory", "create", "", content=content, lesson=content)


def _telling(record: Candidate) -> Iterator[str]:
    """A short quote, such as `make test`, is found everywhere and tells nothing."""
    if record.content:
        yield record.statement
    parts = [item.quote for item in record.evidence]
    if record.action == "create" and record.path:
        parts += [record.note.body, record.note.description]
    yield from (part for part in parts if len(_letters(part).encode()) >= _SHORTEST)


def _note_texts(queue: Queue, path: str, blob: str) -> list[str]:
    stores = (branch.repository.objects for branch in queue.branches)
    content = next((objects.read(blob) for objects in stores if blob and objects.has(blob)), None)
    if content is None:
        return []
    note = read_note(path, content)
    lines = [line for line in note.body.splitlines() if len(_letters(line).encode()) >= 2 * _SHORTEST]
    return [note.body or note.text, *lines]


def _letters(text: str) -> str:
    return re.sub(r"\\[nrt]|[\W_]", "", text).lower()
