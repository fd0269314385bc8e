"""Offers a note of one's own to the team, and removes one's own copy once the team's is active."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from kb import gate
from kb.base import clock, globs
from kb.base.errors import Conflict, Invalid, KbError
from kb.base.layout import GLOBAL
from kb.candidates import branch as branches
from kb.candidates import evidence, record, revisions, settlement
from kb.index import refresh
from kb.notes import change, files, note_changes, note_text
from kb.sharing.importing import privacy
from kb.store.local import own_copies, unfinished
from kb.text import comparison

if TYPE_CHECKING:
    from kb.base.place import Place
    from kb.candidates.queue import Queue
    from kb.candidates.record import Candidate
    from kb.index.index import Indexed
    from kb.notes.note import Note
    from kb.store.repository import Repository


def share(queue: Queue, here: Place, holder: Repository, path: str) -> Candidate:
    """Nothing leaves the machine until the candidate is accepted or submitted. Harmless twice."""
    if holder.is_teams:
        raise Conflict(f"{path} is the team's already. `kb sync` pushes what the team's remote lacks.")
    return store(queue, draft(queue, here, path), path)


def draft(queue: Queue, here: Place, path: str) -> Candidate:
    """The team's candidate for a note: the one that waits already, or else a new one that is not stored yet."""
    own = queue.repository
    note = files.load_note(own.root, path).require_valid()
    place = here if note.scope == GLOBAL else own.projects.named(note.scope)
    team = own.keeper_of(place.names)
    if not team.is_teams:
        raise KbError(
            f"{own.projects.short_name(place.project)} is not attached to a team, so {path} has nowhere to go. "
            "In the project, run `kb team attach URL` first."
        )
    _require_shareable(own, note, path, place)
    for waiting in queue.branch_in(team).records("pending"):
        if waiting.content and _stands_for(waiting.note, note):
            return queue.judged(waiting)
    if twin := _twin_in(queue, team, note, place):
        raise Conflict(f"The team has this already, as {twin}. `kb rm {path}` removes your own copy.")
    # What it supersedes is a note of one's own, and in the team's repository that path may be another's.
    content = note_text.with_keys(note.kind, note.text, {"scope": place.project, "supersedes": ""})
    candidate = record.Candidate(
        record.new_id(),
        note.kind,
        "create",
        path,
        content,
        why="You shared this note with the team.",
        created=clock.now(),
        project=place.project,
        agent="kb share",
        evidence=(evidence.Evidence(f"note:{path}", note.description),),
    )
    return queue.judged(revisions.placed(team, candidate, place.project, note.name))


def store(queue: Queue, candidate: Candidate, own_path: str) -> Candidate:
    own, branch = queue.repository, queue.branch_of(candidate)
    with own.locked(), branch.repository.locked():
        # A global note also holds in other projects, where the team's does not reach.
        if files.load_note(own.root, own_path).scope != GLOBAL:
            copy = [str(branch.repository.root), own_path, own.worktree.blob(own_path)]
            own_copies.save(own.state, own_copies.load(own.state) | {candidate.id: copy})
        if all(stored.id != candidate.id for stored in branch.listing()):
            branch.write([branches.Step("Share", candidate, "pending")])
    return queue.get(candidate.id)


@contextmanager
def own_copies_retired(repository: Repository) -> Iterator[None]:
    """Around work that may make a shared note active."""
    yield
    retire_own_copies(repository)


def retire_own_copies(repository: Repository) -> None:
    """One that was edited since it was shared stays. What cannot be done now is done after a later command."""
    if not repository.teams():
        return
    with suppress(KbError, *unfinished.WRITE_FAILURES):
        if own_copies.load(repository.state):
            with repository.locked():
                shared = own_copies.load(repository.state)
                waiting = {id: copy for id, copy in shared.items() if not _settled(repository, id, *copy)}
                own_copies.save(repository.state, waiting)


def _settled(own: Repository, id: str, folder: str, path: str, blob: str) -> bool:
    team = next((each for each in own.with_teams() if str(each.root) == folder), None)
    if team is None:
        return False
    branch = branches.CandidatesBranch(team)
    settlement.settle(branch)
    stored = next((each for each in branch.listing() if each.id == id), None)
    if stored is None or stored.folder != "accepted":
        return stored is None or stored.folder == "rejected"
    theirs = branch.read(stored).path
    if own.worktree.holds(path, blob) and team.worktree.read(theirs) is not None:
        scope = files.load_note(own.root, path).scope
        if files.load_note(team.root, theirs).errors or own.keeper_of(own.projects.names(scope)) is not team:
            return False
        gate.write(own, change.Change(f"Hand {path} over to the team", note_changes.removals(own, path)))
    return True


def _require_shareable(own: Repository, note: Note, path: str, place: Place) -> None:
    if note.kind == "profile":
        raise Invalid(f"{path} is about you, and a team's profile reaches no agent. It stays yours.")
    if privacy.is_private(note, place.checkout):
        raise Invalid(f"{path} is private. To share it, set `private: false` with `kb edit {path}`.")
    if own.worktree.uncommitted([path]):
        raise Conflict(f"{path} has an uncommitted edit. Keep it with `kb commit`, then share the note.")
    if len(note_changes.removals(own, path)) > 1:
        team = own.keeper_of(place.names)
        raise Invalid(
            f"The skill {note.name} has files beside SKILL.md, and a candidate holds one file. "
            f"Copy its folder into {team.root / 'skills'} and run `kb commit`."
        )


def _twin_in(queue: Queue, team: Repository, note: Note, place: Place) -> str | None:
    theirs = refresh.consult(
        queue.repository.home,
        lambda indexes: [
            each for index in indexes if index.home.root == team.root for each in index.notes(place)
        ],
    )
    return next((each.path for each in theirs if _stands_for(each, note)), None)


def _stands_for(theirs: Note | Indexed, own: Note) -> bool:
    """Whether nothing would be lost if one's own copy went."""
    return (
        comparison.equal(theirs.body, own.body)
        and globs.includes(theirs.paths, own.paths)
        and set(own.guards) <= set(theirs.guards)
    )
