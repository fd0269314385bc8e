"""Which candidates wait. Git is asked only when the branch has moved."""

import os
from contextlib import suppress

from kb.base import git
from kb.base.layout import Home
from kb.hook import small_files


def pending_ids(home: Home) -> list[str]:
    version = []
    for name in ("refs/heads/candidates", "packed-refs"):
        with suppress(OSError):
            found = os.stat(home.common_dir / name)
            version += [found.st_ino, found.st_mtime_ns]
    if not version:
        return []
    file = home.state_dir / "waiting.json"
    known = small_files.load(file)
    if known.get("version") != version:
        listed = git.try_git(
            home.root, "ls-tree", "--name-only", "-z", "refs/heads/candidates:pending"
        ).stdout
        names = os.fsdecode(listed).split("\0")
        known = {"version": version, "ids": [name[:-3] for name in names if name.endswith(".md")]}
        with suppress(OSError):
            small_files.store(file, known)
    return list(known["ids"])
