"""Whether what a note or a candidate rests on still holds."""

import os
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path

from kb.base.clock import has_passed
from kb.base.dependency import Dependency
from kb.base.display import one_line, with_line_feeds

Catalog = Mapping[str, str]
"""Each resource and its present revision."""
MOST_BYTES_SEARCHED = 64 * 1024 * 1024
_CHUNK = 256 * 1024


def why_stale(
    depends_on: Iterable[Dependency], expires: str, checkout: Path | None, catalog: Catalog | None
) -> str | None:
    """Without a checkout or a catalog, nothing is known to have changed."""
    if expires and has_passed(expires):
        return f"it expired on {expires[:10]}"
    for dependency in depends_on:
        if dependency.path and checkout and (cause := _file_changed(dependency, checkout)):
            return f"{one_line(dependency.path, 200)} {cause}"
        if dependency.resource and catalog is not None:
            present = str(catalog.get(dependency.resource, dependency.revision))
            if present != dependency.revision:
                return one_line(f"{dependency.resource} is at revision {present}, not {dependency.revision}")
    return None


def _file_changed(dependency: Dependency, checkout: Path) -> str | None:
    top = os.path.realpath(checkout)
    try:
        file = os.path.realpath(os.path.join(top, dependency.path))
        if os.path.commonpath((top, file)) != top:
            return "leads outside the project"
        is_plain = stat.S_ISREG(os.stat(file).st_mode)
        # Opening a pipe or a device could block the agent for ever.
        if dependency.contains and not (is_plain and _may_have(file, dependency.contains)):
            if is_plain and not _is_utf8(file):
                return f"is not UTF-8, so kb cannot find {dependency.contains[:80]!r} in it"
            return f"no longer has {dependency.contains[:80]!r}"
    except PermissionError:
        return None
    except (OSError, ValueError):
        return "is gone" if os.path.isdir(top) else None
    return None


def _may_have(file: str, text: str) -> bool:
    """Line endings do not count. Of a file too large to search, nothing is known."""
    wanted, tail = with_line_feeds(text), ""
    with open(file, encoding="utf-8", errors="replace") as opened:
        for _ in range(MOST_BYTES_SEARCHED // _CHUNK):
            if not (chunk := opened.read(_CHUNK)):
                return False
            if wanted in (window := tail + chunk):
                return True
            tail = window[-len(wanted) :]
    return True


def _is_utf8(file: str) -> bool:
    with open(file, encoding="utf-8", errors="replace") as opened:
        return "\ufffd" not in opened.read(_CHUNK)
