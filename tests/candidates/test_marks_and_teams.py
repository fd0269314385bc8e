"""Every front end shows what there is to judge, and where a lesson goes."""

import json
from contextlib import closing
from dataclasses import replace

import pytest

from kb import KnowledgeBase
from kb.candidates.branch import Step
from kb.mcp.lessons import Suggestions
from tests.cli.terminal import Terminal
from tests.helpers import HARBOR, commit_note, run_git
from tests.web.conftest import Visitor

LESSON = "Run `make lint` within 30 seconds of a save."
MARKS = ("`make lint` is not in the session.", "`30` is not in the session.")


@pytest.fixture
def recorded(knowledge):
    """Stores a candidate again, with what a review may have found."""

    def record(candidate, folder="pending", **found):
        branch = knowledge.queue().branch_of(candidate)
        with branch.repository.locked():
            branch.write([Step("Propose", replace(candidate, **found), folder)])
        return knowledge.candidate(candidate.id)

    return record


@pytest.fixture(params=["candidates", "show", "accept", "inbox", "page"])
def shown(request, kb):
    def show(candidate):
        if request.param == "page":
            return Visitor().get().words
        if request.param == "inbox":
            with closing(Terminal("inbox", columns=240)) as terminal:
                return terminal.shows("q quit")
        arguments = [] if request.param == "candidates" else [candidate.id]
        # With no terminal, `accept` stops at its question, so this is what comes before it.
        return kb(request.param, *arguments, code=int(request.param == "accept")).output

    return show


def test_marks_likeness_conflicts_and_a_headless_run_are_shown_with_the_quote(shown, recorded, propose):
    found = {"marks": MARKS, "similar": ("memories/lint.md",), "conflicts": ("CLAUDE.md line 3",)}
    candidate = recorded(propose(LESSON, said=f"Listen. {LESSON}"), headless=True, **found)
    text = shown(candidate).replace("`", "").lower()
    assert text.index("listen.") < text.index("make lint is not in the session.")
    for part in (
        "30 is not in",
        "similar to memories/lint.md",
        "contradicts claude.md line 3",
        "a program's",
    ):
        assert part in text
    assert "the team" not in text


@pytest.fixture
def team(kb, knowledge, tmp_path):
    kb("-C", tmp_path / "shared", "init")
    run_git(tmp_path / "shared", "remote", "add", "origin", "https://me:pw@example.invalid/acme/notes.git")
    knowledge.attach(str(tmp_path / "shared"))
    return "example.invalid/acme/notes"


def test_a_lesson_that_goes_to_a_team_says_so_before_it_is_accepted(team, shown, propose):
    assert f"goes to the team at {team}" in shown(propose(LESSON))


def test_a_change_of_scope_says_that_the_lesson_leaves_or_joins_the_team(team, kb, propose):
    candidate = propose(LESSON)
    assert json.loads(kb("candidates", "--json").stdout)[0]["team"] == team
    mine = candidate.content.replace(HARBOR, "global")
    assert "no longer goes to the team" in kb("edit", candidate.id, "--file", "-", stdin=mine).stdout
    assert json.loads(kb("candidates", "--json").stdout)[0]["team"] is None
    assert (
        f"now goes to the team at {team}"
        in kb("edit", candidate.id, "--file", "-", stdin=candidate.content).stdout
    )


def test_a_mark_goes_with_what_it_was_about(knowledge, recorded, propose):
    candidate = recorded(propose(LESSON), marks=MARKS)
    assert knowledge.rescope(candidate.id, "global").marks == MARKS
    assert knowledge.edit_candidate(candidate.id, LESSON.replace("30", "300")).marks == MARKS[:1]
    assert knowledge.edit_candidate(candidate.id, "Run the linter.").marks == ()


