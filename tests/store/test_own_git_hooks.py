"""The hooks of the knowledge repository itself."""

import subprocess
import sys

import pytest

from kb import KnowledgeBase
from kb.index.refresh import consult
from tests.helpers import run_git, write
from tests.hook.client import settle

pytestmark = pytest.mark.usefixtures("only_system_tools")

TOKEN = "ghp_" + "a1B2c3D4e" * 4


@pytest.fixture
def remote(git, home):
    run_git(home, "init", "-q", "--bare", "remote.git")
    git("remote", "add", "backup", home / "remote.git")
    return home / "remote.git"


def refusal(folder, *arguments):
    done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, text=True)
    assert done.returncode, "Git went ahead"
    return done.stderr


def uninstall_kb(repo):
    for file in (repo / ".git/hooks").iterdir():
        file.write_text(file.read_text().replace(sys.executable, "/gone/python"))


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("memories/déjà vu.md", "---\norigin: [\n---\nText", "memories/déjà vu.md:"),
        ("memories/token.md", f"Use {TOKEN} to deploy.", "secret"),
        ("skills/deploy/env.sh", f"TOKEN={TOKEN}", "secret"),
        ("memories/huge.md", "word " * 700_000, "over 1 MB"),
        ("pending/0123abcd.md", "A quote.", "candidate's record"),
    ],
    ids=["format", "secret", "secret beside a skill", "size", "record"],
)
def test_what_is_staged_is_checked_and_not_what_is_on_disk(repo, git, path, content, cause):
    write(repo / path, content)
    write(repo / "semantics/fine.md", "Fine.")
    git("add", ".")
    write(repo / path, "Mended, but not staged.")
    said = refusal(repo, "commit", "-m", "Add")
    assert (cause in said, TOKEN in said, "fine.md" in said) == (True, False, False)


def test_commit_all_is_checked_and_a_bad_unstaged_file_is_not(repo, git):
    write(repo / "profile/a.md", "Fine.")
    git("add", ".")
    write(repo / "profile/a.md", f"Use {TOKEN}.")
    git("commit", "-m", "Add")
    assert "secret" in refusal(repo, "commit", "-am", "Change")


def test_a_candidate_can_be_edited_in_a_worktree(knowledge, propose, git, home):
    candidate = propose("Deploys freeze on Fridays.")
    git("worktree", "add", home / "drafts", "candidates")
    record = home / f"drafts/pending/{candidate.id}.md"
    record.write_text(record.read_text() + "And on holidays.\n")
    run_git(home / "drafts", "commit", "-am", "Edit")
    assert "holidays" in knowledge.candidate(candidate.id).content


def test_the_index_follows_commit_checkout_and_merge(knowledge, repo, git):
    def indexed():
        settle(repo)
        return consult(knowledge.repository.home, lambda indexes: len(indexes[0].notes()), refreshed=False)

    write(repo / "profile/a.md", "Be brief.")
    git("add", ".")
    git("commit", "-m", "Add")
    assert indexed() == 1
    git("switch", "-c", "draft")
    git("rm", "profile/a.md")
    git("commit", "-m", "Remove")
    git("switch", "main")
    assert indexed() == 1
    git("merge", "draft")
    assert indexed() == 0


@pytest.mark.parametrize("kb_is_gone", [False, True])
def test_candidates_are_not_pushed_under_any_name(repo, git, propose, remote, knowledge, kb_is_gone):
    knowledge.reject(propose("Deploys freeze on Fridays.").id, "incorrect")
    git("branch", "copy", "candidates")
    git("tag", "-a", "-m", "Kept", "kept", "candidates")
    if kb_is_gone:
        uninstall_kb(repo)
    for what in ("--all", "--mirror", "--tags", "candidates:other", "copy", "candidates~:refs/heads/older"):
        assert "private conversations" in refusal(repo, "push", "backup", what)
    assert "private conversations" in refusal(repo, "--literal-pathspecs", "push", str(remote), "copy")
    assert run_git(remote, "for-each-ref") == ""
    git("push", "backup", "main", "main:spare")
    git("push", "backup", ":spare")
    git("commit", "--allow-empty", "-m", "Commits work too")


def test_main_is_not_pushed_once_it_has_merged_candidates(repo, git, propose, remote):
    git("push", "backup", "main")
    propose("Deploys freeze on Fridays.")
    git("merge", "candidates")
    git("rm", "-r", "pending")
    git("commit", "-m", "Hide them")
    assert "merged candidates" in refusal(repo, "push", "backup", "main")


@pytest.mark.parametrize("where", ["own", "global"])
def test_an_existing_pre_push_hook_gets_its_input(knowledge, repo, git, remote, propose, home, where):
    folder = repo / ".git/hooks" if where == "own" else home / "shared"
    text = '#!/bin/sh\n{ echo "$1"; cat; } > "$HOME/pushed"\n'
    write(folder / "pre-push", text).chmod(0o755)
    if where == "global":
        git("config", "--global", "core.hooksPath", folder)
    KnowledgeBase.init().close()
    KnowledgeBase.init().close()
    git("push", "backup", "main")
    pushed = f"backup\nrefs/heads/main {git('rev-parse', 'main')} refs/heads/main {'0' * 40}\n"
    assert (home / "pushed").read_text() == pushed
    propose("Deploys freeze on Fridays.")
    assert "private conversations" in refusal(repo, "push", "backup", "candidates")
    assert where == "own" or [file.read_text() for file in folder.iterdir()] == [text]


def test_status_says_when_the_hooks_are_gone(knowledge, repo):
    assert knowledge.automatic_status().failures == []
    (repo / ".git/hooks/pre-push").unlink()
    assert "kb init" in knowledge.automatic_status().failures[0]
