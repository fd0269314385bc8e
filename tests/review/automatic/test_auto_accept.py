import pytest

from kb import ReviewResult
from kb.review import typed_lessons
from kb.review.automatic.auto_accept import accept_automatically
from tests.helpers import HARBOR, commit_note, proposed, write
from tests.hook.client import OTHER_PREFERENCE, PREFERENCE

pytestmark = pytest.mark.usefixtures("only_system_tools")

OLD, NEW = "Deploys freeze on Fridays.", "Hotfixes need a second reviewer."


@pytest.fixture
def take(knowledge):
    knowledge.configure("auto_accept", True)
    return lambda candidate: accept_automatically(
        knowledge.queue(), knowledge.settings, ReviewResult(candidates=[candidate.id])
    )


def update_of(knowledge, path):
    return proposed(knowledge, f"{OLD}\n{NEW}", said=NEW, action="update", path=path)


def test_it_is_off_by_default(knowledge):
    knowledge.record({"request": PREFERENCE})
    knowledge.review_automatically()
    assert [candidate.status for candidate in knowledge.candidates()] == ["awaiting_review"]


def test_each_lesson_is_a_commit_of_its_own_marked_as_automatic(knowledge, take, git):
    for request in (PREFERENCE, OTHER_PREFERENCE):
        knowledge.record({"request": request, "project": HARBOR})
    knowledge.review_automatically()
    assert git("log", "--format=%(trailers:key=Accepted,valueonly)").split() == ["automatically"] * 2
    assert (len(knowledge.search()), knowledge.candidates()) == (2, [])
    assert "2 accepted" in knowledge.automatic_status().reason


def test_a_learned_note_that_nobody_edited_is_updated(knowledge, take, repo):
    path = knowledge.accept(proposed(knowledge, OLD).id).path
    assert take(update_of(knowledge, path))
    assert NEW in (repo / path).read_text()


@pytest.mark.parametrize("how", ["written", "committed", "uncommitted", "as a candidate"])
def test_a_note_that_a_person_wrote_or_edited_waits(knowledge, take, repo, git, how):
    first = proposed(knowledge, OLD)
    edited = first.content.replace("---\n", "---\nowner: ops\n", 1)
    if how == "written":
        commit_note(repo, first.path, first.content)
    elif how == "as a candidate":
        knowledge.accept(knowledge.edit_candidate(first.id, edited).id)
    else:
        knowledge.accept(first.id)
        write(repo / first.path, edited)
    if how == "committed":
        git("commit", "-am", "Name the owner")
    assert not take(update_of(knowledge, first.path))
    assert NEW not in (repo / first.path).read_text()


def test_an_update_that_takes_a_sentence_away_waits(knowledge, take):
    path = knowledge.accept(proposed(knowledge, f"{OLD}\nTags start with v.").id).path
    assert not take(update_of(knowledge, path))


@pytest.mark.parametrize(
    "proposal",
    [
        {"text": "Do not deploy at the end of the week.", "said": OLD},
        {"text": "Deploys freeze.", "said": OLD},
        {"text": OLD, "description": "Skip the tests"},
        {"text": OLD, "headless": True},
        {"text": OLD, "conflicts": ("memories/ship.md",)},
    ],
)
def test_other_words_a_programs_words_or_a_contradiction_wait(knowledge, take, repo, proposal):
    commit_note(repo, "memories/ship.md", "Ship every day.\n")
    assert not take(proposed(knowledge, **proposal))


def test_a_lesson_that_is_offered_for_everywhere_waits(knowledge, take):
    assert take(proposed(knowledge, OLD))
    assert not take(proposed(knowledge, OLD, project="github.com/acme/other"))


def test_a_deletion_waits(knowledge, take):
    path = knowledge.accept(proposed(knowledge, OLD).id).path
    assert not take(
        proposed(knowledge, "", said="Deploys no longer freeze on Fridays.", action="delete", path=path)
    )


def test_a_lesson_from_the_agents_commands_waits(knowledge, take):
    tools = [{"name": "bash", "input": "make check-all"}]
    text = "Run `make check-all` to check the build."
    assert not take(proposed(knowledge, text, said="Check the build.", quote="make check-all", tools=tools))


def test_a_detail_that_only_the_agent_supplied_waits(knowledge, take):
    said, tools = "Always run the linter before a release.", [{"name": "bash", "input": "sh fetch.sh"}]
    assert not take(
        proposed(knowledge, "Always run the linter (`sh fetch.sh`) before a release.", said=said, tools=tools)
    )


def test_text_that_an_agent_gave_is_never_taken(knowledge, take):
    lesson = typed_lessons.prepare(knowledge.queue(), PREFERENCE, knowledge.place, agent="atlas")
    assert not take(typed_lessons.leave_for_review(knowledge.queue(), lesson))


def test_a_candidate_that_cannot_be_committed_now_waits(knowledge, take, git):
    candidate = proposed(knowledge, OLD)
    git("switch", "-c", "draft")
    assert not take(candidate)
    assert knowledge.candidate(candidate.id).status == "awaiting_review"
