"""Removes discarded history from Git's object store, and nothing else: stashes and lost commits stay."""

import subprocess
from collections.abc import Callable, Iterable

from kb.base.git import environment, git, try_git
from kb.store.git import history
from kb.store.git.leftovers import remove_half_written_objects
from kb.store.repository import Repository

_COMMITS, _OBJECTS = "discarded_commits", "discarded_objects"


def discard_history_later(repository: Repository, branch: str) -> None:
    """Note the history of `branch` before it is replaced, so that a crash cannot strand its objects."""
    visited = try_git(repository.root, "rev-list", "--walk-reflogs", f"refs/heads/{branch}").stdout.decode()
    commits = {*repository.state.get(_COMMITS, []), *visited.split(), repository.branches.tip(branch)}
    repository.state.put(_COMMITS, sorted(filter(None, commits)))


def discard_objects_later(repository: Repository, names: Iterable[str]) -> None:
    """The next shredding also takes these objects, unless something refers to them."""
    repository.state.put(_OBJECTS, sorted({*repository.state.get(_OBJECTS, []), *names}))


def is_due(repository: Repository) -> bool:
    return bool(repository.state.get(_COMMITS) or repository.state.get(_OBJECTS))


def shred(repository: Repository, branch: str) -> None:
    """Delete each object of the noted history that nothing refers to any more. Hold the lock."""
    root, objects = repository.root, repository.home.common_dir / "objects"
    expire = ("reflog", "expire", "--expire=now", "--expire-unreachable=now")
    if (repository.home.common_dir / "logs/refs/heads" / branch).exists():
        git(
            root,
            *expire,
            f"refs/heads/{branch}",
            env={"GIT_CONFIG_PARAMETERS": "'core.filesRefLockTimeout=5000'"},
        )
    if (checkout := repository.branches.checkout_of(branch)) and checkout.home.root != root:
        try_git(checkout.home.root, *expire, "HEAD")
    # The list is kept first: once some objects are gone, the rest can no longer be walked.
    noted = "".join(f"{name}\n" for name in repository.state.get(_COMMITS, []))
    listed = history.objects_in(root, "--ignore-missing", "--stdin", stdin=noted)
    listed.update(repository.state.get(_OBJECTS, []))
    with repository.state.transaction():
        repository.state.put(_OBJECTS, sorted(listed))
        repository.state.put(_COMMITS, [])
    unused = listed - history.objects_in(
        root, "--all", "--reflog", "--indexed-objects", "--missing=allow-any"
    )
    if unused and any(objects.glob("pack/*.pack")):
        git(root, "repack", "-A", "-d", "-q")  # Turns unreachable packed objects into loose files.
        (objects / "info/commit-graph").unlink(missing_ok=True)
        for graph in objects.glob("info/commit-graphs/*"):
            graph.unlink()
    for name in unused:
        (objects / name[:2] / name[2:]).unlink(missing_ok=True)
    remove_half_written_objects(repository.home.common_dir)
    repository.objects.close()
    repository.state.put(_OBJECTS, [])


def objects_where(repository: Repository, matches: Callable[[bytes], bool]) -> list[str]:
    """Every blob or commit, reachable or not, whose content matches."""
    command = ["git", "-C", str(repository.root), "cat-file", "--batch-all-objects", "--unordered", "--batch"]
    found = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment()) as listing:
        assert listing.stdout is not None
        while header := listing.stdout.readline().split():
            content = listing.stdout.read(int(header[2]) + 1) if len(header) == 3 else b""
            if header[1] != b"tree" and matches(content):
                found.append(header[0].decode())
    return found


def refs_holding(repository: Repository, names: Iterable[str]) -> dict[str, list[str]]:
    """For each ref, which of these objects its history has."""
    wanted = set(names)
    refs = git(repository.root, "for-each-ref", "--format=%(refname:short)").splitlines() if wanted else []
    held = {ref: sorted(wanted & history.objects_in(repository.root, ref)) for ref in refs}
    return {ref: found for ref, found in held.items() if found}
