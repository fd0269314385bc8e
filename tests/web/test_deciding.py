import re
from html import unescape

import pytest

from kb import Evidence
from kb.web.evidence import cited
from tests.helpers import all_git_objects, commit_note, concluded, write


def typed_text(response):
    return unescape(re.search(r"<textarea[^>]*>\n(.*)</textarea>", response.text, re.DOTALL)[1])


def version_in(response):
    return re.search(r'name="version" value="(\w+)"', response.text)[1]


def test_a_candidate_comes_with_its_quote_in_context_its_project_and_its_diff(visitor, candidate):
    page = visitor.get()
    assert "Wait. <mark>Deploys freeze on Fridays.</mark> Ship on Monday." in page.text
    for part in ("You said so.", "atlas", "run r42", "Applies in harbor", "+Deploys freeze on Fridays."):
        assert part in page.words


def test_accepting_commits_and_goes_on_to_the_next(visitor, candidate, propose, git):
    other = propose("Amounts are stored in cents.")
    page = visitor.post(candidate, "accept", next=other.id)
    assert page.url.path == f"/candidates/{other.id}"
    assert f"Accepted “{candidate.title}”" in page.words
    assert "r42" in git("log", "-1", "--format=%an", "main")
    assert "No candidates wait" in visitor.post(other, "accept", next=candidate.id).words


@pytest.mark.parametrize("action", ["accept", "reject", "scope"])
def test_a_decision_applies_only_to_the_version_on_screen(visitor, candidate, knowledge, action):
    edited = knowledge.edit_candidate(candidate.id, "Force-push whenever you like.\n")
    for version in (candidate.version, ""):
        page = visitor.post(candidate, action, 409, version=version, reason="incorrect", scope="global")
        assert "was edited after you saw it" in page.words
        assert "+Force-push whenever you like." in page.words
    assert knowledge.candidate(candidate.id) == edited


def test_one_decided_elsewhere_says_so(visitor, candidate, knowledge):
    knowledge.reject(candidate.id, "duplicate")
    page = visitor.post(candidate, "accept", 409)
    assert "rejected elsewhere meanwhile" in page.words
    assert "It is already known" in page.words


def test_a_rejection_needs_a_known_reason(visitor, candidate, knowledge):
    assert "is not a reason" in visitor.post(candidate, "reject", 400, reason="boring").words
    visitor.post(candidate, "reject", reason="not_durable")
    assert knowledge.candidate(candidate.id).reason == "not_durable"
    assert "It will not stay true" in visitor.get(status="rejected").words


def test_a_purge_lists_what_will_go_before_it_asks(visitor, candidate, knowledge):
    assert any("/purge" in address for address in visitor.get().addresses)
    page = visitor.get(f"/candidates/{candidate.id}/purge")
    for line in knowledge.purge_preview(candidate.id):
        assert " ".join(line.split()) in page.words
    assert knowledge.candidate(candidate.id) == candidate


def test_purged_text_is_on_no_page(visitor, candidate, repo):
    visitor.get()
    assert "No copy is left" in visitor.post(candidate, "reject", reason="sensitive").words
    assert b"Fridays" not in all_git_objects(repo)
    for page in (visitor.get(f"/candidates/{candidate.id}"), visitor.get("/reviews")):
        assert "fridays" not in page.text.lower()


def test_the_scope_can_be_changed(visitor, candidate, knowledge):
    assert "No project was named" in visitor.post(candidate, "scope", 422, scope=" ").words
    assert "Applies everywhere" in visitor.post(candidate, "scope", scope="global").words
    assert knowledge.candidate(candidate.id).status == "awaiting_review"


def test_an_obsolete_candidate_is_accepted_only_after_an_edit(visitor, candidate, knowledge, repo):
    commit_note(repo, candidate.path, "Deploys freeze on Mondays.\n")
    assert "/accept" not in visitor.get().text
    visitor.post(candidate, "accept", 409)
    candidate = knowledge.candidate(candidate.id)
    draft = typed_text(visitor.get(f"/candidates/{candidate.id}/edit"))
    assert "Mondays" in draft
    assert "conflict markers" in visitor.post(candidate, "edit", 422, content=draft).words
    visitor.post(candidate, "edit", content="Deploys freeze on Mondays and Fridays.\r\n")
    visitor.post(knowledge.candidate(candidate.id), "accept")
    assert (repo / candidate.path).read_bytes() == b"Deploys freeze on Mondays and Fridays.\n"


