"""Brings an imported note up to date with its source, and keeps what the person changed since."""

import os
from collections.abc import Iterator, Mapping

from kb.base.display import with_line_feeds
from kb.base.errors import Conflict, Invalid
from kb.base.git import git, git_list
from kb.notes import front_matter
from kb.notes.change import Edit
from kb.notes.edit_merges import merged
from kb.notes.note import Note, read_note
from kb.notes.note_changes import removals
from kb.notes.note_text import with_body, with_keys
from kb.sharing.importing.pieces import section_digest
from kb.store.git.commits import File
from kb.store.git.merges import merge_text
from kb.store.repository import Repository

SUBJECT = "Import"
"""The first word of an import's commit, by which later imports know it."""


def as_imported(repository: Repository, path: str) -> bytes | None:
    """The file as the last import would have left it without anyone's edits. None if that cannot be told."""
    unedited, previous = None, b""
    for is_import, content in _versions(repository, path):
        if is_import and previous in (b"", unedited):
            unedited = content
        elif is_import and unedited is not None:
            # That import merged an edit in, which is taken out again.
            unedited = _merge(path, previous, unedited, content)
        previous = content
    return unedited


def updated(repository: Repository, note: Note, text: str) -> str:
    """`text` is what a first import would write. Raises Conflict where the person changed the same lines."""
    present, new = note.text.encode(), text.encode()
    base = as_imported(repository, note.path)
    if section_digest(note.body) == note.source_digest or note.body == read_note(note.path, new).body:
        # Its text is the source's, whatever the history says.
        base = with_body((base or present).decode(), note.body).encode()
    result = _merge(note.path, base, present, new) if base else None
    if result is None:
        raise Conflict("you and its source changed the same lines")
    return result.decode()


def updated_beside(repository: Repository, skill: str, files: Mapping[str, File]) -> Iterator[Edit]:
    """A skill's other files. One that the person added stays."""
    folder = os.path.dirname(skill)
    new = {f"{folder}/{name}": file for name, file in files.items()}
    for path in sorted({*new, *git_list(repository.root, "ls-files", "-z", "--", folder)} - {skill}):
        present, file = repository.worktree.read(path), new.get(path)
        content = file.content if file else None
        if content == present or content == (base := as_imported(repository, path)):
            continue
        if present != base:
            content = _merge(path, base, present, content) if base and present and content else None
            if content is None:
                raise Conflict(f"you and its source both changed {os.path.relpath(path, folder)}")
        yield Edit(path, present, content, file.executable if file else None)


def removed(repository: Repository, note: Note) -> tuple[Edit, ...]:
    """Raises Conflict where the person has put work into it."""
    edits = removals(repository, note.path)
    if any(edit.before != as_imported(repository, edit.path) for edit in edits):
        raise Conflict("its source no longer has it in this form, but it was edited since")
    return edits


def _versions(repository: Repository, path: str) -> list[tuple[bool, bytes]]:
    """Since the file was made, oldest first, and whether an import wrote each."""
    options = ("--follow", "--raw", "--no-abbrev", "--no-show-signature", "--format=%x00%s")
    versions = []
    for commit in git(repository.root, "log", *options, "--", path).split("\0")[1:]:
        subject, _, changed = commit.partition("\n:")
        if not changed:
            continue
        _, _, _, blob, status = changed.split()[:5]
        if status != "D":
            # Undoing an import brings back an earlier one.
            is_import = subject.removeprefix("Revert").lstrip(' :"').startswith(f"{SUBJECT} ")
            versions.append((is_import, repository.objects.read(blob)))
        if status[0] in "AC":
            break
    return versions[::-1]


def _merge(path: str, base: bytes, present: bytes, new: bytes) -> bytes | None:
    """`present` with what changed from `base` to `new`. None where they overlap."""
    if present == base:
        return new
    if b"\0" in base + present + new:
        return None
    if not path.lower().endswith(".md"):
        result = merge_text(base, {"present": present, "new": new})
        return result.content if result.is_clean else None
    try:
        return _merge_markdown(path, base.decode(), present.decode(), new.decode())
    except (Invalid, UnicodeDecodeError):
        return None


def _merge_markdown(path: str, base: str, present: str, new: str) -> bytes | None:
    """Keys stand on neighbouring lines, which Git would call a conflict, so each is merged by itself."""
    old_body, own_body, new_body = (
        f"{with_line_feeds(front_matter.parse(text).body).strip()}\n".encode()
        for text in (base, present, new)
    )
    if new_body not in (old_body, own_body):
        body = merged(old_body, own_body, new_body)
        if not body.is_clean:
            return None
        present = with_body(present, body.content.decode())
    old, fresh = _written_keys(base), _written_keys(new)
    for key in {**old, **fresh}:
        document = front_matter.parse(present)
        if _written_keys(present).get(key) == old.get(key) != fresh.get(key) and document.header_end:
            entry = document.entries.get(key)
            start, end = (entry.start, entry.end) if entry else (document.header_end, document.header_end)
            lines = fresh.get(key, "").replace("\n", front_matter.newline_of(present))
            present = present[:start] + lines + present[end:]
    before, now, after = (read_note(path, text.encode()) for text in (base, present, new))
    if after.source_digest:
        # A skill has kb's keys together under `metadata`.
        limits = {"paths": after.paths} if before.paths == now.paths != after.paths else {}
        present = with_keys(now.kind, present, {"source_digest": after.source_digest, **limits})
    return present.encode()


def _written_keys(text: str) -> dict[str, str]:
    entries = front_matter.parse(text).entries
    return {key: with_line_feeds(text[entry.start : entry.end]) for key, entry in entries.items()}
