"""Only equal texts are the same lesson. A reviewer says when other words repeat one."""

import pytest

from tests.helpers import HARBOR, commit_note, reviewed

FRIDAYS = "Never deploy on Fridays."
OTHER = "github.com/acme/other"


def reasons(result):
    assert result.candidates == []
    return [drop.reason for drop in result.dropped]


@pytest.mark.parametrize(
    ("note", "text"),
    [
        (f"# Rules\n\n- Tags start with v.\n- {FRIDAYS}\n", "never  deploy on fridays"),
        ("1. **Never** run `npm install`!\n", "Remember that never run npm install."),
        ("Don’t squash commits.\n", "From now on, don't squash commits"),
        ("不要在周五部署。\n", "不要在周五部署"),
    ],
)
def test_an_equal_text_makes_no_second_note(knowledge, repo, note, text):
    commit_note(repo, "memories/rules.md", note)
    (drop,) = reviewed(knowledge, text).dropped
    assert (drop.reason, drop.note) == ("already_active", "memories/rules.md")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Never use pip in CI scripts.", "Never use pipes in CI scripts."),
        ("Always run tests on Python 3.11.", "Always run tests on Python 3.12 as well."),
        ("Always run tests on Python 3.11.", "Always run tests on Python 31.1."),
        ("Delete branches with git branch -d.", "Delete branches with git branch -D."),
        ("Use pnpm, not npm.", "Use npm, not pnpm."),
        (FRIDAYS, "Never deploy on Fridays without approval."),
    ],
)
def test_a_near_text_is_written_and_says_what_it_is_similar_to(kb, knowledge, first, second):
    earlier = knowledge.learn(first, everywhere=True)
    assert f"similar to {earlier.path}" in kb("learn", "--global", "--yes", second).output
    assert {note.body.strip() for note in knowledge.search()} == {first, second}


def test_learning_a_changed_rule_prints_the_command_that_removes_the_old_one(kb, knowledge):
    knowledge.learn("Always run tests on Python 3.11.", everywhere=True)
    said = kb("learn", "--global", "--yes", "Always run tests on Python 3.12.").stderr
    kb(*said.split("`")[1].split()[1:], "--yes")
    assert [note.body.strip() for note in knowledge.search()] == ["Always run tests on Python 3.12."]


def test_a_candidate_is_similar_to_waiting_ones_of_its_project(propose):
    propose("Never deploy on Fridays at noon.", project=OTHER)
    first = propose(FRIDAYS)
    assert propose("Never deploy on Fridays or Mondays.").similar == (first.id,)


@pytest.mark.parametrize("repeat", [{"text": FRIDAYS.lower()}, {"text": "", "action": "repeat"}])
def test_new_evidence_joins_a_waiting_candidate_and_moves_it_up(knowledge, propose, repeat):
    propose("Invoices are sent in euros.", score=0.9)
    candidate = propose(FRIDAYS, run="first", score=0.5)
    result = reviewed(knowledge, said="not on a Friday, I said", run="second", path=candidate.id, **repeat)
    assert result.strengthened == [candidate.id]
    top = knowledge.candidates()[0]
    assert (top.id, [item.run for item in top.evidence]) == (candidate.id, ["first", "second"])


@pytest.mark.parametrize("order", [1, -1])
def test_a_sentence_and_a_models_wording_of_it_are_one_candidate(knowledge, order):
    said = "No, never use npm in this repo."
    first, second = [{"text": said}, {"text": "Avoid npm.", "quote": "never use npm"}][::order]
    assert reviewed(knowledge, said=said, run="one", **first).candidates
    assert reasons(reviewed(knowledge, said=said, run="one", **second)) == ["already_pending"]


def test_the_same_few_words_can_teach_two_things(knowledge, propose):
    knowledge.reject(propose("Leave the schema alone.", said="not that file", run="a").id, "incorrect")
    propose("Leave the lock file alone.", said="not that file", run="b")
    assert propose("Leave the changelog alone.", said="not that file", run="c")


