"""Which notes an agent is given at the start of a session and with a prompt, and how much of each.

This file decides order and room. `relevance` finds the notes that a prompt is about, `draft` holds what has been
added, and `phrases` has the wording and the layout.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from kb.base.display import counted
from kb.base.layout import GLOBAL
from kb.base.place import Place
from kb.hook.recall import phrases
from kb.hook.recall.draft import Context, Draft
from kb.hook.recall.phrases import size
from kb.hook.recall.relevance import Relevant, Topic, relevant
from kb.index.freshness import is_refresh_due
from kb.index.index import Index, Indexed, in_precedence
from kb.index.verdicts import Judge
from kb.notes.staleness import Catalog
from kb.text.words import folded

__all__ = ["Context", "Skill", "active_notes", "active_skills", "at_start", "for_prompt"]

START_BYTES, PROMPT_BYTES = 8000, 2000
MOST_RELEVANT = 5
_INDEX_BYTES, _INDEX_BYTES_AFTER_PROFILE = 2000, 400
"""Kept for the index of the rest, where not everything fits."""
_MOST_LINE_BYTES, _MOST_JUDGED = START_BYTES * 5 // 4, 2000
"""At the start, notes are looked at until their index alone would take this much, or this many have been."""
_MOST_LINKED, _LINKED_BYTES = 12, PROMPT_BYTES // 8


class Skill(NamedTuple):
    name: str
    scope: str
    folder: Path


def at_start(
    indexes: Sequence[Index], place: Place, catalog: Catalog | None = None, given: Collection[int] = ()
) -> Context:
    """The profile and the project's notes in full while they fit, then an index of the rest.

    A resumed session passes the marks it was `given`, and gets only what is new among these.
    """
    draft = Draft(Judge(indexes, place, catalog), indexes[0].home.root, START_BYTES)
    notes, unseen = _most_needed(indexes, place, draft)
    all_fit = not unseen and draft.has_room_for(notes)
    if not all_fit:
        draft.keep_room_for_more(f"About {unseen + len(notes):,} more notes")
    rest = _add_in_full(draft, notes, keep_room_for_index=not all_fit)
    unlisted = [note for note in rest if not draft.add_line(note)]
    draft.drop(given)
    return draft.finished(is_refresh_due(indexes, place), _left_out(len(unlisted), unseen))


def _most_needed(indexes: Sequence[Index], place: Place, draft: Draft) -> tuple[list[Indexed], int]:
    """More notes than could fit, in the order to give them; and how many others were not looked at."""
    notes: list[Indexed] = []
    line_bytes = 0
    for judged, note in enumerate(in_precedence(indexes, place)):
        if judged == _MOST_JUDGED or line_bytes > _MOST_LINE_BYTES:
            return notes, sum(index.count(place) for index in indexes) - judged
        if draft.admits(note):
            note.body = note.body[:START_BYTES]  # No more could fit, and long bodies would fill the memory.
            notes.append(note)
            line_bytes += size(draft.line(note))
    return notes, 0


def _add_in_full(draft: Draft, notes: list[Indexed], keep_room_for_index: bool) -> list[Indexed]:
    """Adds each note that fits, and returns the others."""
    rest = []
    index_bytes = size(phrases.INDEX_HEADING) + sum(size(draft.line(note)) for note in notes)
    for note in notes:
        index_of_others = index_bytes - size(draft.line(note))
        room = draft.room
        if keep_room_for_index:
            room -= min(
                index_of_others, _INDEX_BYTES_AFTER_PROFILE if note.kind == "profile" else _INDEX_BYTES
            )
        if draft.add_full(note, room):
            index_bytes = index_of_others
        else:
            rest.append(note)
    return rest


def _left_out(unlisted: int, unseen: int) -> str:
    """Some of the unseen notes may be withheld, so a count that includes them is rough."""
    if unseen:
        return f"About {counted(unlisted + unseen, 'more note')}"
    return counted(unlisted, "more note") if unlisted else ""


def for_prompt(
    indexes: Sequence[Index],
    place: Place,
    prompt: str,
    given: Collection[int] = (),
    catalog: Catalog | None = None,
) -> Context:
    """The few relevant notes, and those one link away, that are not among the marks in `given`."""
    judge, topic = Judge(indexes, place, catalog), Topic(prompt)
    draft = Draft(judge, indexes[0].home.root, PROMPT_BYTES, given)
    about = list(islice(_admitted(relevant(indexes, place, topic), draft), MOST_RELEVANT))
    wanted = [found for found in about if draft.lacks(found.note)]
    linked = _linked([found.note for found in about], draft)

    if not draft.has_room_for([*(found.note for found in wanted), *linked]):
        draft.keep_room_for_more()
    needs = [draft.full_size(found.note) for found in wanted]
    if linked:
        needs.append(min(sum(map(draft.full_size, linked)), _LINKED_BYTES))
    for number, found in enumerate(wanted):
        room = _share(draft.room, needs[number:])
        if found.note.kind == "skill":
            draft.add_skill(found.note)
        elif not (draft.add_full(found.note, room) or draft.add_part(found, topic, room)):
            draft.add_line(found.note)
    for note in linked:
        if not draft.add_full(note, draft.room):
            draft.add_line(note)
    return draft.finished(is_refresh_due(indexes, place))


def _admitted(candidates: Iterator[Relevant], draft: Draft) -> Iterator[Relevant]:
    """Where a note has been replaced, the prompt is about the one that took its place."""
    seen = set()
    for found in candidates:
        note = draft.judge.successor(found.note)
        if note not in seen and draft.admits(note):
            yield found if note == found.note else Relevant(note, 0, PROMPT_BYTES)
        seen.add(note)


def _linked(notes: Sequence[Indexed], draft: Draft) -> list[Indexed]:
    """The notes one link away, in either direction, that the agent does not have yet."""
    graph = draft.judge.graph
    near = chain.from_iterable(
        islice(side(note, "link"), _MOST_LINKED)
        for note in notes
        for side in (graph.outgoing, graph.incoming)
    )
    others = dict.fromkeys(map(draft.judge.successor, islice(near, 2 * _MOST_LINKED)))
    return [note for note in others if note not in notes and draft.lacks(note) and draft.admits(note)]


def _share(room: int, needs: Sequence[int]) -> int:
    """The bytes for the first of several notes: what the others leave, each having at most half of its share."""
    each = room // (len(needs) + 1)
    return room - sum(min(need, each) for need in needs[1:])


def active_notes(indexes: Sequence[Index], place: Place, catalog: Catalog | None = None) -> list[Indexed]:
    """Every note that applies and is not withheld, by repository and path."""
    judge = Judge(indexes, place, catalog)
    return [
        note for index in indexes for note in index.select(place, order="path") if not judge.verdict(note)
    ]


def active_skills(indexes: Sequence[Index], place: Place, catalog: Catalog | None = None) -> list[Skill]:
    """The skills that apply and are not withheld. Of two with one name, the project's wins, then the person's."""
    judge = Judge(indexes, place, catalog)
    skills = [
        Skill(
            note.name,
            GLOBAL if note.scope == GLOBAL and index.team_projects is None else place.project,
            (note.root / note.path).parent,
        )
        for index in indexes
        for note in index.skills(place)
        if judge.verdict(note) is None
    ]
    by_name: dict[str, Skill] = {}
    for skill in sorted(skills, key=lambda skill: skill.scope == GLOBAL):
        by_name.setdefault(folded(skill.name), skill)
    return list(by_name.values())
