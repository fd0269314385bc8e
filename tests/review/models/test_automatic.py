"""Back-off and the usefulness gate, which hold back automatic reviews only."""

from datetime import UTC, datetime, timedelta

import pytest

from kb.review.bounds import backoff
from tests.helpers import timestamp
from tests.review.models.knowledge import Knowledge, lesson
from tests.review.models.server import Answer, proposes, says

JUDGE = {"automatic": True, "judge": "anthropic:claude-haiku-4-5"}


@pytest.fixture
def after(monkeypatch):
    def set_clock(**span):
        monkeypatch.setattr(backoff, "now", lambda: timestamp(datetime.now(UTC) + timedelta(**span)))

    return set_clock


def test_automatic_reviews_wait_longer_after_each_failure(base, server, after):
    server.script(Answer(status=500))
    statuses = []
    for minutes in (0, 10, 20, 20, 35):
        after(minutes=minutes)
        statuses.append(base.review(automatic=True).status)
    assert statuses == ["provider_failed", "skipped", "provider_failed", "skipped", "provider_failed"]
    assert len(server.requests) == 3


def test_a_review_that_is_asked_for_always_tries_and_its_success_ends_the_wait(base, server):
    server.script(Answer(status=500), proposes())
    base.review(automatic=True)
    assert base.review().status == "completed"
    base.add_runs(1)
    assert base.review(automatic=True).status == "completed"


def test_another_model_does_not_wait(base, server):
    server.script(Answer(status=401), proposes())
    base.review(automatic=True)
    assert base.review(automatic=True, model="ollama:llama3.2").status == "completed"


def test_runs_that_keep_failing_are_not_paid_for_for_ever(base, server, after):
    after(days=2)
    server.script(Answer("Prose."))
    assert [base.review(automatic=True).status for _ in range(4)] == ["malformed_response"] * 3 + ["skipped"]
    assert base.review().requests == 1


def test_a_low_score_skips_the_review_and_is_not_asked_for_again(base, server):
    server.script(says({"score": 0.14}), proposes(lesson()))
    first, second = base.review(**JUDGE), base.review(**JUDGE)
    assert (first.status, first.requests, second.status, second.requests) == ("skipped", 1, "skipped", 0)
    assert first.cost_usd > 0
    assert (len(server.requests), base.due) == (1, ["r1"])
    assert len(base.review(judge=JUDGE["judge"]).candidates) == 1


def test_turning_the_judge_off_does_not_turn_learning_off(base, server):
    server.script(says({"score": 0}), proposes(lesson()))
    base.review(**JUDGE)
    assert len(base.review(automatic=True).candidates) == 1


@pytest.mark.parametrize(
    "verdict",
    [
        says({"score": 0.15}),
        says({"score": -3}),
        Answer("Hard to say."),
        Answer(status=500),
        Answer(fault="hang"),
    ],
    ids=["at the threshold", "out of range", "prose", "failing", "slow"],
)
def test_the_review_goes_ahead_unless_the_judge_scores_it_low(base, server, verdict):
    server.script(lambda request: verdict if request.path.endswith("/messages") else proposes(lesson()))
    result = base.review(judge_timeout=2, daily_reviews=1, **JUDGE)
    assert (result.status, result.requests, len(result.candidates)) == ("completed", 2, 1)


def test_the_judges_cost_counts_against_the_limit(base, server):
    server.script(says({"score": 1}, tokens=(4000, 100)))
    result = base.review(cost_limit=0.006, **JUDGE)
    assert (result.status, result.requests, result.cost_usd) == (
        "cost_limit_exceeded",
        1,
        pytest.approx(0.0045),
    )


def test_no_judge_is_paid_for_a_review_that_cannot_follow(base, server):
    assert base.review(daily_reviews=0, **JUDGE).status == "cost_limit_exceeded"
    assert server.requests == []


def test_the_built_in_judge_skips_small_talk_and_passes_a_correction(home, server):
    base = Knowledge(home / "kb")
    base.add_run("ok thanks")
    assert (base.review(automatic=True, judge="builtin").status, server.requests) == ("skipped", [])
    base.add_run()
    assert base.review(automatic=True, judge="builtin").reviewed_runs == 1
