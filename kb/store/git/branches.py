"""Moves a branch together with its checkout, so that a crash leaves the change wholly there or absent.

Moving only the ref would look like a staged reversal, and the person's next commit would undo it. So:
journal, take Git's index.lock, prepare the new index and files aside, swap the ref, rename them into place.
The swap decides: `finish` rolls forward after it and back before it, and any later command can call it.
"""

import json
import os
import stat
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import move, rmtree
from typing import NamedTuple

from kb.base import git
from kb.base.errors import Conflict, Invalid, KbError
from kb.base.files import write_atomically
from kb.base.layout import Home, checkout_at
from kb.store.git import leftovers
from kb.store.git.worktree import WorkTree
from kb.store.lock import Busy, Lock, lock_at

_EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
# kb's index.lock is a link to this name: made in one step, and provably kb's after a crash.
_LOCK_OWNER = "held-by-kb-run-kb-status-to-release"
_INDEX_LOCK_WAIT = 5.0


class Moved(Conflict):
    """The branch is no longer where the caller saw it."""


class GitBusy(Conflict, Busy):
    """A Git command has the index."""


class _Journal(NamedTuple):
    root: str
    """From the common directory, so that it holds for a repository that was moved or copied."""
    branch: str
    old: str | None
    new: str
    changes: dict[str, list[str]]
    """Each path's old blob, new mode and new blob."""
    files: dict[str, list[int] | None]
    """Each file to replace or remove, and its signature when it was found unedited."""

    @property
    def removed(self) -> set[str]:
        return {path for path, (_, _, blob) in self.changes.items() if not blob.strip("0")}


