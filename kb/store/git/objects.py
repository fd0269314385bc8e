"""Blobs, trees and commits, through dulwich. Refs and the index are left to Git (see branches.py)."""

import os
import stat
import time
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from dulwich.file import FileLocked
from dulwich.object_store import DiskObjectStore, iter_tree_contents
from dulwich.objects import Blob, Commit, ObjectID, ShaFile, Tree

from kb.base.errors import KbError
from kb.store.git.leftovers import remove_half_written_objects

REGULAR, EXECUTABLE = 0o100644, 0o100755
Entry = tuple[int, str]
"""A file's mode and blob."""
_Object = TypeVar("_Object", bound=ShaFile)


class Objects:
    """Write only while holding the repository's lock."""

    def __init__(self, common_dir: Path) -> None:
        self._folder = common_dir / "objects"
        self._store = DiskObjectStore(str(self._folder), loose_compression_level=1)  # As Git.
        self._store.fsync_object_files = True
        self._last_listed: dict[str, tuple[str, Mapping[str, str]]] = {}
        """By folder: the commit, and its files. One command asks for the same ones several times."""

    def read(self, blob: str) -> bytes:
        return self._get(blob, ShaFile).as_raw_string()

    def has(self, blob: str) -> bool:
        return ObjectID(blob.encode()) in self._store

    def tree_of(self, commit: str) -> str:
        tree: bytes = self._get(commit, Commit).tree
        return tree.decode()

    def files_in(self, commit: str, folder: str) -> Mapping[str, str]:
        """The name and blob of each file directly in a top-level folder."""
        listed_at, files = self._last_listed.get(folder, ("", {}))
        if listed_at != commit:
            tree = self._subtree(self._get(self.tree_of(commit), Tree), folder.encode())
            files = {
                name.decode(errors="replace"): blob.decode()
                for name, mode, blob in tree.iteritems()
                if stat.S_ISREG(mode)
            }
            self._last_listed[folder] = (commit, files)
        return files

    def files_at(self, commit: str) -> dict[str, Entry]:
        """Every file of a commit, or of a tree, by its path."""
        found = self._get(commit, ShaFile)
        tree = found.tree if isinstance(found, Commit) else found.id
        return {
            os.fsdecode(path): (mode, blob.decode())
            for path, mode, blob in iter_tree_contents(self._store, tree)
        }

    def write_blob(self, content: bytes) -> str:
        return self._add(Blob.from_string(content))

    def write_tree(self, base: str | None, changes: Mapping[str, Entry | None]) -> str:
        """The tree `base` with files set or, for None, removed."""
        tree = self._get(base, Tree) if base else Tree()
        self._apply(tree, changes)
        return self._add(tree)

    def write_commit(self, tree: str, parent: str, author: str, committer: str, message: str) -> str:
        commit = Commit()
        commit.tree, commit.parents = ObjectID(tree.encode()), [ObjectID(parent.encode())]
        commit.author, commit.committer = author.encode(errors="replace"), committer.encode(errors="replace")
        commit.author_time = commit.commit_time = int(time.time())
        commit.author_timezone = commit.commit_timezone = time.localtime().tm_gmtoff
        commit.message = message.encode() + b"\n"
        return self._add(commit)

    def close(self) -> None:
        self._store.close()

    def _get(self, name: str, kind: type[_Object]) -> _Object:
        # `git gc` can move an object from a loose file into a pack between the two looks of one try.
        for _ in range(3):
            try:
                found = self._store[ObjectID(name.encode())]
            except (KeyError, FileNotFoundError):
                self._store.close()
            else:
                assert isinstance(found, kind)
                return found
        raise KbError(f"Git object {name[:12]} is missing from {self._folder}. Run `git fsck` there.")

    def _subtree(self, tree: Tree, name: bytes) -> Tree:
        """Empty where `tree` has no such folder."""
        if name in tree and stat.S_ISDIR(tree[name][0]):
            return self._get(tree[name][1].decode(), Tree)
        return Tree()

    def _apply(self, tree: Tree, changes: Mapping[str, Entry | None]) -> None:
        """Unlike dulwich's `commit_tree_changes`, this can swap a file and a folder, and reads each tree once."""
        nested: dict[bytes, dict[str, Entry | None]] = {}
        for path, entry in changes.items():
            first, _, below = path.partition("/")
            name = os.fsencode(first)
            if below:
                nested.setdefault(name, {})[below] = entry
            elif entry:
                tree[name] = (entry[0], ObjectID(entry[1].encode()))
            elif name in tree:
                del tree[name]
        for name, inner in nested.items():
            subtree = self._subtree(tree, name)
            was_folder = len(subtree) > 0
            self._apply(subtree, inner)
            if len(subtree) > 0:
                tree[name] = (stat.S_IFDIR, ObjectID(self._add(subtree).encode()))
            elif was_folder:
                del tree[name]

    def _add(self, item: ShaFile) -> str:
        for tries_left in reversed(range(5)):
            try:
                self._store.add_object(item)
                break
            except FileLocked as locked:
                # Git never locks an object and we hold kb's lock, so a kb that failed left this.
                Path(str(locked.lockfilename)).unlink(missing_ok=True)
                if not tries_left:
                    raise
            except FileNotFoundError:
                # `git gc` removed the empty folder that the object was about to go in.
                if not tries_left:
                    raise
            except OSError:
                # On a full disk dulwich leaves its draft.
                remove_half_written_objects(Path(self._store.path).parent)
                raise
        return item.id.decode()
