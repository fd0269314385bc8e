"""`kb connect` and `kb disconnect`: a plan to show, and then its changes."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Any

from kb.base.clock import now
from kb.base.errors import Invalid, KbError
from kb.base.files import read_whole, write_atomically
from kb.base.git import git, try_git
from kb.base.launcher import python_command
from kb.clients.client import Client
from kb.clients.installers.edits import Before, Edit, Unusable
from kb.clients.installers.installer import ClientEdits, hook_command, installer_of
from kb.clients.installers.plugin_files import PluginFile
from kb.clients.registry import all_clients, client_named
from kb.hook.skill_links import remove_links
from kb.hook.skills import relink
from kb.review.automatic.horizon import forget_source
from kb.store.git import git_hooks
from kb.store.local.connections import GIT, Connection, connections, save_connections
from kb.store.repository import Repository


@dataclass(frozen=True)
class Plan:
    title: str
    changes: list[str]
    """One line for each. With none, `apply` only brings kb's own record up to date."""
    apply: Callable[[], None]
    advice: str = ""
    name: str = ""
    """The connection that it makes."""


def has_mcp() -> bool:
    return find_spec("mcp") is not None


def require_startable() -> None:
    """Hooks ignore PYTHONPATH, so a kb that is found only through it would never run."""
    command = python_command("kb", "hook")
    if subprocess.run(command, capture_output=True, cwd="/", stdin=subprocess.DEVNULL).returncode:
        raise KbError(
            f"`{shlex.join(command[:-1])}` does not start kb, so hooks could not either. Nothing was written. "
            "Install kb with `uv tool install`, `pipx install` or `pip install`, and connect with that one."
        )


def installed_clients() -> list[str]:
    return [client.name for client in all_clients() if client.folder().is_dir() or _is_on_path(client)]


def _is_on_path(client: Client) -> bool:
    return client.has_telling_name and shutil.which(client.name) is not None


def connect_client(repository: Repository, name: str) -> Plan:
    client, installer = client_named(name), installer_of(name)
    hooks, server, permission, command = installer.edits(repository.root)
    edits = [hooks, server] if has_mcp() else [hooks]
    if has_mcp() and permission and _would_be_kbs(server):
        edits.append(permission)
    if command:
        edits.append(command)
    connected = _connections_of(repository, name)
    known = next((each for each in connected if _is_same(each.hook_file, hooks.file)), None)
    new = _connection(repository, name)._replace(
        hook_file=str(hooks.file),
        skills=str(client.skills_folder()),
        settings=known.settings if known and known.settings else str(client.folder()),
        is_further=known.is_further if known else any(not each.is_further for each in connected),
    )
    before: dict[str, Before] = dict(known.before) if known else {}
    changes = _edit(edits, deepcopy(before), adding=True)
    if changes:
        changes.append(f"Hooks run: {shlex.join(hook_command(client.name, repository.root))}")
    if changes or not known:
        changes.append(f"{client.skills_folder()}: link your skills, as you accept them")

    def apply() -> None:
        # The files are read again, since the client may have saved them while the person was being asked.
        _edit(edits, before, adding=True, write=True)
        _record(repository, new._replace(before=before))

    others = [
        f"{folder} is not connected. `{installer.variable_for(folder)} kb connect {name}` adds it."
        for folder in installer.other_folders()
        if not any(_is_same(each.folder, folder) for each in connected)
    ]
    title = f"{client.title} in {new.folder}" if new.is_further else client.title
    return Plan(title, changes, apply, " ".join([installer.advice, *others]), new.name)


def _connections_of(repository: Repository | None, client: str) -> list[Connection]:
    """One for each of the client's configuration folders."""
    connected = connections(repository.home.state_dir) if repository else {}
    return [each for each in connected.values() if each.client == client]


def _is_same(recorded: str, path: Path) -> bool:
    """Links are followed only above it, since two folders may share one settings file."""
    return Path(recorded).name == path.name and Path(recorded).parent.resolve() == path.parent.resolve()


