"""Adds kb's lines to a repository's Git hooks, and takes them out again. Other hooks keep running.

Where it can, kb puts a marked block at the top of the script in .git/hooks. It cannot where `core.hooksPath` is
set, since that folder is tracked or shared, nor where a hook is a link or no shell script. Then it points this
one repository at .git/kb-hooks, whose scripts run kb's lines and then the hook that Git would have run.
"""

import os
import re
import shlex
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from kb.base.errors import KbError
from kb.base.files import write_atomically
from kb.base.git import git, try_git
from kb.base.launcher import python_command
from kb.base.layout import shipped
from kb.store.repository import Repository


class HookSet(NamedTuple):
    name: str
    scripts: Mapping[str, str]
    """Each hook, and the file in hooks/ that holds its lines."""


PROJECT = HookSet("learn", dict.fromkeys(("post-commit", "post-merge"), "gather.sh"))
OWN = HookSet(
    "repository",
    {"pre-commit": "check-staged.sh", "pre-push": "refuse-candidates.sh"}
    | dict.fromkeys(("post-commit", "post-merge", "post-checkout", "post-rewrite"), "refresh.sh"),
)
FORWARDERS = "kb-hooks"
_INSTALLED = "own_hooks"
_SETTINGS = ("anywhere", "config")
_NEW_SCRIPT = b"#!/bin/sh\n# Made by kb.\n"
_SHELL = rb"#! ?(?:/usr/bin/env +|/\S*/)(?:ba|da|k|z)?sh(?: [^\r\n]*)?\n"
_FORWARDED = """applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg
    commit-msg post-commit pre-rebase post-checkout post-merge pre-push pre-receive update post-receive post-update
    pre-auto-gc post-rewrite sendemail-validate p4-changelist p4-prepare-changelist p4-post-changelist p4-pre-submit"""
# These run many times in one command, or change what Git does merely by being there.
_FORWARDED_IF_PRESENT = "reference-transaction post-index-change push-to-checkout proc-receive"


def install_own_hooks(repository: Repository) -> None:
    """Check what is staged, refuse to push `candidates`, and refresh the index and the skill links."""
    install(repository.root, OWN)
    repository.state.put(_INSTALLED, _installation(repository))


def keep_own_hooks_current(repository: Repository) -> None:
    """Install them again after a move or an upgrade, unless the person has taken them out."""
    if repository.state.get(_INSTALLED) != _installation(repository):
        with repository.locked(wait=0):
            if files_with(repository.root, OWN):
                install(repository.root, OWN)
            repository.state.put(_INSTALLED, _installation(repository))


def _installation(repository: Repository) -> int:
    scripts = b"".join(shipped(f"hooks/{name}").read_bytes() for name in sorted(set(OWN.scripts.values())))
    return zlib.crc32(os.fsencode(repository.home.common_dir) + scripts)


def install(checkout: Path, hooks: HookSet, knowledge: Path | None = None) -> None:
    folder = planned_folder(checkout, hooks)
    common = folder.parent
    if folder.name == FORWARDERS:
        _forward(checkout, common, follows_moves=hooks is OWN)
    for name, block in _blocks(hooks, knowledge).items():
        file = folder / name
        old = file.read_bytes() if file.exists() else _NEW_SCRIPT
        first, _, rest = _without_block(old, hooks).partition(b"\n")
        if block not in old:
            folder.mkdir(exist_ok=True)
            _write_script(file, first + b"\n" + block + rest)
    for file in _scripts(common, hooks):
        if file.parent != folder:
            _take_out(file, hooks)  # Or it would run twice.


def uninstall(checkout: Path, hooks: HookSet) -> None:
    common = _common_dir(checkout)
    for file in _scripts(common, hooks):
        _take_out(file, hooks)
    forwarders = common / FORWARDERS
    if forwarders.is_dir() and not any(b"# >>> kb " in file.read_bytes() for file in _files(forwarders)):
        _stop_forwarding(checkout, forwarders)


def is_installed(checkout: Path, hooks: HookSet, knowledge: Path | None = None) -> bool:
    """With `knowledge`, only hooks that start this kb on that repository count."""
    try:
        folder = _hooks_folder(checkout)
    except KbError:
        return False
    wanted = _blocks(hooks, knowledge) if knowledge else dict.fromkeys(hooks.scripts, _markers(hooks)[0])
    return all(
        any(os.access(file, os.X_OK) and text in file.read_bytes() for file in _named(folder, name))
        for name, text in wanted.items()
    )


def files_with(checkout: Path, hooks: HookSet) -> list[Path]:
    return [
        file for file in _scripts(_common_dir(checkout), hooks) if _markers(hooks)[0] in file.read_bytes()
    ]


def planned_folder(checkout: Path, hooks: HookSet) -> Path:
    """Where `install` writes."""
    common = _common_dir(checkout)
    folder = common / "hooks"
    is_set = try_git(checkout, "config", "core.hooksPath").returncode == 0
    if is_set or folder.is_symlink() or not all(_takes_a_block(folder / name) for name in hooks.scripts):
        return common / FORWARDERS
    return folder


