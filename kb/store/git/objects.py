"""Blobs, trees and commits, through dulwich. Refs and the index are left to Git (see branches.py)."""

import re
import stat
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from dulwich.file import FileLocked
from dulwich.object_store import DiskObjectStore
from dulwich.objects import Blob, Commit, ObjectID, ShaFile, Tree

from kb.base.errors import KbError
from kb.store.git.leftovers import remove_half_written_objects

REGULAR, EXECUTABLE = 0o100644, 0o100755
Entry = tuple[int, str]
"""A file's mode and blob."""
_TREE_ENTRY = re.compile(rb"((?:(0?40000)|\d{1,7}) ([^\0]+)(?:\0.{20})?)", re.DOTALL)


class Objects:
    """Write only while holding the repository's lock."""

    def __init__(self, common_dir: Path) -> None:
        self._folder = common_dir / "objects"
        self._store = DiskObjectStore(str(self._folder), loose_compression_level=1)  # As Git.
        self._store.fsync_object_files = True

    def read(self, name: str) -> bytes:
        # `git gc` can move an object from a loose file into a pack between the two looks of one try.
        for _ in range(3):
            # dulwich would parse a loose tree only to turn it back into these bytes.
            with suppress(OSError, zlib.error):
                return zlib.decompress((self._folder / name[:2] / name[2:]).read_bytes()).partition(b"\0")[2]
            try:
                return self._store.get_raw(ObjectID(name.encode()))[1]
            except (KeyError, FileNotFoundError):
                self._store.close()
        raise KbError(f"Git object {name[:12]} is missing from {self._folder}. Run `git fsck` there.")

    def has(self, blob: str) -> bool:
        return ObjectID(blob.encode()) in self._store

    def tree_of(self, commit: str) -> str:
        return self.read(commit).removeprefix(b"tree ")[:40].decode()

    def files_in(self, commit: str, folder: str) -> dict[str, str]:
        """The name and blob of each file directly in a top-level folder."""
        held = self._entries(self.tree_of(commit)).get(f"{folder}/".encode())
        entries = self._entries(held[-20:].hex()) if held else {}
        return {
            name.decode(errors="replace"): entry[-20:].hex()
            for name, entry in entries.items()
            if entry.startswith(b"100")
        }

    def write_blob(self, content: bytes) -> str:
        return self._add(Blob.from_string(content))

    def write_tree(self, base: str | None, changes: Mapping[str, Entry | None]) -> str:
        """The tree `base` with files set or, for None, removed."""
        return self._add(self._changed(base, changes))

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

    def _changed(self, base: str | None, changes: Mapping[str, Entry | None]) -> "_RawTree":
        entries = self._entries(base) if base else {}
        nested: dict[bytes, dict[str, Entry | None]] = {}
        # Removals first, so that a file can give way to a folder of its name.
        for path, entry in sorted(changes.items(), key=lambda change: change[1] is not None):
            name, _, below = path.partition("/")
            if below:
                nested.setdefault(name.encode(), {})[below] = entry
            else:
                _put(entries, name.encode(), entry)
        for folder, inner in nested.items():
            held = entries.get(folder + b"/")
            subtree = self._changed(held[-20:].hex() if held else None, inner)
            if subtree.data or held:
                _put(entries, folder, (stat.S_IFDIR, self._add(subtree)) if subtree.data else None)
        tree = _RawTree()
        tree.data = b"".join([entries[key] for key in sorted(entries)])
        return tree

    def _entries(self, tree: str) -> dict[bytes, bytes]:
        """Each entry as Git stores it, under the key that Git sorts it by."""
        found = _TREE_ENTRY.findall(self.read(tree))
        return {name + b"/" if is_folder else name: whole for whole, is_folder, name in found}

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


class _RawTree(Blob):
    """A tree as bytes. dulwich's own takes a tenth of a second to write a folder of 10,000 notes."""

    type_name, type_num = Tree.type_name, Tree.type_num


def _put(entries: dict[bytes, bytes], name: bytes, entry: Entry | None) -> None:
    entries.pop(name, None)
    entries.pop(name + b"/", None)
    if entry:
        mode, target = entry
        entries[name + b"/" * stat.S_ISDIR(mode)] = b"%o %b\0%b" % (mode, name, bytes.fromhex(target))
