"""Brings a candidate's text up to date with the notes that it writes and removes."""

from kb.candidates.record import Candidate
from kb.notes import paths
from kb.notes.edit_merges import Overtaken, gained_lines, merged
from kb.notes.note import read_note
from kb.store.repository import Repository
from kb.text.words import words_of


def draft(repository: Repository, candidate: Candidate) -> bytes:
    """What to start editing from: the proposal, merged with whatever happened to its notes since."""
    present, text = repository.worktree.read(candidate.path), candidate.content.encode()
    if candidate.action == "delete":
        return present or b""
    if present is not None and candidate.path in candidate.moved:
        text = merged(_stored(repository, candidate.base), present, text, "candidate").content
    return _with_lines_of_sources(repository, candidate, text)


def rebased(repository: Repository, candidate: Candidate, text: bytes, version: str | None) -> bytes:
    """`text`, with what its notes gained since `version`. Without one, since the candidate was proposed."""
    if version == candidate.version or (version is None and not candidate.moved):
        return text
    path, present = candidate.path, repository.worktree.read(candidate.path)

    def overtaken(cause: str, both: bytes) -> Overtaken:
        return Overtaken(f"{cause} Nothing was written.", both, present, candidate.version)

    began = candidate.note_blob_at(version)
    if began != candidate.note_blob_at(candidate.version):
        if present is None:
            if version is not None:
                raise overtaken(f"{path} was removed after you began. Saving again brings it back.", text)
        else:
            before = _stored(repository, began)
            both, is_clean = merged(before, present, text)
            if is_clean:
                text = both
            elif version is not None or not _has_the_new_words(before, present, text):
                both = _with_lines_of_sources(repository, candidate, both)
                raise overtaken(f"{path} has changed in the same lines as your edit.", both)
    if candidate.action != "delete":
        return _with_lines_of_sources(repository, candidate, text)
    if version is not None and text == present:
        raise overtaken(f"{path} changed after you began. Save again to remove it as it is now.", text)
    return text


def still_removed(repository: Repository, candidate: Candidate) -> dict[str, str]:
    """The other files that go with it. A merge spares a note whose change it could not take in."""
    return {
        path: blob
        for path in candidate.removes
        if (blob := repository.worktree.blob(path))
        and (candidate.action == "delete" or _gained_by(repository, candidate, path) is not None)
    }


def _with_lines_of_sources(repository: Repository, candidate: Candidate, text: bytes) -> bytes:
    newline = b"\r\n" if b"\r\n" in text else b"\n"
    for path in candidate.removes:
        held = set(text.splitlines())
        gained = _gained_by(repository, candidate, path) or []
        if any(line.strip() and line not in held for line in gained):
            text = text.rstrip(b"\r\n") + newline * 2 + newline.join(gained).strip(b"\r\n") + newline
    return text


def _gained_by(repository: Repository, candidate: Candidate, path: str) -> list[bytes] | None:
    """The lines added to the body of a note that is merged away. None if it changed in another way."""
    if path not in candidate.moved:
        return []
    present = repository.worktree.read(path)
    if present is None or not paths.kind_of(path):
        return None
    old, new = (read_note(path, text) for text in (_stored(repository, candidate.removes[path]), present))
    in_file = gained_lines(old.text.encode().splitlines(), present.splitlines())
    in_body = gained_lines(old.body.encode().splitlines(), new.body.encode().splitlines())
    if new.errors or in_file is None or in_body is None:
        return None
    lines = [line for added in in_body.values() for line in added]
    written = {line.strip() for added in in_file.values() for line in added}
    return lines if written <= {b"", *(line.strip() for line in lines)} else None


def _has_the_new_words(before: bytes, present: bytes, text: bytes) -> bool:
    """Then a text that names no version was written from the present note."""
    old, new, typed = (set(words_of(each.decode(errors="replace"))) for each in (before, present, text))
    return bool(new - old) and new - old <= typed


def _stored(repository: Repository, blob: str) -> bytes:
    """Git lacks a version that was never committed. Every difference then counts as a conflict."""
    return repository.objects.read(blob) if blob and repository.objects.has(blob) else b""
