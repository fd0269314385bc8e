"""An ignored project is never read, reviewed or sent, whenever its runs were stored."""

import pytest

from kb import KbError, KnowledgeBase
from tests.helpers import all_local_state, make_project, write_runs
from tests.review.models.server import proposes, serving

PRIVATE, PUBLIC = "From now on, always bill the Heron account.", "From now on, always run make lint first."
MODEL = ("--model", "anthropic:claude-haiku-4-5", "--cost-limit", "0.05")
ENTRIES = ["~/clients", "~/clients/*", "~/clients/one", "github.com/heron/*", "git@github.com:heron/one.git"]


@pytest.fixture
def server(home, monkeypatch):
    yield from serving(monkeypatch)


@pytest.fixture
def client(home, repo):
    return make_project(home / "clients/one", remote="https://github.com/heron/one.git")


@pytest.fixture
def log(home, client):
    private = {"request": PRIVATE, "project": "", "folder": str(client / "deleted")}
    return write_runs(home / "runs.jsonl", private, PUBLIC)


@pytest.mark.parametrize("entry", ENTRIES)
def test_a_named_log_of_an_ignored_project_is_not_stored(kb, repo, log, entry):
    kb("config", "ignore_projects", entry)
    assert "Left out 1 run" in kb("review", log).stderr
    assert b"Heron account" not in all_local_state(repo) and b"make lint" in all_local_state(repo)


@pytest.mark.parametrize("entry", ["~/clients", "one"])
def test_runs_stored_earlier_reach_no_reviewer_until_the_entry_goes(kb, log, server, entry):
    kb("ingest", log)
    kb("config", "ignore_projects", entry)
    kb("review", "--all")
    assert "Heron" not in kb("candidates").stdout
    server.script(proposes())
    kb("review", log, "--all", *MODEL)
    sent = " ".join(request.text for request in server.requests)
    assert "make lint" in sent and "Heron" not in sent
    with KnowledgeBase() as knowledge:
        knowledge.configure("ignore_projects", None)
        assert "Heron" in knowledge.candidate(knowledge.review().candidates[0]).content


def test_only_the_person_can_teach_there_and_no_model_hears_it(client, server, monkeypatch):
    monkeypatch.chdir(client)
    with KnowledgeBase(approve=lambda _: True) as knowledge:
        for key, value in (("model", MODEL[1]), ("cost_limit", 0.05), ("ignore_projects", "~/clients")):
            knowledge.configure(key, value)
        assert knowledge.learn(PRIVATE).status == "accepted"
        assert knowledge.record({"request": PUBLIC}) is None
        with pytest.raises(KbError, match="ignore_projects"):
            knowledge.draft_lesson(PUBLIC, agent="codex")
    assert server.requests == []


@pytest.mark.parametrize("entry", ["~/cleints", "~/cleints/*", "nonesuch", "!one", "~/clients/{a}", "^heron"])
def test_an_entry_that_would_match_nothing_is_refused(kb, knowledge, client, entry):
    assert "was not changed" in kb("config", "ignore_projects", entry, code=1).stderr
    assert knowledge.settings.ignore_projects == ()
