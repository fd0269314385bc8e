"""Puts back on main what a racing `git commit` took off it.

`git commit` reads the index before it locks it, so one that starts as kb finishes commits the index as it was
before. Such a commit follows kb's directly, and the files stay as kb wrote them, which a change of mind does not.
"""

from collections.abc import Sequence
from itertools import takewhile

from kb.base.errors import Conflict, KbError
from kb.base.git import try_git
from kb.store.git import commits, history
from kb.store.git.history import Commit
from kb.store.repository import Repository

_MOVES_SEARCHED = 1000
_MOST_OVERTAKEN = 20


def restore_undone(repository: Repository, new: Sequence[Commit]) -> bool:
    """Looks among the `new` commits of main, and says whether it made a commit. Hold the lock."""
    suspects = {commit.id for commit in new if not (commit.trailer("Candidate") or commit.trailer("Reverts"))}
    if not suspects or repository.worktree.branch() != repository.main:
        return False
    asked = ("log", "-g", f"-{_MOVES_SEARCHED}", "--no-show-signature", "--format=%H %gs")
    listed = try_git(repository.root, *asked, f"refs/heads/{repository.main}", "--").stdout
    moves = [line.partition(" ")[::2] for line in listed.decode(errors="replace").split("\n") if line]
    restored = False
    for at, (commit, reason) in enumerate(moves):
        if commit in suspects and reason.startswith("commit:"):
            before = moves[at + 1 : at + 1 + _MOST_OVERTAKEN]
            by_kb = len(list(takewhile(lambda move: move[1] in ("kb", "kb sync"), before)))
            earlier = [name for name, _ in moves[at + 2 : at + 2 + by_kb]]
            restored |= bool(earlier) and _restore(repository, commit, earlier)
    return restored


def _restore(repository: Repository, name: str, earlier: list[str]) -> bool:
    """`earlier` are the commits whose index it may have read."""
    root, objects, tip = repository.root, repository.objects, repository.main_tip()
    commit = history.one_commit(root, name)
    edited = set(repository.worktree.uncommitted([file.path for file in commit.files] if commit else []))
    if commit is None or not edited:
        return False
    now, wanted, *stale = (objects.files_at(each) for each in (tip, commit.parents[0], *earlier))
    changes = {
        file.path: wanted.get(file.path)
        for file in commit.files
        if file.path in edited
        and now.get(file.path, (0, ""))[1] == file.after
        and any(files.get(file.path) == now.get(file.path) for files in stale)
        and repository.worktree.holds(file.path, file.before)
    }
    if not changes:
        return False
    text = commits.message(f"Restore what {name[:7]} undid by accident", [("Restores", commit.parents[0])])
    try:
        new = commits.commit_tree(repository, objects.write_tree(objects.tree_of(tip), changes), [tip], text)
    except KbError as error:
        raise Conflict(str(error)) from None  # A locked signing key must not stop a command that only reads.
    repository.branches.advance(repository.main, tip, new, "kb", by_hand=True)
    return True
