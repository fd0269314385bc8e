"""Each bound stops a review on its own."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from kb.base.model_failure import Stopped
from kb.review.bounds import ledger
from kb.runs.review_log import ReviewLog
from kb.store.local.state import State
from tests.review.models.knowledge import lesson
from tests.review.models.server import Answer, calls, proposes

SEARCH = ("search_memories", {"query": "releases"})
# A dollar for each thousand tokens in, which makes the sums easy.
DEAR = {"model": "openai:house-model", "input_price": 1000, "output_price": 0}
REVIEW = """
import sys
from pathlib import Path
from tests.review.models.knowledge import Knowledge
print(Knowledge(Path(sys.argv[1])).review(automatic=True).status)
"""


def review_elsewhere(base, request):
    command = [sys.executable, "-c", REVIEW, base.root]
    return subprocess.Popen(command, cwd=request.config.rootpath, stdout=subprocess.PIPE, text=True)


@pytest.mark.parametrize(
    ("settings", "status", "words"),
    [
        ({"cost_limit": None}, "cost_limit_required", "--cost-limit"),
        ({"cost_limit": 0.0001}, "cost_limit_exceeded", "US$0.0001"),
        ({"cost_limit": 0}, "cost_limit_exceeded", "--cost-limit"),
        ({"model": "openai:house-model"}, "not_configured", "input_price"),
        ({"model": "openai:house-model", "input_price": 1}, "not_configured", "output_price"),
        ({"request_tokens": 500}, "token_limit_exceeded", "request_tokens"),
        ({"total_tokens": 500}, "token_limit_exceeded", "total_tokens"),
        ({"timeout": 1e-9}, "timeout", "timeout"),
    ],
)
def test_a_bound_that_the_worst_case_breaks_sends_nothing(base, server, settings, status, words):
    result = base.review(**settings)
    assert (result.status, result.requests, result.cost_usd, server.requests) == (status, 0, 0, [])
    assert words in result.message
    assert base.due == ["r1"]


@pytest.mark.parametrize(
    "settings",
    [{"model": "ollama:llama3.2", "input_price": 9, "output_price": 9}, {**DEAR, "input_price": 0}],
)
def test_a_free_model_needs_no_cost_limit(base, settings):
    result = base.review(cost_limit=None, **settings)
    assert (result.status, result.cost_usd) == ("completed", 0)


def test_the_cost_is_settled_from_reported_usage(base, server):
    server.script(proposes(tokens=(2000, 100)))
    assert base.review(model="anthropic:claude-haiku-4-5").cost_usd == pytest.approx(0.0025)
    (day,) = ledger.spending(base.state)
    assert day == (ledger.today(), "anthropic:claude-haiku-4-5", 1, 1, 2100, pytest.approx(0.0025))


def test_a_reply_without_usage_costs_its_worst_case(base, server):
    worst = base.preview().first_cost_usd
    server.script(proposes(tokens=None))
    assert base.review().cost_usd == pytest.approx(worst)


@pytest.mark.parametrize(
    ("tokens", "status"), [((30_000, 10), "token_limit_exceeded"), ((20_000, 10), "cost_limit_exceeded")]
)
def test_reported_usage_past_a_bound_is_counted_and_not_used(base, server, tokens, status):
    server.script(proposes(lesson(), tokens=tokens))
    result = base.review(cost_limit=12, **DEAR)
    assert (result.status, result.cost_usd) == (status, tokens[0] / 1000)
    assert (base.due, base.candidates) == (["r1"], [])


def test_a_prompt_that_ollama_cut_is_noticed(base, server):
    server.script(proposes(lesson(), tokens=(4096, 50)))
    result = base.review(model="ollama:llama3.2")
    assert (result.status, base.due) == ("token_limit_exceeded", ["r1"])
    assert "OLLAMA_CONTEXT_LENGTH" in result.message


def test_a_long_run_is_shortened_to_what_the_limit_pays_for(base, server):
    base.add_run("Look at this log. " + "line of output " * 5000)
    limited, ample = (base.preview(cost_limit=limit, **DEAR).worst_cost_usd for limit in (12, 100))
    assert limited <= 12 < ample
    assert base.review(cost_limit=12, **DEAR).status == "completed"


def test_all_shares_one_cost_limit_and_goes_on_from_there_next_time(base, server):
    base.add_briefs(4)
    server.script(proposes(tokens=(4000, 10)))
    first = base.review(everything=True, cost_limit=12, **DEAR)
    assert (first.status, first.requests, first.cost_usd, first.reviewed_runs) == (
        "cost_limit_exceeded",
        2,
        8,
        2,
    )
    assert "3 runs left" in first.message
    second = base.review(everything=True, cost_limit=100, **DEAR)
    assert (second.status, second.reviewed_runs, len(server.requests)) == ("completed", 3, 5)


@pytest.mark.parametrize(
    ("settings", "tokens", "status", "requests"),
    [
        ({}, (900, 60), "completed", 8),
        ({"max_steps": 3}, (900, 60), "completed", 3),
        ({"total_tokens": 30_000}, (9000, 60), "token_limit_exceeded", 2),
        ({}, (22_000, 60), "token_limit_exceeded", 1),
        ({"cost_limit": 30, **DEAR}, (9000, 60), "cost_limit_exceeded", 3),
    ],
    ids=["steps", "fewer steps", "total tokens", "request tokens", "cost"],
)
def test_a_model_that_never_stops_is_stopped(base, server, settings, tokens, status, requests):
    server.script(calls(("write_memory", lesson()), SEARCH, tokens=tokens))
    result = base.review(mode="steps", **settings)
    assert (result.status, result.requests, len(server.requests)) == (status, requests, requests)
    assert len(base.candidates) == (status == "completed")


def test_the_steps_of_a_review_share_its_time(base, server):
    def slowly(_):
        server.closing.wait(0.5)
        return calls(SEARCH)

    server.script(slowly)
    assert base.review(mode="steps", timeout=2).status == "timeout"


def test_the_daily_number_of_reviews_stops_automatic_ones_only(base, server):
    server.script(calls(SEARCH), Answer("Done."), proposes())
    assert base.review(automatic=True, daily_reviews=1, mode="steps").requests == 2
    base.add_runs(1)
    stopped = base.review(automatic=True, daily_reviews=1)
    assert (stopped.status, len(server.requests)) == ("cost_limit_exceeded", 2)
    assert "daily_reviews" in stopped.message
    assert base.review(daily_reviews=1).status == "completed"


def test_the_daily_cost_cap_stops_automatic_reviews_until_tomorrow(base, server, monkeypatch):
    settings = {"automatic": True, "cost_limit": 100, "daily_cost_limit": 10, **DEAR}
    server.script(proposes(tokens=(5000, 10)))
    assert base.review(**settings).status == "completed"
    base.add_runs(1)
    assert "daily_cost_limit" in base.review(**settings).message
    tomorrow = ledger.days_ago(-1)
    monkeypatch.setattr(ledger, "today", lambda: tomorrow)
    assert (base.review(**settings).status, len(server.requests)) == ("completed", 2)


def test_without_a_price_the_daily_number_of_reviews_ends_all(base, server):
    base.add_briefs(4)
    result = base.review(everything=True, model="ollama:llama3.2", daily_reviews=2)
    assert (result.status, len(server.requests)) == ("cost_limit_exceeded", 2)


def test_a_review_that_is_killed_still_counts_in_full(base, server, request):
    worst = base.preview().first_cost_usd
    server.script(Answer(fault="hang"))
    with review_elsewhere(base, request) as process:
        assert server.asked.wait(120)
        process.kill()
    assert ledger.spent_today(base.state) == pytest.approx(worst)
    assert base.review(automatic=True, daily_cost_limit=worst * 1.5).status == "cost_limit_exceeded"
    assert (len(server.requests), base.due) == (1, ["r1"])


def test_a_cancelled_review_is_logged_with_its_cost_and_stamps_nothing(base, server, request):
    def press_control_c(_):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return Answer(fault="hang")

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, handler))
    server.script(press_control_c)
    with pytest.raises(KeyboardInterrupt):
        base.review()
    (logged,) = ReviewLog(base.state).recent()
    assert (logged.status, logged.requests, base.due) == ("skipped", 1, ["r1"])
    assert logged.cost_usd == pytest.approx(base.preview().first_cost_usd)


def test_two_processes_do_not_pay_for_the_same_run(base, server, request):
    processes = [review_elsewhere(base, request) for _ in range(2)]
    assert sorted(process.communicate()[0].strip() for process in processes) == [
        "already_reviewed",
        "completed",
    ]
    assert len(server.requests) == 1


def test_racing_reservations_never_pass_the_cap(base):
    def reserve(number):
        state = State(base.state.path.parent)
        try:
            return ledger.reserve(state, f"review-{number}", "a:b", 0.25, 1, ledger.Caps(1.0, 40))
        except Stopped:
            return None
        finally:
            state.close()

    with ThreadPoolExecutor(16) as threads:
        assert len(list(filter(None, threads.map(reserve, range(32))))) == 4
