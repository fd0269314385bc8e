"""Which notes an agent is given at the start of a session and with a prompt, and how much of each.

This file decides order and room. `relevance` finds the notes that a prompt is about, `draft` holds what has been
added, and `phrases` has the wording and the layout.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import NamedTuple

from kb.base.display import counted
from kb.base.layout import GLOBAL
from kb.base.place import Place
from kb.hook.recall import phrases
from kb.hook.recall.draft import Context, Draft
from kb.hook.recall.instructions import Instructions
from kb.hook.recall.phrases import size
from kb.hook.recall.precedence import Precedence
from kb.hook.recall.relevance import Relevant, Topic, relevant
from kb.hook.recall.whereabouts import Whereabouts
from kb.index.freshness import is_refresh_due
from kb.index.index import Index, Indexed, notes_named
from kb.index.verdicts import Judge
from kb.notes.staleness import Catalog
from kb.text.words import folded

__all__ = [
    "Agent",
    "Context",
    "Skill",
    "active_notes",
    "active_skills",
    "at_start",
    "crowded_out",
    "for_prompt",
]

START_BYTES, PROMPT_BYTES = 8000, 2000
SPARE_BYTES = START_BYTES - PROMPT_BYTES
MOST_RELEVANT = 5
_INDEX_BYTES, _INDEX_BYTES_AFTER_PROFILE = 800, 400
"""Kept for the index of the rest, where not everything fits."""
_USUAL_LINE_BYTES = 100
_MOST_BYTES_JUDGED, _MOST_JUDGED = START_BYTES * 5 // 4, 2000
"""At the start, notes are looked at until their index alone would take this much, or this many have been."""
_MOST_COUNTED, _MOST_LIMITED = 2000, 200
_MOST_LINKED, _LINKED_BYTES = 12, PROMPT_BYTES // 8


class Skill(NamedTuple):
    name: str
    scope: str
    folder: Path


class Agent(NamedTuple):
    """What is known of the agent that the notes are for."""

    whereabouts: Whereabouts | None = None
    """None for one at the project's root."""
    instructions: Instructions | None = None
    """What its client tells it without kb."""
    owed: Collection[str] = ()
    """The paths of notes that it is to have, whatever it is asked."""


_ANY_AGENT = Agent()


def at_start(
    indexes: Sequence[Index],
    place: Place,
    catalog: Catalog | None = None,
    given: Collection[int] = (),
    agent: Agent = _ANY_AGENT,
) -> Context:
    """The notes in their order of precedence, in full while they fit, then an index of the rest.

    A resumed session passes the marks it was `given`, and gets only what is new among these.
    """
    draft = Draft(Judge(indexes, place, catalog), START_BYTES, (), agent.instructions)
    precedence, whereabouts = Precedence(indexes, place), agent.whereabouts or Whereabouts(place.checkout)
    notes, judged = _most_needed(precedence, whereabouts, draft)
    if places := _other_places(indexes, place, whereabouts, draft):
        draft.point_to_places(places)
    unseen = sum(index.count(place, judged + _MOST_COUNTED) for index in indexes) - judged if judged else 0
    if unseen or not draft.has_room_for(notes):
        draft.keep_room_for_more(_left_out(len(notes), unseen))
    # What comes first gives up no room for the index, and is listed before anything else is given.
    for note in filter(precedence.why_first, notes):
        if not draft.add_full(note, draft.room):
            draft.add_line(note)
    rest = _add_in_full(draft, [note for note in notes if not precedence.why_first(note)])
    for note in rest:
        draft.add_line(note)
    unlisted = sum(not draft.mentions(note) for note in notes)
    draft.drop(given)
    return draft.finished(is_refresh_due(indexes, place), _left_out(unlisted, unseen))


def _most_needed(precedence: Precedence, whereabouts: Whereabouts, draft: Draft) -> tuple[list[Indexed], int]:
    """More notes than could fit, in the order to give them; and how many were looked at, unless all were."""
    notes: list[Indexed] = []
    least_bytes = 0
    for judged, note in enumerate(precedence):
        if judged == _MOST_JUDGED or least_bytes > _MOST_BYTES_JUDGED:
            return notes, judged
        if _is_due_at_start(note, whereabouts) and draft.admits(note) and draft.lacks(note):
            note.body = note.body[:START_BYTES]  # No more could fit, and long bodies would fill the memory.
            notes.append(note)
            least_bytes += min(draft.full_size(note), _USUAL_LINE_BYTES)
    return notes, 0


def _is_due_at_start(note: Indexed, whereabouts: Whereabouts) -> bool:
    return note.pinned or not note.paths or whereabouts.is_within(note.paths)