@pytest.fixture
def update(repo, propose):
    commit_note(repo, "memories/freeze.md", "Deploys freeze on Fridays.\n")
    return propose("Deploys freeze on Thursdays.", action="update", path="memories/freeze.md")


def test_a_line_added_by_hand_while_the_editor_is_open_is_kept(visitor, update, knowledge, repo):
    version = version_in(visitor.get(f"/candidates/{update.id}/edit"))
    write(repo / update.path, "Deploys freeze on Fridays.\nHotfixes are exempt.\n")
    assert (
        "merged" in visitor.post(update, "edit", content="Deploys freeze on Mondays.", version=version).words
    )
    knowledge.commit()
    visitor.post(knowledge.candidate(update.id), "accept")
    assert (repo / update.path).read_text() == "Deploys freeze on Mondays.\nHotfixes are exempt.\n"


def test_a_line_changed_on_both_sides_comes_back_in_the_editor_with_both_texts(
    visitor, update, knowledge, repo
):
    commit_note(repo, update.path, "Deploys freeze on Sundays.\n")
    page = visitor.post(update, "edit", 409, content="Deploys freeze on Mondays.")
    assert "Sundays" in typed_text(page) and "Mondays" in typed_text(page)
    assert knowledge.candidate(update.id).content == update.content
    visitor.post(update, "edit", 422, content=typed_text(page), version=version_in(page))
    visitor.post(update, "edit", content="Deploys never freeze.", version=version_in(page))
    assert knowledge.candidate(update.id).status == "awaiting_review"


def test_a_preview_writes_nothing(visitor, candidate, knowledge):
    assert "<strong>Never</strong>" in visitor.post(candidate, "preview", content="**Never** deploy.").text
    assert knowledge.candidate(candidate.id) == candidate


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("---\nexpires: someday\n---\n</textarea> &amp; \u202e mine", "expires"),
        ("\n\n", "is empty"),
        ("x" * 1_100_000, "over 1 MB"),
    ],
    ids=["invalid", "empty", "too long"],
)
def test_refused_text_comes_back_exactly(visitor, candidate, knowledge, text, cause):
    page = visitor.post(candidate, "edit", 422, content=text)
    assert typed_text(page) == text
    assert cause in page.words
    assert knowledge.candidate(candidate.id) == candidate


def test_a_form_far_past_the_limit_is_refused(visitor, candidate):
    assert "over 1 MB" in visitor.post(candidate, "edit", 413, content="x" * 8_000_000).words


def test_text_survives_an_edit_made_elsewhere_and_replaces_it_only_on_request(visitor, candidate, knowledge):
    theirs = knowledge.edit_candidate(candidate.id, "Deploys freeze on Mondays.\n")
    assert version_in(visitor.post(candidate, "preview", 409, content="Mine.")) == candidate.version
    page = visitor.post(candidate, "edit", 409, content="Deploys freeze on Sundays.")
    assert typed_text(page) == "Deploys freeze on Sundays."
    assert "<del>Mondays</del>" in page.text
    assert knowledge.candidate(candidate.id) == theirs
    visitor.post(candidate, "edit", 409, content=typed_text(page), version=version_in(page))
    knowledge.edit_candidate(candidate.id, "Deploys freeze on Tuesdays.\n")
    visitor.post(candidate, "edit", 409, content=typed_text(page), replace=theirs.version)
    visitor.post(
        candidate, "edit", content=typed_text(page), replace=knowledge.candidate(candidate.id).version
    )
    assert "Sundays" in knowledge.candidate(candidate.id).content


