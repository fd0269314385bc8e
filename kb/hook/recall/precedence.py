"""The order of the notes at a session's start: pinned, then repeated and guarded, then the rest."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain, takewhile

from kb.base.place import Place
from kb.index.index import Index, Indexed, in_precedence, notes_named
from kb.store.local.repeats import repeats
from kb.store.local.state import state_for_naming

_BRIEFLY = 0.05


class Precedence:
    def __init__(self, indexes: Sequence[Index], place: Place) -> None:
        self._indexes, self._place = indexes, place
        with closing(state_for_naming(indexes[0].home.state_dir, _BRIEFLY)) as state:
            runs = repeats(state)
        most_often_first = sorted(runs, key=lambda path: (-len(runs[path]), path))
        self._repeated = dict.fromkeys(notes_named(indexes, place, most_often_first))

    def __iter__(self) -> Iterator[Indexed]:
        """Each note is read as it is asked for."""
        pinned = takewhile(lambda note: note.pinned, in_precedence(self._indexes, self._place))
        seen = set()
        for note in chain(pinned, self._repeated, in_precedence(self._indexes, self._place)):
            if note not in seen:
                seen.add(note)
                yield note

    def why_first(self, note: Indexed) -> str:
        """Empty for one of the rest."""
        if note.pinned:
            return "pinned"
        if note in self._repeated:
            return "repeated"
        return "guarded" if note.guards else ""
