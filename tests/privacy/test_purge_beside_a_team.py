from kb import KnowledgeBase
from tests.helpers import commit_note


def test_purging_ones_own_note_leaves_the_teams_at_the_same_path(knowledge, propose, repo, home):
    KnowledgeBase.init(home / "team").close()
    knowledge.attach(str(home / "team"))
    theirs = knowledge.accept(propose("Deploys freeze on Fridays.").id)
    commit_note(repo, theirs.path, "The Okapi merger closes in March.\n")
    assert not any(theirs.id in line for line in knowledge.note_purge_preview(str(repo / theirs.path)))
    assert knowledge.remove(str(repo / theirs.path), sensitive=True).candidates == []
    assert knowledge.candidate(theirs.id).status == "accepted"
    assert (theirs.repository / theirs.path).exists() and not (repo / theirs.path).exists()
