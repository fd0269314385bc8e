"""Takes a proposal through every check, to a candidate or a reason for dropping it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import NoReturn

from kb.base.clock import now
from kb.base.dependency import Dependency
from kb.base.display import one_line
from kb.base.errors import Invalid
from kb.base.layout import GLOBAL
from kb.base.place import Place
from kb.candidates.purge.purged import Purged
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate, new_id
from kb.index.index import Index
from kb.notes import paths
from kb.notes.files import load_note
from kb.notes.note import Note
from kb.notes.note_changes import removals
from kb.review import checks, drafts
from kb.review.known import Known
from kb.review.proposal import Proposal
from kb.review.result import Dropped
from kb.runs.run import Run
from kb.runs.store import RunStore
from kb.store.repository import Repository


class AlreadyPending(Dropped):
    """A waiting or possible candidate says it, and can take the proposal's evidence."""

    def __init__(self, candidate: Candidate, proposal: Proposal, runs: Sequence[Run]) -> None:
        super().__init__("already_pending", f"candidate {candidate.id} says it")
        self.candidate, self.proposal, self.runs = candidate, proposal, runs


class Admission:
    """Writes nothing."""

    def __init__(self, queue: Queue, indexes: Sequence[Index], find_run: Callable[[str], Run | None]) -> None:
        self._queue, self._repository, self._find_run = queue, queue.repository, find_run
        self._place_of = cache(self._repository.projects.named)
        self.known, self._purged = Known(queue, indexes), Purged(queue)

    def admit(self, proposal: Proposal, asked_for: bool = False) -> Candidate:
        """Raises Dropped. A lesson that the person `asked_for` may repeat a waiting or a decided one."""
        checks.require_clean(proposal)
        cited = checks.cited_runs(proposal, self._find_run)
        runs = list(cited.values())
        place = self._place_of(runs[0].project or GLOBAL)
        if proposal.action == "repeat":
            self._drop_repeat(checks.quoted(proposal, cited, needs_own_words=True), runs, place)
        keeper, target = self._target(proposal, place) if proposal.action != "create" else (None, None)
        proposal = checks.quoted(proposal, cited, (target or proposal).kind == "profile")
        proposal = self._bound_to_sources(proposal, runs[0])
        lesson = checks.added_text(proposal, target)
        marks = self._marks_on_details(proposal, lesson, runs, target, asked_for)
        marks += checks.marks_on_update(proposal, target)

        reach = self._place_of(GLOBAL) if proposal.everywhere or proposal.kind == "profile" else place
        if target is None and (note := self.known.note_saying(lesson, reach)):
            raise _already_active(note.path)
        if lesson and not asked_for:
            self._require_new(proposal, lesson, runs, place, reach if target is None else None)
        if target is None:
            proposal, keeper, target = self._as_further_definition(proposal, reach)
        keeper = keeper or self._repository.keeper_of(reach.names)
        is_personal = target is None and keeper.root == self._repository.root and reach.project != GLOBAL
        if is_personal and not asked_for and (others := self.known.other_projects_saying(lesson, place)):
            reach = self._place_of(GLOBAL)
            names = ", ".join(map(self._repository.projects.short_name, others[:3]))
            marks.append(f"It came up in {names} too, so it is offered for everywhere.")

        candidate = replace(
            self._drafted(proposal, keeper, reach.project, target),
            why=one_line(proposal.why, 300),
            evidence=proposal.evidence,
            created=now(),
            project=runs[0].project,
            agent=runs[0].agent,
            session=runs[0].session,
            score=proposal.score,
            lesson=lesson if target else "",
            marks=tuple(marks),
            similar=() if target else self.known.similar(lesson, place),
            conflicts=self._conflicts(proposal, place),
            headless=any(run.headless for run in runs),
            status="awaiting_review" if asked_for or _is_clear(proposal, runs) else "possible",
            repository=keeper.root,
        )
        if target and not asked_for and (same := self.known.same_change(candidate, place)):
            raise AlreadyPending(same, proposal, runs) if same.is_undecided else _already_rejected(same)
        return candidate

    def _drop_repeat(self, proposal: Proposal, runs: Sequence[Run], place: Place) -> NoReturn:
        """A repeat proposes nothing. It adds evidence to a candidate, or counts as a note's recurrence."""
        repeated = proposal.path
        waiting = self.known.undecided.get(repeated)
        if waiting and waiting.note.applies_in(place.names):
            raise AlreadyPending(waiting, proposal, runs)
        if not paths.kind_of(repeated) and (decided := self.known.decided(repeated)):
            if decided.status == "rejected":
                raise _already_rejected(decided)
            repeated = decided.path
        if self.known.note_at(repeated, place):
            raise _already_active(repeated)
        raise Dropped(
            "invalid_path", f"there is no note or candidate {one_line(repeated, 100)} in this project"
        )

    def _marks_on_details(
        self, proposal: Proposal, lesson: str, runs: Sequence[Run], target: Note | None, asked_for: bool
    ) -> list[str]:
        if not proposal.description and lesson[1:].rstrip(".。") in runs[0].request:
            return []
        store = RunStore(self._repository.state)
        marks = checks.marks_on_details(f"{proposal.description}\n{lesson}", runs, store, target)
        if marks and asked_for:
            raise Dropped("not_the_persons_words", marks[0].rstrip("."))
        return marks

    def _bound_to_sources(self, proposal: Proposal, run: Run) -> Proposal:
        """Only the catalog says what revision a resource is at. A preference rests on no data."""
        catalog = self._queue.catalog or {}
        named = [item.resource for item in proposal.depends_on if item.resource]
        resources = dict.fromkeys([*named, *(run.sources if proposal.kind != "profile" else ())])
        bound = [
            Dependency(resource=name, revision=str(catalog[name])) for name in resources if name in catalog
        ]
        return replace(proposal, depends_on=(*(item for item in proposal.depends_on if item.path), *bound))

    def _target(self, proposal: Proposal, place: Place) -> tuple[Repository, Note]:
        try:
            paths.require_note(proposal.path)
            is_personal = proposal.everywhere or proposal.path.startswith("profile/")
            keepers = (self._repository.keeper_of(() if is_personal else place.names), self._repository)
            keeper = next((each for each in keepers if each.worktree.file(proposal.path).is_file()), None)
        except Invalid as error:
            raise checks.invalid(error, "invalid_path") from None
        if keeper is None:
            raise Dropped("invalid_path", f"there is no note {one_line(proposal.path, 100)}")
        target = load_note(keeper.root, proposal.path)
        if target.kind == "skill" and target.origin != "learned":
            raise Dropped("protected_skill", f"the person wrote or imported {target.path}")
        if target.errors:
            raise Dropped("invalid_path", f"{target.path} is withheld; see `kb check`")
        if not target.applies_in(place.names):
            raise Dropped("other_project", f"{target.path} belongs to another project")
        return keeper, target

    def _require_new(
        self, proposal: Proposal, lesson: str, runs: Sequence[Run], place: Place, reach: Place | None
    ) -> None:
        """`reach` is where a new note would apply. An update may bring back what a note once said."""
        if any(map(self._purged.was_purged, {lesson, *(item.quote for item in proposal.evidence)})):
            raise Dropped("purged", "it was rejected as sensitive")
        if rejected := self.known.same_rejected(lesson, proposal.evidence, place):
            raise _already_rejected(rejected)
        waiting = self.known.same_undecided(lesson, proposal.evidence, place)
        # One whose target has changed can no longer be accepted, so a fresh one may take its place.
        if waiting and (waiting.action == "create" or not self._queue.judged(waiting).obsolete_because):
            raise AlreadyPending(waiting, proposal, runs)
        if reach and (accepted := self.known.same_accepted(lesson, proposal.evidence, reach)):
            raise Dropped("already_active", f"it was accepted as {accepted.path}", accepted.path)

    def _as_further_definition(
        self, proposal: Proposal, reach: Place
    ) -> tuple[Proposal, Repository | None, Note | None]:
        """A second note for a term would have both withheld, so the statement is added to the first."""
        note = self.known.definition_of(proposal.term, reach) if proposal.kind == "semantic" else None
        if note is None:
            return proposal, None, None
        keeper = next(each for each in self._repository.with_teams() if each.root == note.root)
        text = f"{note.body.strip()}\n{proposal.text}"
        update = replace(proposal, action="update", path=note.path, text=text, description="")
        return update, keeper, load_note(keeper.root, note.path)

    def _conflicts(self, proposal: Proposal, place: Place) -> tuple[str, ...]:
        named = dict.fromkeys(path for path in proposal.conflicts if path != proposal.path)
        return tuple(path for path in named if self.known.note_at(path, place))

    def _drafted(self, proposal: Proposal, keeper: Repository, scope: str, target: Note | None) -> Candidate:
        try:
            if target is None:
                waiting = self.known.paths_held(proposal.term, scope)
                path, text = drafts.created(
                    proposal, scope, lambda path: path in waiting or paths.is_taken(keeper.root, path)
                )
                keeper.worktree.file(path)
                candidate = Candidate(new_id(), proposal.kind, "create", path, text)
            elif proposal.action == "delete":
                blobs = {edit.path: keeper.worktree.blob(edit.path) for edit in removals(keeper, target.path)}
                base = blobs.pop(target.path)
                return Candidate(new_id(), target.kind, "delete", target.path, "", base=base, removes=blobs)
            else:
                text, base = drafts.updated(proposal, target), keeper.worktree.blob(target.path)
                if text == target.text:
                    raise _already_active(target.path)
                candidate = Candidate(new_id(), target.kind, "update", target.path, text, base=base)
            candidate.note.require_valid()
        except Invalid as error:
            raise checks.invalid(error, "invalid_note") from None
        return candidate


def _is_clear(proposal: Proposal, runs: Sequence[Run]) -> bool:
    return proposal.strength == "clear" or len({run.session or run.id for run in runs}) > 1


def _already_active(path: str) -> Dropped:
    return Dropped("already_active", f"{path} says it", note=path)


def _already_rejected(rejected: Candidate) -> Dropped:
    reason = "purged" if rejected.reason == "sensitive" else "already_rejected"
    return Dropped(reason, f"it was rejected as {rejected.reason} in {rejected.id}")
