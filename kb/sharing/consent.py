"""The person's answer to syncing in the background. It holds for one address, and lapses when that changes."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress

from kb.base import project_names
from kb.base.errors import KbError
from kb.base.files import write_atomically
from kb.base.git import try_git
from kb.hook import small_files
from kb.sharing import remote as remotes
from kb.store.repository import Repository

_FILE = "background-sync.json"


def answer_for(remote: remotes.Remote) -> bool | None:
    """None where the person has not been asked about this address."""
    given = _stored(remote.repository)
    return given.get("allowed") is True if given and given.get("address") == _address(remote) else None


def was_given(repository: Repository) -> bool:
    """For whatever address. It does not start Git."""
    return _stored(repository).get("allowed") is True


def record(repository: Repository, allowed: bool, only: str | None = None) -> None:
    """For each remote of the repository and its teams, or for the one with this address or folder."""
    known = list(remotes_of(repository)) or [remotes.Remote.of(repository)]
    chosen = [remote for remote in known if only is None or _is_named(remote, only)]
    if not chosen:
        names = ", ".join(remote.address for remote in known)
        raise KbError(f"kb does not sync with that remote. Nothing was changed. It syncs with {names}.")
    for remote in chosen:
        answer = {"address": _address(remote), "allowed": allowed}
        write_atomically(remote.repository.home.state_dir / _FILE, json.dumps(answer).encode())


def remotes_of(repository: Repository) -> Iterator[remotes.Remote]:
    for each in repository.with_teams():
        with suppress(remotes.NoRemote):
            yield remotes.Remote.of(each)


def _is_named(remote: remotes.Remote, typed: str) -> bool:
    names = (remote.url, remote.address, str(remote.repository.root))
    return typed in names or project_names.from_remote(typed) == remote.address


def _stored(repository: Repository) -> dict[str, object]:
    return small_files.load(repository.home.state_dir / _FILE)


def _address(remote: remotes.Remote) -> str:
    """Where Git really fetches and pushes, after `pushurl` and `insteadOf`. Hashed, as it may hold a password."""
    root = remote.repository.root
    urls = [
        try_git(root, "remote", "get-url", "--all", *side, "--", remote.name).stdout
        for side in ([], ["--push"])
    ]
    return hashlib.sha256(repr((urls, remote.branch)).encode()).hexdigest()
