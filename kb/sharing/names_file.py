"""Writes projects' other names into the repository, so that their notes are found on every machine."""

from kb.base.secrets import find_secrets
from kb.index.refresh import consult
from kb.store.git import commits
from kb.store.outbound import ignored_in
from kb.store.projects.lineage import NAMES_FILE
from kb.store.repository import Repository

_HEADING = b"# Written by `kb sync`. The project on the left gets the notes of the name on the right.\n"


def record_names(repository: Repository) -> list[str]:
    """Commits a line for each name that leads to notes, and returns the new lines.

    A team's repository gets none: it would learn of private forks, and its main may be protected.
    """
    if repository.is_teams:
        return []
    projects, ignored = repository.projects, ignored_in(repository)
    asked = "SELECT DISTINCT scope FROM notes"
    scopes = consult(
        repository.home, lambda indexes: {row[0] for each in indexes for row in each.db.execute(asked)}
    )
    with repository.locked():
        projects.look_at_checkouts()
        lines = [
            str(link)
            for link in projects.lineage.unrecorded()
            if any(
                f"{scope}/".startswith(f"{name}/") for name in projects.names(link.source) for scope in scopes
            )
            and not (ignored.covers(link.project) or find_secrets(str(link)))
        ]
        if not lines or repository.worktree.uncommitted([NAMES_FILE], ignored=True):
            return []
        held = (repository.worktree.read(NAMES_FILE) or _HEADING).splitlines()
        content = b"\n".join([*held, *(line.encode(errors="replace") for line in lines), b""])
        tip = repository.main_tip()
        commit = commits.build(
            repository, tip, {NAMES_FILE: commits.File(content)}, "Record projects' other names"
        )
        repository.branches.advance(repository.main, tip, commit, "kb sync")
    return lines
