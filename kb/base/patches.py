"""Reads the patches with which Codex, and agents built like it, change files."""

from collections import namedtuple

FileChange = namedtuple("FileChange", "path added removed", defaults=("", ""))
"""A file that a call writes, edits or deletes, with the text that goes in and the text that comes out.

A folder's path ends in `/`. `removed` is None where the call replaces whatever the file holds.
"""

_FILE_HEADINGS = ("*** Add File:", "*** Update File:", "*** Delete File:")
_MOVE = "*** Move to:"


def changes_in(patch: str) -> list[FileChange]:
    """One for each file, and two for a file that moves. Text that is no patch has none."""
    sections: list[tuple[list[str], list[str], list[str]]] = []
    is_open = False
    for line in patch.split("\n"):
        line = line.removesuffix("\r")
        # In a file's hunks, a line that starts with a space is one that stays.
        heading = line if is_open else line.lstrip()
        if heading.startswith(_FILE_HEADINGS):
            sections.append(([heading.partition(":")[2].strip()], [], []))
            is_open = True
        elif heading.startswith("*** End Patch"):
            is_open = False
        elif is_open:
            paths, added, removed = sections[-1]
            if line.startswith(_MOVE):
                paths[1:] = [line.removeprefix(_MOVE).strip()]
            elif line.startswith(("+", "-")):
                (added if line[0] == "+" else removed).append(line[1:])
    changes = []
    for (*earlier, path), added, removed in sections:
        changes += [*map(FileChange, earlier), FileChange(path, "\n".join(added), "\n".join(removed))]
    return [change for change in changes if change.path]
