import json
import os
import shutil
from functools import partial

import pytest

from kb import KnowledgeBase
from tests.helpers import (
    HARBOR,
    all_git_objects,
    commit_note,
    make_project,
    proposed,
    reviewed,
    run_git,
    write,
)

FREEZE = "Deploys freeze on Fridays."
SAID = f"Zorvexian broke prod. {FREEZE}"


@pytest.fixture(autouse=True)
def gh(tmp_path, monkeypatch):
    """Stands before any real `gh`. It is not logged in until a test gives it an address to answer with."""
    script = 'cd "$(dirname "$0")"; printf "%s\\n" "$@" >arguments; cat >body; cat address'
    write(tmp_path / "bin/gh", f"#!/bin/sh\n{script}").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return tmp_path / "bin"


def merge(clone, candidate, how, edit=None):
    """What a forge does when its button is pressed, after another commit has moved main."""
    git = partial(run_git, clone, "-c", "core.hooksPath=/dev/null")  # A forge runs none of kb's hooks.
    git("pull", "-q", "--ff-only")
    git("fetch", "-q", "origin", f"+learn/{candidate.id}:offer")
    commit_note(clone, "memories/unrelated.md", "Meanwhile.\n")
    if edit:
        git("switch", "-q", "offer")
        commit_note(clone, candidate.path, candidate.content.replace(*edit))
        git("switch", "-q", "main")
    if how == "squash":
        git("merge", "-q", "--squash", "offer")
        git("commit", "-qm", "A title of the reviewer's own")
    elif how == "rebase":
        git("cherry-pick", "main..offer")
    else:
        git("merge", "-q", "--no-ff", "--no-edit", "offer")
    git("push", "-q", "origin", "main")


def test_the_branch_holds_exactly_the_acceptance_commit(kb, git, repo, knowledge, other, forge, propose):
    other.learn("Invoices are sent in euros.")
    other.sync()
    commit_note(repo, "memories/private.md", "Not pushed yet.\n")
    candidate = propose(FREEZE, said=SAID, run="run-42")
    kb("submit", candidate.id, "--yes")
    branch = f"learn/{candidate.id}"
    assert run_git(forge, "log", "--format=%an", "--name-only", f"main..{branch}").split("\n\n") == [
        "atlas run-42",
        candidate.path,
    ]
    assert run_git(forge, "rev-parse", f"{branch}~") == run_git(forge, "rev-parse", "main")
    assert b"Zorvexian" not in all_git_objects(forge)
    assert knowledge.candidate(candidate.id).status == "awaiting_review"
    assert FREEZE not in knowledge.recall().text


@pytest.mark.parametrize("edit", [None, ("Fridays", "Fridays at noon")])
@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_merging_is_acceptance(kb, knowledge, other, propose, how, edit):
    candidate = propose(FREEZE, said=SAID, run="run-42")
    kb("submit", candidate.id, "--yes")
    merge(other.path, candidate, how, edit)
    assert candidate.id in kb("sync").stdout
    assert knowledge.candidate(candidate.id).status == "accepted"
    assert ("at noon" in knowledge.recall().text) == bool(edit)
    assert "run-42" in kb("why", candidate.path).stdout


@pytest.mark.parametrize("action", ["update", "delete"])
def test_a_squashed_update_or_deletion_is_noticed(kb, repo, knowledge, other, propose, action):
    commit_note(repo, "memories/a.md", "Deploys go out daily.\n")
    kb("sync")
    candidate = propose(FREEZE, action=action, path="memories/a.md")
    kb("submit", candidate.id, "--yes")
    merge(other.path, candidate, "squash", ("Fridays", "Mondays") if action == "update" else None)
    kb("sync")
    assert knowledge.candidate(candidate.id).status == "accepted"


def test_someone_elses_edit_of_the_target_is_not_an_acceptance(kb, repo, knowledge, other, propose):
    commit_note(repo, "memories/a.md", "Deploys go out daily.\n")
    kb("sync")
    candidate = propose(FREEZE, action="update", path="memories/a.md")
    kb("submit", candidate.id, "--yes")
    other.sync()
    commit_note(other.path, "memories/a.md", "Deploys go out hourly.\n")
    other.sync()
    assert "kb sync" in kb("submit", candidate.id, "--yes", code=1).stderr
    kb("sync")
    assert knowledge.candidate(candidate.id).status == "obsolete"


def test_submitting_again_updates_the_branch_unless_a_reviewer_added_to_it(
    kb, knowledge, other, forge, propose
):
    candidate = propose(FREEZE)
    first = knowledge.submit(candidate.id)
    assert knowledge.submit(candidate.id).commit == first.commit
    knowledge.edit_candidate(candidate.id, "Deploys freeze on Mondays.\n")
    knowledge.submit(candidate.id)
    assert run_git(forge, "rev-list", "--count", f"main..{first.branch}") == "1"

    run_git(other.path, "pull", "-q", "origin", first.branch)
    commit_note(other.path, candidate.path, "The reviewer's words.\n")
    run_git(other.path, "push", "-q", "origin", f"HEAD:{first.branch}")
    knowledge.edit_candidate(candidate.id, "Deploys never freeze.\n")
    kb("submit", candidate.id, "--yes", code=1)
    assert run_git(forge, "show", f"{first.branch}:{candidate.path}") == "The reviewer's words."


