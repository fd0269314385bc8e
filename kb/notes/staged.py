"""The knowledge repository's pre-commit hook: checks what is staged, which need not be what is on disk."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator

from kb.base.display import printable
from kb.notes import paths
from kb.notes.note import MAX_BYTES, Problem, errors_in

REFUSED = 3
_RECORD = r"(?:pending|possible|accepted|rejected)/[0-9a-f]{8}\.md"
_LINK, _SUBMODULE = "120000", "160000"


def problems_in_index() -> Iterator[Problem]:
    on_candidates = _git("branch", "--show-current").strip() == "candidates"
    fields = _git(
        "diff", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames", "--diff-filter=AMT"
    ).split("\0")
    with subprocess.Popen(
        ["git", "cat-file", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as blobs:
        for change, path in zip(fields[::2], fields[1::2], strict=False):
            _, mode, _, blob, _ = change.split()
            if re.fullmatch(_RECORD, path) and not on_candidates:
                cause = (
                    "it is a candidate's record, which quotes your conversations and belongs on `candidates`"
                )
                yield Problem(path, 1, f"{cause}. Unstage it.")
            elif mode == _LINK and paths.kind_of(path):
                yield Problem(path, 1, "it is a link, and kb does not follow links. Put the real file there.")
            elif mode not in (_LINK, _SUBMODULE):
                yield from errors_in(path, _head_of(blobs, blob))


def _git(*arguments: str) -> str:
    # Not kb.base.git, which drops GIT_INDEX_FILE: `git commit -a` stages into an index of its own.
    return os.fsdecode(subprocess.run(["git", *arguments], capture_output=True, check=True).stdout)


def _head_of(blobs: "subprocess.Popen[bytes]", blob: str) -> bytes:
    """One byte more than a note may have."""
    assert blobs.stdin and blobs.stdout
    blobs.stdin.write(f"{blob}\n".encode())
    blobs.stdin.flush()
    size = int(blobs.stdout.readline().split()[2])
    head = blobs.stdout.read(min(size, MAX_BYTES + 1))
    left = size - len(head) + len(b"\n")
    while left and (skipped := blobs.stdout.read(min(left, MAX_BYTES))):
        left -= len(skipped)
    return head


def main() -> int:
    problems = list(problems_in_index())
    for problem in problems:
        print(printable(str(problem)), file=sys.stderr)
    if problems:
        print("kb: nothing was committed. Mend the above and stage it again.", file=sys.stderr)
    return REFUSED if problems else 0


if __name__ == "__main__":
    sys.exit(main())