def _common_dir(checkout: Path) -> Path:
    return (checkout / git(checkout, "rev-parse", "--git-common-dir")).resolve()


def _hooks_folder(checkout: Path) -> Path:
    return (checkout / git(checkout, "rev-parse", "--git-path", "hooks")).resolve()


def _takes_a_block(file: Path) -> bool:
    if not os.path.lexists(file):
        return True
    is_own_script = not file.is_symlink() and file.is_file() and os.access(file, os.X_OK)
    return is_own_script and re.match(_SHELL, file.read_bytes()) is not None


def _markers(hooks: HookSet) -> tuple[bytes, bytes]:
    return f"# >>> kb {hooks.name} >>>\n".encode(), f"# <<< kb {hooks.name} <<<\n".encode()


def _blocks(hooks: HookSet, knowledge: Path | None) -> dict[str, bytes]:
    python, *options, _ = python_command()
    values = {"PYTHON": [python], "OPTIONS": options, "KNOWLEDGE": [str(knowledge)]}
    opening, closing = _markers(hooks)

    def filled(script: str) -> bytes:
        template = shipped(f"hooks/{script}").read_text("utf-8")
        return os.fsencode(re.sub(r"@([A-Z]+)@", lambda name: shlex.join(values[name[1]]), template))

    return {name: opening + filled(script) + closing for name, script in hooks.scripts.items()}


def _without_block(script: bytes, hooks: HookSet) -> bytes:
    opening, closing = _markers(hooks)
    before, _, rest = script.partition(opening)
    _, closed, after = rest.partition(closing)
    return before + after if closed else script


def _named(folder: Path, name: str) -> Iterator[Path]:
    # The pre-commit framework moves the hook that it finds to NAME.legacy, and goes on running it.
    return (file for file in (folder / name, folder / f"{name}.legacy") if file.is_file())


def _scripts(common: Path, hooks: HookSet) -> list[Path]:
    folders = (common / "hooks", common / FORWARDERS)
    return [file for folder in folders for name in hooks.scripts for file in _named(folder, name)]


def _files(folder: Path) -> list[Path]:
    return [file for file in folder.iterdir() if file.is_file()]


def _take_out(file: Path, hooks: HookSet) -> None:
    old = file.read_bytes()
    new = _without_block(old, hooks)
    if new == _NEW_SCRIPT:
        file.unlink()
    elif new != old:
        _write_script(file, new)


def _write_script(file: Path, content: bytes) -> None:
    mode = file.stat().st_mode & 0o777 if file.exists() else 0o755
    write_atomically(file.resolve(), content, mode)
    file.chmod(mode)


def _forward(checkout: Path, common: Path, follows_moves: bool) -> None:
    in_use = _hooks_folder(checkout)
    folder, script = common / FORWARDERS, shipped("hooks/forward.sh").read_bytes()
    folder.mkdir(exist_ok=True)
    present = [name for name in _FORWARDED_IF_PRESENT.split() if (in_use / name).exists()]
    for name in (*_FORWARDED.split(), *present):
        if not (folder / name).exists():
            _write_script(folder / name, script)
    if in_use == folder and not follows_moves:
        return
    _drop_includes(checkout)
    if follows_moves:
        # A relative path holds wherever the folder goes, but only in the main work tree, whose .git is a folder.
        git(checkout, "config", "--file", str(folder / "anywhere"), "core.hooksPath", f".git/{FORWARDERS}")
        git(checkout, "config", "--local", "includeIf.gitdir:**/.git.path", f"{FORWARDERS}/anywhere")
    git(checkout, "config", "--file", str(folder / "config"), "core.hooksPath", str(folder))
    # Tied to this path: in a copy, or after a move, the setting lapses and the person's hooks run as before.
    pattern = re.sub(r"[\[\]*?\\]", r"\\\g<0>", str(common))
    for condition in (pattern, f"{pattern}/worktrees/"):
        git(checkout, "config", "--local", f"includeIf.gitdir:{condition}.path", f"{FORWARDERS}/config")
    if _hooks_folder(checkout) != folder:
        _stop_forwarding(checkout, folder)
        raise KbError(
            f"Git in {checkout} takes core.hooksPath from a worktree's own settings or the environment, which kb "
            "cannot add to. No hook was installed. Move the setting to .git/config, and try again."
        )


def _stop_forwarding(checkout: Path, folder: Path) -> None:
    _drop_includes(checkout)
    ours = [file for file in _files(folder) if file.name in _SETTINGS or b"# Made by kb" in file.read_bytes()]
    for file in ours:
        file.unlink()
    # What another tool installed here meanwhile stays for the person to move.
    if not os.listdir(folder):
        folder.rmdir()


def _drop_includes(checkout: Path) -> None:
    ours = f"^{FORWARDERS}/({'|'.join(_SETTINGS)})$"
    query = ("config", "--local", "-z", "--get-regexp", r"^includeif\..*\.path$", ours)
    for entry in filter(None, os.fsdecode(try_git(checkout, *query).stdout).split("\0")):
        git(checkout, "config", "--local", "--unset", entry.rpartition("\n")[0], ours)
