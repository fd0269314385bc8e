"""What waits, what is wrong, and what to do next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from kb.base.display import counted
from kb.base.errors import KbError
from kb.base.place import Place
from kb.candidates.queue import Queue
from kb.candidates.recovery import open_queue
from kb.hook import team_pointer
from kb.index.index import Index
from kb.index.refresh import consult
from kb.index.withheld import withheld_in
from kb.logs.unreadable import unread_problems
from kb.notes.catalog import load_catalog
from kb.notes.note_changes import edited_by_hand
from kb.notes.staleness import Catalog
from kb.review.automatic.status import AutomaticStatus, automatic_status
from kb.review.providers.recorded_routes import route_problems
from kb.review.reviewer_names import reviewer_in
from kb.review.unread import count_unreviewed, unread_by_a_model
from kb.runs.store import RunStore
from kb.sharing.exporting.export import stale_exports
from kb.sharing.standing import Standing, standings
from kb.store.local.settings_file import attached_teams
from kb.store.repository import Repository
from kb.upkeep.crowding import crowded_notes, crowding_problems
from kb.upkeep.undone import undone_acceptances


@dataclass(frozen=True)
class Status:
    repository: str
    project: str
    team: str | None
    """The clone of the team's repository that the project is attached to."""
    reviewer: str
    notes: dict[str, int]
    """By kind."""
    runs: int
    unreviewed_runs: int
    unread_by_model: int
    """Requests that `own` skipped, and those that neither a model nor an agent's `suggest` tool covers."""
    model_command: str
    """What would have a model read them."""
    awaiting_review: int
    obsolete: int
    uncommitted: list[str]
    withheld: dict[str, str]
    """Each note that agents do not get, and why."""
    problems: list[str]
    automatic: AutomaticStatus
    sync: list[Standing]
    """For each repository that has a remote."""
    stale_exports: dict[str, tuple[str, ...]]
    """The project's files that lack what an export would write, by the command that writes it."""
    team_pointer: str
    """The team's address that the project names, while it is attached to none."""

    @property
    def next_steps(self) -> list[str]:
        steps = [
            (self.withheld, "Mend or retire what is withheld: kb check, kb tidy"),
            (self.uncommitted, f"Commit {counted(len(self.uncommitted), 'edit')} made by hand: kb commit"),
            (
                self.awaiting_review,
                "Decide what waits: kb inbox, or kb candidates, kb show ID and kb accept ID",
            ),
            (self.obsolete, "Edit or reject what is obsolete: kb candidates --status obsolete"),
            (self.unreviewed_runs, f"Review {counted(self.unreviewed_runs, 'run')}: kb review"),
            (
                self.unread_by_model,
                f"Let a model read the {counted(self.unread_by_model, 'request')}: {self.model_command}",
            ),
            (not self.runs, "Find lessons in your agents' logs: kb review"),
            (
                self.notes and not (self.automatic.connected or self.automatic.not_running),
                "Give the notes to your agents: kb connect",
            ),
            *(
                (True, f"The export in {', '.join(files[:3])} is stale: {command}")
                for command, files in self.stale_exports.items()
            ),
            (any(each.needs_a_hand for each in self.sync), "Get in step with the remotes: kb sync"),
            (
                self.team_pointer,
                f"The project names a team's lessons. If you trust them: kb team attach {self.team_pointer}",
            ),
            (self.automatic.not_running, "Get the hooks running, as Problems says"),
        ]
        return [step for is_due, step in steps if is_due]


def repository_status(repository: Repository, place: Place, catalog: Catalog | None) -> Status:
    """Without a `catalog`, that of the settings is used. If it cannot be read, that is one of the problems."""
    problems = repository.projects.problems_at(place)
    if catalog is None:
        try:
            catalog = load_catalog(repository.home.state_dir)
        except KbError as error:
            problems = [str(error), *problems]
    return status_of(open_queue(repository, catalog), place, problems)


def status_of(queue: Queue, place: Place, problems: Sequence[str] = ()) -> Status:
    """`problems` are those met before there was a queue."""
    repository = queue.repository
    problems = [*problems] + [cause for branch in queue.branches for cause in branch.damaged().values()]
    for each in repository.with_teams():
        try:
            each.require_main_checked_out()
        except KbError as error:
            problems.append(str(error).replace(" Nothing was written.", "").replace(" and try again", ""))

    for project, folder in attached_teams(repository.home.state_dir).items():
        if project not in repository.teams():
            problems.append(
                f"The team's repository of {project} is gone from {folder}. Run `kb team attach` again."
            )

    problems += [*route_problems(repository.settings), *unread_problems(repository.state)]
    remotes = standings(repository)
    problems += [f"Sync with {each.remote} is stuck. {each.stuck}" for each in remotes if each.stuck]
    if place.checkout and team_pointer.address_in(place.checkout) == "":
        problems.append(f"{place.checkout / team_pointer.FILE} holds no plain Git address, so kb ignores it.")
    try:
        stale = stale_exports(repository, place, queue.catalog)
    except (KbError, OSError) as error:
        stale = {}
        problems.append(str(error).replace(" Nothing was written.", ""))
    uncommitted: list[str] = []
    for each in repository.with_teams():
        uncommitted += (edited := edited_by_hand(each))
        problems += undone_acceptances(each, edited)

    def of_notes(indexes: list[Index]) -> tuple[dict[str, int], dict[str, str], list[str]]:
        kinds: Counter[str] = Counter(note.kind for index in indexes for note in index.notes())
        withheld = withheld_in(indexes, repository, place, queue.catalog)
        crowded = crowded_notes(indexes, repository.projects, place, queue.catalog)
        return dict(kinds), {each.path: each.reason for each in withheld}, crowding_problems(crowded)

    notes, withheld, crowding = consult(repository.home, of_notes)
    problems += crowding
    undecided = Counter(candidate.status for candidate in queue.having(["awaiting_review", "obsolete"]))
    runs, automatic = RunStore(repository.state), automatic_status(repository, place.checkout)
    keeper = repository.keeper_of(place.names)
    unread = unread_by_a_model(repository, repository.settings)
    return Status(
        repository=str(repository.root),
        project=place.project,
        team=None if keeper.root == repository.root else str(keeper.root),
        reviewer=reviewer_in(repository.settings),
        notes=notes,
        runs=runs.count(),
        unreviewed_runs=count_unreviewed(repository, repository.settings),
        unread_by_model=unread.requests,
        model_command=unread.command,
        awaiting_review=undecided["awaiting_review"],
        obsolete=undecided["obsolete"],
        uncommitted=uncommitted,
        withheld=withheld,
        problems=[*problems, *automatic.failures],
        automatic=automatic,
        sync=remotes,
        stale_exports=stale,
        team_pointer=team_pointer.unattached(repository.home.state_dir, place),
    )