def disconnect_client(repository: Repository | None, name: str, root: Path, folder: Path | None) -> Plan:
    """From all its configuration folders, or from one. Without a repository this still cleans its files."""
    client = client_named(name)
    known = [
        each for each in _connections_of(repository, name) if not folder or _is_same(each.folder, folder)
    ]
    before: dict[str, Before] = {file: was for each in known for file, was in each.before.items()}
    edits = _wherever_connected(installer_of(name).edits(root), before)
    if folder:
        edits = [edit for edit in edits if str(edit.file) in before]
    changes = _edit(edits, before, adding=False)
    for skills in dict.fromkeys(each.skills for each in known):
        changes.append(f"{skills}, and in projects: remove the skill links that no other client uses")

    def apply() -> None:
        _edit(edits, before, adding=False, write=True)
        if repository:
            _forget(repository, [each.name for each in known], client.name)
            relink(repository.home)
        else:
            remove_links(client.skills_folder(), root)
        _remove_made_folders(before)

    gone = [each.hook_file for each in known if not Path(each.hook_file).parent.is_dir()]
    advice = (f"{file} could not be reached. If it has moved, kb's hooks are still in it." for file in gone)
    return Plan(f"{client.title} in {folder}" if folder else client.title, changes, apply, " ".join(advice))


def _wherever_connected(edits: ClientEdits, files: Iterable[str]) -> list[Edit]:
    """The client's edits, also for the `files` of a folder that a variable named when it was connected."""
    usual: list[Any] = [edit for edit in (edits.command, edits.permission, edits.server, edits.hooks) if edit]
    return usual + [
        replace(edit, file=file)
        for file in map(Path, files)
        for edit in usual
        if file != edit.file and file.stem == edit.file.stem
    ]


def _would_be_kbs(server: Edit) -> bool:
    """False where the person has a server of that name, whose tools kb must not vouch for."""
    with suppress(Unusable):
        connected = server.added(_read(server.file), {})
        return server.removed(connected, {}) != connected
    return False


def project_checkout(folder: Path) -> Path | None:
    """The main work tree of the project that `folder` is in, since its worktrees share their hooks."""
    if try_git(folder, "rev-parse", "--is-inside-work-tree").stdout.strip() != b"true":
        return None
    common = (folder / git(folder, "rev-parse", "--git-common-dir")).resolve()
    return common.parent if common.name == ".git" else Path(git(folder, "rev-parse", "--show-toplevel"))


def connect_git(repository: Repository, checkout: Path) -> Plan:
    if checkout in (each.root for each in repository.with_teams()):
        raise KbError(f"{checkout} is a knowledge repository. Run `kb connect git` in a project.")
    changes, folder = [], git_hooks.planned_folder(checkout, git_hooks.PROJECT)
    if not git_hooks.is_installed(checkout, git_hooks.PROJECT, repository.root):
        changes = [f"{folder / name}: add a call of kb" for name in git_hooks.PROJECT.scripts]
        if folder.name == git_hooks.FORWARDERS:
            changes.append(
                f"{folder.parent / 'config'}: use the hooks in {folder.name}, which go on to run yours"
            )
        changes.append(f"Hooks run: {shlex.join(hook_command(GIT, repository.root))}")

    def apply() -> None:
        if changes:
            git_hooks.install(checkout, git_hooks.PROJECT, repository.root)
        project = repository.projects.at(checkout).project
        _record(repository, _connection(repository, GIT)._replace(checkout=str(checkout), project=project))

    return Plan(
        f"Git in {checkout}", changes, apply, "Each commit and merge has kb look at this project's runs."
    )


