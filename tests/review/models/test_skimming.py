"""Every request is read once, beside what its project knows already and nothing of another."""

import pytest

from tests.helpers import HARBOR, commit_note
from tests.review.models.knowledge import CORRECTION, LESSON, cites, items, lesson, sent_brief
from tests.review.models.server import Answer, proposes, says

CLINIC = "github.com/clinic/records"
RULES = [f"Keep the {thing} sorted." for thing in "abcdefghijklmn"]


@pytest.fixture
def with_model(knowledge):
    knowledge.configure("model", "openai:gpt-4o-mini")
    knowledge.configure("cost_limit", 0.05)
    return knowledge


def four_at_a_time(rules):
    return [proposes(*(lesson(r, r, "r2") for r in rules[n : n + 4])) for n in range(0, len(rules), 4)]


def test_every_request_is_sent_exactly_once(base, server):
    for number in range(120):
        base.add_run(f"Request {number}. " + "More words. " * 40, session=f"s{number % 7}")
    result = base.review(everything=True)
    sent = [item["run"] for n in range(len(server.requests)) for item in items(sent_brief(server, n), "run")]
    assert sorted(sent) == sorted(f"r{n}" for n in range(1, 122))
    assert (result.reviewed_runs, base.due) == (121, [])
    assert 1 < result.requests <= 7


def test_what_only_the_built_in_reviewer_read_is_still_unread_by_a_model(base):
    base.review(model=None)
    assert base.review().reviewed_runs == 1


@pytest.mark.parametrize(("lessons", "looks", "kept"), [(3, 1, 3), (6, 2, 6), (14, 3, 12)])
def test_four_new_lessons_earn_another_look_three_at_most(base, server, lessons, looks, kept):
    base.add_run(" ".join(RULES))
    promised = base.preview().requests
    server.script(*four_at_a_time(RULES[:lessons]))
    result = base.review()
    assert (result.requests, len(result.candidates), result.reviewed_runs, base.due) == (looks, kept, 2, [])
    assert looks <= promised
    found = items(sent_brief(server), "candidate")
    assert sorted((item["text"], item["from"]) for item in found) == [
        (r, ["r2"]) for r in RULES[: 4 * looks - 4]
    ]


def test_a_look_that_fails_keeps_what_was_found_and_leaves_the_runs_due(base, server):
    base.add_run(" ".join(RULES))
    server.script(*four_at_a_time(RULES[:4]), Answer(status=500))
    result = base.review()
    assert (result.status, len(result.candidates), result.reviewed_runs) == ("provider_failed", 4, 0)
    assert base.due == ["r2", "r1"]


def test_a_possible_lesson_is_shown_to_the_model_and_queued_when_it_is_repeated(base, server):
    server.script(proposes(lesson(strength="possible")))
    assert (len(base.review().possible), base.candidates) == (1, [])
    base.add_run("stable!! not main", session="later")

    def repeat(_):
        (shown,) = items(sent_brief(server), "candidate")
        assert (shown["text"], shown["possible"]) == (LESSON, True)
        return proposes({"action": "repeat", "path": shown["candidate"], **cites("stable!! not main", "r2")})

    server.script(repeat)
    base.review()
    assert [candidate.runs for candidate in base.candidates] == [["r1", "r2"]]


def test_a_model_names_the_notes_that_a_lesson_contradicts(base, server):
    base.add_note("memories/tagging.md", "Releases are tagged from main.\n")
    server.script(proposes(lesson(conflicts=["memories/tagging.md"])))
    base.review()
    assert base.candidates[0].conflicts == ("memories/tagging.md",)


def test_a_note_that_the_person_calls_wrong_is_shown_and_can_be_removed(base, server):
    base.add_note("memories/indent.md", "Indent with tabs.\n")
    base.add_runs(30)
    base.add_run("that note about tabs is wrong")
    server.script(
        proposes({"action": "delete", "path": "memories/indent.md", **cites("tabs is wrong", "r32")})
    )
    base.review()
    assert [note["text"] for note in items(sent_brief(server), "note")] == ["Indent with tabs."]
    assert [(each.action, each.path) for each in base.candidates] == [("delete", "memories/indent.md")]


def test_runs_of_no_project_see_their_own_candidates(base, server):
    base.add_run(" ".join(RULES), project="")
    server.script(*four_at_a_time(RULES[:5]))
    base.review()
    assert len(items(sent_brief(server), "candidate")) == 4


@pytest.mark.parametrize("mode", ["single", "steps"])
def test_a_brief_holds_nothing_of_another_project(with_model, server, repo, mode):
    said = [f"Releases of Voss go to ward {number}." for number in range(3)]
    elsewhere = {"id": "c", "session": "s", "project": CLINIC, "finished_at": "2026-01-01T00:00:00Z"}
    with_model.configure("retention_days", 0)
    with_model.record(
        {**elsewhere, "request": " ".join(said), "tools": [{"name": "read", "input": "Voss.txt"}]}
    )
    strengths = ("clear", "clear", "possible")
    server.script(
        proposes(*(lesson(s, s, "c", strength=how) for s, how in zip(said, strengths, strict=True)))
    )
    with_model.reject(with_model.review(run_ids=["c"]).candidates[0], "not_reusable")
    commit_note(repo, "memories/ward.md", f"---\nscope: {CLINIC}\n---\nReleases of Voss are tagged.\n")

    with_model.record(
        {"request": CORRECTION, "session": "s", "project": HARBOR, "previous": "Voss is filed."}
    )
    server.script(proposes())
    with_model.review(mode=mode)
    server.script(says({"kind": "memory"}))
    with_model.learn("Releases are tagged on Mondays.")
    review, learning = server.requests[1:]
    assert CORRECTION in review.text
    assert "Voss" not in review.text + learning.text
