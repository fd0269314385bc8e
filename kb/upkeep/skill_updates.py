"""Links a skill into the connected clients as soon as main gains, changes or loses it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kb.base.git import try_git
from kb.hook import skills
from kb.store.local import connections
from kb.store.repository import Repository


@contextmanager
def changed_skills_linked(repository: Repository) -> Iterator[None]:
    """Around work that may commit. A skill that cannot be linked is a warning, since the commit stands."""
    if not (repository.home.state_dir / connections.FILE).exists():
        yield
        return
    before = _tips(repository)
    try:
        yield
    finally:
        after = _tips(repository)
        teams_changed = before.keys() != after.keys()
        if teams_changed or any(_skills_differ(root, before[root], after[root]) for root in after):
            for problem in skills.relink(repository.home):
                warnings.warn(problem, stacklevel=1)


def _tips(repository: Repository) -> dict[Path, str | None]:
    return {each.root: each.branches.tip(each.main) for each in repository.with_teams()}


def _skills_differ(root: Path, old: str | None, new: str | None) -> bool:
    if not old or not new or new == old:
        return False
    return try_git(root, "diff-tree", "--quiet", "-r", old, new, "--", "skills").returncode == 1