class Branches:
    def __init__(self, home: Home, lock: Lock) -> None:
        self._home, self._lock = home, lock
        self._remote_lock = lock_at(home.state_dir / "remote.lock")
        self._folder = home.state_dir / "transaction"

    def tip(self, branch: str) -> str | None:
        common = self._home.common_dir
        try:
            loose = (common / "refs/heads" / branch).read_text("ascii").strip()
            if len(loose) == 40:
                return loose
        except FileNotFoundError:
            # Git packs a ref before it removes the loose file, so one of the two looks finds it.
            packed = common / "packed-refs"
            if not packed.exists() or os.fsencode(f" refs/heads/{branch}") not in packed.read_bytes():
                return None
        except OSError:
            pass
        found = git.try_git(self._home.root, "rev-parse", "-q", "--verify", f"refs/heads/{branch}")
        return found.stdout.decode().strip() or None

    def checkout_of(self, branch: str) -> WorkTree | None:
        common = self._home.common_dir
        linked = [Path(os.fsdecode(file.read_bytes()).strip()) for file in common.glob("worktrees/*/gitdir")]
        roots = (self._home.root, common.parent, *(pointer.parent for pointer in linked))
        homes = (home for home in map(checkout_at, roots) if home and home.common_dir == common)
        return next((tree for tree in map(WorkTree, homes) if tree.branch() == branch), None)

    def advance(self, branch: str, old: str | None, new: str, reason: str, by_hand: bool = False) -> None:
        """Move `branch` from `old` to `new`, or raise and change nothing. Hold the lock.

        The person's other staged and unstaged work stays as it is. With `by_hand`, the files are already there.
        """
        checkout = self.checkout_of(branch)
        if checkout is None:
            return self._swap(branch, old, new, reason)
        home = checkout.home
        checkout.require_idle()
        changes = _differences(home, "diff-tree", "-r", old or _EMPTY_TREE, new)
        files = {} if by_hand else {path: _signature(home.root / path) for path in changes}
        journal = _Journal(os.path.relpath(home.root, home.common_dir), branch, old, new, changes, files)
        try:
            self._folder.mkdir()
            write_atomically(self._folder / "journal", json.dumps(journal).encode())
            _take_index_lock(home)
            self._verify(checkout, journal)
            self._prepare(home, journal)
            self._swap(branch, old, new, reason)
        except BaseException:
            self.finish()
            raise
        try:
            self._finish_advance(is_prepared=True)
        except (OSError, KbError) as error:
            raise KbError(
                f"The commit is on {branch}, but its files are not all in {home.root} yet: "
                f"{getattr(error, 'strerror', None) or error}. Mend that, and `kb status` puts them there."
            ) from None
        return None

    def stage(self, paths: Collection[str]) -> None:
        """Make the index hold what these files hold. Hold the lock."""
        listed = "".join(f"{path}\0" for path in paths)
        self._git(self._home, ["update-index", "--add", "--remove", "-z", "--stdin"], listed)

    @contextmanager
    def using_remote(self, wait: float = 120) -> Iterator[None]:
        """For a fetch or a push, which locks refs too, but is too slow to hold up every other writer."""
        with self._remote_lock.held(wait):
            self._tidy_after_death(self._remote_lock)
            yield

    def interrupted(self) -> bool:
        return self._folder.exists() or self._lock.is_abandoned() or self._remote_lock.is_abandoned()

    def finish(self) -> None:
        """Complete or undo what a crash cut short. Harmless where none did, or when itself cut short."""
        if self._lock.abandoned_since is not None:
            leftovers.remove_half_written_objects(self._home.common_dir)
        self._tidy_after_death(self._lock)
        if self._remote_lock.is_abandoned():
            with suppress(Busy), self.using_remote(wait=0):
                pass
        if self._folder.exists():
            self._finish_advance()

    def _tidy_after_death(self, lock: Lock) -> None:
        if lock.abandoned_since is not None:
            leftovers.remove_git_locks(self._home.common_dir, lock.abandoned_since)
            lock.abandoned_since = None

    def _finish_advance(self, is_prepared: bool = False) -> None:
        """Only the process that drafted the index knows that nobody has staged anything since."""
        file = self._folder / "journal"
        journal = _Journal(*json.loads(file.read_bytes())) if file.exists() else None
        if journal and (home := checkout_at((self._home.common_dir / journal.root).resolve())):
            (home.git_dir / "kb-index.lock").unlink(missing_ok=True)
            if self._has_landed(journal) and WorkTree(home).branch() == journal.branch:
                self._put_in_place(home, journal, is_prepared)
            (home.git_dir / "kb-index").unlink(missing_ok=True)
            if _index_lock_is_ours(home):
                (home.git_dir / "index.lock").unlink()
        file.unlink(missing_ok=True)
        rmtree(self._folder)

    def _verify(self, checkout: WorkTree, journal: _Journal) -> None:
        checkout.require_idle()
        if checkout.branch() != journal.branch or self.tip(journal.branch) != journal.old:
            raise Moved(f"{journal.branch} moved in {checkout.home.root}. Nothing was written. Try again.")
        checkout.require_committed(journal.files)
        removed = journal.removed
        for path in journal.files.keys() - removed:
            # Raises if a link or a file stands where a folder is needed, unless this change removes it.
            if removed.isdisjoint(map(str, Path(path).parents)):
                checkout.file(f"{os.path.dirname(path)}/.")

    def _prepare(self, home: Home, journal: _Journal) -> None:
        """Writing the index and the files, which is what needs disk space, happens before the swap."""
        aside = self._draft_index(home, journal.changes)
        written = "".join(f"{path}\0" for path in journal.files.keys() - journal.removed)
        self._git(
            home, ["checkout-index", f"--prefix={self._folder}/files/", "-z", "--stdin"], written, aside
        )

    def _draft_index(self, home: Home, changes: Mapping[str, list[str]]) -> dict[str, str]:
        """Returns the environment in which Git uses the draft."""
        draft = home.git_dir / "kb-index"
        draft.unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            os.link(home.git_dir / "index", draft)  # Git replaces an index, and never writes into one.
        aside = {"GIT_INDEX_FILE": str(draft)}
        entries = "".join(f"{mode} {blob}\t{path}\0" for path, (_, mode, blob) in changes.items())
        self._git(home, ["update-index", "-z", "--index-info"], entries, aside)
        return aside

    def _put_in_place(self, home: Home, journal: _Journal, is_prepared: bool) -> None:
        index, draft = home.git_dir / "index", home.git_dir / "kb-index"
        _take_index_lock(home)  # Again, if the person removed it after a crash.
        # First, and long before the lock goes: `git commit` reads the index before it asks for the lock.
        if is_prepared:
            draft.replace(index)
            draft.unlink(missing_ok=True)  # Renaming does nothing to two names of one file.
        else:
            self._restage(home, journal)
        removed = journal.removed
        for path in sorted(journal.files, key=lambda path: path not in removed):
            # The person may have put a file or a link where a folder is needed.
            with suppress(Invalid, FileExistsError, NotADirectoryError, IsADirectoryError):
                self._put_file(WorkTree(home), journal, path, path in removed)
        present = "".join(f"{path}\0" for path in journal.changes.keys() - removed)
        refresh = ["add", "--refresh", "--pathspec-from-file=-", "--pathspec-file-nul"]
        with suppress(git.GitError, OSError):  # Only saves Git from reading these files again.
            os.link(index, draft)
            self._git(home, refresh, present, {"GIT_INDEX_FILE": str(draft)})
            draft.replace(index)

    def _restage(self, home: Home, journal: _Journal) -> None:
        """Stage each change that the branch still has, where the index still holds what it replaced."""
        staged = _differences(home, "diff-index", "--cached", "HEAD")
        behind = {
            path: [old, mode, new]
            for path, (old, mode, new) in journal.changes.items()
            if path in staged and (staged[path][0], staged[path][2]) == (new, old)
        }
        if behind:
            self._draft_index(home, behind)
            (home.git_dir / "kb-index").replace(home.git_dir / "index")
        (home.git_dir / "kb-index").unlink(missing_ok=True)

    def _put_file(self, checkout: WorkTree, journal: _Journal, path: str, is_removed: bool) -> None:
        target, draft = checkout.home.root / path, self._folder / "files" / path
        old = journal.changes[path][0]
        if not (is_removed or os.path.lexists(draft)):
            return
        if _signature(target) != journal.files[path] and not checkout.holds(
            path, old if old.strip("0") else ""
        ):
            return  # The person has edited it since.
        if is_removed:
            target.unlink(missing_ok=True)
            with suppress(OSError):
                os.removedirs(target.parent)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        with suppress(OSError):
            target.rmdir()
        if target.is_symlink():
            target.unlink()
        if not target.is_dir():
            move(draft, target)  # A linked worktree may be on another file system.

    def _has_landed(self, journal: _Journal) -> bool:
        tip = self.tip(journal.branch)
        if tip is None or tip in (journal.new, journal.old):
            return tip == journal.new
        return git.try_git(self._home.root, "merge-base", "--is-ancestor", journal.new, tip).returncode == 0

    def _swap(self, branch: str, old: str | None, new: str, reason: str) -> None:
        patient = ["-c", "core.filesRefLockTimeout=5000", "-c", "core.fsync=reference"]
        try:
            self._git(
                self._home, [*patient, "update-ref", "-m", reason, f"refs/heads/{branch}", new, old or ""]
            )
        except git.GitError:
            if self.tip(branch) == old:
                raise
            raise Moved(f"{branch} moved in {self._home.root}. Nothing was written. Try again.") from None

    def _git(
        self, home: Home, arguments: list[str], stdin: str = "", env: Mapping[str, str] | None = None
    ) -> None:
        # Killed half-way, Git would leave a lock file that nothing proves to be kb's.
        # A file monitor that it started would inherit kb's lock, and keep it.
        command = ["-c", "core.fsmonitor=", *arguments]
        done = git.try_git(
            home.root, *command, stdin=os.fsencode(stdin), env=env, outlive_holding=self._lock.descriptor
        )
        if done.returncode:
            raise git.GitError(f"Git could not update {home.root}: {os.fsdecode(done.stderr).strip()}")


