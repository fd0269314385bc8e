"""A lesson taught in Copilot CLI reaches every real client once, a teammate without kb, and a second machine."""

import json
import os

from tests.helpers import make_project, run_git, run_kb, write
from tests.hook.client import OTHER_PREFERENCE, PREFERENCE, eventually, settle
from tests.real import clients
from tests.real.test_agents import ask, failures, installed, own_settings, project, server  # noqa: F401

pytestmark = clients.needs_clients

EXPORTED, NOT_EXPORTED = "commit messages in the imperative mood", "tabs in Makefiles"


def test_a_lesson_taught_in_copilot_reaches_everyone_once(kb, knowledge, repo, home, project, server, ask):  # noqa: F811
    def another_home(name):
        folder = home.parent / name
        clone = make_project(folder / "harbor")
        write(folder / ".gitconfig", (home / ".gitconfig").read_text())
        for path, settings in own_settings(server, clone, os.environ["ANTHROPIC_API_KEY"]).items():
            write(folder / path, json.dumps(settings))
        return folder, clone

    def teach(words):
        ask("copilot", words)
        (candidate,) = eventually(knowledge.candidates)
        kb("accept", candidate.id, "--yes")
        settle(repo)

    write(project / "CLAUDE.md", "# Harbor\n\nBerths are numbered from the sea.\n")
    forge = home.parent / "forge.git"
    run_git(home, "init", "--bare", forge)
    run_git(repo, "remote", "add", "origin", forge)
    kb("connect", "--yes")
    kb("sync", "--yes")
    kb("sync", "--background", "on", "--yes")
    laptop, laptops_clone = another_home("laptop")
    for command in (["init", "--from", forge], ["connect", "claude"], ["sync", "--background", "on"]):
        done = run_kb(*command, "--yes", env={**os.environ, "HOME": str(laptop)})
        assert done.returncode == 0, done.stderr

    teach(PREFERENCE)
    kb("--project", project, "export", "--yes")
    teach(OTHER_PREFERENCE)
    assert EXPORTED in (project / "AGENTS.md").read_text()

    sent = {client: ask(client, "Hello.") for client in clients.PACKAGES}
    counts = {client: (text.count(EXPORTED), text.count(NOT_EXPORTED)) for client, text in sent.items()}
    assert counts == dict.fromkeys(clients.PACKAGES, (1, 1))
    settle(repo)
    assert failures(knowledge) == []

    teammate, clone = another_home("teammate")
    run_git(project, "add", "--all")
    run_git(project, "commit", "--message", "Export the lessons")
    run_git(clone, "fetch", project)
    run_git(clone, "reset", "--hard", "FETCH_HEAD")
    text = ask("claude", "Hello.", folder=clone, home=teammate)
    assert (text.count(EXPORTED), text.count(NOT_EXPORTED)) == (1, 0)

    # The laptop's clone has no export. Its first session starts the pull.
    ask("claude", "Hello.", folder=laptops_clone, home=laptop)
    settle(laptop / "kb")
    text = ask("claude", "Hello.", folder=laptops_clone, home=laptop)
    assert (text.count(EXPORTED), text.count(NOT_EXPORTED)) == (1, 1)
