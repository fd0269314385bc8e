"""Takes a proposal through every check, to a candidate or a reason for dropping it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NoReturn

from kb.base.clock import now
from kb.base.dependency import Dependency
from kb.base.display import one_line
from kb.base.errors import Invalid
from kb.base.layout import GLOBAL
from kb.base.place import Place
from kb.candidates import new_guards, trials
from kb.candidates.marks import FROM_OTHER_PROJECTS
from kb.candidates.purge.purged import Purged
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate, new_id
from kb.clients import instruction_rules
from kb.index.index import Index
from kb.notes import note_changes, paths
from kb.notes.files import load_note
from kb.notes.note import Note
from kb.review import instruction_lines
from kb.review.checks import drafts, facts, proposed_keys
from kb.review.checks.known_lessons import KnownLessons
from kb.review.proposal import Proposal
from kb.review.result import Dropped
from kb.runs.run import Run
from kb.runs.store import RunStore
from kb.store.repository import Repository
from kb.text.lead_ins import without_lead_in

_WHY_GUARD = "This came up again although it is a note. A guard stops the call before it runs."


class AlreadyPending(Dropped):
    """A waiting or possible candidate says it, and can take the proposal's evidence."""

    def __init__(self, candidate: Candidate, proposal: Proposal, runs: Sequence[Run]) -> None:
        super().__init__("already_pending", f"candidate {candidate.id} says it")
        self.candidate, self.proposal, self.runs = candidate, proposal, runs


@dataclass
class _Case:
    """A proposal on its way through the checks, with what the steps so far have found out."""

    proposal: Proposal
    asked_for: bool
    cited: dict[str, Run]
    place: Place
    """The project of the first run that it cites."""
    scope: Place
    """Where a new note would apply: in that project, or everywhere."""
    repository: Repository
    """The one that would hold the note: the person's own, or a team's."""
    target: Note | None = None
    """The note that it changes. None for a new note."""
    lesson: str = ""
    """What it says that its target does not."""
    marks: list[str] = field(default_factory=list)

    @property
    def runs(self) -> list[Run]:
        return list(self.cited.values())


