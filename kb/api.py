"""The Python API. The command line, the page and the MCP server are front ends over it."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Concatenate, Literal, ParamSpec, Self, TypeVar, Unpack

from kb.base.layout import GLOBAL, Kind, chosen_root, locate
from kb.candidates import comparisons, decisions, inspection, recovery, revisions, trials
from kb.candidates.purge import removal

# Each module that is imported from its package loads on first use: see kb/base/lazy_modules.py.
from kb.clients import shells
from kb.hook.recall import context, lookups, whereabouts
from kb.index import browsing, refresh, removals, search, withheld
from kb.logs import ingest
from kb.notes import catalog as catalogs
from kb.notes import note_changes, paths
from kb.review import agent_lessons, overrides, requested_reviews, suggestions, typed_lessons, unread
from kb.review.automatic import schedule
from kb.review.automatic import status as automatic
from kb.review.bounds import ledger
from kb.review.providers import offers
from kb.runs import recorder, review_log
from kb.runs import store as run_store
from kb.sharing import (
    background,
    consent,
    pull_requests,
    remote,
    shared_notes,
    standing,
    sync,
    teams,
)
from kb.sharing.exporting import export
from kb.sharing.importing import plan as import_plan
from kb.store.local import settings_file
from kb.store.projects import chosen_place
from kb.store.repository import Repository
from kb.upkeep import (
    check,
    configuration,
    connection_changes,
    direct_edits,
    history,
    maintenance,
    note_details,
    reverts,
    skill_updates,
    status,
    undo,
)
from kb.upkeep.stats import totals
from kb.upkeep.tidy import proposals

if TYPE_CHECKING:
    from kb.base.guard import Guard
    from kb.base.place import Place
    from kb.candidates.purge.steps import Purge
    from kb.candidates.queue import Queue
    from kb.candidates.record import Candidate
    from kb.candidates.statuses import Status as CandidateStatus
    from kb.candidates.trials import Trial
    from kb.hook.recall.context import Context
    from kb.index.index import Indexed
    from kb.index.links import Links
    from kb.index.withheld import Withheld
    from kb.logs.report import IngestReport
    from kb.notes.change import Approver, Change, Edit
    from kb.notes.keys import Keys
    from kb.notes.note import Note, Problem
    from kb.notes.note_changes import OpenNote
    from kb.notes.staleness import Catalog
    from kb.review.models.backlog import Backlog
    from kb.review.models.preview import Preview
    from kb.review.overrides import ReviewerChoice, ReviewOptions
    from kb.review.result import ReviewResult
    from kb.review.typed_lessons import Lesson
    from kb.review.unread import Unread
    from kb.runs.run import Run
    from kb.sharing.exporting.export import Exported
    from kb.sharing.standing import Standing
    from kb.sharing.sync import Synced
    from kb.store.git.merges import Side
    from kb.store.local.settings import Settings
    from kb.store.setup import Outcome
    from kb.upkeep.stats.report import Stats
    from kb.upkeep.status import Status

PathLike = str | os.PathLike[str]
P = ParamSpec("P")
T = TypeVar("T")


def _links_skills(
    method: Callable[Concatenate[KnowledgeBase, P], T],
) -> Callable[Concatenate[KnowledgeBase, P], T]:
    """For a method that may commit to main: clients have a skill as soon as main does, and so do remotes."""

    @wraps(method)
    def linking(self: KnowledgeBase, /, *arguments: P.args, **options: P.kwargs) -> T:
        with (
            background.commits_sent_on(self.repository),
            skill_updates.changed_skills_linked(self.repository),
            shared_notes.own_copies_retired(self.repository),
        ):
            return method(self, *arguments, **options)

    return linking


class KnowledgeBase:
    """A knowledge repository.

    knowledge = KnowledgeBase("~/kb", approve=lambda change: input(change.diff) == "y")
    knowledge.review()
    knowledge.accept(knowledge.candidates()[0].id)
    print(knowledge.recall("run the tests").text)
    """

    # Opening and setting up

    def __init__(
        self,
        path: PathLike | None = None,
        *,
        approve: Approver | None = None,
        project: str | None = None,
        catalog: Catalog | None = None,
    ) -> None:
        """Open the repository at `path`, else KB_REPO, else ~/kb. Use one object from one thread at a time.

        `approve` is asked once about each change to a note, and only the value True writes.
        `project` is a name, a remote's address or a folder; by default that of the working directory.
        `catalog` maps each resource that notes depend on to its present revision.
        """
        self.repository = Repository(locate(path))
        self.approve = approve
        self.init_outcome: Outcome = "unchanged"
        self._project, self._catalog = project, catalog
        self._drafted_versions: dict[str, str] = {}
        recovery.recover_if_free(self.repository)

    @classmethod
    def init(cls, path: PathLike | None = None, *, source: str | None = None, **options: Any) -> Self:
        """Create a repository, or adopt one without changing its files. Harmless twice.

        `source` is the address of an existing one to clone, as on a second machine.
        """
        root = chosen_root(path)
        if source:
            remote.clone(source, root)
        outcome = configuration.set_up(root)
        knowledge = cls(root, **options)
        knowledge.init_outcome = outcome
        return knowledge

    def close(self) -> None:
        """Let go of the repository's open files."""
        self.repository.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def path(self) -> Path:
        """The repository's folder."""
        return self.repository.root

    @property
    def settings(self) -> Settings:
        """This machine's settings, as `kb config` lists them."""
        return self.repository.settings

    @property
    def catalog(self) -> Catalog | None:
        """The catalog that was given, or else the file in the `catalog` setting."""
        if self._catalog is not None:
            return self._catalog
        return catalogs.load_catalog(self.repository.home.state_dir)

    def configure(self, key: str, value: object) -> None:
        """Change one setting. None restores its default."""
        configuration.change_setting(self.repository, key, value, self._project)

    def status(self) -> Status:
        """What waits, what is connected, what is wrong, and what to do next."""
        return status.repository_status(self.repository, self.place, self._catalog)

    def automatic_status(self) -> automatic.AutomaticStatus:
        """The `automatic` part of `status`, without the cost of reading the notes."""
        return automatic.automatic_status(self.repository)

    def check(self) -> list[Problem]:
        """Every problem of the notes, and every note that is withheld, with its file and line."""
        return check.check_repository(self.repository, self.place, self.catalog)

    def maintain(self) -> None:
        """Expire old runs and let Git pack its objects, where either is due. Reviews and syncs do this too."""
        maintenance.maintain(self.repository)

    # Connecting agents, and choosing a model

    def connect(
        self, *names: str, confirm: connection_changes.Confirm, notify: Callable[[str], None] = warnings.warn
    ) -> connection_changes.ConnectionResult:
        """Add kb's hooks to the named clients, or else to every installed one. `git` is this project's Git.

        `confirm` is asked once, with a plan for each. One that fails is told to `notify`, and the others go on.
        """
        return connection_changes.connect(self.repository, names, self._project, confirm, notify)

    @staticmethod
    def disconnect(
        *names: str,
        path: PathLike | None = None,
        project: str | None = None,
        folder: PathLike | None = None,
        confirm: connection_changes.Confirm,
        notify: Callable[[str], None] = warnings.warn,
    ) -> connection_changes.ConnectionResult:
        """Undo `connect`; with no name, everywhere. It works even after the repository at `path` was deleted."""
        return connection_changes.disconnect(chosen_root(path), names, project, folder, confirm, notify)

    def own_agent_offer(self) -> offers.OwnAgentOffer | None:
        """The terms on which the person's own agents would review. None if none is installed."""
        return offers.own_agents(self.settings)

    def provider_offers(self) -> list[offers.ProviderOffer]:
        """The providers whose keys or programs this machine has."""
        return offers.providers()

    def model_offer(self, name: str) -> offers.ModelOffer:
        """Where `PROVIDER:NAME` would send the text, and whether it charges. Invalid if it cannot be used."""
        return offers.model_named(name)

    def model_terms(self) -> list[str]:
        """Where the model that is set sends the text, and what that costs."""
        return offers.terms_of_chosen(self.settings)

    # Projects

    @cached_property
    def place(self) -> Place:
        """The project that `learn` and `recall` act in."""
        return chosen_place.place_of(self.repository.projects, self._project)

    def projects(self) -> list[str]:
        """This project, then the others that kb has seen a checkout of on this machine."""
        known = dict.fromkeys([self.place.project, *self.repository.projects.checked_out()])
        return [project for project in known if project != GLOBAL]

    def short_name(self, project: str) -> str:
        """What people call a project or a scope: `harbor`, or `everywhere`."""
        return self.repository.projects.short_name(project)

    def short_names(self, scopes: Collection[str]) -> dict[str, str]:
        """`short_name` for each. Two have the same only if they are one project's old and new name."""
        names = self.repository.projects.short_names(set(scopes) - {GLOBAL})
        return {scope: names.of(scope) for scope in scopes}

    def resolve_scope(self, typed: str) -> str:
        """The scope that a short name, a folder, an address or `everywhere` means. Refuses any other."""
        _ = self.place  # The working directory's project is known from here on.
        return self.repository.projects.resolve(typed, search.project_scopes(self.repository.home)).project

    # Runs

    def ingest(
        self, *sources: PathLike | BinaryIO, progress: Callable[[int, int], None] | None = None
    ) -> IngestReport:
        """Read files, folders or streams; with none, find the person's logs. Nothing is added twice.

        Where a `project` was given, named logs are taken as that project's, and a search finds only its logs.
        """
        named = [Path(each).expanduser() if isinstance(each, str | os.PathLike) else each for each in sources]
        chosen = self.place.project if self._project else None
        return ingest.ingest(
            self.repository.state,
            named or None,
            project=chosen if named else None,
            only_project=None if named else chosen,
            default_folder=self.place.checkout,
            progress=progress,
        )

    def record(self, run: Run | Mapping[str, Any]) -> Run | None:
        """Store one run of your own agent. Returns it as stored, or None if it was purged or is ignored."""
        stated = run.get("project") if isinstance(run, Mapping) else run.project
        stored = recorder.record(self.repository.state, [run], project=None if stated else self.place.project)
        return next(iter(stored), None)

    def runs(self, limit: int | None = None) -> list[Run]:
        """Oldest first; with `limit`, that many of the newest. Of one project only if one was given."""
        names = self.place.names if self._project else None
        return list(run_store.RunStore(self.repository.state).all(names, limit))

    def run(self, id: str) -> Run | None:
        """The stored run with this id."""
        return run_store.RunStore(self.repository.state).get(id)

    # Reviews

    @_links_skills
    def review(self, *sources: PathLike | BinaryIO, **options: Unpack[ReviewOptions]) -> ReviewResult:
        """Review the runs of `sources`, or those in `run_ids`, or else every stored run that is unreviewed.

        Unlike `kb review`, this does not look for logs by itself: call `ingest()` first for that.
        `all` goes on to the end, and `model`, `cost_limit` and `mode` override the settings.
        Every outcome is a status, not an exception.
        """
        settings, run_ids, everything = self._what_to_review(sources, **options)
        result = requested_reviews.review_runs(self.queue, settings, run_ids, everything)
        self.maintain()
        return result

    def preview_review(self, *sources: PathLike | BinaryIO, **options: Unpack[ReviewOptions]) -> Preview:
        """Exactly what `review` would send to a model, and its worst-case cost. Nothing is sent."""
        settings, run_ids, everything = self._what_to_review(sources, **options)
        return requested_reviews.preview_runs(self.queue(), settings, run_ids, everything)

    @_links_skills
    def review_automatically(self, **choice: Unpack[ReviewerChoice]) -> ReviewResult:
        """Review the stored runs if a trigger fires and the cooldown allows, as hooks do.

        Otherwise the status is `skipped`, and the message says why. This reads no logs.
        `model`, `cost_limit` and `mode` override the settings.
        """
        settings = overrides.overridden(self.settings, choice)
        return schedule.review_if_due(self.repository, settings, self.queue).result

    def backlog(self, **choice: Unpack[ReviewerChoice]) -> Backlog | None:
        """The last 30 days that the model has not read, with an estimate. None once read or declined."""
        settings = overrides.overridden(self.settings, choice)
        return None if self._project else requested_reviews.offered_backlog(self.queue(), settings)

    @_links_skills
    def review_backlog(
        self,
        backlog: Backlog,
        progress: Callable[[int], None] | None = None,
        **choice: Unpack[ReviewerChoice],
    ) -> ReviewResult:
        """Read it, within the cost limit and the daily caps. `progress` hears of each brief's number of runs."""
        settings = overrides.overridden(self.settings, choice)
        return requested_reviews.review_backlog(self.queue, settings, backlog, progress)

    def decline_backlog(self, backlog: Backlog) -> None:
        """It is not offered again for this model. `review(all=True)` still reads it."""
        requested_reviews.decline_backlog(self.repository, backlog)

    def unread(self) -> Unread:
        """How many requests no model reads, and the command that changes that."""
        return unread.unread_by_a_model(self.repository, self.settings)

    def reviews(self, limit: int | None = None) -> list[review_log.LoggedReview]:
        """What each review kept and dropped, newest first."""
        self.queue()  # Finishes a purge that was cut short, before its text could be listed.
        return review_log.ReviewLog(self.repository.state).recent(limit)

    def spending(self, days: int = 30) -> list[ledger.Spending]:
        """What models cost, by day and model."""
        return ledger.spending(self.repository.state, days)

    # Candidates. Any unique prefix of an id works.

    def candidates(
        self, status: CandidateStatus | Literal["all"] | None = None, *, everywhere: bool = False
    ) -> list[Candidate]:
        """By default the undecided ones, project by project, in the order to review them.

        Where a `project` was given, only those that apply there, unless `everywhere`.
        """
        return inspection.listed(self.queue(), status, None if everywhere else self._given_place)

    def candidate(self, id: str) -> Candidate:
        """One candidate, whatever its status."""
        return self.queue().get(id)

    def change(self, candidate: Candidate | str) -> Change:
        """What accepting it writes; `.diff` is a patch."""
        return inspection.proposed_change(self.queue(), candidate)

    def compared(self, candidate: Candidate) -> list[comparisons.Comparison]:
        """The notes, candidates and lines of instruction files that it conflicts with or is similar to."""
        return comparisons.compared(self.queue(), candidate)

    def trial(self, subject: Candidate | Keys | str) -> Trial | None:
        """The past calls that a note's guards, or those that a candidate adds, would have stopped.

        A text is a candidate's id or a note's name. None where there is no guard.
        """
        return trials.of(self.queue, subject, self.note)

    def present_content(self, candidate: Candidate) -> bytes | None:
        """The file at the candidate's path as it is now, which an edit is compared with."""
        return self.queue().branch_of(candidate).repository.worktree.read(candidate.path)

    def out_of_reach(self, candidate: Candidate) -> str:
        """Why no agent on this machine would get it. Empty if one would."""
        return inspection.why_out_of_reach(self.repository, candidate, self.projects)

    def draft(self, id: str) -> str:
        """The text to start an edit from. For an obsolete candidate it is merged with the present notes."""
        queue = self.queue()
        candidate = queue.undecided(id)
        self._drafted_versions[candidate.id] = candidate.version
        return inspection.draft_text(queue, candidate)

    def edit_candidate(self, id: str, content: str | bytes, *, version: str | None = None) -> Candidate:
        """Replace the proposed file. It still has to be accepted.

        `version` is the candidate's when the edit began; by default that of this object's last `draft`.
        What its note gained since is merged in, and a change to the same lines raises Conflict.
        """
        queue = self.queue()
        candidate = queue.undecided(id, version)
        drafted = self._drafted_versions.get(candidate.id, "")
        if version is None and candidate.proposes_as_in(drafted):
            version = drafted
        return revisions.revise(queue, candidate.id, _as_bytes(content), version, self.resolve_scope)

    def rescope(self, id: str, scope: str, *, version: str | None = None) -> Candidate:
        """Make a candidate apply `everywhere`, or in a project. An update then becomes a new note."""
        return revisions.rescope(self.queue(), id, self.resolve_scope(scope or GLOBAL), version)

    @_links_skills
    def accept(self, id: str, *, version: str | None = None, guard: bool = True) -> Candidate:
        """Ask the approver, and commit. With `version`, refuse a candidate that was edited since it was read.

        Without `guard`, the lesson is taken and its guard is not.
        """
        return decisions.accept(
            self.queue(), id, self.approve, version, shell=shells.agent_shell(), guard=guard
        )

    def reject(self, id: str, reason: str) -> Purge | None:
        """The lesson is not proposed again. `sensitive` also purges it, and says where any copy remains."""
        decisions.require_reason(reason)
        if reason == "sensitive":
            return removal.purge_candidate(self.queue(), id)
        decisions.reject(self.queue(), id, reason)
        return None

    @_links_skills
    def undo(self, id: str) -> Candidate:
        """Make an accepted or rejected candidate wait again. For an acceptance, the approver is asked."""
        return undo.undo(self.queue(), id, self.approve)

    def candidate_ids(self) -> set[str]:
        """Of every candidate that this machine has a record of, whatever its status."""
        return {stored.id for branch in self.queue().branches for stored in branch.listing()}

    def purge_preview(self, id: str) -> list[str]:
        """All that rejecting a candidate as `sensitive` would remove, a line each. Nothing changes."""
        return removal.preview_candidate(self.queue(), id)

    def clear_rejected(self) -> int:
        """Forget the rejections, so that those lessons may be proposed again. Returns their count."""
        return decisions.clear_rejected(self.queue())

    def clear_runs(self) -> tuple[int, int]:
        """Remove all runs, candidates and stamps, and leave the notes. Returns the counts of the first two."""
        return removal.clear_runs(self.queue())

    # Notes. Each change asks the approver once, and is one commit.

    @_links_skills
    def learn(
        self,
        text: str,
        *,
        kind: Kind | None = None,
        everywhere: bool | None = None,
        sources: Iterable[str] = (),
        notify: Callable[[str], None] | None = None,
    ) -> Candidate:
        """Keep the person's own lesson: one question, one commit.

        `sources` are catalog resources that it rests on. `notify` hears why a model that is set was not used.
        """
        lesson = typed_lessons.prepare(
            self.queue(), text, self.place, kind=kind, everywhere=everywhere, sources=list(sources)
        )
        if lesson.notice and notify:
            notify(lesson.notice)
        return typed_lessons.accept(self.queue(), lesson, self.approve, shells.agent_shell())

    def note(self, name: str) -> Note:
        """A note by its path or its name. One that is withheld has `errors`."""
        return direct_edits.named_note(self.repository, name)

    def name_of(self, repository: Path | None, path: str) -> str:
        """What commands and methods call the note at `path` there: a team's goes by its absolute path."""
        return paths.name_in(self.path, repository or self.path, path)

    def note_details(self, name: str) -> note_details.NoteDetails:
        """A note with its repository, its uncommitted edit and, for a skill, its other files."""
        repository, path = self._find_note(name)
        return note_details.details(repository, path, self.name_of(repository.root, path))

    def skill_file(self, name: str, file: str) -> bytes:
        """One of a skill's other files."""
        return note_details.other_file(*self._find_note(name), file)

    def near_misses(self, name: str) -> str:
        """A question that offers the notes with names like this one. Empty where there is none."""
        return note_changes.near_misses(self.repository.with_teams(), name)

    def open_note(self, name: str, *, version: str | None = None) -> OpenNote:
        """Start an edit. A path that has no note yet, such as `skills/release`, starts from a template.

        With `version`, from `note_details`, it goes on with an edit that began then.
        """
        return direct_edits.open_note(self.repository, name, version)

    @_links_skills
    def save_note(self, note: OpenNote | str, content: str | bytes) -> str | None:
        """Validate and commit a note's whole file. Returns the commit, or None where nothing changed."""
        opened = self.open_note(note) if isinstance(note, str) else note
        return direct_edits.save_note(opened, _as_bytes(content), self.approve)

    def pin(self, name: str, pinned: bool = True) -> str | None:
        """Have a note given at every start, or no longer. Returns the commit, or None where nothing changed."""
        return direct_edits.pin(*self._find_note(name), pinned, self.approve)

    @_links_skills
    def rescope_note(self, name: str, scope: str) -> str | None:
        """Make a note apply `everywhere`, or in a project. Returns the commit, or None where nothing changed."""
        return direct_edits.rescope(
            self.repository, *self._find_note(name), self.resolve_scope(scope), self.approve
        )

    def note_diff(self, name: str) -> str:
        """A note's uncommitted edit, as a patch."""
        return direct_edits.uncommitted_diff(*self._find_note(name))

    @_links_skills
    def commit(self, message: str | None = None) -> list[str]:
        """Validate and commit the edits made to notes by hand. Returns a commit for each repository with any."""
        return direct_edits.commit_hand_edits(self.repository, message, self.approve)

    @_links_skills
    def remove(self, name: str, *, sensitive: bool = False) -> Purge | None:
        """Delete a note. `sensitive` also purges the local copies; main's history is the person's to rewrite."""
        repository, path = self._find_note(name)
        if sensitive:
            change = direct_edits.removal_of(repository, path, "Remove a sensitive note")
            return removal.purge_note(self.queue(), repository, path, change, self.approve)
        direct_edits.remove_note(repository, path, self.approve)
        return None

    def removal_consequences(self, name: str) -> list[str]:
        """A sentence for each copy or superseded note that agents would get once this one is removed."""
        repository, path = self._find_note(name)
        return removals.consequences(self.repository, self.place, self.catalog, repository.root, path)

    def note_purge_preview(self, name: str) -> list[str]:
        """All that removing a note as `sensitive` would remove, a line each. Nothing changes."""
        return removal.preview_note(self.queue(), *self._find_note(name))

    # Using the notes

    def search(self, query: str = "", *, limit: int | None = None, everywhere: bool = False) -> list[Indexed]:
        """The notes that agents in this project may get, best first.

        With `everywhere`, or with no query, also those of other projects and readable ones that are withheld.
        """
        home = self.repository.home
        if not query.strip():
            return search.listed(home, None if everywhere else self._given_place, limit)
        if everywhere:
            return search.matching(home, query, None, None, limit)
        return search.matching(home, query, self.place, self.catalog, limit)

    def browse(
        self,
        query: str = "",
        *,
        kind: str | None = None,
        project: str | None = None,
        skip: int = 0,
        limit: int | None = None,
    ) -> browsing.Listing:
        """Every note, or those that match, marked where withheld, unreadable or uncommitted.

        `kind` may also be `withheld` or `uncommitted`. `project` keeps the notes with that scope.
        """
        part = slice(skip, None if limit is None else skip + limit)
        return browsing.browse(self.repository, self.place, self.catalog, query, kind, project, part)

    def recall(self, text: str | None = None, *, given: Collection[int] = ()) -> Context:
        """What an agent gets for a prompt or, without one, at the start of a session.

        `given` holds the `marks` of the session's earlier contexts, so that nothing is given twice.
        """
        home, place, catalog = self.repository.home, self.place, self.catalog
        agent = context.Agent(whereabouts.Whereabouts.here(place.checkout, text or ""))
        if text is None:
            return refresh.consult(
                home, lambda indexes: context.at_start(indexes, place, catalog, given, agent)
            )
        return refresh.consult(
            home, lambda indexes: context.for_prompt(indexes, place, text, given, catalog, agent)
        )

    def links(self, path: str) -> Links:
        """The notes that a note links to or supersedes, those that do so to it, and its broken links.

        A team's note may be named by its absolute path. A note that cannot be read has no links.
        """
        return search.links_of(self.repository.home, path)

    def standing(self, path: str) -> tuple[Links, list[Withheld]]:
        """`links` and `withheld` of one note, for one look at the files instead of two."""
        return search.standing_of(self.repository, self.place, self.catalog, path)

    def withheld(self, path: str | None = None) -> list[Withheld]:
        """Every note that agents do not get, and why, each judged in its own project's checkout.

        With `path`, only that note, if it is withheld.
        """
        if path is None:
            return withheld.withheld_notes(self.repository, self.place, self.catalog)
        return search.withheld_at(self.repository, self.place, self.catalog, path)

    # What an agent may do over MCP

    def reader(self, session: str) -> lookups.Reader:
        """Searches and reads as an agent in this project, and counts each note that it reads as given."""
        return lookups.Reader(self.repository.home, self.place, self.catalog, session)

    def suggest(
        self,
        lesson: str,
        quote: str,
        *,
        kind: Kind = "memory",
        everywhere: bool = False,
        paths: Iterable[str] = (),
        guards: Iterable[Guard] = (),
    ) -> ReviewResult:
        """Queue an agent's wording of a lesson, once `quote` is found among the person's requests here.

        Until a log with those words has been read, for a day at most, it is held and the result is empty.
        """
        agent_lessons.hold_quoted(self.repository, self.place, lesson, quote, kind, everywhere, paths, guards)
        return suggestions.settle(self.queue())

    def draft_lesson(
        self,
        text: str,
        *,
        agent: str,
        kind: Kind | None = None,
        everywhere: bool | None = None,
        unanswered: int = 0,
    ) -> Lesson:
        """Check an agent's lesson, to put it to the person. Nothing is written.

        `unanswered` counts the caller's other drafts, since only so many may wait for the person.
        """
        return agent_lessons.draft(self.queue(), self.place, text, agent, kind, everywhere, unanswered)

    def queue_lesson(self, lesson: Lesson) -> None:
        """Make a drafted lesson a candidate, because the person has not answered."""
        agent_lessons.leave_for_review(self.queue(), lesson)

    @_links_skills
    def accept_lesson(self, lesson: Lesson, *, is_queued: bool) -> None:
        """Ask the approver, and commit a drafted lesson."""
        agent_lessons.accept(self.queue(), lesson, is_queued, self.approve)

    def decline_lesson(self, lesson: Lesson) -> None:
        """Reject a queued lesson, because the person has now said no."""
        decisions.reject(self.queue(), lesson.candidate.id, "user_declined")

    # Looking back

    def log(
        self,
        *,
        run: str | None = None,
        session: str | None = None,
        kind: Kind | None = None,
        since: str | None = None,
        until: str | None = None,
        limit: int | None = None,
        path: str | None = None,
    ) -> list[history.Entry]:
        """The commits that changed notes, newest first. Of one project only if one was given."""
        self.queue()  # Finishes an acceptance that was cut short.
        selection = history.Selection(run, session, self._given_place, kind, since, until, path)
        return history.log(self.repository.with_teams(), selection, limit)

    def log_entry(self, commit: str) -> tuple[history.Entry, list[Edit]]:
        """One commit's entry in `log`, and each of its files before and after."""
        return history.entry_with_edits(self.repository.with_teams(), commit)

    def why(self, note: str) -> list[history.Origin]:
        """A note's life, oldest first: each acceptance with its run and quotes, and each later edit."""
        return history.why(self.queue(), *self._find_note(note))

    def changes_since(self, when: str, note: str | None = None) -> str:
        """What changed in the notes since a date or a phrase such as "1 week ago", as a patch."""
        if note is None:
            return "".join(history.changes_since(each, when) for each in self.repository.with_teams())
        repository, path = self._find_note(note)
        return history.changes_since(repository, when, path)

    @_links_skills
    def revert(
        self,
        name: str | None = None,
        *,
        run: str | None = None,
        session: str | None = None,
        reason: str | None = None,
    ) -> reverts.Reverted:
        """Undo the acceptance of a candidate, commit or note; or all that a run or a session taught."""
        return reverts.revert_chosen(self.queue(), name, run, session, reason, self.approve)

    def stats(self) -> Stats:
        """How often each note was given and had to be repeated, what was decided, and what it cost.

        Where a `project` was given, the notes and runs are only that project's.
        """
        return totals.stats(self.queue(), self._given_place)

    def tidy(self) -> proposals.Tidied:
        """Propose merging equal notes, and removing learned notes that are stale, expired or superseded.

        Where a model is set, it also looks for paraphrases and contradictions.
        No note changes until a candidate is accepted. Where a `project` was given, only its notes are looked at.
        """
        return proposals.tidy(self.queue(), self.place, self.catalog, only_here=bool(self._project))

    # Sharing

    @_links_skills
    def sync(self, *, prefer: Side | None = None) -> list[Synced]:
        """Pull and push main, in this repository and each team's. `prefer` settles conflicts.

        One that stops short has a `problem`, and the others still go on.
        """
        results = sync.sync_all(self.queue(), prefer)
        self.maintain()
        return results

    def sync_status(self) -> list[Standing]:
        """How this repository and each team's stand with their remotes, as of the last fetch."""
        return standing.standings(self.repository)

    def allow_background_sync(self, allowed: bool = True, remote: str | None = None) -> None:
        """Pull when a session starts and push after a commit, or stop. With `remote`, only for that address.

        The answer lapses when a remote's address changes.
        """
        consent.record(self.repository, allowed, remote)

    def share(self, note: str) -> Candidate:
        """Propose one's own note in its project's team repository. The own copy goes when that is active."""
        return shared_notes.share(self.queue(), self.place, *self._find_note(note))

    def submit(self, id: str, *, with_evidence: bool = False) -> pull_requests.Submission:
        """Ask the approver, push the branch `learn/<id>`, and open its pull request where `gh` can."""
        return pull_requests.submit(self.queue(), id, self.approve, with_evidence)

    def teams(self) -> dict[str, str]:
        """Each attached project, and the folder of its team's repository."""
        return settings_file.attached_teams(self.repository.home.state_dir)

    def folders(self) -> list[Path]:
        """This repository's folder, then those of the teams' that could be opened."""
        return [repository.root for repository in self.repository.with_teams()]

    @_links_skills
    def attach(self, source: str) -> Path:
        """Send this project's lessons to the team's repository at an address or in a folder, and recall from it."""
        return teams.attach(self.repository, self.place, source)

    def point_to_team(self) -> Path:
        """Ask the approver, and write the team's address into the project, for newcomers. Returns the file."""
        return teams.point(self.repository, self.place, self.approve)

    @_links_skills
    def detach(self) -> Path:
        """Undo `attach` for this project. Returns the folder in which the team's clone stays."""
        return teams.detach(self.repository, self.place)

    @_links_skills
    def import_files(self, *sources: PathLike) -> import_plan.Imported:
        """Add skills, instruction files, rules and memory folders, or update their notes, in one commit.

        A file that cannot be imported is in `problems`, and the others are still imported.
        """
        paths = [Path(source).expanduser() for source in sources]
        return import_plan.import_files(self.repository, self.place, self._given_place, paths, self.approve)

    def export(self, file: PathLike | None = None, *, check: bool = False) -> Exported:
        """Ask the approver, and write this project's notes where its agents load them, or all into `file`.

        Profile, global, withheld and private notes stay out. `check` writes nothing, and tells what would change.
        """
        planned = export.Export(self.repository, self.place, self.catalog, Path(file) if file else None)
        return planned.result if check else planned.write(self.approve)

    # What the methods share

    def queue(self) -> Queue:
        """The candidates, after finishing whatever a crash cut short. For the layers below, not front ends."""
        return recovery.open_queue(self.repository, self.catalog)

    @property
    def _given_place(self) -> Place | None:
        """The project that lists keep to. The working directory's does not limit them."""
        return self.place if self._project else None

    def _find_note(self, name: str) -> tuple[Repository, str]:
        return note_changes.find_note(self.repository.with_teams(), name)

    def _what_to_review(
        self,
        sources: Sequence[PathLike | BinaryIO],
        run_ids: Collection[str] | None = None,
        all: bool = False,
        **choice: Unpack[ReviewerChoice],
    ) -> tuple[Settings, Collection[str] | None, bool]:
        settings = overrides.overridden(self.settings, choice)
        if sources:
            run_ids = [*self.ingest(*sources).run_ids, *(run_ids or ())]
        elif run_ids is None and self._project:
            run_ids = [run.id for run in self.runs()]
        return settings, run_ids, all


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content
