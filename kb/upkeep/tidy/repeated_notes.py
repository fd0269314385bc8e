"""Proposes one note in the place of several that say the same."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations

from kb.base.display import one_line
from kb.base.layout import GLOBAL
from kb.candidates.record import Candidate
from kb.index.index import Indexed
from kb.index.links import name_key
from kb.notes import front_matter, paths
from kb.notes.key_readers import ORIGINS
from kb.notes.note_text import KeyValue, with_keys
from kb.text.words import folded
from kb.upkeep.tidy.duplicates import joinable, text_of, wording
from kb.upkeep.tidy.inventory import Inventory
from kb.upkeep.tidy.merged_note import can_be_merged, merged
from kb.upkeep.tidy.note_candidates import Draft, candidate_for


def merges_of_copies(inventory: Inventory, notes: list[Indexed]) -> Iterator[Draft]:
    equal: dict[object, list[Indexed]] = defaultdict(list)
    for note in inventory.comparable(notes):
        equal[note.kind, folded(note.term), wording(text_of(note))].append(note)
    for same in (same for same in equal.values() if len(same) > 1):
        shared = joinable(
            [note for note in same if _may_hold_everywhere(inventory, note)], partial(_may_join, inventory)
        )
        for group in shared:
            names = [set(inventory.repository.projects.names(note.scope)) for note in group]
            if any(first.isdisjoint(second) for first, second in combinations(names, 2)):
                inventory.claim(group)
                yield partial(_for_everywhere, inventory, group)
        for some in inventory.by_scope(same):
            for group in joinable(some, partial(_may_join, inventory)):
                inventory.claim(group)
                yield partial(_merge, inventory, group)


def merges_of_paraphrases(inventory: Inventory, groups: Iterable[list[Indexed]]) -> Iterator[Draft]:
    """A model found that the first note of each group says all that the others say."""
    for group in groups:
        pairs = combinations(group, 2)
        if inventory.are_free(group) and all(
            folded(a.term) == folded(b.term) and _may_join(inventory, a, b) for a, b in pairs
        ):
            inventory.claim(group)
            yield partial(_merge, inventory, group, fullest=group[0])


def _merge(inventory: Inventory, group: list[Indexed], fullest: Indexed | None = None) -> Candidate:
    """The notes are equal, or a model found that `fullest` says all that the others say."""
    linking = {
        note: [each for each in inventory.graph.incoming(note, "link") if each not in group] for note in group
    }
    group = sorted(
        group,
        key=lambda note: (
            note.scope != GLOBAL,
            ORIGINS.index(note.origin),
            -len(linking[note]),
            note != fullest,
        ),
    )
    kept, *removed = (inventory.load(note.path) for note in group)
    sources = (each.path for note in group[1:] for each in linking[note] if each.root == inventory.root)
    gone = [note.path for note in removed]
    says = "A model finds that it says" if fullest else "It says"
    why = f"{says} the same as {', '.join(gone)}. One note takes their place."
    body = inventory.load(fullest.path).body if fullest else kept.body
    return candidate_for(inventory, group, merged(kept, removed, sources, body), why, gone, {})


def _for_everywhere(inventory: Inventory, group: list[Indexed]) -> Candidate:
    """One global note takes the place of the projects' copies. It cannot rest on a project's file."""
    merge = _merge(inventory, group)
    resources = tuple(each for each in merge.note.depends_on if each.resource)
    keys: dict[str, KeyValue] = {"depends_on": resources} if resources != merge.note.depends_on else {}
    if any(note.scope == GLOBAL for note in group):
        return replace(merge, content=with_keys(merge.kind, merge.content, keys))
    path = paths.free_path(
        merge.kind,
        GLOBAL,
        merge.note.name,
        lambda path: path in inventory.busy or paths.is_taken(inventory.root, path),
    )
    inventory.busy.add(path)
    projects = ", ".join(dict.fromkeys(note.scope for note in group))
    return replace(
        merge,
        action="create",
        path=path,
        base="",
        content=with_keys(merge.kind, merge.content, keys | {"scope": GLOBAL}),
        removes={note.path: inventory.blobs[note.path] for note in group},
        why=one_line(f"The same note is in {projects}. One for every project takes their place.", 600),
        project="",
    )


def _may_join(inventory: Inventory, a: Indexed, b: Indexed) -> bool:
    if inventory.were_kept_apart(a, b):
        return False
    first, second = inventory.load(a.path), inventory.load(b.path)
    names = {name_key(a.path), name_key(b.path)}
    take_turns = any(name_key(name) in names for name in (*first.supersedes, *second.supersedes))
    return (
        not (first.errors or second.errors or take_turns)
        and a.kind == b.kind
        and can_be_merged(first, second)
    )


def _may_hold_everywhere(inventory: Inventory, note: Indexed) -> bool:
    if not inventory.is_personal or note.kind == "skill" or inventory.is_ignored(note.scope):
        return False
    keys = front_matter.parse(inventory.load(note.path).text).entries
    # A scope that comes from the folder may name a subfolder of a project, and not a second project.
    return (note.scope == GLOBAL or "scope" in keys) and "paths" not in keys
