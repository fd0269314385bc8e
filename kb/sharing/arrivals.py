"""What a pull brings: which notes change, and which guards are new."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

from kb.base.display import one_line
from kb.base.git import git_list
from kb.hook import pulled_notice, small_files
from kb.notes import paths
from kb.notes.note import Note, read_note
from kb.sharing.remote import Remote
from kb.store.repository import Repository


@dataclass
class Arrivals:
    remote: str
    notes: dict[str, str] = field(default_factory=dict)
    """Each changed file, and what to call it."""
    guards: dict[str, list[str]] = field(default_factory=dict)
    """The new ones of each note."""


def arrivals(remote: Remote, old: str, new: str) -> Arrivals:
    repository, found = remote.repository, Arrivals(remote.address)
    listed = git_list(repository.root, "diff-tree", "-r", "-z", "--no-renames", old, new)
    for facts, path in zip(listed[::2], listed[1::2], strict=True):
        if paths.kind_of(path):
            before, after = (_note(repository, path, blob) for blob in facts.split()[2:4])
            title = one_line(after.description, 70).rstrip(".") if after else f"{path} was removed"
            found.notes[path] = title or path
            found.guards[path] = [guard for guard in _guards(after) if guard not in _guards(before)]
        elif path.startswith("skills/") and path.count("/") > 1:
            name = path.split("/")[1]
            found.notes.setdefault(f"skills/{name}/SKILL.md", f"files of the skill {name}")
    return found


@contextmanager
def announced(remote: Remote, tip: str, found: Arrivals) -> Iterator[None]:
    """Around the move of main. It is written first, so that no crash lets a guard arrive untold."""
    if remote.reported_to is None or not found.notes:
        yield
        return
    file = remote.reported_to.state_dir / pulled_notice.FOLDER / f"{tip}.json"
    small_files.store(file, asdict(found))
    try:
        yield
    finally:
        if remote.repository.main_tip() != tip:
            file.unlink(missing_ok=True)


def _note(repository: Repository, path: str, blob: str) -> Note | None:
    return read_note(path, repository.objects.read(blob)) if repository.objects.has(blob) else None


def _guards(note: Note | None) -> list[str]:
    """With how each is enforced, since a reminder that becomes a block is news too."""
    if note is None:
        return []
    return [f"{guard.description} ({note.enforce})" for guard in note.guards]
