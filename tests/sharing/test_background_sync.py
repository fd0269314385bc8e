"""Machines stay in step with no command typed, once the person has said yes for that remote."""

import json

import pytest

from kb.sharing import remote
from kb.upkeep import answers, worker
from tests.helpers import all_local_state, commit_note, run_git, write
from tests.hook import client

LESSON = "Always run the migrations before the seed script."


@pytest.fixture(autouse=True)
def connected(kb, repo, only_system_tools):
    kb("connect", "claude", "--yes")


@pytest.fixture
def background(knowledge, forge):
    """Holds the worker back. Calling it does the worker's jobs in this process."""
    with client.worker_held_back(knowledge.path):
        yield lambda: worker.work(knowledge.repository.home)


@pytest.fixture
def session_starts(project, background):
    def start():
        client.start(project)
        background()

    return start


def there(forge):
    return run_git(forge, "log", "--format=%s", "main")


def told(project, **fields):
    reply = client.fire("claude", "UserPromptSubmit", project, prompt="go on", **fields)
    return reply.get("systemMessage", "")


def test_a_lesson_reaches_a_second_machine_with_no_command_typed(kb, knowledge, other, forge, project):
    kb("sync", "--background", "on")
    other.allow_background_sync()
    other.learn(LESSON)
    client.settle(other.path)
    client.start(project)
    client.settle(knowledge.path)
    assert LESSON in client.start(project, session_id="next")


def test_an_acceptance_inside_the_agent_is_pushed_too(knowledge, forge, propose, background):
    knowledge.allow_background_sync()
    candidate = propose(LESSON)
    assert answers.main(str(knowledge.path), "claude", "s1", candidate.id, candidate.version, "yes") == 0
    background()
    assert "migrations" in there(forge)


def test_nothing_moves_without_a_yes(kb, knowledge, other, forge, session_starts):
    other.learn("We deploy on Tuesdays.")
    other.sync()
    kb("sync", "--yes")
    knowledge.learn(LESSON)
    session_starts()
    assert "migrations" not in there(forge)
    assert "ahead by 1 commit; syncs by hand" in kb("status").stdout


@pytest.mark.parametrize("key", ["remote.origin.url", "remote.origin.pushurl"])
def test_the_yes_lapses_when_the_address_changes(knowledge, forge, git, tmp_path, session_starts, key):
    knowledge.allow_background_sync()
    run_git(tmp_path, "clone", "-q", "--bare", forge, "public.git")
    git("config", key, tmp_path / "public.git")
    knowledge.learn(LESSON)
    session_starts()
    assert "migrations" not in there(tmp_path / "public.git") + there(forge)
    assert knowledge.sync_status()[0].background is None


def test_the_person_is_told_once_what_was_pulled_with_its_new_guards(
    knowledge, other, project, session_starts
):
    knowledge.allow_background_sync()
    commit_note(other.path, "memories/pnpm.md", "---\nguards:\n  - command: npm install\n---\nUse pnpm.\n")
    other.sync()
    session_starts()
    line = told(project)
    assert "Use pnpm" in line and "New guard: running `npm install`" in line and "\n" not in line
    assert told(project) == told(project, session_id="another") == ""


def test_a_headless_session_does_not_use_up_what_was_pulled(knowledge, other, project, session_starts):
    knowledge.allow_background_sync()
    other.learn("We deploy on Tuesdays.")
    other.sync()
    session_starts()
    for source in ("startup", "resume"):
        client.start(project, session_id="headless", source=source)
        told(project, session_id="headless")
    for _ in range(2):
        told(project, session_id="sdk", variables={"CLAUDE_CODE_ENTRYPOINT": "sdk-py"})
    assert "We deploy on Tuesdays" in told(project)


def test_an_automatic_acceptance_waits_and_so_does_what_would_carry_it(
    kb, knowledge, other, forge, git, session_starts
):
    knowledge.allow_background_sync()
    write(knowledge.path / "memories/auto.md", "Nobody has read this.\n")
    git("add", ".")
    git("commit", "-qm", "Learn: unseen\n\nAccepted: automatically")
    knowledge.learn(LESSON)
    other.learn("We deploy on Tuesdays.")
    other.sync()
    session_starts()
    assert "unseen" not in there(forge) and "migrations" not in there(forge)
    assert knowledge.search("Tuesdays")
    assert "waiting for `kb sync` with 1 automatic acceptance" in kb("status").stdout
    kb("sync")
    assert "unseen" in there(forge) and "in step" in kb("status").stdout


def test_a_conflict_is_left_to_the_person(kb, knowledge, other, git, project, session_starts):
    knowledge.allow_background_sync()
    commit_note(other.path, "memories/deploys.md", "We deploy on Tuesdays.\n")
    other.sync()
    commit_note(knowledge.path, "memories/deploys.md", "We deploy on Fridays.\n")
    before = git("rev-parse", "main")
    session_starts()
    assert git("rev-parse", "main") == before and not git("status", "--porcelain") and not told(project)
    status = kb("status").stdout
    assert "stuck, ahead by 1 commit, behind by 1 commit" in status and "--prefer" in status
    kb("sync", "--prefer", "mine")
    assert not json.loads(kb("status", "--json").stdout)["sync"][0]["stuck"]


def test_the_push_checks_hold_in_the_background(knowledge, forge, git, session_starts):
    knowledge.allow_background_sync()
    write(knowledge.path / "key.txt", "ghp_" + "a1B2c3D4e5F6" * 3 + "\n")
    git("add", ".")
    git("commit", "-qm", "Add a key", "--no-verify")
    session_starts()
    assert "Add a key" not in there(forge) and "secret" in knowledge.sync_status()[0].stuck


def test_a_remote_that_never_answers_is_given_up(knowledge, git, monkeypatch, tmp_path, session_starts):
    write(tmp_path / "hang", f"#!/bin/sh\nenv > {tmp_path}/env\ntail -f /dev/null\n").chmod(0o755)
    git("config", "remote.origin.uploadpack", tmp_path / "hang")
    monkeypatch.setenv("GIT_ASKPASS", "a-window")
    monkeypatch.setattr(remote, "UNATTENDED_SECONDS", 1)
    knowledge.allow_background_sync()
    session_starts()
    assert "No answer came" in knowledge.sync_status()[0].stuck
    assert {"GIT_ASKPASS=", "GIT_TERMINAL_PROMPT=0"} <= set((tmp_path / "env").read_text().splitlines())


def test_a_terminal_is_asked_once_for_a_remote(kb, knowledge, forge, monkeypatch):
    monkeypatch.setattr("kb.cli.sync_choice.is_interactive", lambda: True)
    assert str(forge) in kb("sync", stdin="n\n").stderr
    assert knowledge.sync_status()[0].background is False
    assert "background" not in kb("sync").output


def test_a_purged_note_is_taken_out_of_the_notice_of_its_pull(knowledge, other, project, session_starts):
    knowledge.allow_background_sync()
    commit_note(
        other.path, "memories/okapi.md", "---\nguards:\n  - command: okapi push\n---\nOkapi is for sale.\n"
    )
    other.learn(LESSON)
    other.sync()
    session_starts()
    knowledge.remove("memories/okapi.md", sensitive=True)
    assert b"okapi" not in all_local_state(knowledge.path).lower()
    assert "migrations" in told(project)
