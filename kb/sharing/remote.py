"""A repository's remote, reached through the `git` program and so with the person's own credentials."""

import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import CompletedProcess

from kb.base import project_names
from kb.base.display import one_line
from kb.base.errors import KbError
from kb.base.git import git, try_git, try_git_within
from kb.base.layout import Home, checkout_at
from kb.base.secrets import redact
from kb.store.format import require_known_format_at
from kb.store.outbound.push_checks import require_fit_to_push
from kb.store.repository import Repository

# Git's lines that name no cause. kb gives the next step itself.
_GENERAL_ADVICE = ("hint:", "failed to push", "To ", "Please make sure you have", "and the repository exists")
# Git's messages are matched below, so they must not be translated.
_IN_ENGLISH = {"LANGUAGE": "en"}
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
UNATTENDED_SECONDS = 60


class NoRemote(KbError):
    """The repository has no remote."""


class Behind(KbError):
    """Someone else pushed first."""


class Refused(KbError):
    """The remote was reached, and would not take the push."""


@dataclass(frozen=True)
class Remote:
    repository: Repository
    name: str
    branch: str
    """What main is called there."""
    reported_to: Home | None = None
    """Set for a sync in the background: the person's own repository, whose hooks say what was pulled."""

    @classmethod
    def of(cls, repository: Repository) -> "Remote":
        names, main, config = git(repository.root, "remote").split(), repository.main, repository.git_config
        preferred = (config.get(f"branch.{main}.remote"), "origin", *(names if len(names) == 1 else ()))
        name = next((name for name in preferred if name in names), None)
        if name is None:
            missing = "remote called origin" if names else "remote"
            raise NoRemote(
                f"{repository.root} has no {missing}. Nothing was changed. "
                f"Add a private one with `git -C {repository.root} remote add origin URL`."
            )
        return cls(repository, name, config.get(f"branch.{main}.merge", main).removeprefix("refs/heads/"))

    @property
    def url(self) -> str:
        return self.repository.git_config.get(f"remote.{self.name}.url", "")

    @property
    def address(self) -> str:
        """How it is named to the person."""
        return project_names.from_remote(self.url) or redact(self.url)

    @property
    def is_unattended(self) -> bool:
        return self.reported_to is not None

    @property
    def tracking(self) -> str:
        return f"refs/remotes/{self.name}/{self.branch}"

    def fetch(self) -> str | None:
        """The tip of main at the remote; None while it has none."""
        wanted = f"+refs/heads/{self.branch}:{self.tracking}"
        done = self._git("fetch", "-q", "--no-tags", "--", self.name, wanted)
        if b"couldn't find remote ref" in done.stderr:
            return None
        if done.returncode:
            raise self._unreachable(done)
        return git(self.repository.root, "rev-parse", self.tracking)

    def push(self, commit: str, branch: str, onto: str | None, replacing: str | None = None) -> str:
        """Push one branch and nothing else, and return what the forge said. `onto` is main's tip there.

        Only a branch that kb itself pushed as `replacing`, and that nobody has added to, is ever overwritten.
        """
        require_fit_to_push(self.repository, commit, onto)
        lease = [f"--force-with-lease=refs/heads/{branch}:{replacing}"] if replacing else []
        options = ["--porcelain", "--no-follow-tags", "--recurse-submodules=no", *lease]
        done = self._git("push", *options, "--", self.name, f"{commit}:refs/heads/{branch}")
        if done.returncode == 0:
            return done.stderr.decode(errors="replace")
        if b"[rejected]" in done.stdout or re.search(
            rb"cannot lock ref|failed to update ref", done.stderr + done.stdout
        ):
            raise Behind(f"{branch} at {self.name} has commits that this push lacks. Nothing was pushed.")
        if b"[remote rejected]" in done.stdout or b"hook" in done.stderr:
            raise Refused(f"{self.name} refused the push of {branch}: {error_text(done)}")
        raise self._unreachable(done)

    def _git(self, *arguments: str) -> CompletedProcess[bytes]:
        root = self.repository.root
        if self.is_unattended:
            return try_git_within(UNATTENDED_SECONDS, root, *arguments, env=_IN_ENGLISH | _NO_PROMPTS)
        return try_git(root, *arguments, env=_IN_ENGLISH)

    def _unreachable(self, done: CompletedProcess[bytes]) -> KbError:
        return KbError(
            f"Could not use {self.name} of {self.repository.root}: {error_text(done)} "
            "Nothing was lost. Check the network, the address and your Git credentials, and try again."
        )


def clone(url: str, folder: Path) -> None:
    """Harmless where `folder` is a clone of `url` already."""
    source = os.path.abspath(url) if os.path.isdir(url) else url
    if (
        checkout_at(folder)
        and try_git(folder, "config", "remote.origin.url").stdout.decode().strip() == source
    ):
        return
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise KbError(
            f"{folder} exists and is not a clone of {redact(url)}. Move it away, or name another with -C DIR."
        )
    missing = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        _clone(source, folder)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            if not missing:
                folder.mkdir()
            for made in missing[1:]:
                made.rmdir()
        raise


def _clone(source: str, folder: Path) -> None:
    # --no-local, because a local clone copies every object, those of the other side's candidates too.
    only_main = ["--no-local", "--origin=origin", "--single-branch", *_main_at(source, folder)]
    formats = {"GIT_DEFAULT_HASH": "sha1", "GIT_DEFAULT_REF_FORMAT": "files"}
    done = try_git(folder.parent, "clone", "-q", *only_main, "--", source, str(folder), env=formats)
    if done.returncode:
        raise KbError(
            f"Could not clone {redact(source)}: {error_text(done)} Check the address and your Git credentials."
        )
    if git(folder, "rev-parse", "--show-object-format") != "sha1":
        raise KbError(
            f"{redact(source)} has SHA-256 objects, which kb cannot write safely. Nothing was kept. "
            "Make the remote again with `git init --object-format=sha1`."
        )
    require_known_format_at(folder)
    if try_git(folder, "rev-parse", "-q", "--verify", "HEAD").returncode:
        git(folder, "symbolic-ref", "HEAD", "refs/heads/main")


def _main_at(source: str, folder: Path) -> list[str]:
    """A bare repository's HEAD often names a branch that was never pushed."""
    listed = try_git(folder.parent, "ls-remote", "--", source, "refs/heads/main").stdout
    return ["--branch=main"] if listed else []


def error_text(done: CompletedProcess[bytes]) -> str:
    lines = (
        re.sub(r"^(fatal|error|remote): *", "", line).strip()
        for line in done.stderr.decode(errors="replace").splitlines()
    )
    told = [line.rstrip(".") for line in lines if line and not line.startswith(_GENERAL_ADVICE)]
    return one_line(redact(". ".join(told[:4]) or "Git gave no reason"), 400) + "."
