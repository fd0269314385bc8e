"""A lesson ends up where an agent will get it."""

import pytest

from kb import KbError, KnowledgeBase
from kb.candidates.labels import other_scopes
from tests.helpers import HARBOR, make_project, write_runs

FRIDAYS = "Remember: never deploy on Fridays."


@pytest.fixture
def taught_in(kb, repo, tmp_path):
    def teach(folder):
        kb(
            "review",
            write_runs(tmp_path / "log.jsonl", {"request": FRIDAYS, "project": "", "folder": str(folder)}),
        )
        with KnowledgeBase() as knowledge:
            return knowledge.candidates()[0]

    return teach


@pytest.mark.parametrize("folder", ["", "kb", "kb/memories"])
def test_what_an_agent_is_taught_outside_any_project_comes_back_there(
    kb, taught_in, home, folder, monkeypatch
):
    (home / folder).mkdir(exist_ok=True)
    kb("accept", taught_in(home / folder).id, "--yes")
    monkeypatch.chdir(home / folder)
    assert "deploy on Fridays" in kb("recall").stdout


def test_a_lesson_from_a_folder_that_is_gone_says_so_and_offers_the_checkouts(kb, taught_in, home):
    kb("status", "--project", make_project(home / "harbor"))
    candidate = taught_in(home / "removed-worktree")
    with KnowledgeBase() as knowledge:
        assert "removed-worktree" in knowledge.out_of_reach(candidate)
        assert HARBOR in other_scopes(candidate, knowledge.projects())
        assert knowledge.out_of_reach(knowledge.rescope(candidate.id, HARBOR)) == ""
        (home / "removed-worktree").mkdir()
        assert knowledge.out_of_reach(candidate) == ""


def test_the_end_of_a_projects_name_is_enough_unless_two_share_it(kb, taught_in, home):
    kb("status", "--project", make_project(home / "harbor"))
    candidate = taught_in(home)
    with KnowledgeBase() as knowledge:
        assert knowledge.rescope(candidate.id, "Harbor").note.scope == HARBOR
        kb("status", "--project", make_project(home / "fork", "https://github.com/dev/harbor"))
        with pytest.raises(KbError, match="could be"):
            knowledge.rescope(candidate.id, "harbor")
        assert knowledge.rescope(candidate.id, "dev/harbor").note.scope == "github.com/dev/harbor"
