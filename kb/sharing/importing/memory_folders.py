"""Which folder one of Claude Code's memory folders is about."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from kb.notes.note import MAX_BYTES


def folder_remembered_in(memory: Path) -> str | None:
    """The logs beside it say so. Once they have expired, its name must fit exactly one folder on this machine."""
    for log in sorted(memory.parent.glob("*.jsonl")):
        with suppress(OSError), log.open("rb") as lines:
            for line in islice(iter(partial(lines.readline, MAX_BYTES), b""), 50):
                with suppress(ValueError, AttributeError, RecursionError):
                    if isinstance(folder := json.loads(line).get("cwd"), str):
                        return folder
    fitting = {os.path.realpath(each) for each in _folders_spelled(memory.parent.name, Path(memory.anchor))}
    return fitting.pop() if len(fitting) == 1 else None


def _folders_spelled(rest: str, above: Path) -> Iterator[Path]:
    """Claude Code writes a dash for every character of a path that is no letter or digit."""
    if not rest:
        yield above
        return
    with suppress(OSError):
        for name in os.listdir(above):
            spelled = re.sub("[^A-Za-z0-9]", "-", f"/{name}")
            if f"{rest}-".startswith(f"{spelled}-") and os.path.isdir(above / name):
                yield from _folders_spelled(rest.removeprefix(spelled), above / name)
