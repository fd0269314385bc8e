"""What could be tidied in one repository, in the order in which it is proposed. Nothing here writes."""

from collections.abc import Iterable, Iterator, Sequence

from kb.base.layout import GLOBAL
from kb.base.place import Place
from kb.index.index import Indexed
from kb.upkeep.tidy.broken_links import mended_links
from kb.upkeep.tidy.contradictions import retractions
from kb.upkeep.tidy.duplicates import similar_pairs
from kb.upkeep.tidy.inventory import Inventory
from kb.upkeep.tidy.note_candidates import Draft
from kb.upkeep.tidy.outdated_notes import removals
from kb.upkeep.tidy.repeated_notes import merges_of_copies, merges_of_paraphrases
from kb.upkeep.tidy.verdicts import Verdicts


def drafts(inventory: Inventory, only: Place | None, verdicts: Verdicts) -> Iterator[Draft]:
    notes = inventory.open_notes(only)
    yield from removals(inventory, notes)
    yield from merges_of_copies(inventory, notes)
    current = _still_true(verdicts, inventory.comparable(notes))
    yield from merges_of_paraphrases(inventory, current.same)
    yield from retractions(inventory, current.contradictions)
    yield from mended_links(inventory, notes)


def similar_notes(inventory: Inventory, only: Place | None) -> Iterator[tuple[str, str]]:
    """Pairs of notes that share many words, among those that no draft so far has claimed."""
    for notes in inventory.by_scope(inventory.comparable(inventory.open_notes(only))):
        for note, other in similar_pairs(notes):
            if not inventory.were_kept_apart(note, other):
                yield note.path, other.path


def notes_for_a_model(inventory: Inventory, only: Place | None) -> Iterator[list[Indexed]]:
    """The notes that may be sent, by scope. A team's global notes may be about an ignored project."""
    comparable = inventory.comparable(inventory.open_notes(only))
    for notes in inventory.by_scope(note for note in comparable if note.kind != "skill"):
        scope = notes[0].scope
        if not inventory.is_ignored(scope) and (inventory.is_personal or scope != GLOBAL):
            yield notes


def _still_true(verdicts: Verdicts, notes: Iterable[Indexed]) -> Verdicts:
    """Those that are about `notes` as they are now. One may have changed while the model was reading it."""
    present = {(note.root, note.path, note.body): note for note in notes}

    def are_unchanged(group: Sequence[Indexed]) -> bool:
        return all((note.root, note.path, note.body) in present for note in group)

    same = filter(are_unchanged, verdicts.same)
    return Verdicts(
        same=[[present[note.root, note.path, note.body] for note in group] for group in same],
        contradictions=[found for found in verdicts.contradictions if are_unchanged(found.notes)],
    )
