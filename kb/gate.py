"""The one way in which kb changes a note: validate, show the diff, ask once, lock, check, write."""

import os
from collections.abc import Callable
from contextlib import suppress

from kb.base.errors import Conflict, Invalid, NotApproved
from kb.index.refresh import index_written
from kb.notes import paths
from kb.notes.change import Approver, Change, Edit
from kb.notes.note import errors_in
from kb.store.git import commits
from kb.store.git.branches import Moved
from kb.store.repository import Repository

_TRIES = 20


def apply(
    repository: Repository,
    change: Change,
    approve: Approver | None,
    recheck: Callable[[], None] = lambda: None,
) -> str:
    """Commit `change` to main and return the commit. `recheck` runs under the lock, and raises to refuse."""
    require_approved(repository, change, approve)
    return write(repository, change, recheck)


def require_approved(repository: Repository, change: Change, approve: Approver | None) -> None:
    """The first half of `apply`, for a caller that has more to write under the same lock."""
    validate(change)
    _require_unmoved(repository, change)
    if not change.by_hand:
        # So as not to ask in vain. A new file's place was just seen to be free, and writing checks them all.
        repository.worktree.require_committed([edit.path for edit in change.edits if edit.before is not None])
    ask(change, approve)


def write(repository: Repository, change: Change, recheck: Callable[[], None] = lambda: None) -> str:
    """The second half of `apply`."""
    with repository.locked():
        for _ in range(_TRIES):
            recheck()
            parent = repository.main_tip()
            _require_unmoved(repository, change)
            commit = build_commit(repository, parent, change)
            if change.by_hand and (same := [edit.path for edit in change.edits if edit.before == edit.after]):
                # Only the index differs, and the person's next commit would write what it holds.
                repository.branches.stage(same)
                if repository.objects.tree_of(commit) == repository.objects.tree_of(parent):
                    return parent
            try:
                repository.branches.advance(repository.main, parent, commit, "kb", by_hand=change.by_hand)
            except Moved:
                continue  # The person committed something meanwhile; it counts only if it touched our files.
            with suppress(OSError):
                index_written(repository.home, change.paths)
            return commit
    raise Conflict(f"{repository.main} keeps moving in {repository.root}. Nothing was written. Try again.")


def ask(change: Change, approve: Approver | None) -> None:
    if approve is None:
        raise NotApproved(
            "Nothing was written, because no approver was given. Pass `approve=` to KnowledgeBase."
        )
    if approve(change) is not True:
        raise NotApproved("Not approved. Nothing was written.")


def validate(change: Change) -> None:
    for edit in change.edits:
        paths.require_inside(edit.path)
    if errors := [error for edit in change.edits for error in errors_in(edit.path, edit.after)]:
        raise Invalid("\n".join(map(str, errors)))


def build_commit(repository: Repository, parent: str, change: Change) -> str:
    """The commit that `change` makes on `parent`. No ref moves. Hold the lock."""

    def file(edit: Edit) -> commits.File | None:
        if edit.after is None:
            return None
        return commits.File(
            edit.after, is_executable(repository, edit.path) if edit.executable is None else edit.executable
        )

    files = {edit.path: file(edit) for edit in change.edits}
    text = commits.message(change.summary, change.trailers)
    return commits.build(repository, parent, files, text, change.author)


def is_executable(repository: Repository, path: str) -> bool:
    file = repository.root / path
    trusted = repository.git_config.get("core.filemode", "true") == "true"
    return trusted and file.is_file() and bool(os.stat(file).st_mode & 0o100)


def _require_unmoved(repository: Repository, change: Change) -> None:
    repository.require_supported()
    repository.require_main_checked_out()
    for edit in change.edits:
        if repository.worktree.read(edit.path) != (edit.after if change.by_hand else edit.before):
            raise Conflict(
                f"{edit.path} changed meanwhile. Nothing was written. "
                "Look at it again; `kb commit` keeps an edit made by hand."
            )
