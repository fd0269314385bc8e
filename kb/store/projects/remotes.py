"""What a checkout says about its project: its remotes, its first commit and its worktrees. No host is contacted."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kb.base import git, project_names
from kb.base.layout import Home, checkout_at
from kb.store.projects import ssh_config

REFUSED = "refused"
"""In place of a commit, where Git's `safe.directory` keeps it from reading the history."""
_SETTINGS = ("-z", "--get-regexp", r"^(remote\..*\.url|url\..*\.insteadof)$")
_DOMAIN = r".+\.[a-z]{2,}"


class Remotes(NamedTuple):
    names: list[str]
    """The project's name, then its other spellings. Empty where it has no remote on a host."""
    upstream: list[str]
    source: Home | None
    """The checkout on this machine of which this one is a clone or a worktree."""


def signature(checkout: Home) -> str:
    """Changes when the name, or the list of worktrees, may have."""
    home = os.path.expanduser("~")
    settings = os.environ.get("XDG_CONFIG_HOME") or f"{home}/.config"
    own = (f"{checkout.common_dir}/config", f"{checkout.common_dir}/worktrees")
    signs = []
    for file in (*own, f"{home}/.gitconfig", f"{settings}/git/config", f"{home}/.ssh/config"):
        with suppress(OSError):
            found = os.stat(file)
            signs.append(f"{found.st_ino}:{found.st_mtime_ns};")
    return "".join(signs)


def of(checkout: Home) -> Remotes:
    settings = _settings(checkout)
    if not any(key.startswith("remote.") for key, _ in settings):
        # Git passes over the settings of another user's checkout. Read as a file, they run nothing.
        settings += _settings(checkout, "--file", str(checkout.common_dir / "config"))
    shorthands = {value: key[len("url.") : -len(".insteadof")] for key, value in settings if key[0] == "u"}
    urls: dict[str, list[str]] = {}
    for key, url in settings:
        if key.startswith("remote."):
            urls.setdefault(key[len("remote.") : -len(".url")], []).append(url)
    # Git fetches from a remote's first address, and pushes to the others too.
    own = urls.get("origin") or next(iter(urls.values()), [])
    names = [name for url in own for name in names_of(url, shorthands)]
    upstream = [name for url in urls.get("upstream", ()) for name in names_of(url, shorthands)]
    folder = checkout.root / own[0].removeprefix("file://").removesuffix("/.git") if own else None
    main = checkout.common_dir.parent if checkout.git_dir != checkout.common_dir else None
    sources = (checkout_at(each.resolve()) for each in (main, folder) if each)
    source = next((each for each in sources if each and each.root != Path.home().resolve()), None)
    return Remotes(names, [name for name in upstream if name not in names], source)


def names_of(url: str, shorthands: dict[str, str] | None = None) -> list[str]:
    """The project at an address, then the other names that the address gives. Empty for a path."""
    prefix = max((each for each in shorthands or () if url.startswith(each)), key=len, default=None)
    expanded = shorthands[prefix] + url[len(prefix) :] if shorthands and prefix is not None else url
    written, reached = project_names.from_remote(url), project_names.from_remote(expanded)
    if reached and project_names.is_ssh(expanded):
        alias, _, path = (project_names.as_written(expanded) or "").partition("/")
        reached = project_names.respelled(f"{ssh_config.host_of(alias)}/{path}")
    order = [written, reached] if written and _stands(written, reached) else [reached, written]
    return list(dict.fromkeys(filter(None, [*order, project_names.as_written(url)])))


def root_commit(root: Path, known: str = "") -> str:
    """Empty before the first commit. The `known` one holds while it is there, whatever branch is checked out."""
    done = git.try_git(root, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
    if b"safe.directory" in done.stderr:
        return REFUSED
    found = done.stdout.decode()[:40]
    if known not in ("", REFUSED, found) and git.try_git(root, "cat-file", "-e", known).returncode == 0:
        return known
    return found


def worktrees(checkout: Home) -> Iterator[Path]:
    """Those that were deleted without telling Git too."""
    for pointer in checkout.common_dir.glob("worktrees/*/gitdir"):
        with suppress(OSError):
            yield (pointer.parent / os.fsdecode(pointer.read_bytes()).strip()).parent.resolve()


def _stands(written: str, reached: str | None) -> bool:
    """A real host stays the name where this machine reaches it through a mirror or a tunnel. An alias does not."""
    host, other = written.partition("/")[0], (reached or "").partition("/")[0]
    if not reached or host in project_names.FORGES:
        return True
    is_alias = other in (*project_names.FORGES, "dev.azure.com") or other in host
    return re.fullmatch(_DOMAIN, host) is not None and not is_alias


def _settings(checkout: Home, *source: str) -> list[tuple[str, str]]:
    listed = os.fsdecode(git.try_git(checkout.root, "config", *source, *_SETTINGS).stdout)
    return [entry.partition("\n")[::2] for entry in listed.split("\0") if entry]
