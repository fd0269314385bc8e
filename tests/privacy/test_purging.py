"""A purge takes what says the same and no more, tells that first, and names every copy that remains."""

from kb import KnowledgeBase
from tests.helpers import (
    HARBOR,
    all_git_objects,
    all_local_state,
    commit_note,
    make_project,
    reviewed,
    run_git,
)

FRIDAYS, LONGER = "Never deploy on Fridays.", "Never deploy on Fridays without approval."
PRIVATE, OTHER = "The launch is called Zorvexian.", "github.com/acme/other"


def test_a_lesson_that_says_more_stays_whole_and_is_named(knowledge, propose):
    short, longer = propose(FRIDAYS), propose(LONGER, project=OTHER)
    purge = knowledge.reject(short.id, "sensitive")
    assert purge.candidates == [short.id]
    assert knowledge.candidate(longer.id) == longer
    assert knowledge.run(longer.runs[0]).request == LONGER
    assert any(longer.id in place for place in purge.remaining)
    said_again = "From now on, never deploy on fridays"
    assert [drop.reason for drop in reviewed(knowledge, said_again).dropped] == ["purged"]
    assert "purged" not in [drop.reason for drop in reviewed(knowledge, LONGER).dropped]


def test_a_live_note_is_never_marked_as_purged(knowledge, propose):
    live = knowledge.accept(propose(FRIDAYS, project=OTHER).id)
    purge = knowledge.reject(propose(FRIDAYS).id, "sensitive")
    assert knowledge.candidate(live.id).status == "accepted"
    assert any(f"kb rm --sensitive {live.path}" in place for place in purge.remaining)


def test_all_that_will_go_is_listed_before_the_question(kb, knowledge, propose):
    note, twin = knowledge.accept(propose(PRIVATE).id), propose(PRIVATE, project=OTHER)
    refused = kb("rm", note.path, "--sensitive", code=1).stderr
    assert f"candidate {twin.id}: {PRIVATE}" in refused and f"the note {note.path}" in refused
    assert knowledge.candidate(twin.id) == twin


def test_another_candidate_of_the_same_run_keeps_its_source(knowledge, repo, propose):
    euros = "Invoices are sent in euros."
    said = f"{euros} {PRIVATE} I repeat: Zorvexian."
    other = propose(euros, said=said, quote=f"{euros} {PRIVATE}", run="one")
    private = propose(PRIVATE, said=said, quote=PRIVATE, run="one")
    assert other.id in " ".join(knowledge.purge_preview(private.id))
    assert knowledge.reject(private.id, "sensitive").remaining == []
    assert [item.quote for item in knowledge.candidate(other.id).evidence] == [euros]
    assert knowledge.run("one").request == euros
    knowledge.record({"id": "one", "request": said})
    assert b"orvexian" not in all_git_objects(repo) + all_local_state(repo)


def test_a_purged_lesson_does_not_return_in_another_spelling(knowledge, propose):
    knowledge.reject(propose(PRIVATE).id, "sensitive")
    assert reviewed(knowledge, "the launch is called **zorvexian**").candidates == []


def test_exported_copies_and_their_history_are_named(repo, tmp_path, monkeypatch):
    project = make_project(tmp_path / "harbor")
    monkeypatch.chdir(project)
    with KnowledgeBase(approve=lambda _: True) as knowledge:
        note = knowledge.learn(PRIVATE)
        knowledge.export("RULES.md")
        run_git(project, "add", ".")
        run_git(project, "commit", "-m", "Export")
        remaining = knowledge.remove(note.path, sensitive=True).remaining
    assert f"the Git history of {project}/RULES.md" in remaining
    assert any(place.startswith(f"{project}/RULES.md") for place in remaining)


def test_another_project_can_still_learn_the_longer_sentence(knowledge, propose):
    knowledge.reject(propose(FRIDAYS).id, "sensitive")
    assert propose(LONGER, project=OTHER).statement == LONGER
    assert knowledge.record({"request": LONGER}).request == "[removed] without approval."
    assert knowledge.record({"request": FRIDAYS, "project": OTHER}).request == "[removed]."


def test_the_history_of_an_exported_skill_is_named_after_its_folder_is_gone(repo, project, monkeypatch):
    monkeypatch.chdir(project)
    skill = f"---\nname: launch\ndescription: Launching\nscope: {HARBOR}\n---\n{PRIVATE}\n"
    commit_note(repo, "skills/launch/SKILL.md", skill)
    with KnowledgeBase(approve=lambda _: True) as knowledge:
        copy = next(project / name for name in knowledge.export().files if name.endswith("SKILL.md"))
        run_git(project, "add", ".")
        run_git(project, "commit", "-m", "Export")
        run_git(project, "rm", "-r", copy.parent)
        remaining = knowledge.remove("skills/launch/SKILL.md", sensitive=True).remaining
    assert f"the Git history of {copy}" in remaining
