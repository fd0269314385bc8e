"""Finds the notes in the work tree, and tells whether they changed, without reading them."""

import os
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path
from stat import S_ISDIR, S_ISLNK

from kb.base.layout import KINDS

_MARKDOWN = (".md", ".MD", ".Md", ".mD")
_signed = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size", "st_ino")


def scan(root: Path) -> dict[str, int]:
    """The signature of each note. Links are listed, so that they can be reported, and never followed."""
    return scan_with_folders(root)[0]


def scan_with_folders(root: Path) -> tuple[dict[str, int], list[str]]:
    """Also every folder in which a new file could be a note."""
    found: dict[str, int] = {}
    folders = []
    for folder in KINDS:
        if (root / folder).is_symlink():
            found[folder] = 0
        else:
            folders.append(folder)
    for folder in folders:  # It grows as subfolders are found.
        try:
            # Through a descriptor, so that the system does not walk the whole path again for each file.
            opened = os.open(f"{root}/{folder}", os.O_RDONLY | os.O_DIRECTORY)
        except OSError:
            continue
        try:
            folders += _scan_folder(root, folder, opened, found)
        finally:
            os.close(opened)
    if not "".join(found).isascii():
        found = {_storable(path): each for path, each in found.items()}
    return found, folders


def _scan_folder(root: Path, folder: str, opened: int, found: dict[str, int]) -> list[str]:
    """Adds the folder's notes to `found`, and returns its subfolders. This loop is most of a refresh's time."""
    names, in_skills, subfolders = os.listdir(opened), folder.startswith("skills"), []
    if in_skills and "/" in folder and (skill := [name for name in names if name.lower() == "skill.md"]):
        found[f"{folder}/{min(skill)}"] = signature(root, f"{folder}/{min(skill)}")
        return []
    for name in names:
        if name[0] == ".":
            continue
        try:
            file = os.lstat(name, dir_fd=opened)
        except OSError:
            continue
        if S_ISDIR(file.st_mode):
            subfolders.append(f"{folder}/{name}")
        elif (not in_skills and name.endswith(_MARKDOWN)) or S_ISLNK(file.st_mode):
            found[f"{folder}/{name}"] = hash(_signed(file))
    return subfolders


def signature(root: Path, path: str) -> int:
    """Changes whenever the note is saved; a skill's covers its whole folder."""
    folder, _, name = path.rpartition("/")
    if path.startswith("skills/") and name.lower() == "skill.md":
        return hash(tuple(sorted(map(_signature_of, files_below(f"{root}/{folder}")))))
    return _signature_of(f"{root}/{path}")


def files_below(folder: str) -> Iterator[os.DirEntry[str]]:
    for entry in _entries(folder):
        if not entry.is_dir(follow_symlinks=False):
            yield entry
        elif entry.name not in (".git", "__pycache__", "node_modules", ".venv"):
            yield from files_below(entry.path)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _signature_of(file: os.DirEntry[str] | str) -> int:
    try:
        found = os.lstat(file)
    except OSError:
        return 0
    return hash(_signed(found))


def _storable(path: str) -> str:
    return path.encode(errors="replace").decode()