def _differences(home: Home, command: str, *arguments: str) -> dict[str, list[str]]:
    """Each path's old blob, new mode and new blob."""
    listed = git.git_list(home.root, command, "-z", "--no-renames", *arguments, "--")
    lines = (line.split() for line in listed[::2])
    return {path: [old, mode, new] for (_, mode, old, new, _), path in zip(lines, listed[1::2], strict=True)}


def _signature(file: Path) -> list[int] | None:
    try:
        found = file.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return None if stat.S_ISDIR(found.st_mode) else [found.st_ino, found.st_size, found.st_mtime_ns]


def _index_lock_is_ours(home: Home) -> bool:
    try:
        return os.readlink(home.git_dir / "index.lock") == _LOCK_OWNER
    except OSError:
        return False


def _take_index_lock(home: Home) -> None:
    lock, deadline = home.git_dir / "index.lock", time.monotonic() + _INDEX_LOCK_WAIT
    while True:
        try:
            return lock.symlink_to(_LOCK_OWNER)
        except FileExistsError:
            if _index_lock_is_ours(home):
                return None
            if time.monotonic() > deadline:
                raise GitBusy(
                    f"Git is busy in {home.root}: {lock} exists. Nothing was written. "
                    "Finish the Git command that is running or, if none is, delete that file."
                ) from None
            time.sleep(0.005)
