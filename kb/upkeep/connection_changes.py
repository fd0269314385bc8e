"""Carries out `kb connect` and `kb disconnect`: plan each name, ask once, and apply."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path

from kb.base.errors import KbError, NotApproved
from kb.base.layout import locate
from kb.clients.registry import NAMES, all_clients
from kb.hook.skills import relink
from kb.review.automatic.status import obstacles
from kb.store.local.connections import GIT, connections
from kb.store.local.hook_failures import clear_failures
from kb.store.projects.chosen_place import place_of
from kb.store.repository import Repository
from kb.upkeep import connection_plans
from kb.upkeep.connection_plans import Plan

CONNECTABLE = (*NAMES, GIT)
Confirm = Callable[[list[Plan]], bool]
Notify = Callable[[str], None]


@dataclass
class ConnectionResult:
    applied: list[Plan] = field(default_factory=list)
    failed: bool = False
    """At least one could not be planned or applied. That does not stop the others."""
    obstacles: dict[str, str] = field(default_factory=dict)
    """By a plan's name: why its hooks do not run yet."""
    lacks_mcp: bool = False
    """Agents cannot search the notes until the `mcp` extra is installed."""


def connect(
    repository: Repository, names: Sequence[str], project: str | None, confirm: Confirm, notify: Notify
) -> ConnectionResult:
    names = names or list(connection_plans.installed_clients())
    if not names:
        *others, last = (client.title for client in all_clients())
        raise KbError(
            f"Found none of {', '.join(others)} and {last}. "
            "Name one, as in `kb connect claude`, or run `kb connect git` in a project."
        )
    connection_plans.require_startable()

    def plan(name: str) -> Plan:
        if name == GIT:
            return connection_plans.connect_git(repository, _checkout_of(project))
        return connection_plans.connect_client(repository, name)

    result = _carry_out([partial(plan, name) for name in dict.fromkeys(names)], confirm, notify)
    clear_failures(repository.home.state_dir)
    result.obstacles = obstacles(repository)
    result.lacks_mcp = set(names) != {GIT} and not connection_plans.has_mcp()
    place_of(repository.projects, project)  # Makes this checkout known, so that it gets its skills now.
    for problem in relink(repository.home):
        notify(problem)
    return result


def disconnect(
    root: Path,
    names: Sequence[str],
    project: str | None,
    only_in: str | PathLike[str] | None,
    confirm: Confirm,
    notify: Notify,
) -> ConnectionResult:
    """`only_in` is one configuration folder of the one client that is named."""
    folder = Path(only_in).expanduser().absolute() if only_in else None
    if folder and (len(names) != 1 or GIT in names):
        raise KbError(
            "A folder is one client's. Name that client, as in `kb disconnect claude --folder DIR`."
        )
    try:
        repository = Repository(locate(root))
    except KbError:
        # Its hooks outlive a deleted repository.
        return _carry_out(_disconnections(None, root, names, project, folder), confirm, notify)
    with closing(repository):
        result = _carry_out(_disconnections(repository, root, names, project, folder), confirm, notify)
        for problem in relink(repository.home):
            notify(problem)
    return result


def _disconnections(
    repository: Repository | None, root: Path, names: Sequence[str], project: str | None, folder: Path | None
) -> list[Callable[[], Plan]]:
    def plan(name: str, checkout: Path | None = None) -> Plan:
        if name == GIT:
            return connection_plans.disconnect_git(repository, checkout or _checkout_of(project))
        return connection_plans.disconnect_client(repository, name, root, folder)

    planners: list[Callable[[], Plan]] = [partial(plan, name) for name in dict.fromkeys(names or NAMES)]
    if repository and not names:
        connected = connections(repository.home.state_dir).values()
        planners += [partial(plan, GIT, Path(each.checkout)) for each in connected if each.client == GIT]
    return planners


def _checkout_of(project: str | None) -> Path:
    folder = Path(project or ".").expanduser().absolute()
    if checkout := connection_plans.project_checkout(folder):
        return checkout
    raise KbError(f"{folder} is not in a Git project. Run this in one, or name its folder with --project.")


def _carry_out(planners: Iterable[Callable[[], Plan]], confirm: Confirm, notify: Notify) -> ConnectionResult:
    plans, result = [], ConnectionResult()
    for planner in planners:
        try:
            plans.append(planner())
        except KbError as error:
            notify(str(error))
            result.failed = True
    changing = [plan for plan in plans if plan.changes]
    if changing and confirm(changing) is not True:
        raise NotApproved("Not approved. Nothing was written.")
    for plan in plans:
        try:
            plan.apply()
            result.applied.append(plan)
        except KbError as error:
            notify(str(error))
            result.failed = True
    return result
