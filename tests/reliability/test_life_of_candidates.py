"""Candidates go through any order of events, and stock Git must always show what a simple model expects."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from kb import Conflict, KnowledgeBase
from tests.helpers import (
    HARBOR,
    all_git_objects,
    all_local_state,
    commit_note,
    proposed,
    reviewed,
    run_git,
    write,
)
from tests.reliability.form import SEED, scaled
from tests.reliability.lessons import lesson

ANY = st.integers(0, 11)


@dataclass
class Expected:
    id: str
    text: str
    path: str
    before: str | None
    after: str | None
    folder: str = "pending"
    is_purged: bool = False


def where(test):
    return precondition(lambda life: any(map(test, life.records)))


def is_pending(record):
    return record.folder == "pending"


def is_accepted(record):
    return record.folder == "accepted"


def is_rejected(record):
    return record.folder == "rejected"


class Life(RuleBasedStateMachine):
    def __init__(self, folder, count):
        super().__init__()
        self.repo, self.count = Path(mkdtemp(dir=folder)), count
        self.knowledge = KnowledgeBase.init(self.repo, approve=lambda _: True, project=HARBOR)
        self.records, self.acceptances, self.said = [], [], 0
        self.committed, self.edited, self.cleared_a_revert = {}, {}, False

    def teardown(self):
        self.knowledge.close()
        self.git("fsck", "--strict")
        shutil.rmtree(self.repo)

    def git(self, *arguments, **options):
        return run_git(self.repo, "-c", "core.hooksPath=/dev/null", *arguments, **options)

    def pick(self, test, number):
        found = list(filter(test, self.records))
        return found[number % len(found)]

    def new_lesson(self):
        self.said += 1
        return lesson(self.said)

    def on_disk(self, path):
        return self.edited.get(path, self.committed.get(path))

    def is_obsolete(self, record):
        return self.on_disk(record.path) != record.before

    def expect(self, candidate, text):
        after = None if candidate.action == "delete" else candidate.content
        self.records.append(Expected(candidate.id, text, candidate.path, self.on_disk(candidate.path), after))

    def commit(self, path, content):
        self.committed.pop(path, None)
        self.edited.pop(path, None)
        self.committed |= {path: content} if content else {}

    def took(self, record):
        record.folder = "accepted"
        self.acceptances.append(record.id)
        self.commit(record.path, record.after)

    @initialize()
    def start(self):
        self.learn()
        self.propose()

    @rule()
    def propose(self):
        text = self.new_lesson()
        self.expect(proposed(self.knowledge, text), text)

    @precondition(lambda life: life.committed.keys() - life.edited.keys())
    @rule(number=ANY, action=st.sampled_from(["update", "delete"]))
    def propose_a_change(self, number, action):
        paths, text = sorted(self.committed.keys() - self.edited.keys()), self.new_lesson()
        path = paths[number % len(paths)]
        result = reviewed(self.knowledge, text, action=action, path=path)
        # One that another candidate aims at, or aimed at, may be dropped.
        assert result.candidates or sum(each.path == path for each in self.records) > 1, result.dropped
        for id in result.candidates:
            self.expect(self.knowledge.candidate(id), text)

    @rule()
    def learn(self):
        text = self.new_lesson()
        learned = self.knowledge.learn(text)
        self.records.append(Expected(learned.id, text, learned.path, None, learned.content))
        self.took(self.records[-1])

    @where(is_pending)
    @rule(number=ANY)
    def accept(self, number):
        record = self.pick(is_pending, number)
        if self.is_obsolete(record) or record.path in self.edited:
            with pytest.raises(Conflict):
                self.knowledge.accept(record.id)
        else:
            self.knowledge.accept(record.id)
            self.took(record)

    @where(is_pending)
    @rule(number=ANY)
    def reject(self, number):
        record = self.pick(is_pending, number)
        self.knowledge.reject(record.id, "incorrect")
        record.folder = "rejected"

    def can_be_purged_whole(self, record):
        """Main's history keeps one that was accepted and undone."""
        return is_pending(record) and record.before is None and record.id not in self.acceptances

    @precondition(lambda life: any(map(life.can_be_purged_whole, life.records)))
    @rule(number=ANY)
    def purge(self, number):
        record = self.pick(self.can_be_purged_whole, number)
        self.knowledge.reject(record.id, "sensitive")
        record.folder, record.is_purged = "rejected", True

    @where(lambda record: is_pending(record) and record.after)
    @rule(number=ANY)
    def edit(self, number):
        record = self.pick(lambda record: is_pending(record) and record.after, number)
        record.before, record.after = self.on_disk(record.path), f"{record.after}{self.new_lesson()}\n"
        self.knowledge.edit_candidate(
            record.id, record.after, version=self.knowledge.candidate(record.id).version
        )

    @where(lambda record: not is_pending(record))
    @rule(number=ANY)
    def decide_again(self, number):
        record = self.pick(lambda record: not is_pending(record), number)
        with pytest.raises(Conflict):
            self.knowledge.accept(record.id)
        with pytest.raises(Conflict):
            self.knowledge.reject(record.id, "duplicate")

    @where(lambda record: is_rejected(record) and record.before is None)
    @rule(number=ANY)
    def propose_what_was_rejected(self, number):
        record = self.pick(lambda record: is_rejected(record) and record.before is None, number)
        if not record.is_purged:  # Or the new run would hold the text again.
            assert not reviewed(self.knowledge, record.text).candidates

    def can_be_reverted(self, record):
        return (
            is_accepted(record)
            and record.path not in self.edited
            and self.on_disk(record.path) == record.after
        )

    @precondition(lambda life: any(map(life.can_be_reverted, life.records)))
    @rule(number=ANY, with_git=st.booleans())
    def revert(self, number, with_git):
        record = self.pick(self.can_be_reverted, number)
        if with_git:
            self.git(
                "revert", "--no-edit", self.git("log", "-1", "--format=%H", f"--grep=^Candidate: {record.id}")
            )
        else:
            self.knowledge.revert(record.id)
        record.folder = "rejected"
        self.commit(record.path, record.before)

    def can_be_undone(self, record):
        return self.can_be_reverted(record) or (is_rejected(record) and not record.is_purged)

    @precondition(lambda life: any(map(life.can_be_undone, life.records)))
    @rule(number=ANY)
    def undo(self, number):
        record = self.pick(self.can_be_undone, number)
        self.knowledge.undo(record.id)
        if is_accepted(record):
            self.commit(record.path, record.before)
        record.folder = "pending"

    @precondition(lambda life: life.committed)
    @rule(number=ANY)
    def edit_a_note_by_hand(self, number):
        path = sorted(self.committed)[number % len(self.committed)]
        self.edited[path] = f"{self.on_disk(path)}{self.new_lesson()}\n"
        write(self.repo / path, self.edited[path])

    @precondition(lambda life: life.edited)
    @rule(how=st.sampled_from(["kb", "git", "discard"]))
    def settle_the_edits(self, how):
        if how == "kb":
            self.knowledge.commit()
        else:
            self.git(*(("commit", "-qam", "Edit") if how == "git" else ("checkout", "--", ".")))
        self.committed |= self.edited if how != "discard" else {}
        self.edited = {}

    @where(is_rejected)
    @rule()
    def clear_rejected(self):
        assert self.knowledge.clear_rejected() == sum(map(is_rejected, self.records))
        self.cleared_a_revert |= any(
            is_rejected(each) and each.id in self.acceptances for each in self.records
        )
        self.records = [record for record in self.records if not is_rejected(record)]

    @rule(event=st.sampled_from(["gc", "other work", "local state lost"]))
    def something_unrelated(self, event):
        if event == "gc":
            self.git("gc", "-q", "--prune=now")
        elif event == "other work":
            commit_note(self.repo, "other.txt", self.new_lesson())
        elif not self.cleared_a_revert:  # Without state, as in a new clone, each revert on main rejects.
            self.knowledge.close()
            shutil.rmtree(self.repo / ".git/kb")
            self.knowledge = KnowledgeBase(self.repo, approve=lambda _: True, project=HARBOR)

    @invariant()
    def kb_and_stock_git_agree_with_the_model(self):
        self.count("steps in the life of candidates")
        statuses = {
            record.id: ("obsolete" if self.is_obsolete(record) else "awaiting_review")
            if is_pending(record)
            else record.folder
            for record in self.records
        }
        listed = self.knowledge.queue().having(["awaiting_review", "obsolete", "accepted", "rejected"])
        assert {each.id: each.status for each in listed} == statuses
        on_branch = self.git("ls-tree", "-r", "--name-only", "candidates", "pending", "accepted", "rejected")
        assert on_branch.split() == sorted(f"{record.folder}/{record.id}.md" for record in self.records)
        assert (
            self.git("log", "--reverse", "--format=%(trailers:key=Candidate,valueonly)").split()
            == self.acceptances
        )
        files = {
            str(file.relative_to(self.repo)): file.read_text() for file in self.repo.glob("[mps]*/**/*.md")
        }
        assert files == self.committed | self.edited
        assert self.git("status", "--porcelain").splitlines() == [
            f" M {path}" for path in sorted(self.edited)
        ]
        if purged := [record.text.encode() for record in self.records if record.is_purged]:
            kept = all_git_objects(self.repo) + all_local_state(self.repo)
            assert not any(text in kept for text in purged)


def test_any_order_of_events(tmp_path, count):
    run_state_machine_as_test(
        seed(SEED)(lambda: Life(tmp_path, count)),
        settings=settings(
            max_examples=scaled(3, 60),
            stateful_step_count=scaled(20, 40),
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
            phases=[Phase.generate],
        ),
    )
