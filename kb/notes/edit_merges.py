"""Joins an edit with what happened to its note while the edit was being made."""

from difflib import SequenceMatcher

from kb.base.errors import Conflict
from kb.store.git.merges import Merged, merge_text


class Overtaken(Conflict):
    """The note changed during an edit, and the person has to look before the edit is saved."""

    def __init__(self, message: str, text: bytes, present: bytes | None, version: str = "") -> None:
        super().__init__(message)
        self.text = text
        """What to go on from: both changes, between conflict markers where they overlap."""
        self.present = present
        """The note that `text` is based on."""
        self.version = version
        """For a candidate, the version to save `text` with."""


def merged(began: bytes, present: bytes, edit: bytes, label: str = "your edit") -> Merged:
    """`edit` was made from `began`, and the note now holds `present`."""
    if present == began:
        return Merged(edit, True)
    result = merge_text(began, {"now": present, label: edit})
    # Git sees a conflict in a line that was added next to an edited one, and most notes have one line.
    if not result.is_clean and began and (lines := _with_gained_lines(began, present, edit)):
        newline = b"\r\n" if b"\r\n" in present else b"\n"
        return Merged(newline.join(lines) + newline, True)
    return result


def gained_lines(before: list[bytes], after: list[bytes]) -> dict[int, list[bytes]] | None:
    """The added lines, by how many old ones come before them. None if a line was changed or removed too."""
    gained: dict[int, list[bytes]] = {}
    kept = 0
    for line in after:
        if kept < len(before) and line == before[kept]:
            kept += 1
        else:
            gained.setdefault(kept, []).append(line)
    return gained if kept == len(before) else None


def _with_gained_lines(began: bytes, present: bytes, edit: bytes) -> list[bytes] | None:
    old, lines = began.splitlines(), edit.splitlines()
    gained = gained_lines(old, present.splitlines())
    if gained is None:
        return None
    place = {0: 0}
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, lines).get_opcodes():
        for count in range(start + 1, end + 1):
            place[count] = new_start + count - start if tag == "equal" else new_end
    typed = set(lines) - set(old)
    for count, added in reversed(gained.items()):
        missing = [line for line in added if not (line.strip() and line in typed)]
        if any(line.strip() for line in missing):
            lines[place[count] : place[count]] = missing
    return lines
