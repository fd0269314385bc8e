"""The lines that a call adds to files, which a guard with `contains` is tried on."""

import re
from collections.abc import Iterable

from kb.base.patches import FileChange

_HELD = 24_000
"""Far enough past what a run keeps that a secret at that cut is still recognised."""
_MOST_FILES = 50
# Any line of such a file may be a secret, whatever it looks like.
_OF_SECRETS = re.compile(
    r"(?i)(?:^|[/\\])(?:\.env|\.netrc|\.npmrc|\.pypirc|\.pgpass|id_[a-z]+\d*$)|secret|credential"
    r"|\.(?:env|pem|key|tfvars)$"
)


def added_by(changes: Iterable[FileChange]) -> dict[str, str]:
    """By path. Lines that an edit only carries over are left out."""
    added: dict[str, str] = {}
    for path, new, old in changes:
        if not new or len(added) >= _MOST_FILES or _OF_SECRETS.search(path):
            continue
        # A key's lines are known for a secret only by the heading above them.
        if old and "PRIVATE KEY" not in new:
            carried = set(old.split("\n"))
            new = "\n".join([line for line in new[:_HELD].split("\n") if line not in carried])
        if new:
            added[path] = (f"{added[path]}\n{new}" if path in added else new)[:_HELD]
    return added