def disconnect_git(repository: Repository | None, checkout: Path) -> Plan:
    is_there = project_checkout(checkout) == checkout
    files = git_hooks.files_with(checkout, git_hooks.PROJECT) if is_there else []

    def apply() -> None:
        if is_there:
            git_hooks.uninstall(checkout, git_hooks.PROJECT)
        if repository:
            name = _connection(repository, GIT)._replace(checkout=str(checkout)).name
            _forget(repository, [name], repository.projects.at(checkout).project)

    advice = (
        f"{checkout} could not be reached. If it has moved, its hooks still call kb: "
        "run `kb disconnect git` there."
    )
    changes = [f"{file}: remove the call of kb" for file in files]
    return Plan(f"Git in {checkout}", changes, apply, "" if is_there else advice)


def _connection(repository: Repository, client: str) -> Connection:
    return Connection(client, since=now(), python=python_command()[0], root=str(repository.root))


def _record(repository: Repository, new: Connection) -> None:
    with repository.locked():
        connected = connections(repository.home.state_dir)
        since = connected.get(new.name, new).since
        save_connections(repository.home.state_dir, connected | {new.name: new._replace(since=since)})


def _forget(repository: Repository, names: list[str], source: str) -> None:
    with repository.locked():
        connected = connections(repository.home.state_dir)
        if old := [connected.pop(name) for name in names if name in connected]:
            save_connections(repository.home.state_dir, connected)
        for each in {source, *(connection.project for connection in old)}:
            forget_source(repository.state, each)


def _edit(edits: Iterable[Edit], before: dict[str, Before], adding: bool, write: bool = False) -> list[str]:
    """A line for each edit that changes something. Nothing is written unless every file can be edited."""
    texts: dict[Path, str | None] = {}
    changes = []
    for edit in edits:
        try:
            old = texts[edit.file] if edit.file in texts else _read(edit.file)
            new = (edit.added if adding else edit.removed)(old, before.setdefault(str(edit.file), {}))
            if new != old:
                _require_writable(edit.file)
                changes.append(f"{edit.file}: {'add' if adding else 'remove'} {edit.summary}")
                if isinstance(edit, PluginFile) and old and edit.was_edited(old):
                    copy = _name_for_copy(edit.file)
                    texts[copy] = old
                    changes.append(f"{copy}: keep a copy of {edit.file.name}, because you edited it")
                texts[edit.file] = new
        except Unusable as cause:
            raise KbError(f"{edit.file} was left alone, because {cause}. Mend that, and try again.") from None
    for file, text in texts.items() if write else ():
        _write(file, text, before.get(str(file), {}))
    return changes


def _remove_made_folders(before: dict[str, Before]) -> None:
    """Those that kb made for the client's files, if they are empty again."""
    folders = {folder for each in before.values() for folder in each.get("folders", [])}
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            os.rmdir(folder)


def _name_for_copy(file: Path) -> Path:
    """A name that is free, and that no client loads as a plugin."""
    copies = (file.with_name(f"{file.name}.edited-{number}") for number in count(1))
    return next(copy for copy in copies if not os.path.lexists(copy))


def _read(file: Path) -> str | None:
    try:
        return read_whole(file).decode()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise Unusable("it is not UTF-8") from None
    except Invalid:
        raise Unusable("it is over 64 MB") from None
    except OSError as error:
        raise Unusable(f"it cannot be read ({error.strerror})") from None


def _require_writable(file: Path) -> None:
    real = file.resolve()
    folder = next(parent for parent in real.parents if parent.exists())
    if not os.access(folder, os.W_OK) or (real.exists() and not real.stat().st_mode & 0o200):
        raise Unusable("it is read-only")


def _write(file: Path, text: str | None, before: Before) -> None:
    """Through a link, which may lead into a dotfiles repository, and with the file's own mode."""
    real = file.resolve()
    if text is None:
        real.unlink(missing_ok=True)
        return
    before["folders"] = before.get("folders", []) + [str(each) for each in real.parents if not each.exists()]
    real.parent.mkdir(parents=True, exist_ok=True)
    mode = real.stat().st_mode & 0o777 if real.exists() else 0o600
    write_atomically(real, text.encode(errors="surrogateescape"), mode)
    real.chmod(mode)
