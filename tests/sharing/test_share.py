"""Notes from before `kb team attach` reach the team, and a newcomer hears of the team."""

import pytest

from kb import KbError, KnowledgeBase
from tests.helpers import HARBOR, all_local_state, commit_note, run_git, write
from tests.hook import client

LESSON = "Always run the migrations before the seed script."


@pytest.fixture
def team(tmp_path):
    run_git(tmp_path, "init", "-q", "--bare", "team.git")
    with KnowledgeBase.init(tmp_path / "founder") as founder:
        run_git(founder.path, "remote", "add", "origin", tmp_path / "team.git")
        founder.sync()
    return tmp_path / "team.git"


def test_the_own_copy_goes_only_when_the_teams_is_active(knowledge, team):
    path = knowledge.learn(LESSON).path
    clone = knowledge.attach(str(team))
    candidate = knowledge.share(path)
    assert candidate.team and knowledge.share(path).id == candidate.id
    knowledge.submit(candidate.id)
    knowledge.sync()
    assert (knowledge.path / path).exists()
    run_git(team, "update-ref", "refs/heads/main", f"learn/{candidate.id}")
    knowledge.sync()
    assert [note.root for note in knowledge.search("migrations")] == [clone]
    assert not (knowledge.path / path).exists() and not knowledge.status().problems


def test_an_own_copy_that_was_edited_or_holds_everywhere_stays(knowledge, team):
    edited, everywhere = (
        knowledge.learn(LESSON).path,
        knowledge.learn("Tag each release.", everywhere=True).path,
    )
    knowledge.attach(str(team))
    shared = [knowledge.share(edited), knowledge.share(everywhere)]
    commit_note(knowledge.path, edited, (knowledge.path / edited).read_text() + "Twice on Mondays.\n")
    assert [knowledge.accept(each.id).note.scope for each in shared] == [HARBOR, HARBOR]
    assert (knowledge.path / edited).exists() and (knowledge.path / everywhere).exists()


@pytest.mark.parametrize(
    ("path", "keys", "cause"),
    [("memories/mine.md", "private: true", "is private"), ("profile/mine.md", "origin: owner", "about you")],
)
def test_what_is_personal_is_not_shared(knowledge, team, path, keys, cause):
    commit_note(knowledge.path, path, f"---\n{keys}\n---\nI am interviewing at Globex.\n")
    knowledge.attach(str(team))
    with pytest.raises(KbError, match=cause):
        knowledge.share(path)
    assert not knowledge.candidates()


@pytest.mark.parametrize("accepted", [True, False])
def test_a_lesson_from_before_attaching_is_submitted_to_the_team(knowledge, team, forge, propose, accepted):
    id = knowledge.learn(LESSON).id if accepted else propose(LESSON).id
    knowledge.attach(str(team))
    asked = []
    knowledge.approve = lambda change: asked.append(change.team)
    with pytest.raises(KbError, match="Not approved"):
        knowledge.submit(id)
    assert asked == [str(team)] and not any(each.team for each in knowledge.candidates())
    knowledge.approve = lambda _: True
    branch = knowledge.submit(id).branch
    assert "migrations" in run_git(team, "log", "-1", "--format=%s", branch)
    assert "learn/" not in run_git(forge, "branch") and len(knowledge.candidates()) == 1


def test_a_newcomer_is_told_of_the_team_and_not_attached(kb, knowledge, team, project, monkeypatch):
    monkeypatch.chdir(project)
    kb("team", "attach", team)
    kb("team", "point", "--yes")
    kb("team", "detach")
    kb("connect", "claude", "--yes")
    with client.worker_held_back(knowledge.path):
        assert f"kb team attach {team}" in client.fire("claude", "SessionStart", project)["systemMessage"]
        assert "systemMessage" not in client.fire("claude", "SessionStart", project, session_id="next")
    assert f"kb team attach {team}" in kb("status").stdout and not knowledge.teams()


@pytest.mark.parametrize(
    "address", ["x; touch owned", "ext::sh", "--upload-pack=x", "https://a.example/$(id)"]
)
def test_a_pointer_that_is_no_plain_address_is_never_offered(kb, repo, project, address):
    write(project / ".kb-team", address)
    shown = kb("status", "--project", project).stdout
    assert "no plain Git address" in shown and address not in shown


def test_a_candidate_that_is_marked_private_stays_the_persons_own(knowledge, team, propose):
    clone = knowledge.attach(str(team))
    candidate = propose(LESSON)
    assert candidate.team
    private = candidate.content.replace("---\n", "---\nprivate: true\n", 1)
    assert not knowledge.edit_candidate(candidate.id, private).team
    knowledge.rescope(candidate.id, "everywhere")
    assert not knowledge.rescope(candidate.id, HARBOR).team
    knowledge.accept(candidate.id)
    assert "migrations" not in run_git(clone, "log", "-p", "main")


def test_a_purge_takes_a_shared_candidate_too(knowledge, team):
    path = knowledge.learn("The Okapi merger closes in March.").path
    clone = knowledge.attach(str(team))
    shared = knowledge.share(path)
    assert shared.id in knowledge.remove(path, sensitive=True).candidates
    assert b"okapi" not in (all_local_state(clone) + all_local_state(knowledge.path)).lower()
