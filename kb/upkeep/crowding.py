"""The pinned, repeated and guarded notes that an agent does not get in full at its start, for lack of room."""

from collections.abc import Sequence
from typing import NamedTuple

from kb.base.display import counted
from kb.base.layout import GLOBAL
from kb.base.place import Place
from kb.hook.recall.context import START_BYTES, crowded_out
from kb.index.index import Index, Indexed
from kb.notes.staleness import Catalog
from kb.store.projects.registry import Projects

_ADVICE = "Shorten, merge or unpin some of the notes that come first, or give them `paths`."


class Crowded(NamedTuple):
    note: Indexed
    why_first: str
    project: str

    @property
    def message(self) -> str:
        where = "" if self.project == GLOBAL else f" in {self.project}"
        return (
            f"it is {self.why_first}, but does not fit in the {START_BYTES:,} bytes that an agent{where} gets "
            f"at its start. {_ADVICE}"
        )


def crowded_notes(
    indexes: Sequence[Index], projects: Projects, here: Place | None, catalog: Catalog | None
) -> list[Crowded]:
    """Each once, for the first project in which it does not fit."""
    scopes = sorted({scope for index in indexes for scope in index.scopes()} - {GLOBAL})
    places = [here, Place(GLOBAL, (), None), *map(projects.named, scopes)]
    found: dict[Indexed, Crowded] = {}
    for place in dict.fromkeys(filter(None, places)):
        for note, why_first in crowded_out(indexes, place, catalog).items():
            found.setdefault(note, Crowded(note, why_first, place.project))
    return list(found.values())


def crowding_problems(crowded: Sequence[Crowded]) -> list[str]:
    """For `kb status`: one line, however many there are."""
    if not crowded:
        return []
    kinds = " or ".join(dict.fromkeys(each.why_first for each in crowded))
    return [
        f"An agent's start has no room for {counted(len(crowded), f'{kinds} note')}, such as "
        f"{crowded[0].note.path}. `kb check` lists them. {_ADVICE}"
    ]