class Admission:
    """Reads the notes, the candidates and the runs, and writes nothing."""

    def __init__(self, queue: Queue, indexes: Sequence[Index], find_run: Callable[[str], Run | None]) -> None:
        self._queue, self._repository, self._find_run = queue, queue.repository, find_run
        self._place_of = cache(self._repository.projects.named)
        self.known = KnownLessons(queue, indexes)
        self._instructions: dict[tuple[str, ...], instruction_lines.InstructionLines] = {}

    def admit(self, proposal: Proposal, asked_for: bool = False) -> Candidate:
        """Any step may raise Dropped. A lesson that the person `asked_for` may repeat a waiting or decided one."""
        proposal = _with_usable_keys(proposal)
        facts.require_clean(proposal)
        case = self._find_runs(proposal, asked_for)
        if proposal.action == "repeat":
            self._drop_repeat(case)
        if proposal.action != "create":
            self._find_target(case)
        self._locate_quotes(case)
        self._bind_to_sources(case)
        self._mark_doubts(case)
        self._require_new_lesson(case)
        self._join_existing_definition(case)
        self._widen_if_said_elsewhere(case)
        self._try_guards(case)
        candidate = self._candidate(case)
        self._require_new_change(case, candidate)
        return candidate

    def guard_for(self, path: str, repeat: Proposal) -> Candidate | None:
        """An update that gives the guards of a repeat to the note that was repeated, and changes no word of it."""
        update = Proposal(repeat.kind, "", _WHY_GUARD, repeat.evidence, "update", path, guards=repeat.guards)
        try:
            case = self._find_runs(_with_usable_keys(update), asked_for=False)
            self._find_target(case)
            case.proposal = replace(case.proposal, text=case.target.body if case.target else "")
            self._locate_quotes(case)
            self._try_guards(case)
            case.lesson = new_guards.as_lesson(case.proposal.guards)
            if case.proposal.guards and not self.known.was_offered(
                case.lesson, path, case.runs[0], case.place
            ):
                return self._candidate(case)
        except Dropped:
            pass  # The repeat itself is what the review's log tells.
        return None

    def _find_runs(self, proposal: Proposal, asked_for: bool) -> _Case:
        cited = facts.cited_runs(proposal, self._find_run)
        first = next(iter(cited.values()))
        place = self._place_of(first.project or GLOBAL)
        scope = self._place_of(GLOBAL) if proposal.everywhere or proposal.kind == "profile" else place
        return _Case(proposal, asked_for, cited, place, scope, self._repository.keeper_of(scope.names))

    def _drop_repeat(self, case: _Case) -> NoReturn:
        """A repeat proposes nothing. It adds evidence to a candidate, or counts as a note's recurrence."""
        proposal = facts.quoted(case.proposal, case.cited, needs_own_words=True)
        repeated = proposal.path
        if line := self._instructions_of(case).cited(repeated):
            raise _already_instructed(line)
        waiting = self.known.undecided.get(repeated)
        if waiting and waiting.note.applies_in(case.place.names):
            raise AlreadyPending(waiting, proposal, case.runs)
        if not paths.kind_of(repeated) and (decided := self.known.decided(repeated)):
            if decided.status == "rejected":
                raise _already_rejected(decided)
            repeated = decided.path
        if self.known.note_at(repeated, case.place):
            raise _already_active(repeated)
        raise Dropped(
            "invalid_path", f"there is no note or candidate {one_line(repeated, 100)} in this project"
        )

    def _find_target(self, case: _Case) -> None:
        path = case.proposal.path
        is_personal = case.proposal.everywhere or path.startswith("profile/")
        try:
            paths.require_note(path)
            repositories = (
                self._repository.keeper_of(() if is_personal else case.place.names),
                self._repository,
            )
            holder = next((each for each in repositories if each.worktree.file(path).is_file()), None)
        except Invalid as error:
            raise facts.invalid(error, "invalid_path") from None
        if holder is None:
            raise Dropped("invalid_path", f"there is no note {one_line(path, 100)}")
        target = load_note(holder.root, path)
        if target.kind == "skill" and target.origin != "learned":
            raise Dropped("protected_skill", f"the person wrote or imported {target.path}")
        if target.errors:
            raise Dropped("invalid_path", f"{target.path} is withheld; see `kb check`")
        if not target.applies_in(case.place.names):
            raise Dropped("other_project", f"{target.path} belongs to another project")
        case.repository, case.target = holder, target

    def _locate_quotes(self, case: _Case) -> None:
        is_preference = (case.target or case.proposal).kind == "profile"
        case.proposal = facts.quoted(case.proposal, case.cited, needs_own_words=is_preference)
        case.lesson = facts.added_text(case.proposal, case.target)

    def _bind_to_sources(self, case: _Case) -> None:
        """Only the catalog says what revision a resource is at. A preference rests on no data."""
        proposal, catalog = case.proposal, self._queue.catalog or {}
        names = [item.resource for item in proposal.depends_on if item.resource]
        if proposal.kind != "profile":
            names += case.runs[0].sources
        files = [item for item in proposal.depends_on if item.path]
        resources = [
            Dependency(resource=name, revision=str(catalog[name]))
            for name in dict.fromkeys(names)
            if name in catalog
        ]
        case.proposal = replace(proposal, depends_on=(*files, *resources))

    def _mark_doubts(self, case: _Case) -> None:
        """Points the person to details that the session lacks, and to an update that removes most of a note."""
        proposal = case.proposal
        # The built-in reviewer may capitalise the person's sentence, and end it with a full stop.
        is_verbatim = not proposal.description and case.lesson[1:].rstrip(".。") in case.runs[0].request
        folders = [f"`{name}`" for name in map(proposed_keys.named_by, proposal.paths) if name]
        if folders or not is_verbatim:
            # A lesson that is the whole request has all its details from it, however many they are.
            is_request = case.lesson.lower().split() == without_lead_in(case.runs[0].request).lower().split()
            text = "\n".join([proposal.description, "" if is_request else case.lesson, *folders])
            case.marks += facts.marks_on_details(
                text, case.runs, RunStore(self._repository.state), case.target
            )
            if case.marks and case.asked_for:
                raise Dropped("not_the_persons_words", case.marks[0].rstrip("."))
        case.marks += facts.marks_on_update(proposal, case.target)

    def _require_new_lesson(self, case: _Case) -> None:
        """An update is not compared with the notes, since it may bring back what one of them once said."""
        lesson, evidence, is_new_note = case.lesson, case.proposal.evidence, case.target is None
        limit = case.proposal.paths or (case.target.paths if case.target else ())
        if is_new_note and (note := self.known.note_saying(lesson, case.scope, limit)):
            raise _already_active(note.path)
        if case.asked_for or not lesson:
            return
        if is_new_note and (line := self._instructions_of(case).saying(lesson)):
            raise _already_instructed(line)
        if any(map(self._purged.was_purged, {lesson, *(item.quote for item in evidence)})):
            raise Dropped("purged", "it was rejected as sensitive")
        if rejected := self.known.same_rejected(lesson, evidence, case.place):
            raise _already_rejected(rejected)
        waiting = self.known.same_undecided(lesson, evidence, case.place, limit)
        # One whose target has changed can no longer be accepted, so a fresh one may take its place.
        if waiting and (waiting.action == "create" or not self._queue.judged(waiting).obsolete_because):
            raise AlreadyPending(waiting, case.proposal, case.runs)
        if is_new_note and (accepted := self.known.same_accepted(lesson, evidence, case.scope, limit)):
            raise Dropped("already_active", f"it was accepted as {accepted.path}", accepted.path)

    def _join_existing_definition(self, case: _Case) -> None:
        """A second note for a term would have both withheld, so the statement is added to the first."""
        proposal = case.proposal
        if case.target or proposal.kind != "semantic":
            return
        if note := self.known.definition_of(proposal.term, case.scope, proposal.paths):
            text = f"{note.body.strip()}\n{proposal.text}"
            case.proposal = replace(proposal, action="update", path=note.path, text=text, description="")
            case.repository = next(each for each in self._repository.with_teams() if each.root == note.root)
            case.target = load_note(note.root, note.path)

    def _widen_if_said_elsewhere(self, case: _Case) -> None:
        """A new personal note that another project has too is offered for everywhere."""
        is_personal = case.repository.root == self._repository.root
        if case.target or case.asked_for or not is_personal or case.scope.project == GLOBAL:
            return
        if case.proposal.paths:
            return  # They name this project's files.
        if others := self.known.other_projects_saying(case.lesson, case.place):
            case.scope = self._place_of(GLOBAL)
            names = ", ".join(map(self._repository.projects.short_name, others[:3]))
            case.marks.append(FROM_OTHER_PROJECTS.about(names))

    def _try_guards(self, case: _Case) -> None:
        """A guard that would have stopped no stored call is a guess, and is left out."""
        proposal, target = case.proposal, case.target
        guards = tuple(guard for guard in proposal.guards if not target or guard not in target.guards)
        if guards:
            scope = target.scope if target else case.scope.project
            limit = proposal.paths or (target.paths if target else ())
            guards = trials.those_that_match(self._repository, guards, scope, limit)
        case.proposal = replace(proposal, guards=guards)

    def _candidate(self, case: _Case) -> Candidate:
        proposal, first = case.proposal, case.runs[0]
        try:
            change = self._change(case)
        except Invalid as error:
            raise facts.invalid(error, "invalid_note") from None
        conflicts = dict(self._conflicts(case))
        return replace(
            change,
            why=one_line(proposal.why, 300),
            evidence=proposal.evidence,
            created=now(),
            project=first.project,
            agent=first.agent,
            session=first.session,
            score=proposal.score,
            lesson=case.lesson if case.target else "",
            marks=tuple(case.marks),
            similar=() if case.target else self.known.similar(case.lesson, case.place),
            conflicts=tuple(conflicts),
            conflict_digests=tuple(filter(None, conflicts.values())),
            headless=any(run.headless for run in case.runs),
            status="awaiting_review" if case.asked_for or _is_clear(proposal, case.runs) else "possible",
            repository=case.repository.root,
        )

    def _conflicts(self, case: _Case) -> Iterator[tuple[str, str]]:
        """The notes, and lines of instruction files, that it names and that exist. A line comes with its digest."""
        for named in case.proposal.conflicts:
            if named != case.proposal.path and self.known.note_at(named, case.place):
                yield named, ""
            elif line := self._instructions_of(case).cited(named):
                yield str(line), instruction_rules.digest(line.text)

    @cached_property
    def _purged(self) -> Purged:
        return Purged(self._queue)

    def _instructions_of(self, case: _Case) -> instruction_lines.InstructionLines:
        runs = tuple(case.cited)
        if runs not in self._instructions:
            self._instructions[runs] = instruction_lines.InstructionLines(
                self._repository.projects, case.runs
            )
        return self._instructions[runs]

    def _change(self, case: _Case) -> Candidate:
        """The file that the candidate would create, update or delete."""
        proposal, target, repository = case.proposal, case.target, case.repository
        if target is None:
            held = self.known.paths_held(proposal.term, case.scope.project)
            path, text = drafts.created(
                proposal,
                case.scope.project,
                lambda path: path in held or paths.is_taken(repository.root, path),
            )
            repository.worktree.file(path)  # Refuses a path that leads out of the repository.
            change = Candidate(new_id(), proposal.kind, "create", path, text)
        elif proposal.action == "delete":
            blobs = {
                edit.path: repository.worktree.blob(edit.path)
                for edit in note_changes.removals(repository, target.path)
            }
            base = blobs.pop(target.path)
            return Candidate(new_id(), target.kind, "delete", target.path, "", base=base, removes=blobs)
        else:
            text, base = drafts.updated(proposal, target), repository.worktree.blob(target.path)
            if text == target.text:
                raise _already_active(target.path)
            change = Candidate(new_id(), target.kind, "update", target.path, text, base=base)
        change.note.require_valid()
        return change

    def _require_new_change(self, case: _Case, candidate: Candidate) -> None:
        """A deletion or a change of links has no text to compare, so the change itself is compared."""
        if case.target is None or case.asked_for:
            return
        same = self.known.same_change(candidate, case.place)
        if same and same.is_undecided:
            raise AlreadyPending(same, case.proposal, case.runs)
        if same:
            raise _already_rejected(same)


def _with_usable_keys(proposal: Proposal) -> Proposal:
    """A skill is a method to follow, which no call breaks."""
    guards = () if proposal.kind == "skill" else proposed_keys.usable_guards(proposal.guards)
    return replace(proposal, guards=guards, paths=proposed_keys.usable_paths(proposal.paths))


def _is_clear(proposal: Proposal, runs: Sequence[Run]) -> bool:
    return proposal.strength == "clear" or len({run.session or run.id for run in runs}) > 1


def _already_active(path: str) -> Dropped:
    return Dropped("already_active", f"{path} says it", note=path)


def _already_instructed(line: instruction_lines.Line) -> Dropped:
    return Dropped("already_active", f"{line} says it")


def _already_rejected(rejected: Candidate) -> Dropped:
    reason = "purged" if rejected.reason == "sensitive" else "already_rejected"
    return Dropped(reason, f"it was rejected in {rejected.id}")
