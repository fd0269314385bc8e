"""`auto_accept`: takes the lessons that a person has in effect written already, and leaves the rest waiting."""

from contextlib import suppress
from dataclasses import replace

from kb.base.errors import KbError
from kb.base.git import git_list
from kb.candidates import new_guards
from kb.candidates.branch import Step
from kb.candidates.decisions import accept
from kb.candidates.queue import Queue
from kb.candidates.record import Candidate, new_id
from kb.notes.files import load_note
from kb.notes.note import summary
from kb.review.models import confirmation
from kb.review.quotes import span_of
from kb.review.result import ReviewResult
from kb.runs.store import RunStore
from kb.store.git.worktree import blob_id
from kb.store.local.settings import Settings
from kb.store.repository import Repository
from kb.text.comparison import says


def accept_automatically(queue: Queue, settings: Settings, result: ReviewResult) -> list[Candidate]:
    """Of the candidates that a review has just made. Each acceptance is a commit of its own."""
    if not settings.auto_accept:
        return []
    accepted = []
    for id in list(result.candidates):
        # With a merge in progress, say, the candidate waits like any other.
        with suppress(KbError):
            candidate = queue.undecided(id)
            if _only_adds(queue.repository, candidate) and _is_persons_own_words(
                queue, settings, result, candidate
            ):
                taken = accept(queue, id, lambda _: True, candidate.version, automatic=True, guard=False)
                accepted.append(taken)
                if taken.content != candidate.content:
                    result.candidates.append(_leave_guards_waiting(queue, candidate, taken))
    return accepted


def _leave_guards_waiting(queue: Queue, whole: Candidate, taken: Candidate) -> str:
    """Only a person accepts a guard, so it becomes a candidate of its own."""
    branch = queue.branch_of(whole)
    guards = [guard for guard in whole.note.guards if guard not in taken.note.guards]
    update = replace(
        whole,
        id=new_id(),
        action="update",
        base=blob_id(taken.content.encode()),
        lesson=new_guards.as_lesson(guards),
        why="The lesson was accepted automatically. Its guard waits for you.",
        similar=(),
    )
    with branch.repository.locked():
        branch.write([Step("Propose", update, "pending")])
    return update.id


def _only_adds(repository: Repository, candidate: Candidate) -> bool:
    """Whether it adds a plain lesson to the person's own notes, with nothing on it for them to judge."""
    if candidate.marks or candidate.conflicts or candidate.headless or candidate.only_guards:
        return False
    # A team's repository speaks to other people, so a person decides what goes there.
    if candidate.repository != repository.root or candidate.action == "delete" or candidate.removes:
        return False
    if candidate.note.origin != "learned" or candidate.note.supersedes:
        return False
    if candidate.action == "create":
        return True
    before = load_note(repository.root, candidate.path)
    if candidate.note.paths != before.paths:
        return False
    return says(candidate.note.body, before.body) and _was_never_edited(repository, candidate)


def _was_never_edited(repository: Repository, candidate: Candidate) -> bool:
    """Whether every commit of the note is the acceptance of an unedited candidate. A skill is its folder."""
    path = candidate.path.rpartition("/")[0] if candidate.kind == "skill" else candidate.path
    trailers = "--format=x%n%(trailers:key=Candidate,key=Edited)"
    commits = git_list(repository.root, "log", "-z", trailers, f"refs/heads/{repository.main}", "--", path)
    by_kb = all("\nCandidate:" in commit and "\nEdited:" not in commit for commit in commits)
    return bool(commits) and by_kb and not repository.worktree.uncommitted([path])


def _is_persons_own_words(
    queue: Queue, settings: Settings, result: ReviewResult, candidate: Candidate
) -> bool:
    """Whether it is the person's own sentences, or a wording of them that a second request confirms."""
    store, runs = RunStore(queue.repository.state), []
    for item in candidate.evidence:
        run = store.get(item.run)
        if run is None or run.speaker != "person" or not span_of(run.request, item.quote):
            return False
        runs.append(run)
    note = candidate.note
    is_described = note.description != summary(note.body)
    wording = f"{note.description}\n{candidate.statement}" if is_described else candidate.statement
    if any(says(run.request, wording) for run in runs):
        return True
    if not runs or not settings.model:
        return False
    # Only this run's words, so that a conversation goes to no model that has not read it.
    quotes = [item.quote for item in candidate.evidence if item.run == runs[0].id]
    return confirmation.confirm_wording(queue.repository.state, settings, result, runs[0], wording, quotes)
