"""Proposes mending the links to a note that was merged into another."""

from collections.abc import Iterator
from functools import partial

from kb.candidates.record import Candidate
from kb.index.index import Indexed
from kb.index.links import name_key
from kb.upkeep.tidy import AUTHOR
from kb.upkeep.tidy.inventory import Inventory
from kb.upkeep.tidy.merged_note import relinked
from kb.upkeep.tidy.note_candidates import Draft, candidate_for


def mended_links(inventory: Inventory, notes: list[Indexed]) -> Iterator[Draft]:
    """A candidate writes one file, so links to a note that was merged away are mended afterwards."""
    merges = inventory.branch.records("accepted", holding=f"\nagent: {AUTHOR}".encode())
    moved = {name_key(path): each.path for each in merges if each.content for path in each.removes}
    sources = inventory.index.linking_to(moved)
    for note in notes:
        if (
            note.id in sources
            and note.path not in inventory.busy
            and not inventory.was_refused(note, "update")
        ):
            targets = {
                written: target
                for written in inventory.graph.broken(note, "link")
                if (target := moved.get(name_key(written))) in inventory.blobs and target
            }
            if targets:
                yield partial(_relinking, inventory, note, targets)


def _relinking(inventory: Inventory, note: Indexed, targets: dict[str, str]) -> Candidate:
    why = f"It links to {', '.join(targets)}, which was merged into {', '.join(dict.fromkeys(targets.values()))}."
    return candidate_for(inventory, [note], relinked(inventory.load(note.path), targets), why, [], {})
