"""What a merge chose where both sides had changed the same note. Without it, the loser could look newest."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from kb.base.git import try_git
from kb.store.git.history import Commit, FileChange
from kb.store.repository import Repository


def with_merge_choices(repository: Repository, commits: Iterable[Commit]) -> Iterator[Commit]:
    """A merge gets one change for each such file, from the version that lost. Other merges are left out."""
    for commit in commits:
        if len(commit.parents) < 2:
            yield commit
        elif choices := _choices(repository, commit):
            # Its message may repeat the trailers of the commits that it merged.
            yield replace(commit, files=choices, message=commit.subject)


def _choices(repository: Repository, merge: Commit) -> list[FileChange]:
    first, second = merge.parents[:2]
    contested = _changed(repository.root, second, first) & _changed(repository.root, first, second)
    if not contested:
        return []
    trees = [repository.objects.files_at(each) for each in (first, second, merge.id)]
    choices = []
    for path in sorted(contested):
        mine, theirs, result = (tree.get(path, (0, ""))[1] for tree in trees)
        if mine != theirs:
            choices.append(FileChange(path, theirs if result == mine else mine, result, False))
    return choices


def _changed(root: Path, other: str, side: str) -> set[str]:
    """The files that `side` changed since it parted from `other`. None where they share no history."""
    listed = try_git(root, "diff", "--name-only", "--no-renames", "-z", f"{other}...{side}", "--").stdout
    return set(listed.decode(errors="replace").split("\0")) - {""}
