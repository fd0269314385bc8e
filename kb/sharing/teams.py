"""Attaches a project to a team's repository, of which kb keeps a clone beside the personal one."""

import os
import re
from contextlib import closing
from pathlib import Path

from kb import gate
from kb.base import project_names
from kb.base.errors import KbError
from kb.base.files import read_whole, write_atomically
from kb.base.layout import GLOBAL, checkout_at
from kb.base.place import Place
from kb.hook import team_pointer
from kb.notes.change import Approver, Change, Edit
from kb.sharing.remote import Remote, clone
from kb.store.git.git_hooks import install_own_hooks
from kb.store.local import settings
from kb.store.local.settings_file import attached_teams
from kb.store.repository import Repository
from kb.store.setup import initialise


def attach(repository: Repository, place: Place, source: str) -> Path:
    """`source` is a remote's address, or a clone that exists already. Returns the clone."""
    if place.project == GLOBAL or place.project.startswith("local/"):
        raise KbError(
            "Teammates can name only a project that is in Git, and this folder is none. "
            "Run this in the project, or name it with --project."
        )
    folder = Path(source).expanduser().resolve()
    if folder in (repository.root, place.checkout):
        raise KbError(
            f"{folder} cannot be the team's knowledge repository. Give the address of a separate one."
        )
    if checkout_at(folder) is None:
        name = project_names.from_remote(source) or project_names.from_folder(os.path.abspath(source))
        folder = repository.root.with_name(f"{repository.root.name}-teams") / name.replace("/", "-")
        clone(source, folder)
    with closing(initialise(folder)[0]) as team:
        install_own_hooks(team)
    with repository.locked():
        _save(repository, _others(repository, place) | {place.project: str(folder)})
    return folder


def detach(repository: Repository, place: Place) -> Path:
    """The clone stays on the disk, with any candidates and unpushed commits. Returns it."""
    with repository.locked():
        attached, others = attached_teams(repository.home.state_dir), _others(repository, place)
        if attached == others:
            raise KbError(
                f"{place.project} is not attached to a team. `kb team` lists the projects that are."
            )
        _save(repository, others)
    return Path(next(folder for project, folder in attached.items() if project not in others))


def point(repository: Repository, place: Place, approve: Approver | None) -> Path:
    """The address is written without the user and password that an HTTP one may hold."""
    team = repository.keeper_of(place.names)
    if not team.is_teams or place.checkout is None:
        raise KbError("Run this in a checkout of a project that is attached, with `kb team attach URL`.")
    address = re.sub(r"^(https?://)[^/]*@|^(\w+://[^/:@]*):[^/]*(?=@)", r"\1\2", Remote.of(team).url)
    file = place.checkout / team_pointer.FILE
    if not team_pointer.is_plain(address):
        raise KbError(f"The remote of {team.root} has no plain address, so newcomers would not be shown it.")
    if team_pointer.address_in(place.checkout) != address:
        before = read_whole(file, 1) if file.is_file() and not file.is_symlink() else None
        content = (
            f"# This project's lessons for agents. To get them: kb team attach ADDRESS\n{address}\n".encode()
        )
        gate.ask(Change("Point to the team's repository", (Edit(file.name, before, content),)), approve)
        write_atomically(file, content, 0o666)
    return file


def _others(repository: Repository, place: Place) -> dict[str, str]:
    attached = attached_teams(repository.home.state_dir)
    own = repository.projects.own_names(place.project)
    return {project: folder for project, folder in attached.items() if project not in own}


def _save(repository: Repository, teams: dict[str, str]) -> None:
    settings.save(repository.home.state_dir, "teams", teams or None)