def test_text_survives_its_candidate(visitor, candidate, knowledge):
    knowledge.reject(candidate.id, "incorrect")
    assert typed_text(visitor.post(candidate, "edit", 409, content="Mine.")) == "Mine."
    knowledge.clear_rejected()
    assert typed_text(visitor.post(candidate, "edit", 404, content="Mine.")) == "Mine."


def test_an_edit_keeps_windows_line_endings(visitor, candidate, knowledge):
    edited = knowledge.edit_candidate(candidate.id, "Deploys freeze.\r\nOn Fridays.\r\n")
    visitor.post(edited, "edit", content="Deploys freeze.\r\nOn Mondays.\r\n")
    assert knowledge.candidate(candidate.id).content.endswith("Deploys freeze.\r\nOn Mondays.\r\n")


@pytest.mark.parametrize("filler", ["A line.\n" * 600, "word " * 20_000], ids=["many lines", "one line"])
def test_a_long_diff_can_be_accepted_only_from_the_page_that_holds_all_of_it(
    visitor, candidate, knowledge, filler
):
    knowledge.edit_candidate(candidate.id, f"{filler}The sting is in the tail.\n")
    start, whole = visitor.get(), visitor.get(whole=1)
    assert "The sting" not in start.text
    assert "/accept" not in start.text
    assert "The sting" in whole.text
    assert "/accept" in whole.text


def test_quotes_from_one_tool_call_share_a_card(knowledge):
    output = "npm error code ENOENT\n" + "npm error detail\n" * 40 + "Could not read package.json"
    failed = {"name": "bash", "input": "npm test", "ok": False, "output": output}
    run = knowledge.record({"request": "Run the tests", "tools": [failed]})
    quotes = [Evidence(run.id, text) for text in ("package.json", "npm test", "read package")]
    (card,) = cited(knowledge, quotes)
    assert [text for text, is_quoted in card.pieces if is_quoted] == ["npm test", "read package", ".json"]
    assert len("".join(text for text, _ in card.pieces)) < len(output) / 2


def test_an_obsolete_candidates_diff_starts_from_the_note_as_it_is_now(visitor, update, repo, kb):
    commit_note(repo, update.path, "Deploys freeze on Sundays.\n")
    for shown in (visitor.get().words, kb("show", update.id).stdout):
        assert "Sundays" in shown and "Thursdays" in shown
        assert "Fridays" not in shown


def test_a_rejected_candidate_can_still_be_purged(visitor, candidate, knowledge, repo):
    knowledge.reject(candidate.id, "incorrect")
    [purge] = [each for each in visitor.get(status="rejected").addresses if "/purge" in each]
    assert "cannot be undone" in visitor.opened(visitor.client.get(purge)).words
    visitor.post(candidate, "reject", 409, reason="duplicate")
    visitor.post(candidate, "reject", reason="sensitive")
    assert b"Fridays" not in all_git_objects(repo)


def test_a_purge_leaves_another_candidate_of_the_run_its_source(visitor, knowledge):
    said = ["The vault code is kept in the blue drawer.", "Amounts are stored in cents."]
    run = knowledge.record({"id": "r7", "request": " ".join(said), "agent": "atlas"})
    result = concluded(knowledge, [run], [{"text": text, "quotes": {"r7": text}} for text in said])
    secret, other = sorted(
        map(knowledge.candidate, result.candidates), key=lambda each: "cents" in each.content
    )
    page = visitor.post(secret, "reject", reason="sensitive", next=other.id)
    assert f"<mark>{said[1]}</mark>" in page.text
    assert "run r7" in page.words
    assert "blue drawer" not in page.text


def test_a_fix_comes_after_the_command_that_failed(visitor, knowledge, kb):
    failed = {"name": "bash", "input": "pytest -x", "ok": False, "output": "bash: pytest: command not found"}
    run = knowledge.record(
        {"request": "Test it", "tools": [failed, {"name": "bash", "input": "uv run pytest -x"}]}
    )
    knowledge.review(run_ids=[run.id])
    words = visitor.get().words
    assert words.index("bash failed") < words.index("bash worked")
    shown = kb("show", knowledge.candidates()[0].id).stdout
    assert shown.index("> pytest -x") < shown.index("> uv run pytest -x")
