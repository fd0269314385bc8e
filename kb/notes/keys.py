"""The keys of a note's front matter. Hooks load this, so it needs only the standard library.

A line in `Keys` is all that a new key takes. It is then read and validated, written (under `metadata` in a skill),
offered for a misspelling, stored in the index, and an attribute of both `Note` and `Indexed`.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from kb.base.dependency import Dependency
from kb.base.guard import Guard
from kb.base.layout import GLOBAL
from kb.notes import key_readers as read

if TYPE_CHECKING:
    from kb.notes.yaml_entries import Entry

T = TypeVar("T")
SKILL_KEYS = ("name", "description")
"""At the top of a skill's front matter. Other tools allow kb's own keys only as strings under `metadata`."""


class Key(Generic[T]):
    def __init__(
        self,
        reader: Callable[[Entry], T | None],
        default: T,
        item: Callable[..., object] | None = None,
        indexed: bool = False,
    ) -> None:
        """`item` is the NamedTuple in a list of mappings. `indexed` makes `Index.with_key` fast."""
        self.reader, self.default, self.item, self.indexed = reader, default, item, indexed

    def __get__(self, note: object, owner: object = None) -> T:
        """Reached only where the note has no value of its own."""
        return self.default


class Keys:
    description = Key(read.sentence, "")
    scope = Key(read.project, GLOBAL)
    origin = Key(read.origin, "owner")
    term = Key(read.text, "", indexed=True)
    source = Key(read.text, "")
    """The file that it was imported from, then `#` and the heading."""
    source_digest = Key(read.text, "")
    """Of the file or section that it was imported from."""
    included_by = Key(read.text, "")
    """The imported file whose `@` lines led to its source, where nothing else did."""
    private = Key[bool | None](read.flag, None)
    """Whether it stays out of exports. None where the note does not say."""
    pinned = Key(read.flag, False, indexed=True)
    """Given at every start, before all others."""
    paths = Key[tuple[str, ...]](read.path_globs, (), indexed=True)
    """Where in a project it holds: see `kb.base.globs.covers`. Empty for everywhere."""
    guards = Key[tuple[Guard, ...]](read.guards, (), item=Guard, indexed=True)
    """The calls that break the lesson."""
    enforce = Key(read.enforcement, "remind")
    """`remind` stops a matching call once a session, and `block` every time."""
    keywords = Key[tuple[str, ...]](read.words, ())
    supersedes = Key[tuple[str, ...]](read.words, ())
    links = Key[tuple[str, ...]](read.words, ())
    """From the front matter and the body."""
    expires = Key(read.last_moment, "", indexed=True)
    depends_on = Key[tuple[Dependency, ...]](read.dependencies, (), item=Dependency, indexed=True)


KEYS: dict[str, Key[Any]] = {name: key for name, key in vars(Keys).items() if isinstance(key, Key)}


def keys_as_json(note: Keys) -> str:
    """The keys that the note has a value for."""
    return json.dumps({name: value for name, value in vars(note).items() if name in KEYS})


def set_keys_from_json(note: Keys, stored: str) -> None:
    for name, value in json.loads(stored).items():
        if isinstance(value, list):
            item = KEYS[name].item
            value = tuple(item(*fields) for fields in value) if item else tuple(value)
        setattr(note, name, value)
