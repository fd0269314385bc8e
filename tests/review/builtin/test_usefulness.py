import pytest

from kb import Run
from kb.review.builtin.usefulness import score
from tests.review.builtin.turns import folder_fix, ran

EMPTY = [
    Run("Thanks!"),
    Run("ok, continue"),
    Run("commit and push", tools=[ran("git commit -am x && git push")]),
]


def test_plainly_empty_work_is_not_worth_paying_for():
    assert score(EMPTY) < 0.15
    assert score([]) == 0


@pytest.mark.parametrize(
    "run",
    [
        Run("tabs, not spaces"),
        Run("净收入不含退款"),
        Run("ok", tools=folder_fix()),
        Run("Why is the ledger slow?"),
    ],
)
def test_one_run_that_may_hold_a_lesson_is_enough(run):
    assert 0.15 <= score([*EMPTY, run]) <= 1
