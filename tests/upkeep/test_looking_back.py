"""History tells what stands today: reverts, renames, what a merge chose, and when, in one time zone."""

import time

import pytest

from tests.helpers import commit_note, run_git, write_runs

FRIDAYS = "Deploys freeze on Fridays."
NOTE = "memories/deploys.md"


def test_only_the_acceptance_that_was_taken_back_is_marked(kb, knowledge, propose):
    id = propose(FRIDAYS).id
    knowledge.accept(id)
    knowledge.undo(id)
    knowledge.accept(id)
    again, undo, first = knowledge.log()
    assert (again.reverted_by, first.reverted_by) == ("", undo.commit)
    assert kb("log").output.count(f"taken back in {undo.commit[:7]}") == 1
    assert knowledge.log_entry(first.commit)[0] == first


def test_a_rename_is_not_a_rewrite(kb, opened, repo, git):
    commit_note(repo, NOTE, FRIDAYS + "\n")
    git("mv", NOTE, "memories/freeze.md")
    kb("commit", "--yes")
    assert f"{NOTE} renamed to memories/freeze.md" in kb("log").output
    _, (edit,) = opened.log_entry(opened.log()[0].commit)
    assert (edit.path, edit.before) == ("memories/freeze.md", edit.after)


@pytest.mark.parametrize(
    ("side", "kept", "lost"), [("theirs", "Monday", "Sunday"), ("mine", "Sunday", "Monday")]
)
def test_the_newest_entry_after_a_sync_is_the_text_that_won(opened, repo, git, home, side, kept, lost):
    commit_note(repo, NOTE, FRIDAYS + "\n")
    run_git(home, "clone", "-q", "--bare", "--single-branch", repo, "remote.git")
    run_git(home, "clone", "-q", "remote.git", "other")
    git("remote", "add", "origin", home / "remote.git")
    commit_note(home / "other", NOTE, "Monday\n")
    run_git(home / "other", "push", "-q")
    commit_note(repo, NOTE, "Sunday\n")
    opened.sync(prefer=side)
    _, (edit,) = opened.log_entry(opened.log()[0].commit)
    assert (edit.before.decode(), edit.after.decode()) == (f"{lost}\n", f"{kept}\n")


@pytest.fixture
def far_east(monkeypatch):
    with monkeypatch.context() as zone:
        zone.setenv("TZ", "EAST-14")
        time.tzset()
        yield
    time.tzset()


def test_dates_are_in_the_machines_zone_and_json_stays_in_utc(kb, repo, home, far_east, monkeypatch):
    late = "2026-03-01T23:30:00Z"
    kb("ingest", write_runs(home / "log.jsonl", {"request": "Hello", "finished_at": late}))
    monkeypatch.setenv("GIT_COMMITTER_DATE", late)
    commit_note(repo, NOTE, FRIDAYS + "\n")
    for command in (["runs"], ["log"], ["why", NOTE]):
        assert "2026-03-02" in kb(*command).output
        assert late in kb(*command, "--json").output
