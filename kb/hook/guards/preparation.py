"""Writes down the guards that hold in a folder, for `first_look`."""

import os
from collections.abc import Sequence
from contextlib import suppress

from kb.base.layout import GLOBAL
from kb.base.place import Place
from kb.hook import small_files
from kb.hook.guards.file_names import prepared_name
from kb.index import guard_files
from kb.index.index import Index


def prepare(indexes: Sequence[Index], place: Place, folder: str) -> None:
    """A note that is withheld is listed too, since it may come back unedited. `denials` asks about that."""
    if not (state := guard_files.follow(indexes)):
        return
    folder = os.path.abspath(folder)
    file = guard_files.guard_script(indexes[0].home).with_name(prepared_name(folder))
    basis = {"folder": folder, "root": root_of(place, folder), "names": list(place.names), "state": state}
    if basis.items() <= small_files.load(file).items():
        return
    guarded = (note for index in indexes for note in index.with_key("guards", place))
    notes = [(note.guards, note.paths, note.scope == GLOBAL) for note in guarded]
    with suppress(OSError):
        small_files.store(file, {**basis, "notes": notes})


def root_of(place: Place, folder: str) -> str:
    """Where globs start."""
    return str(place.checkout or folder)
