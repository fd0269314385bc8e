"""The reviewer behind the real checks, queue and search."""

from kb import Run
from tests.review.builtin.turns import NO_PACKAGE, failed, folder_fix, ran


def work(knowledge, name, request, *calls):
    knowledge.record(Run(request, id=name, session=name, tools=list(calls)))
    knowledge.review()


def test_a_failure_that_comes_again_joins_the_waiting_candidate(knowledge):
    for name in ("first", "second", "third"):
        work(knowledge, name, "Run the tests", *folder_fix())
    (candidate,) = knowledge.candidates()
    assert {evidence.run for evidence in candidate.evidence} == {"first", "second", "third"}
    assert candidate.why.startswith("Seen in 3 runs.")


def test_an_accepted_correction_is_neither_proposed_again_nor_replaced_by_another_packages(knowledge):
    work(knowledge, "first", "Run the tests", *folder_fix())
    knowledge.accept(knowledge.candidates()[0].id)
    work(knowledge, "second", "Run the tests", *folder_fix())
    work(knowledge, "third", "Run the tests", failed("npm test", NO_PACKAGE), ran("cd api && npm test"))
    (candidate,) = knowledge.candidates()
    assert (candidate.action, "`api/`" in candidate.content) == ("create", True)


def test_a_requested_skill_is_a_valid_note(knowledge):
    calls = ran("npm version 2.0.0"), ran("npm test"), ran("npm publish")
    work(knowledge, "release", "Publish 2.0.0 and save this as a skill called publish-client.", *calls)
    (candidate,) = knowledge.candidates()
    knowledge.accept(candidate.id)
    assert candidate.path == "skills/publish-client/SKILL.md"
    assert knowledge.check() == []


def test_a_question_about_the_job_finds_the_note_about_the_tool(knowledge):
    work(knowledge, "rule", "In all my projects, always use pnpm.")
    (candidate,) = knowledge.candidates()
    knowledge.accept(candidate.id)
    assert "pnpm" in knowledge.recall("how do I install packages").text