def _other_places(
    indexes: Sequence[Index], place: Place, whereabouts: Whereabouts, draft: Draft
) -> list[str]:
    """The `paths` of the notes that the agent will need if it goes on to work there."""

    def is_ahead(paths: list[str]) -> bool:
        return not (whereabouts.is_within(paths) or whereabouts.is_elsewhere(paths))

    notes = islice((note for index in indexes for note in index.limited_to(place, is_ahead)), _MOST_LIMITED)
    return [
        glob
        for note in notes
        if not note.pinned and draft.admits(note) and draft.lacks(note)
        for glob in note.paths
    ]


def _add_in_full(draft: Draft, notes: list[Indexed]) -> list[Indexed]:
    """Adds each note that fits and leaves room to list the others, and returns those."""
    rest = []
    least = [min(draft.full_size(note), _USUAL_LINE_BYTES) for note in notes]
    others = 0 if draft.has_room_for(notes) else size(phrases.INDEX_HEADING) + sum(least)
    for note, own in zip(notes, least, strict=True):
        kept = min(
            max(others - own, 0), _INDEX_BYTES_AFTER_PROFILE if note.kind == "profile" else _INDEX_BYTES
        )
        # A short note takes no more room in full than in the index.
        if draft.add_full(note, max(draft.room - kept, own)):
            others -= own
        else:
            rest.append(note)
    return rest


def _left_out(unlisted: int, unseen: int) -> str:
    """Some of the unseen notes may be withheld, so a count that includes them is rough."""
    if unseen >= _MOST_COUNTED:
        return f"Over {_MOST_COUNTED:,} more notes"
    if unseen:
        return f"About {counted(unlisted + unseen, 'more note')}"
    return counted(unlisted, "more note") if unlisted else ""


def crowded_out(indexes: Sequence[Index], place: Place, catalog: Catalog | None) -> dict[Indexed, str]:
    """The notes that come first and still do not fit in full at the project's root, each with why it comes first."""
    precedence, judge, root = (
        Precedence(indexes, place),
        Judge(indexes, place, catalog),
        Whereabouts(place.checkout),
    )
    first = [note for note in takewhile(precedence.why_first, precedence) if note.kind != "skill"]
    given = set(at_start(indexes, place, catalog).notes) if first else set()
    return {
        note: precedence.why_first(note)
        for note in first
        if note not in given and _is_due_at_start(note, root) and not judge.verdict(note)
    }


def for_prompt(
    indexes: Sequence[Index],
    place: Place,
    prompt: str,
    given: Collection[int] = (),
    catalog: Catalog | None = None,
    agent: Agent = _ANY_AGENT,
    spare_bytes: int = SPARE_BYTES,
) -> Context:
    """What has become due, the few relevant notes, and those one link away, unless their marks are in `given`.

    What is due has `spare_bytes` besides, since it would have been in the opening.
    """
    judge, topic = Judge(indexes, place, catalog), Topic(prompt)
    whereabouts = agent.whereabouts or Whereabouts(place.checkout, prompt=prompt)
    draft = Draft(judge, PROMPT_BYTES + spare_bytes, given, agent.instructions)
    usual_room = draft.room - spare_bytes
    here = (note for index in indexes for note in index.limited_to(place, whereabouts.is_within))
    _add_due(draft, chain(notes_named(indexes, place, agent.owed), islice(here, _MOST_LIMITED)))
    draft.room = min(draft.room, usual_room)

    def may_hold(note: Indexed) -> bool:
        return not (note.paths and whereabouts.is_elsewhere(note.paths))

    admitted = _admitted(relevant(indexes, place, topic), draft)
    about = list(islice((found for found in admitted if may_hold(found.note)), MOST_RELEVANT))
    wanted = [found for found in about if draft.lacks(found.note)]
    linked = list(filter(may_hold, _linked([found.note for found in about], draft)))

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


def _add_due(draft: Draft, notes: Iterable[Indexed]) -> None:
    due = [note for note in dict.fromkeys(notes) if draft.lacks(note) and draft.admits(note)]
    if not draft.has_room_for(due):
        draft.keep_room_for_more()
    for note in due:
        if not draft.add_full(note, draft.room):
            draft.add_line(note)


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
        # A link leads to the edited text, so an edit that is not indexed yet is no cause to remove it.
        if not (verdict := judge.verdict(note)) or verdict.cause == "changed"
    ]
    by_name: dict[str, Skill] = {}
    for skill in sorted(skills, key=lambda skill: skill.scope == GLOBAL):
        by_name.setdefault(folded(skill.name), skill)
    return list(by_name.values())
