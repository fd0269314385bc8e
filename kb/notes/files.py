"""Reads notes from the work tree."""

import os
import stat
from pathlib import Path

from kb.notes import paths
from kb.notes.note import MAX_BYTES, Note, Problem, read_note, secrets_in
from kb.notes.scan import files_below

_NOT_PLAIN = "it is not a plain file with a UTF-8 name. Rename or remove it"


def load_note(root: Path, path: str) -> Note:
    """Never raises: a file that cannot be read is a note with a problem."""
    file = f"{root}/{path}"  # Not a Path, which would cost a tenth of a first index.
    try:
        found = os.lstat(file)
        if stat.S_ISLNK(found.st_mode):
            cause = "it is a link, and kb does not follow links. Put the real file or folder there"
        elif not stat.S_ISREG(found.st_mode):
            cause = _NOT_PLAIN
        else:
            note = read_note(path, _head_of(file, found.st_size))
            if note.kind == "skill":
                note.problems += _problems_beside(root, Path(file))
            return note
    except (FileNotFoundError, NotADirectoryError, ValueError):
        cause = _NOT_PLAIN
    except OSError as error:
        cause = f"it cannot be read ({error.strerror}). Check its permissions"
    return Note(
        path, paths.kind_of(path) or "memory", Path(path).stem, problems=[Problem(path, 1, f"{cause}.")]
    )


def _head_of(file: str, size: int) -> bytes:
    with open(file, "rb", buffering=0) as opened:
        return opened.readall() if size <= MAX_BYTES else opened.read(MAX_BYTES + 1)


def _problems_beside(root: Path, skill: Path) -> list[Problem]:
    """Agents get a skill's whole folder, so a secret in any of its files withholds it."""
    problems = []
    for entry in files_below(str(skill.parent)):
        file = Path(entry.path)
        path = file.relative_to(root).as_posix()
        if entry.is_symlink() and not Path(os.path.realpath(file)).is_relative_to(skill.parent.resolve()):
            problems.append(
                Problem(path, 1, "it is a link that leaves the skill's folder. Put the real file there.")
            )
        elif (
            file != skill
            and entry.is_file(follow_symlinks=False)
            and b"\0" not in (content := _head_of(entry.path, entry.stat().st_size))
        ):
            problems += secrets_in(path, content.decode(errors="replace"))
    return problems
