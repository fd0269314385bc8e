"""Proposes taking back the older of two statements that a model finds to contradict each other."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from kb.base.git import git
from kb.candidates import grounds
from kb.candidates.evidence import Evidence
from kb.candidates.record import Candidate
from kb.index.index import Indexed
from kb.upkeep.tidy.inventory import Inventory
from kb.upkeep.tidy.merged_note import without_sentence
from kb.upkeep.tidy.note_candidates import Draft, candidate_for
from kb.upkeep.tidy.verdicts import Contradiction


def retractions(inventory: Inventory, contradictions: Iterable[Contradiction]) -> Iterator[Draft]:
    for found in contradictions:
        # What holds for other files is an exception, or has nothing to do with it.
        if len({frozenset(note.paths) for note in found.notes}) > 1 or not inventory.are_free(found.notes):
            continue
        statements = zip(found.notes, found.quotes, strict=True)
        (older, quote), (newer, newer_quote) = sorted(
            statements, key=lambda each: _changed_at(inventory, each[0])
        )
        if not (inventory.was_refused(older, "delete") or inventory.was_refused(older, "update")):
            inventory.claim(found.notes)
            yield partial(_retraction, inventory, older, quote, newer, newer_quote)


def _retraction(
    inventory: Inventory, older: Indexed, quote: str, newer: Indexed, newer_quote: str
) -> Candidate:
    """Takes the sentence out of the older note, or removes the note if that is all it says."""
    why = f"A model finds that it contradicts {newer.path}, which is newer."
    cause = {grounds.CONTRADICTED_BY: f"{inventory.blobs[newer.path]} {newer.path}"}
    candidate = candidate_for(
        inventory, [older], without_sentence(inventory.load(older.path), quote), why, [], cause
    )
    evidence = Evidence(f"note:{older.path}", quote), Evidence(f"note:{newer.path}", newer_quote)
    return replace(candidate, evidence=evidence)


def _changed_at(inventory: Inventory, note: Indexed) -> int:
    """How many commits main had when the note last changed."""
    last = git(inventory.root, "rev-list", "-1", inventory.repository.main_tip(), "--", note.path)
    return int(git(inventory.root, "rev-list", "--count", last))
