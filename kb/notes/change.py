"""A change to notes, and its patch."""

import difflib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from io import BytesIO


@dataclass(frozen=True, slots=True)
class Edit:
    """One file, from `before` to `after`. None is no file."""

    path: str
    before: bytes | None
    after: bytes | None
    executable: bool | None = None
    """None keeps what the file has."""


@dataclass(frozen=True)
class Change:
    """What an approver is asked about. It becomes exactly one commit on main."""

    summary: str
    """The commit's subject."""
    edits: tuple[Edit, ...]
    author: str | None = None
    """`Name <email>`; None is the person."""
    trailers: tuple[tuple[str, str], ...] = ()
    by_hand: bool = False
    """The work tree already holds `after`, and `before` is what main holds."""
    team: str = ""
    """The team whose repository gets this lesson, if it is not the person's own."""

    @property
    def paths(self) -> list[str]:
        return [edit.path for edit in self.edits]

    @property
    def diff(self) -> str:
        """A patch that `git apply` takes."""
        return b"".join(line for edit in self.edits for line in _patch(edit)).decode(errors="replace")


Approver = Callable[[Change], bool]
"""Only the value True approves."""


def _patch(edit: Edit) -> Iterator[bytes]:
    if edit.before == edit.after:
        return
    old, new = (_quoted(f"{side}/{edit.path}") for side in "ab")
    yield b"diff --git %s %s\n" % (old, new)
    mode = b"100755" if edit.executable else b"100644"
    if edit.before is None:
        yield b"new file mode %s\n" % mode
        old = b"/dev/null"
    if edit.after is None:
        yield b"deleted file mode %s\n" % mode
        new = b"/dev/null"
    before, after = edit.before or b"", edit.after or b""
    if b"\0" in before or b"\0" in after:
        yield b"Binary files %s and %s differ\n" % (old, new)
        return
    lines = BytesIO(before).readlines(), BytesIO(after).readlines()
    for line in difflib.diff_bytes(difflib.unified_diff, *lines, old, new):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _quoted(path: str) -> bytes:
    name = path.encode(errors="replace")
    return b'"%s"' % name.replace(b'"', b'\\"') if b'"' in name else name
