"""What a hook picks from the latest part of a session's log, which it has no time to parse."""

import os
import re

_MOST_BYTES, _MOST_SEARCHED = 8 * 1024 * 1024, 2 * 1024 * 1024
# A call's arguments may be JSON, JSON in a string, a script or a patch.
_ARGUMENT = (
    rb'(?:(?:[pP]ath|workdir|command|cmd)\\{0,3}"?: ?\\{0,3}"|\*\*\* (?:Add|Update|Delete) File: )'
    rb'([^"\\\n]{1,1000})'
)


def size_of(log: str) -> int:
    try:
        return os.stat(log).st_size
    except (OSError, ValueError):
        return 0


def between(log: str, start: int, end: int, most: int = _MOST_BYTES) -> bytes:
    """The last `most` of these bytes."""
    start = max(start, end - most)
    if start >= end:
        return b""
    try:
        with open(log, "rb") as file:
            file.seek(start)
            return file.read(end - start)
    except (OSError, ValueError):
        return b""


def touched_in(log: str, start: int, end: int) -> list[str]:
    """The paths and command lines of the calls there, oldest first. A wrong pick only brings a note early."""
    found = re.findall(_ARGUMENT, between(log, start, end, _MOST_SEARCHED))
    return [each.decode(errors="replace") for each in found]