@pytest.mark.parametrize("named_by", ["path", "id"])
def test_a_repeat_of_an_accepted_lesson_counts_and_proposes_nothing(knowledge, propose, named_by):
    accepted = knowledge.accept(propose(FRIDAYS).id)
    name = getattr(accepted, named_by)
    result = reviewed(knowledge, "", said="not on a Friday", run="again", action="repeat", path=name)
    assert [(drop.note, drop.run) for drop in result.dropped] == [(accepted.path, "again")]
    assert knowledge.candidates() == []


def test_a_repeat_adds_nothing_to_another_projects_candidate(knowledge, propose):
    theirs = propose(FRIDAYS, project=OTHER)
    result = reviewed(knowledge, "", said="not on a Friday", action="repeat", path=theirs.id)
    assert (reasons(result), knowledge.candidate(theirs.id).evidence) == (["invalid_path"], theirs.evidence)


def test_a_possible_lesson_enters_the_queue_in_a_second_session(knowledge):
    (id,) = reviewed(knowledge, FRIDAYS, strength="possible", session="one").possible
    again = {"text": "", "action": "repeat", "path": id}
    reviewed(knowledge, said="not on a Friday", session="one", **again)
    assert knowledge.candidates() == []
    assert reviewed(knowledge, said="no Friday deploys", session="two", **again).candidates == [id]
    assert [len(each.evidence) for each in knowledge.candidates()] == [3]


def test_an_equal_text_in_a_second_project_is_offered_for_everywhere(knowledge, propose):
    knowledge.accept(propose(FRIDAYS).id)
    offer = propose(FRIDAYS, project=OTHER)
    assert offer.note.scope == "global"
    assert offer.marks == ("It came up in harbor too, so it is offered for everywhere.",)


@pytest.mark.parametrize("typed_again", [FRIDAYS, "hey, no deploys on Fridays!"])
@pytest.mark.parametrize(
    ("decision", "reason"), [("accept", "already_active"), ("reject", "already_rejected")]
)
def test_a_decision_holds_for_the_lesson_and_for_the_words_behind_it(
    knowledge, propose, typed_again, decision, reason
):
    id = propose(FRIDAYS, said="Look. Hey, no deploys on Fridays.", quote="no deploys on Fridays").id
    knowledge.accept(id) if decision == "accept" else knowledge.reject(id, "not_durable")
    assert reasons(reviewed(knowledge, typed_again)) == [reason]


def test_learning_the_words_behind_an_accepted_lesson_writes_no_second_note(kb, knowledge, propose):
    knowledge.accept(propose(FRIDAYS, said="Do not deploy on Fridays.", everywhere=True).id)
    assert "Nothing was written" in kb("learn", "--global", "--yes", "Do not deploy on Fridays.").output


def test_wrong_scope_blocks_a_lesson_only_in_that_project(knowledge, propose):
    knowledge.reject(propose(FRIDAYS).id, "wrong_scope")
    assert reasons(reviewed(knowledge, FRIDAYS, project=HARBOR, run="again")) == ["already_rejected"]
    assert propose(FRIDAYS, project=OTHER).note.scope == OTHER


@pytest.mark.parametrize("status", ["note", "waiting", "accepted"])
@pytest.mark.parametrize(("paths", "is_new"), [(("api/**",), True), ((), True), (("web/src/*.ts",), False)])
def test_a_lesson_is_known_only_for_the_paths_that_it_has(knowledge, repo, propose, status, paths, is_new):
    if status == "note":
        commit_note(repo, "memories/web.md", f"---\npaths: [web/**]\n---\n{FRIDAYS}\n")
    else:
        first = propose(FRIDAYS, paths=("web/**",))
        if status == "accepted":
            knowledge.accept(first.id)
    assert bool(reviewed(knowledge, FRIDAYS, paths=paths).candidates) == is_new


def test_a_definition_for_one_folder_does_not_narrow_the_projects(knowledge, propose):
    knowledge.accept(propose("A berth is a paid slot.", kind="semantic", term="berth").id)
    limited = propose("A berth is a grid cell.", kind="semantic", term="berth", paths=("web/**",))
    assert (limited.action, limited.note.body.strip()) == ("create", "A berth is a grid cell.")
