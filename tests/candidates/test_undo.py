"""A decision can be taken back: that one candidate waits again, and nothing else changes."""

import pytest

from tests.helpers import commit_note, write

FRIDAYS, CENTS = "Deploys freeze on Fridays.", "Amounts are stored in cents."


def statuses(knowledge, *candidates):
    return [knowledge.candidate(each.id).status for each in candidates]


def forget_where_main_was(knowledge):
    """As on a machine whose local state was deleted, where all of main's history is read again."""
    knowledge.repository.state.put("candidates_settled_at", None)


def test_an_undone_acceptance_waits_again_with_its_evidence(kb, knowledge, propose, repo):
    first, other = propose(FRIDAYS), propose(CENTS)
    for each in (first, other):
        knowledge.accept(each.id)
    assert f"“{FRIDAYS}” ({first.id}) waits again." in kb("undo", first.id, "--yes").output
    assert knowledge.candidate(first.id).as_json() == first.as_json()
    assert [note.path for note in knowledge.search()] == [other.path]
    assert statuses(knowledge, other) == ["accepted"]


def test_undoing_an_acceptance_asks_first(kb, knowledge, propose, repo):
    accepted = knowledge.accept(propose(FRIDAYS).id)
    kb("undo", accepted.id, code=1)
    assert (statuses(knowledge, accepted), (repo / accepted.path).exists()) == (["accepted"], True)


def test_an_undone_rejection_waits_again_and_the_others_stay(kb, knowledge, propose, git):
    first, other = propose(FRIDAYS), propose(CENTS)
    for each in (first, other):
        knowledge.reject(each.id, "incorrect")
    main = git("rev-parse", "main")
    kb("undo", first.id)
    assert knowledge.candidate(first.id).as_json() == first.as_json()
    assert (statuses(knowledge, other), git("rev-parse", "main")) == (["rejected"], main)


@pytest.mark.parametrize(
    ("steps", "status"),
    [
        ("accept undo", "awaiting_review"),
        ("accept undo accept", "accepted"),
        ("accept undo accept undo", "awaiting_review"),
        ("accept undo accept revert", "rejected"),
        ("accept undo reject", "rejected"),
        ("accept revert undo", "awaiting_review"),
        ("accept revert undo accept", "accepted"),
        ("accept remove undo", "awaiting_review"),
    ],
)
def test_the_last_decision_holds_also_when_history_is_read_again(knowledge, propose, repo, steps, status):
    candidate = propose(FRIDAYS)
    actions = {
        "reject": lambda id: knowledge.reject(id, "duplicate"),
        "remove": lambda _: knowledge.remove(candidate.path),
    }
    for step in steps.split():
        (actions.get(step) or getattr(knowledge, step))(candidate.id)
    for _ in range(2):
        assert statuses(knowledge, candidate) == [status]
        assert (repo / candidate.path).exists() == (status == "accepted")
        forget_where_main_was(knowledge)


def test_a_later_edit_is_kept_or_the_undo_is_refused(kb, knowledge, propose, repo):
    path, lines = "memories/rules.md", [f"Rule {number}." for number in range(6)]
    commit_note(repo, path, "\n".join(lines) + "\n")
    update = propose("\n".join([*lines, FRIDAYS]), said=FRIDAYS, action="update", path=path)
    created = propose(CENTS)
    for each in (update, created):
        knowledge.accept(each.id)
        write(
            repo / each.path,
            (repo / each.path).read_text().replace("Rule 0", "Law 0").replace("cents", "pence"),
        )
    knowledge.commit()
    assert "obsolete" in kb("undo", update.id, "--yes").output
    assert (repo / path).read_text().splitlines() == ["Law 0.", *lines[1:]]
    assert "would lose the edit" in kb("undo", created.id, "--yes", code=1).output
    assert statuses(knowledge, created) == ["accepted"]


def test_a_purge_says_first_that_it_cannot_be_undone_and_is_not(kb, propose):
    candidate = propose(FRIDAYS)
    assert kb("reject", candidate.id, "--reason", "sensitive").output.startswith("A purge cannot be undone.")
    assert "a purge cannot be undone" in kb("undo", candidate.id, code=1).output


def test_a_purge_after_an_undo_names_the_copy_in_mains_history(kb, knowledge, propose):
    accepted = knowledge.accept(propose(FRIDAYS).id)
    knowledge.undo(accepted.id)
    assert "history" in kb("reject", accepted.id, "--reason", "sensitive", code=1).output


def test_one_that_waits_has_nothing_to_undo(kb, propose):
    assert "nothing to undo" in kb("undo", propose(FRIDAYS).id, code=1).output


@pytest.mark.parametrize(("options", "reason"), [((), ""), (("--reason", "not_durable"), "not_durable")])
def test_a_revert_records_only_a_reason_that_was_given(kb, knowledge, propose, options, reason):
    accepted = knowledge.accept(propose(FRIDAYS).id)
    kb("revert", accepted.id, "--yes", *options)
    reverted = knowledge.candidate(accepted.id)
    assert (reverted.status, reverted.reason) == ("rejected", reason)
