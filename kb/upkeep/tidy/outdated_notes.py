"""Proposes removing learned notes that are stale, expired or superseded."""

from collections.abc import Iterator
from functools import cache, partial

from kb.candidates import grounds
from kb.index.index import Indexed
from kb.index.links import Graph, name_key
from kb.upkeep.tidy.inventory import Inventory
from kb.upkeep.tidy.note_candidates import Draft, candidate_for


def removals(inventory: Inventory, notes: list[Indexed]) -> Iterator[Draft]:
    graph_at = cache(lambda scope: Graph(inventory.findings.indexes, inventory.place_of(scope)))
    for note in notes:
        withheld = inventory.withheld.get(note.path)
        if (
            not withheld
            or withheld.cause not in ("stale", "expired", "superseded")
            or note.origin != "learned"
        ):
            continue
        graph = graph_at(note.scope)
        # Without it, the note that it superseded would be given again.
        if any(graph.outgoing(note, "supersedes")) or inventory.was_refused(note, "delete"):
            continue
        why, cause = f"Agents do not get it: {withheld.reason}", {grounds.STALE_IN: grounds.ANYWHERE}
        if withheld.cause == "superseded":
            newer = next(graph.incoming(note, "supersedes"), None)
            # `supersedes` stays behind, and must not come to mean another note of that name.
            if newer is None or _has_namesake(inventory, note, newer):
                continue
            name = newer.path if newer.root == inventory.root else str(newer.root / newer.path)
            cause = {grounds.SUPERSEDED_BY: name}
        elif withheld.cause == "stale" and (checkout := inventory.place_of(note.scope).checkout):
            why, cause = f"{why} (in {checkout})", {grounds.STALE_IN: str(checkout)}
        yield partial(candidate_for, inventory, [note], "", f"{why}.", inventory.files_beside(note), cause)


def _has_namesake(inventory: Inventory, note: Indexed, newer: Indexed) -> bool:
    place, name = inventory.place_of(note.scope), name_key(note.path)
    named = (each for index in inventory.findings.indexes for each in index.named(name, place))
    return any(each not in (note, newer) for each in named)
