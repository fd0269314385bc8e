"""The checked-out files, as an editor and an agent see them."""

import os
from collections.abc import Collection
from pathlib import Path

from kb.base import git
from kb.base.errors import Conflict, Invalid
from kb.base.files import read_whole
from kb.base.layout import Home

_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
MOST_MEGABYTES = 20
"""Of one file that kb shows in a diff and commits, such as a skill's data."""
_MOST_PATH_ARGUMENTS = 200


def blob_id(content: bytes) -> str:
    from hashlib import sha1  # Here, because it is slow to load and a search opens a work tree too.

    return sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


class WorkTree:
    def __init__(self, home: Home) -> None:
        self.home = home

    def branch(self) -> str | None:
        head = os.fsdecode((self.home.git_dir / "HEAD").read_bytes()).strip()
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else None

    def file(self, path: str) -> Path:
        """Refuses a path that passes through a link, which could lead anywhere."""
        file = str(self.home.root)  # Plain strings: listing a long queue comes here for each candidate.
        for part in path.split("/"):
            if os.path.isfile(file):
                raise Invalid(
                    f"{path} cannot be written: {file} is a file, not a folder. Choose another path."
                )
            file += f"/{part}"
            if os.path.islink(file):
                raise Invalid(f"{file} is a link, and kb does not follow links. Put the real file there.")
        return self.home.root / path

    def read(self, path: str) -> bytes | None:
        file = self.file(path)
        if file.exists() and not file.is_file():
            raise Invalid(f"{file} is not a plain file. Choose another path.")
        return read_whole(file, MOST_MEGABYTES) if file.exists() else None

    def blob(self, path: str) -> str:
        """The blob that Git would store for the file as it is now, or "" where there is none."""
        return git.git(self.home.root, "hash-object", "--", path) if self.file(path).is_file() else ""

    def holds(self, path: str, blob: str) -> bool:
        content = self.read(path)
        if content is None or not blob:
            return content is None and not blob
        return blob in (blob_id(content), blob_id(content.replace(b"\r\n", b"\n"))) or blob == self.blob(path)

    def uncommitted(self, paths: Collection[str], ignored: bool = False) -> list[str]:
        """The files at or below `paths` that are staged, edited, deleted or new."""
        if not paths:
            return []
        few = len(paths) <= _MOST_PATH_ARGUMENTS
        options = ["--porcelain", "-z", "--no-renames", "--untracked-files=all"]
        if ignored:
            options.append("--ignored")
        found = {
            entry[3:]
            for entry in git.git_list(self.home.root, "status", *options, "--", *(paths if few else ()))
        }
        return sorted(found if few else found.intersection(paths))

    def require_committed(self, paths: Collection[str]) -> None:
        if edited := self.uncommitted(paths, ignored=True):
            raise Conflict(
                f"{self.home.root / edited[0]} has an uncommitted edit. Nothing was written. "
                "Keep the edit with `kb commit`, or undo it with Git, and try again."
            )

    def require_idle(self) -> None:
        for marker, operation in _UNFINISHED.items():
            if (self.home.git_dir / marker).exists():
                raise Conflict(
                    f"A {operation} is in progress in {self.home.root}. Nothing was written. "
                    f"Finish it with `git {operation} --continue` or `git {operation} --abort`, and try again."
                )
