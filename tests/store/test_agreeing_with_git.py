"""After whatever a person does with plain Git, kb says what Git says."""

import pytest

from kb import KnowledgeBase
from tests.helpers import commit_note, run_git, write

LINT, DEPLOY = "Run make lint first.", "We deploy on Tuesdays."


@pytest.fixture
def both(knowledge, propose):
    return [knowledge.accept(propose(text).id) for text in (LINT, DEPLOY)]


def statuses(knowledge, candidates):
    return [knowledge.candidate(each.id).status for each in candidates]


def squash(git, keeping_messages):
    message = git("log", "-2", "--reverse", "--format=%B") if keeping_messages else "Two lessons"
    git("reset", "-q", "--soft", "HEAD~2")
    git("commit", "-qm", message)


def test_a_reset_puts_the_lesson_back_in_the_queue_and_undoing_it_takes_it_out(knowledge, git, both):
    git("reset", "-q", "--hard", "HEAD~")
    assert statuses(knowledge, both) == ["accepted", "awaiting_review"]
    git("reset", "-q", "--hard", both[1].commit)
    assert statuses(knowledge, both) == ["accepted", "accepted"]


def test_lessons_that_are_committed_again_after_a_soft_reset_are_accepted(knowledge, git, both):
    git("reset", "-q", "--soft", "HEAD~2")
    assert "accepted" not in statuses(knowledge, both)
    git("commit", "-qm", "Mine")
    assert statuses(knowledge, both) == ["accepted", "accepted"]


@pytest.mark.parametrize("undoing", [("reset", "--hard", "HEAD~"), ("revert", "--no-edit", "HEAD")])
def test_a_revert_that_is_undone_is_no_rejection(knowledge, git, both, undoing):
    knowledge.revert(both[1].id)
    assert statuses(knowledge, both) == ["accepted", "rejected"]
    git(*undoing)
    assert statuses(knowledge, both) == ["accepted", "accepted"]
    assert knowledge.revert(both[1].id).commits


@pytest.mark.parametrize("keeping_messages", [True, False])
@pytest.mark.parametrize("by", ["id", "path", "run"])
def test_a_revert_after_a_squash_takes_only_its_own_lesson(knowledge, git, repo, both, keeping_messages, by):
    lint, deploy = both
    write(repo / "memories/mine.md", "Written by hand.\n")
    git("add", ".")
    squash(git, keeping_messages)
    assert knowledge.candidate(deploy.id).commit == git("rev-parse", "main")
    assert [each.entry.candidate for each in knowledge.why(deploy.path)] == [deploy.id]
    knowledge.revert(**({"run": deploy.runs[0]} if by == "run" else {"name": getattr(deploy, by)}))
    assert git("ls-files", "memories").splitlines() == [lint.path, "memories/mine.md"]
    assert statuses(knowledge, both) == ["accepted", "rejected"]
    assert knowledge.revert(lint.id).commits


def test_so_does_one_on_a_machine_that_has_no_records(git, repo, home, both):
    squash(git, keeping_messages=True)
    with KnowledgeBase.init(home / "other", source=str(repo), approve=lambda _: True) as other:
        other.revert(both[1].id)
        assert run_git(other.path, "ls-files", "memories") == both[0].path


def test_a_revert_follows_a_renamed_note(knowledge, git, both):
    git("mv", both[1].path, "memories/releases.md")
    git("commit", "-qm", "Rename")
    knowledge.revert("memories/releases.md")
    assert git("ls-files", "memories") == both[0].path


def test_a_restore_from_a_clone_has_the_queue_and_the_rejections(knowledge, propose, repo, home):
    waiting, rejected = propose(LINT), propose(DEPLOY)
    knowledge.reject(rejected.id, "incorrect")
    run_git(home, "clone", "-q", repo, "restored")
    with KnowledgeBase(home / "restored") as restored:
        assert statuses(restored, [waiting, rejected]) == ["awaiting_review", "rejected"]


def test_a_side_branch_does_not_pass_for_trunk(kb, home):
    root = home / "kb"
    run_git(home, "init", "-q", "-b", "stable", "kb")
    commit_note(root, "memories/a.md", "Old note.\n")
    kb("init")
    for side in ("experiment", "main"):
        run_git(root, "switch", "-qc", side)
        commit_note(root, f"memories/{side}.md", "Only a draft.\n")
        assert "git switch stable" in kb("learn", DEPLOY, "--yes", code=1).output
        assert "draft" not in kb("recall").stdout
    run_git(root, "switch", "-q", "stable")
    run_git(root, "branch", "-M", "main")
    kb("learn", DEPLOY, "--yes")


@pytest.fixture
def laptop(home, repo, kb, git):
    commit_note(repo, "memories/a.md", "One.\n\nTwo.\n")
    run_git(home, "init", "-q", "--bare", "forge.git")
    git("remote", "add", "origin", home / "forge.git")
    kb("sync")
    KnowledgeBase.init(home / "laptop", source=str(home / "forge.git")).close()
    return home / "laptop"


def rename(root, name):
    run_git(root, "mv", "memories/a.md", f"memories/{name}.md")
    run_git(root, "commit", "-qm", "Rename")


@pytest.mark.parametrize("rename_first", [True, False])
def test_an_edit_follows_a_note_that_another_machine_renamed(kb, repo, laptop, rename_first):
    rename(repo, "b")
    commit_note(laptop, "memories/a.md", "One.\n\nTwo.\nThree.\n")
    for root in (repo, laptop, repo) if rename_first else (laptop, repo, laptop):
        kb("-C", root, "sync")
    for root in (repo, laptop):
        assert run_git(root, "grep", "Three") == "memories/b.md:Three."
        assert not (root / "memories/a.md").exists()


def test_two_new_names_for_one_note_are_a_conflict(kb, repo, laptop):
    rename(repo, "b"), rename(laptop, "c")
    kb("sync")
    assert "memories/a.md" in kb("-C", laptop, "sync", code=1).output
    kb("-C", laptop, "sync", "--prefer", "mine")
    assert run_git(laptop, "ls-files", "memories") == "memories/c.md"


def test_names_that_two_machines_recorded_never_conflict(kb, repo, laptop):
    for root in (repo, laptop):
        commit_note(root, "project-names.txt", f"a.example/{root.name} was a.example/old\n")
        kb("-C", root, "sync")
    assert len((laptop / "project-names.txt").read_text().splitlines()) == 2
