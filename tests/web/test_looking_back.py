"""Undo on the page, and history whose every link leads somewhere."""

from urllib.parse import urlsplit

import pytest

from kb.review.review import Review
from tests.helpers import commit_note, reviewed

CENTS = "Amounts are stored in cents."


@pytest.mark.parametrize("action", ["accept", "reject"])
def test_a_notice_names_the_lesson_and_its_button_takes_the_decision_back(
    visitor, candidate, knowledge, action
):
    page = visitor.post(candidate, action, reason="duplicate")
    assert f"“{candidate.title}”" in page.words and f"/candidates/{candidate.id}/undo" in page.text
    assert "waits again" in visitor.post(candidate, "undo").words
    assert [each.id for each in knowledge.candidates()] == [candidate.id]
    assert "nothing to undo" in visitor.post(candidate, "undo", 409).words


def test_a_purged_candidate_has_no_undo(visitor, candidate):
    assert "/undo" not in visitor.post(candidate, "reject", reason="sensitive").text
    assert "/undo" not in visitor.get(f"/candidates/{candidate.id}").text


@pytest.mark.parametrize("cleared", [False, True])
def test_no_link_ends_in_a_missing_page(visitor, candidate, knowledge, propose, git, cleared):
    removed, renamed = (knowledge.accept(propose(text).id) for text in (CENTS, "Tags start with v."))
    knowledge.accept(candidate.id)
    knowledge.revert(candidate.id)
    knowledge.remove(removed.path)
    git("mv", renamed.path, "memories/tags.md")
    knowledge.commit()
    if cleared:
        knowledge.clear_runs()
    waiting, seen = [visitor.access.address(path) for path in ("/history", "/reviews")], set()
    while waiting:
        address = waiting.pop()
        is_followed = urlsplit(address).path.split("/")[1] in ("history", "reviews", "candidates", "note")
        if is_followed and address not in seen and "kind=" not in address and "/note/" not in address:
            seen.add(address)
            waiting += [
                each for each in visitor.opened(visitor.client.get(address)).addresses if each[0] == "/"
            ]
    assert len(seen) > 10


def test_a_link_to_a_removed_note_leads_to_its_history(visitor, candidate, knowledge):
    knowledge.remove(knowledge.accept(candidate.id).path)
    assert "is no longer there" in visitor.get("/note", path=candidate.path).words
    visitor.get("/note", 404, path="memories/never-was.md")


def test_history_marks_what_was_taken_back_and_tells_a_rename(visitor, candidate, knowledge, repo, git):
    knowledge.accept(candidate.id)
    knowledge.revert(candidate.id)
    commit_note(repo, "memories/old.md", CENTS + "\n")
    git("mv", "memories/old.md", "memories/new.md")
    git("commit", "-qm", "Rename")
    words = visitor.get("/history").words
    assert words.count("Taken back") == 1 and "memories/old.md renamed to memories/new.md" in words
    rename = visitor.get(f"/history/{git('rev-parse', 'main')}")
    assert "was renamed to" in rename.words and 'class="added"' not in rename.text


def test_history_can_be_limited_to_a_period(visitor, repo, monkeypatch):
    for month in ("01", "02", "03"):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2026-{month}-15T12:00:00Z")
        commit_note(repo, f"memories/month-{month}.md", f"Month {month}.\n")
    words = visitor.get("/history", since="2026-02-01", until="2026-02-15").words
    assert [f"month-{month}" in words for month in ("01", "02", "03")] == [False, True, False]


def test_every_run_of_a_quote_and_of_a_commit_can_be_seen(visitor, knowledge, propose):
    candidate = propose(CENTS, run="run-0")
    for number in range(1, 5):
        reviewed(knowledge, CENTS, run=f"run-{number}")
    commit = knowledge.accept(candidate.id).commit
    for where in (f"/candidates/{candidate.id}", f"/history/{commit}"):
        assert all(f"run-{number}" in visitor.get(where).words for number in range(5))


def test_a_review_shows_every_drop_and_its_status_in_words(visitor, knowledge, kb):
    review = Review(knowledge.queue(), "some:model")
    for number in range(12):
        review.drop("quote_not_found", f"Lesson {number}.")
    review.stop("provider_failed", "The server is down.")
    for words in (visitor.get("/reviews").words, kb("reviews").output):
        assert "Lesson 11." in words and "The model could not be asked" in words
        assert "provider_failed" not in words and "quote_not_found" not in words
