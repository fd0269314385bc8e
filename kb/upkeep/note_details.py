"""One note as it lies in its repository: whose it is, whether it is committed, and a skill's other files."""

import os
from dataclasses import dataclass
from pathlib import Path

from kb.base.errors import NotFound
from kb.base.git import git_list
from kb.notes import paths
from kb.notes.change import Edit
from kb.notes.files import load_note
from kb.notes.note import Note
from kb.notes.note_changes import committed_content
from kb.store.repository import Repository


@dataclass(frozen=True)
class NoteDetails:
    note: Note
    root: Path
    """The repository that holds it."""
    name: str
    """What commands and methods call it: its path, which for a team's note is absolute."""
    is_teams: bool
    version: str
    """Changes with the file."""
    uncommitted: Edit | None
    """From what main holds to the file, where they differ."""
    files: list[str]
    """A skill's other files, from its folder."""


def details(repository: Repository, path: str, name: str) -> NoteDetails:
    worktree, edit = repository.worktree, None
    if worktree.uncommitted([path]):
        edit = Edit(path, committed_content(repository, path), worktree.read(path))
    return NoteDetails(
        note=load_note(repository.root, path),
        root=repository.root,
        name=name,
        is_teams=repository.is_teams,
        version=worktree.blob(path),
        uncommitted=edit,
        files=other_files(repository, path),
    )


def other_files(repository: Repository, path: str) -> list[str]:
    if paths.kind_of(path) != "skill":
        return []
    folder = f"{os.path.dirname(path)}/"
    listed = git_list(
        repository.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", folder
    )
    present = {file for file in listed if file != path and os.path.lexists(repository.root / file)}
    return sorted(file.removeprefix(folder) for file in present)


def other_file(repository: Repository, path: str, file: str) -> bytes:
    if file not in other_files(repository, path):
        raise NotFound(f"{path} has no file {file!r} beside it. `kb show` lists a skill's files.")
    return repository.worktree.read(f"{os.path.dirname(path)}/{file}") or b""
