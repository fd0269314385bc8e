"""Creates a knowledge repository, or adopts one that exists."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Literal

from kb.base.errors import KbError
from kb.base.git import GitError, try_git
from kb.base.layout import FOLDERS, checkout_at, shipped
from kb.store.git import commits
from kb.store.lock import folder_held
from kb.store.repository import Repository

Outcome = Literal["created", "adopted", "unchanged"]
_ASIDE = ".kb-init"


def initialise(root: Path) -> tuple[Repository, Outcome]:
    if root.exists() and not root.is_dir():
        raise KbError(f"{root} is a file. Name a folder with -C DIR or KB_REPO.")
    if checkout_at(root) is None:
        _git_init(root)
    home = checkout_at(root)
    assert home is not None
    with suppress(OSError):
        (root / _ASIDE).rmdir()
    known = home.state_dir.exists()
    repository = Repository(home)
    try:
        repository.require_supported()
    except KbError:
        if not known:
            home.state_dir.rmdir()
        raise
    with repository.locked():
        repository.state  # noqa: B018 - opening creates it
        if try_git(root, "rev-parse", "-q", "--verify", "HEAD").returncode == 0:
            return repository, "unchanged" if known else "adopted"
        _first_commit(repository)
    return repository, "created"


def _git_init(root: Path) -> None:
    if (root / "objects").is_dir() and (root / "HEAD").is_file():
        raise KbError(
            f"{root} is a bare repository, and notes need a work tree. Clone it, and name the clone."
        )
    if root == Path.home().resolve():
        raise KbError(f"{root} is your home folder. Give kb a folder of its own, such as ~/kb.")
    root.mkdir(parents=True, exist_ok=True)
    formats = {"GIT_DEFAULT_HASH": "sha1", "GIT_DEFAULT_REF_FORMAT": "files"}
    # Made aside and renamed, because Git does not take a half-made .git for a repository, nor mend it.
    aside = root / _ASIDE
    with folder_held(root) as descriptor:
        shutil.rmtree(aside, ignore_errors=True)
        if checkout_at(root):
            return
        folder = root if os.path.lexists(root / ".git") else aside
        try:
            command = ("init", "-q", "--initial-branch=main", str(folder))
            if (done := try_git(root, *command, env=formats, outlive_holding=descriptor)).returncode:
                if b"initial-branch" in done.stderr:
                    raise KbError("kb needs Git 2.28 or later, and the `git` on PATH is older. Upgrade Git.")
                raise GitError(f"`git init` failed in {root}: {os.fsdecode(done.stderr).strip()}")
            (folder / ".git").rename(root / ".git")
        finally:
            shutil.rmtree(aside, ignore_errors=True)


def _first_commit(repository: Repository) -> None:
    """Commits only kb's own files; what the folder already held stays as it is, uncommitted."""
    root, files = repository.root, {}
    for template in sorted(shipped("templates/repository").iterdir()):
        target, content = root / template.name, template.read_bytes()
        if not target.exists():
            draft = repository.home.state_dir / template.name
            draft.write_bytes(content)
            shutil.move(draft, target)
        if target.read_bytes() == content:
            files[template.name] = commits.File(content)
    for folder in FOLDERS.values():
        (root / folder).mkdir(exist_ok=True)
    commit = commits.build(repository, None, files, "Start a knowledge repository")
    repository.branches.advance(repository.main, None, commit, "kb init", by_hand=True)