def test_a_lesson_accepted_under_a_protected_main_goes_in_by_pull_request(kb, git, knowledge, other, forge):
    lesson = knowledge.learn(FREEZE)
    kb("submit", lesson.id, "--yes")
    merge(other.path, lesson, "squash", ("Fridays", "Mondays"))
    kb("sync")
    assert git("rev-parse", "main") == run_git(other.path, "rev-parse", "main")


@pytest.mark.parametrize("asked", [[], ["--with-evidence"]])
def test_gh_opens_the_pull_request_and_quotes_go_only_when_asked_for(kb, gh, forge, propose, asked):
    write(gh / "address", "https://forge.example/acme/kb/pull/7\n")
    candidate = propose(FREEZE, said=SAID)
    assert "pull/7" in kb("submit", candidate.id, "--yes", *asked).stdout
    assert f"--head=learn/{candidate.id}" in (gh / "arguments").read_text()
    assert ("Zorvexian" in (gh / "body").read_text()) == bool(asked)


def test_without_gh_the_address_is_printed_with_no_credentials(kb, git, forge, propose):
    url = "https://me:pw@forge.example/acme/kb.git"
    git("remote", "set-url", "origin", url)
    git("config", f"url.{forge}.insteadOf", url)
    candidate = propose(FREEZE)
    assert (
        f" https://forge.example/acme/kb/compare/main...learn/{candidate.id}"
        in kb("submit", candidate.id, "--yes").stdout
    )


def test_a_refused_push_leaves_the_candidate_unsubmitted(kb, knowledge, forge, propose):
    write(forge / "hooks/pre-receive", "#!/bin/sh\necho not today; exit 1").chmod(0o755)
    candidate = propose(FREEZE)
    assert "not today" in kb("submit", candidate.id, "--yes", code=1).stderr
    assert knowledge.candidate(candidate.id).submitted == ""


@pytest.fixture
def team(kb, repo, tmp_path, monkeypatch):
    """A team's bare repository with a note and a profile, attached to the project in the working directory."""
    with KnowledgeBase.init(tmp_path / "seed") as seed:
        commit_note(seed.path, "memories/tags.md", "Release tags start with v.\n")
        commit_note(seed.path, "profile/tone.md", "Release notes should rhyme.\n")
    run_git(tmp_path, "clone", "-q", "--bare", "seed", "team.git")
    monkeypatch.chdir(make_project(tmp_path / "harbor"))
    kb("team", "attach", tmp_path / "team.git")
    return tmp_path / "team.git"


def test_recall_reads_both_repositories_but_only_in_that_project(kb, repo, team):
    write(repo / "profile/brief.md", "Be brief.\n")
    given = kb("recall").stdout
    assert ("Be brief" in given, "tags start" in given, "rhyme" in given) == (True, True, False)
    assert "tags start" not in kb("recall", "--project", "github.com/acme/other").stdout
    kb("team", "detach")
    assert "tags start" not in kb("recall").stdout


def test_only_that_projects_lessons_go_to_the_team(kb, repo, knowledge, team):
    ours = proposed(knowledge, FREEZE)
    personal = [
        proposed(knowledge, "Answer me in Dutch.", kind="profile"),
        proposed(knowledge, "Invoices are sent in euros.", project="github.com/acme/other"),
    ]
    assert [candidate.repository for candidate in personal] == [repo, repo]
    assert not reviewed(
        knowledge, "Release notes should be short.", action="update", path="profile/tone.md"
    ).candidates
    kb("submit", ours.id, "--yes")
    run_git(team, "update-ref", "refs/heads/main", f"learn/{ours.id}")
    kb("sync")
    assert FREEZE in kb("recall").stdout
    assert not (repo / ours.path).exists()
    assert not any(word in all_git_objects(ours.repository) for word in (b"Dutch", b"euros"))


def test_a_team_candidate_made_global_moves_to_the_personal_repository(repo, knowledge, team):
    candidate = knowledge.rescope(proposed(knowledge, FREEZE).id, "global")
    assert [(each.id, each.repository) for each in knowledge.candidates()] == [(candidate.id, repo)]


def test_a_missing_team_clone_is_reported_and_the_rest_works(kb, team):
    (attached,) = json.loads(kb("team", "--json").stdout)
    assert attached["project"] == HARBOR
    shutil.rmtree(attached["repository"])
    assert "kb team attach" in kb("status").stdout
    kb("recall")
