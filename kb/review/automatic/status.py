"""For `kb status`: whose hooks run, and why the last automatic review did or did not."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from kb.base.launcher import python_command
from kb.clients.installers import installer
from kb.store.git import git_hooks
from kb.store.local.connections import GIT, Connection, connections
from kb.store.local.hook_failures import recent_failures
from kb.store.repository import Repository

LAST_CHECK, LAST_REVIEW = "automatic_last_check", "automatic_last_review"
OFF = "Automatic reviews are off. `kb config auto_review true` turns them on."


@dataclass(frozen=True)
class AutomaticStatus:
    connected: list[str]
    """Those whose hooks run."""
    reason: str
    """Why the last automatic review did or did not run."""
    checked_at: str | None
    last_review: str | None
    """How the last one that did run ended."""
    reviewed_at: str | None
    failures: list[str]
    """Hooks that failed in the last three days, and connections that no longer work."""
    not_running: list[str]
    """Those that were set up, and whose hooks do not run. `failures` says why."""


def automatic_status(repository: Repository, checkout: Path | None = None) -> AutomaticStatus:
    """The settings of the project in `checkout` may switch a client's hooks off too."""
    state_dir, state = repository.home.state_dir, repository.state
    connected, stopped = _present(repository), obstacles(repository, checkout)
    never = (
        "No turn has ended since you connected." if connected else "Nothing is connected. Run `kb connect`."
    )
    checked_at, reason = state.get(LAST_CHECK, (None, never))
    reviewed_at, last_review = state.get(LAST_REVIEW, (None, None))
    return AutomaticStatus(
        connected=sorted(connected.keys() - stopped.keys()),
        reason=reason if repository.settings.auto_review else OFF,
        checked_at=checked_at,
        last_review=last_review,
        reviewed_at=reviewed_at,
        failures=[
            *map(str, recent_failures(state_dir)),
            *_own_hooks_missing(repository),
            *(f"The hooks of {name} {cause}" for name, cause in stopped.items()),
            *_gaps({name: each for name, each in connected.items() if name not in stopped}),
        ],
        not_running=sorted(stopped),
    )


def obstacles(repository: Repository, checkout: Path | None = None) -> dict[str, str]:
    """For each connection whose hooks do not run, the end of a sentence about them that says why."""
    found = ((each, _obstacle(repository, each, checkout)) for each in _present(repository).values())
    return {each.name: _aimed(each, cause) for each, cause in found if cause}


def _aimed(connection: Connection, advice: str) -> str:
    return advice if connection.client == GIT else installer.aimed_at_folder(connection, advice)


def _present(repository: Repository) -> dict[str, Connection]:
    """Without the Git of projects that have been deleted."""
    found = connections(repository.home.state_dir).items()
    return {name: each for name, each in found if each.client != GIT or os.path.isdir(each.checkout)}


def _gaps(running: dict[str, Connection]) -> list[str]:
    found = {name: installer.hook_gap(each) for name, each in running.items() if each.client != GIT}
    return [f"The hooks of {name} {_aimed(running[name], gap)}" for name, gap in found.items() if gap]


def _own_hooks_missing(repository: Repository) -> list[str]:
    if git_hooks.is_installed(repository.root, git_hooks.OWN):
        return []
    return [
        "This repository's Git hooks are missing, so nothing stops a push of `candidates`. Run `kb init`."
    ]


def _obstacle(repository: Repository, connection: Connection, checkout: Path | None) -> str | None:
    again = f"Run `kb connect {connection.client}` again."
    if not os.path.exists(connection.python):
        return f"start {connection.python}, which is gone. {again}"
    if connection.python != python_command()[0] and not _starts_kb(connection.python):
        return f"start {connection.python}, which no longer has kb. {again}"
    if connection.root != str(repository.root):
        return f"name {connection.root}, and the repository has moved. {again}"
    if connection.client != GIT:
        return installer.hook_obstacle(connection, repository.home.state_dir, checkout)
    if not git_hooks.is_installed(Path(connection.checkout), git_hooks.PROJECT):
        return f"were removed or replaced, or `core.hooksPath` now leads past them. {again}"
    return None


def _starts_kb(python: str) -> bool:
    try:
        return not subprocess.run([python, *python_command("kb", "hook")[1:]], capture_output=True).returncode
    except OSError:
        return False
