"""Finds the acceptances that a commit undid while the file stayed as accepted.

`store/git/racing_commits.py` mends those that a racing commit undid. These are the rest,
which only the person can judge.
"""

from collections.abc import Collection, Iterator

from kb.store.git import history
from kb.store.git.history import Commit, FileChange
from kb.store.repository import Repository

# A new file has no history, and Git would look through all of it to find that out.
_COMMITS_SEARCHED = 1000
_MOST_PATHS = 200


def undone_acceptances(repository: Repository, uncommitted: Collection[str]) -> Iterator[str]:
    """One sentence for each, with the way to restore it."""
    if not uncommitted:
        return
    tip, wanted = repository.main_tip(), set(uncommitted)
    recent = ("--ignore-missing", "--no-merges", tip, f"^{tip}~{_COMMITS_SEARCHED}", "--")
    changes: dict[str, list[tuple[Commit, FileChange]]] = {}
    for commit in history.commits(repository.root, *recent, *(wanted if len(wanted) <= _MOST_PATHS else ())):
        for file in commit.files:
            changes.setdefault(file.path, []).append((commit, file))
    for path in sorted(wanted & changes.keys()):
        if len(changes[path]) < 2:
            continue
        (last, undoing), (earlier, accepted) = changes[path][:2]
        if (
            (candidate := earlier.trailer("Candidate"))
            and not (last.trailer("Candidate") or last.trailer("Reverts"))
            and undoing.after == accepted.before
            and repository.worktree.holds(path, accepted.after)
        ):
            yield (
                f"Commit {last.id[:7]} undid the acceptance of {candidate}, and {path} is still as accepted. "
                "Restore it with `kb commit`."
            )
