import json

import pytest

from kb import Conflict, KnowledgeBase
from tests.helpers import HARBOR, commit_note
from tests.review.models.server import says

SHORT, FULL = "Install with pnpm.", "Packages come through pnpm, which owns the lock file."


@pytest.fixture
def knowledge(repo):
    with KnowledgeBase(approve=lambda _: True) as knowledge:
        knowledge.configure("model", "anthropic:claude-haiku-4-5")
        knowledge.configure("cost_limit", 0.05)
        yield knowledge


@pytest.fixture
def notes(repo):
    def add(*bodies, project=HARBOR):
        paths = [f"memories/{project}/{name}.md" for name in "abc"[: len(bodies)]]
        for path, body in zip(paths, bodies, strict=True):
            commit_note(repo, path, f"{body}\n")
        return paths

    return add


def answer(**verdicts):
    return says({"same": [], "contradictions": [], **verdicts})


def opposites(first, second):
    return answer(contradictions=[{"first": 0, "first_quote": first, "second": 1, "second_quote": second}])


def test_paraphrases_become_one_note_in_the_words_of_the_fullest(knowledge, notes, server, repo):
    short, full = notes(SHORT, FULL)
    server.script(answer(same=[{"fullest": 1, "others": [0]}]))
    (candidate,) = knowledge.tidy().candidates
    assert (repo / short).exists()
    knowledge.accept(candidate.id)
    assert ((repo / short).exists(), (repo / full).read_text()) == (False, f"{FULL}\n")


def test_a_contradiction_takes_only_its_sentence_from_the_older_note(knowledge, notes, server, repo):
    older, _ = notes(
        "# Rules\n\n- Tag it first.\n- Deploy on Fridays.\n- Tell Kim.", "Never deploy on Fridays."
    )
    server.script(opposites("Deploy on Fridays", "Never deploy"))
    knowledge.accept(knowledge.tidy().candidates[0].id)
    assert (repo / older).read_text() == "# Rules\n\n- Tag it first.\n- Tell Kim.\n"


@pytest.mark.parametrize("more", ["", " Tell Kim."])
def test_a_contradiction_lasts_only_while_the_newer_note_stands(knowledge, notes, server, repo, more):
    _, newer = notes(f"Deploy on Fridays.{more}", "Never deploy on Fridays.")
    server.script(opposites("Deploy on Fridays", "Never deploy"))
    (candidate,) = knowledge.tidy().candidates
    assert candidate.action == ("update" if more else "delete")
    commit_note(repo, newer, "Never deploy at night.\n")
    with pytest.raises(Conflict, match="changed"):
        knowledge.accept(candidate.id)


@pytest.mark.parametrize(
    "reply", [opposites("Use npm", "pnpm"), answer(same=[{"fullest": 0, "others": [-1]}])]
)
def test_a_verdict_on_words_or_notes_that_were_not_shown_is_ignored(knowledge, notes, server, reply):
    notes(SHORT, FULL)
    server.script(reply)
    result = knowledge.tidy()
    assert (result.candidates, result.verdicts.requests, result.verdicts.problem) == ([], 1, "")


def test_projects_are_sent_apart_and_once_and_an_ignored_one_never(knowledge, notes, server):
    for name in ("alpha", "bravo", "hidden"):
        notes(f"Ship {name}.", f"Test {name}.", project=f"github.com/acme/{name}/tools")
    knowledge.configure("ignore_projects", ["github.com/acme/hidden*"])
    server.script(answer(), answer())
    knowledge.tidy()
    knowledge.tidy()
    sent = [[name for name in ("alpha", "bravo", "hidden") if name in str(each)] for each in server.requests]
    assert sent == [["alpha"], ["bravo"]]


def test_without_a_cost_limit_nothing_is_sent_and_the_facts_are_still_proposed(repo, notes, server, kb):
    notes(SHORT, SHORT, FULL)
    kb("config", "model", "anthropic:claude-haiku-4-5")
    result = json.loads(kb("tidy", "--json").stdout)
    assert (server.requests, len(result["candidates"]), result["unread"]) == ([], 1, 3)
    assert "cost_limit" in result["message"]


def test_notes_for_different_folders_do_not_contradict_each_other(knowledge, server, repo):
    commit_note(repo, "memories/api.md", "---\npaths: [api/**]\n---\nDeploy on Fridays.\n")
    commit_note(repo, "memories/web.md", "---\npaths: [web/**]\n---\nNever deploy on Fridays.\n")
    server.script(opposites("Deploy on Fridays", "Never deploy"))
    result = knowledge.tidy()
    assert result.verdicts.contradictions and not result.candidates
