"""Notices that a remote's history was rewritten, so that what it dropped is not pushed back."""

import hashlib

from kb.base import project_names
from kb.base.errors import Conflict
from kb.base.git import git, try_git
from kb.sharing.remote import Remote


def fetch(remote: Remote) -> str | None:
    """The tip of main at the remote, fetched without forgetting the tip before it."""
    remember_tip(remote)
    return remote.fetch()


def remember_tip(remote: Remote) -> None:
    """Before a fetch, which overwrites Git's own memory of it. It is no ref, so it keeps no object alive."""
    root, state = remote.repository.root, remote.repository.state
    address, tips = state.get(_key(remote), [_address(remote), []])
    if address != _address(remote):  # Another remote, which never had the old one's commits.
        git(root, "update-ref", "-d", remote.tracking)
        tips = []
    # The fork point is from the reflog, for when plain Git has fetched since the rewrite.
    asked = (
        ("rev-parse", "-q", "--verify", remote.tracking),
        ("merge-base", "--fork-point", remote.tracking, remote.repository.main),
    )
    seen = {try_git(root, *question).stdout.decode().strip() for question in asked}
    state.put(_key(remote), [_address(remote), sorted({*tips, *seen} - {""})])


def require_nothing_dropped(remote: Remote, theirs: str | None) -> None:
    """Refuses while main has a commit that the remote had, and has no longer."""
    repository, there = remote.repository, f"{remote.name}/{remote.branch}"
    root, kept = repository.root, [f"^{theirs}"] if theirs else []
    _, tips = repository.state.get(_key(remote), ["", []])
    lost = set(git(root, "rev-list", "--ignore-missing", *tips, *kept, "--").split()) if tips else set()
    if not lost:
        repository.state.put(_key(remote), [_address(remote), [theirs] if theirs else []])
        return
    ahead = git(root, "rev-list", "--topo-order", repository.main_tip(), *kept, "--").split()
    if newest := next((commit for commit in ahead if commit in lost), None):
        follow = (
            f"To follow it and keep your own new commits, run `git -C {root} rebase --onto {there} {newest[:12]}`."
            if theirs
            else "Run `kb sync` again once it has its new history."
        )
        raise Conflict(
            f"{there} was rewritten, perhaps to remove something private, and {repository.main} still has commits "
            f"that it dropped. Nothing was changed or pushed. {follow} If they were dropped by mistake, "
            "put them back with plain Git."
        )


def _key(remote: Remote) -> str:
    return f"tips_of {remote.tracking}"


def _address(remote: Remote) -> str:
    """Hashed, because it may hold a password."""
    name = project_names.from_remote(remote.url) or remote.url
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]
