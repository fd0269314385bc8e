"""`kb connect git`."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.helpers import make_project, run_git, write
from tests.hook.client import OTHER_PREFERENCE, PREFERENCE, claude_log, settle, worker_held_back

pytestmark = pytest.mark.usefixtures("only_system_tools")

NOTE_CALL = 'echo "$(basename "$0")" >> "$HOME/calls"\n'


@pytest.fixture
def connect(kb, repo, project, monkeypatch):
    monkeypatch.chdir(project)
    return lambda: kb("connect", "git", "--yes")


@pytest.fixture
def queued(repo):
    with worker_held_back(repo) as take_jobs:
        yield take_jobs


def commit(folder, name="change"):
    write(folder / name, os.urandom(4).hex())
    run_git(folder, "add", name)
    run_git(folder, "commit", "-qm", f"Write {name}")


def script(file, text="#!/bin/sh\n" + NOTE_CALL + "exit 0\n"):
    write(file, text).chmod(0o750)
    return file


def hook_files(*folders):
    patterns = ("*hooks*", "*hooks*/*", ".git/config", ".git/*hooks*", ".git/*hooks*/*")
    files = (file for folder in folders for pattern in patterns for file in folder.glob(pattern))
    return {file: (file.is_file() and file.read_bytes(), file.lstat().st_mode) for file in files}


def test_a_commit_alone_produces_a_candidate_from_that_projects_runs(connect, knowledge, repo, project, home):
    connect()
    claude_log(project, PREFERENCE)
    claude_log(make_project(home / "other", "https://github.com/acme/other.git"), OTHER_PREFERENCE)
    commit(project)
    settle(repo)
    assert [run.request for run in knowledge.runs()] == [PREFERENCE]
    assert "imperative" in knowledge.candidates()[0].content


def test_the_projects_git_variables_do_not_reach_kbs_commits(
    connect, knowledge, repo, project, git, monkeypatch
):
    knowledge.configure("auto_accept", True)
    connect()
    claude_log(project, PREFERENCE)
    write(project / "README.md", "Changed.")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_DIR", str(project / ".git"))
        patch.setenv("GIT_COMMITTER_DATE", "2001-01-01T00:00:00Z")
        run_git(project, "-c", "user.name=Work Name", "commit", "-qam", "Change")
    settle(repo)
    assert git("log", "-1", "--format=%s by %cn").endswith("imperative mood. by Dev")
    assert not git("log", "-1", "--format=%cs").startswith("2001")
    assert run_git(project, "status", "--porcelain") == ""
    assert run_git(project, "log", "--all", "--format=%s").split() == ["Change", "Start"]


def test_a_merge_and_a_commit_in_a_later_worktree_both_count(connect, queued, project, home):
    connect()
    run_git(project, "worktree", "add", "-q", "-b", "topic", home / "second")
    commit(home / "second")
    assert [job.folder for job in queued()] == [str(home / "second")]
    run_git(project, "merge", "-q", "topic")
    assert [job.folder for job in queued()] == [str(project)]


def test_a_rebase_queues_nothing(connect, queued, project):
    run_git(project, "switch", "-qc", "topic")
    for name in "abc":
        commit(project, name)
    connect()
    run_git(project, "rebase", "--force-rebase", "main")
    assert queued() == []


def existing_hooks(kind, project, home):
    """Sets up a post-commit and a commit-msg hook that note their calls."""
    folder = {"tracked": project / ".githooks", "global": home / "shared hooks"}.get(
        kind, project / ".git/hooks"
    )
    for name in ("post-commit", "commit-msg"):
        if kind == "link":
            (folder / name).symlink_to(script(home / "hook-dispatcher"))
        elif kind == "python":
            code = "import os, sys\nprint(os.path.basename(sys.argv[0]), file=open(os.environ['HOME'] + '/calls', 'a'))"
            script(folder / name, f"#!{sys.executable}\n{code}\n")
        else:
            script(folder / name)
    if kind == "tracked":
        run_git(project, "add", ".")
        run_git(project, "commit", "-qm", "Add hooks")
        run_git(project, "config", "core.hooksPath", ".githooks")
    elif kind == "global":
        run_git(project, "config", "--global", "core.hooksPath", "~/shared hooks")


@pytest.mark.parametrize("kind", ["shell", "python", "link", "tracked", "global"])
def test_existing_hooks_keep_running_and_disconnecting_restores_them(
    kb, connect, queued, project, home, kind
):
    existing_hooks(kind, project, home)
    before = hook_files(project, home)
    connect()
    assert "already connected" in connect().stdout
    assert run_git(project, "status", "--porcelain") == ""
    assert hook_files(home).items() <= before.items()
    run_git(project, "worktree", "add", "-q", home / "second")
    for folder in (project, home / "second"):
        commit(folder)
        assert len(queued()) == 1
    assert (home / "calls").read_text().split() == ["commit-msg", "post-commit"] * 2
    kb("disconnect", "git", "--yes")
    assert hook_files(project, home) == before


def test_a_refusing_hook_still_refuses_also_after_the_project_has_moved(connect, project, home):
    script(home / "shared/pre-commit", "#!/bin/sh\nexit 1\n")
    run_git(project, "config", "--global", "core.hooksPath", home / "shared")
    connect()
    for name in ("harbor", "moved"):
        project = project.rename(home / name)
        run_git(project, "commit", "--allow-empty", "-m", "Refused", check=False)
        assert run_git(project, "log", "--format=%s") == "Start"


def test_a_hook_that_was_switched_off_stays_off(connect, queued, project, home):
    script(project / ".git/hooks/post-commit").chmod(0o644)
    connect()
    commit(project)
    assert (len(queued()), (home / "calls").exists()) == (1, False)


def test_commits_go_on_in_silence_without_the_repository(connect, repo, project):
    connect()
    shutil.rmtree(repo)
    done = subprocess.run(["git", "commit", "-q", "--allow-empty", "-m", "Go on"], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_status_notices_a_hook_that_another_tool_replaced_and_connecting_mends_it(
    connect, knowledge, project
):
    def failures():
        return [failure for failure in knowledge.automatic_status().failures if str(project) in failure]

    connect()
    assert failures() == []
    script(project / ".git/hooks/post-commit")
    assert "removed or replaced" in failures()[0]
    connect()
    assert failures() == []


def test_disconnecting_with_no_name_covers_projects_even_deleted_ones(kb, knowledge, project, home):
    gone = make_project(home / "gone", None)
    for folder in (project, gone):
        kb("connect", "git", "--project", folder, "--yes")
    shutil.rmtree(gone)
    kb("disconnect", "--yes")
    assert (knowledge.automatic_status().connected, (project / ".git/hooks/post-commit").exists()) == (
        [],
        False,
    )


def test_only_a_project_can_be_connected(kb, repo):
    assert "not in a Git project" in kb("connect", "git", "--yes", code=1).stderr
    assert "knowledge repository" in kb("connect", "git", "--project", repo, "--yes", code=1).stderr
