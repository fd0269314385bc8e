import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb import Run, ToolCall
from kb.review.quotes import Found, locate_quote

RUN = Run(
    request="Fix the café page.\nDon’t  deploy on\n Fridays, it is unsafe to do so.",
    tools=[
        ToolCall("bash", "cd web && npm test", output="14 tests passed in total"),
        ToolCall("bash", "make lint"),
    ],
    answer="I ran cd web && npm test and it went well.",
    previous="Shall I always skip the changelog?",
)


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("don't deploy on fridays", Found("Don’t  deploy on\n Fridays", "request")),
        (unicodedata.normalize("NFD", "FIX THE CAFÉ"), Found("Fix the café", "request")),
        ("cd web && npm test", Found("cd web && npm test", "command")),
        ("make lint", Found("make lint", "command")),
        ("and it went well", Found("and it went well", "answer")),
        ("14 tests passed", Found("14 tests passed", "output")),
    ],
)
def test_a_quote_is_given_as_it_stands_with_its_best_source(quote, found):
    assert locate_quote(RUN, quote) == found


@pytest.mark.parametrize(
    "quote",
    [
        "",
        " ",
        "Do deploy on Fridays",
        "always skip the changelog",
        "safe to do so",
        "4 tests passed",
    ],
)
def test_an_empty_altered_or_earlier_quote_is_not_found(quote):
    assert locate_quote(RUN, quote) is None


def test_a_word_or_two_come_with_their_sentence():
    assert locate_quote(RUN, "café page") == Found("Fix the café page.", "request")
    assert locate_quote(Run("No emojis."), "no emojis") == Found("No emojis.", "request")


def test_quotes_are_found_in_text_without_spaces():
    run = Run("修一下这个问题。以后不要在周五部署，谢谢")
    assert locate_quote(run, "不要在周五部署,谢谢") == Found("不要在周五部署，谢谢", "request")
    assert locate_quote(run, "问题") == Found("修一下这个问题。", "request")


@given(st.text(), st.text())
def test_whatever_is_found_stands_in_the_run(request, quote):
    found = locate_quote(Run(request + " " + quote), quote.swapcase())
    assert found is None or found.text in request + " " + quote
