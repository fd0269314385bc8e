"""The guards and paths that a reviewer asks for. One that cannot be used is left out, and the lesson stays."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile

from kb.base import globs
from kb.base.guard import Guard
from kb.base.secrets import REDACTED
from kb.notes.key_readers import checked_glob, guard_from

MOST_GUARDS, MOST_PATHS = 5, 10


def usable_guards(asked: Iterable[Guard]) -> tuple[Guard, ...]:
    """One that was copied from a call with its secret taken out could match no real call."""
    found = []
    for guard in asked:
        with suppress(ValueError):
            if not any(REDACTED in value for value in guard):
                found.append(guard_from(guard.as_dict()))
    return tuple(dict.fromkeys(found))[:MOST_GUARDS]


def usable_paths(asked: Iterable[str]) -> tuple[str, ...]:
    """A glob for the whole project is no limit."""
    found = []
    for glob in (each for text in asked for each in globs.split(text)):
        with suppress(ValueError):
            found.append(checked_glob(glob))
    limits = [glob for glob in dict.fromkeys(found) if glob]
    return () if any(not glob.strip("*/.") for glob in limits) else tuple(limits)[:MOST_PATHS]


def named_by(glob: str) -> str:
    """The folder or file that a glob spells out before its first wildcard."""
    parts = glob.lstrip("!/").removeprefix("./").split("/")
    return "/".join(takewhile(lambda part: part and not re.search(r"[*?\[{]", part), parts))
