"""The real host behind an alias in ~/.ssh/config."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from glob import glob
from pathlib import Path


def host_of(alias: str) -> str:
    """Read here, because `ssh -G` runs the commands of `Match exec`."""
    applies = True
    for key, values in _settings(Path.home() / ".ssh/config"):
        if key == "match" and values[0].lower() in ("host", "originalhost") and len(values) == 2:
            key, values = "host", values[1].split(",")
        if key == "host":
            fitting = [each for each in values if fnmatchcase(alias, each.lower().removeprefix("!"))]
            applies = bool(fitting) and not any(each.startswith("!") for each in fitting)
        elif key == "match":
            applies = False
        elif key == "hostname" and applies:
            return values[0].replace("%h", alias).lower()
    return alias


def _settings(file: Path, depth: int = 4) -> Iterator[tuple[str, list[str]]]:
    try:
        lines = file.read_text("utf-8-sig", errors="replace").splitlines() if file.is_file() else []
    except OSError:
        return
    for line in lines:
        words = re.findall(r'"([^"]*)"|([^\s="]+)', line.partition("#")[0])
        key, *values = [quoted or bare for quoted, bare in words] or [""]
        if key.lower() == "include" and depth:
            for pattern in values:
                for included in sorted(glob(str(Path.home() / ".ssh" / os.path.expanduser(pattern)))):
                    yield from _settings(Path(included), depth - 1)
        elif values:
            yield key.lower(), values
