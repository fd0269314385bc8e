"""The files that an agent has lately worked on, picked from its log without parsing it. A wrong pick only brings a
note early."""

import os
import re

_MOST_BYTES = 2 * 1024 * 1024
# A call's arguments may be JSON, JSON in a string, a script or a patch.
_ARGUMENT = rb'(?:(?:[pP]ath|workdir|command|cmd)\\{0,3}"?: ?\\{0,3}"|\*\*\* (?:Add|Update|Delete) File: )([^"\\\n]{1,1000})'


def touched_in(log: str, start: int, end: int) -> list[str]:
    """The paths and command lines of the calls between these bytes of the log, oldest first."""
    try:
        with open(log, "rb") as file:
            file.seek(max(start, end - _MOST_BYTES, 0))
            added = file.read(max(end - file.tell(), 0))
    except (OSError, ValueError):
        return []
    return [found.decode(errors="replace") for found in re.findall(_ARGUMENT, added)]


def size_of(log: str) -> int:
    try:
        return os.stat(log).st_size
    except (OSError, ValueError):
        return 0