def test_the_mark_on_an_update_goes_once_it_keeps_most_of_the_note(knowledge, repo, recorded, propose):
    before = "Releases are cut from main. Tags start with v. Dana signs them.\n"
    commit_note(repo, "memories/release.md", before)
    update = propose("Ship weekly.", action="update", path="memories/release.md")
    recorded(update, marks=("It removes most of memories/release.md.",))
    assert knowledge.edit_candidate(update.id, "Ship daily.\n").marks
    assert not knowledge.edit_candidate(update.id, f"{before}Ship daily.\n").marks


def test_a_possible_lesson_is_listed_on_request_and_never_counted_as_waiting(
    kb, knowledge, recorded, propose
):
    candidate = recorded(propose(LESSON), "possible")
    assert candidate.id in kb("candidates", "--status", "possible").stdout
    assert "make lint" in Visitor().get(status="possible").words
    for text in (kb("candidates").output, kb("inbox").output, Visitor().get().words):
        assert "No candidates wait" in text
    assert knowledge.status().awaiting_review == 0


def test_a_possible_lesson_can_be_accepted_rejected_or_edited_into_the_queue(
    kb, knowledge, recorded, propose
):
    texts = (LESSON, "Amounts are in cents.", "Deploys freeze on Fridays.")
    ids = [recorded(propose(text), "possible").id for text in texts]
    kb("accept", ids[0], "--yes")
    kb("reject", ids[1], "--reason", "incorrect")
    kb("edit", ids[2], "--file", "-", stdin="Deploys freeze on Mondays.")
    assert [knowledge.candidate(id).status for id in ids] == ["accepted", "rejected", "awaiting_review"]
    assert not knowledge.candidates("possible")


def test_a_possible_lesson_expires_with_its_runs(knowledge, recorded, propose):
    old = knowledge.record({"request": LESSON, "finished_at": "2020-01-01T00:00:00Z"})
    texts = (LESSON, "Amounts are in cents.", "Deploys freeze on Fridays.")
    expiring, waiting, recent = map(propose, texts)
    from_old = (replace(expiring.evidence[0], run=old.id),)
    recorded(expiring, "possible", evidence=from_old)
    recorded(waiting, evidence=from_old)
    recorded(recent, "possible")
    knowledge.configure("retention_days", "30")
    knowledge.maintain()
    assert {each.id for each in knowledge.candidates("all")} == {waiting.id, recent.id}


@pytest.mark.parametrize("command", ["candidates", "runs"])
def test_no_color_holds_on_a_terminal(propose, command):
    propose(LESSON)
    for value, is_coloured in (("1", False), ("", True)):
        with closing(Terminal(command, NO_COLOR=value)) as terminal:
            assert terminal.finished() == 0
            assert ("\x1b[" in terminal.output) == is_coloured


def test_an_agents_dialog_says_that_a_lesson_goes_to_the_team(team):
    suggestions = Suggestions(lambda: KnowledgeBase(project=HARBOR))
    assert f"for the team at {team}" in suggestions.draft(LESSON, "codex", None, None).question


def test_kb_learn_says_that_a_lesson_goes_to_the_team_before_it_asks(team, kb):
    assert f"goes to the team at {team}" in kb("learn", LESSON, "--project", HARBOR, code=1).stderr


@pytest.mark.parametrize("command", ["accept", "learn"])
def test_an_acceptance_from_an_agents_shell_is_told_as_such(kb, knowledge, propose, monkeypatch, command):
    kb("accept", propose("Amounts are in cents.").id, "--yes")
    assert "shell" not in kb("log").stdout
    monkeypatch.setenv("CODEX_THREAD_ID", "0199")
    kb(command, propose(LESSON).id if command == "accept" else LESSON, "--yes", "--project", HARBOR)
    (entry,) = (entry for entry in knowledge.log() if entry.agent_shell == "codex")
    for text in (kb("log").stdout, kb("why", entry.paths[0]).stdout, Visitor().get("/history").words):
        assert text.count("in codex's shell") == 1
