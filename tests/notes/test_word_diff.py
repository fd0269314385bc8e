import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kb.notes.change import Edit
from kb.notes.word_diff import word_diff
from kb.text.gaps import Matcher

ANY_MACHINE = settings(deadline=None, suppress_health_check=list(HealthCheck))


def diff(before, after):
    return word_diff(Edit("memories/a.md", before and before.encode(), after and after.encode()))


def marked(before, after):
    spans = [
        (row.kind, span) for row in diff(before, after).rows for span in row.spans if span.mark == "changed"
    ]
    return [[span.text for kind, span in spans if kind == side] for side in ("removed", "added")]


@pytest.mark.parametrize(
    ("before", "after", "removed", "added"),
    [
        ("Freeze on Fridays at noon.", "Freeze on Thursdays at noon.", ["Fridays"], ["Thursdays"]),
        ("Run it with plain npm here.", "Run it with frozen pnpm here.", ["plain npm"], ["frozen pnpm"]),
        ("每周五冻结部署。", "每周四冻结部署。", ["五"], ["四"]),
        ("テストはnpmで実行する", "テストはpnpmで実行する", ["npm"], ["pnpm"]),
        ("Meet at the cafe\u0301s now", "Meet at the cafes now", ["cafe\u0301s"], ["cafes"]),
        ("one two three\nfour five", "one two\nthree four five", [], []),
        ("Alpha beta gamma.", "Something wholly different", [], []),
    ],
)
def test_only_the_changed_words_are_marked(before, after, removed, added):
    assert marked(before, after) == [removed, added]


def test_distant_unchanged_lines_are_counted_and_the_rest_keep_their_numbers():
    lines = [f"line {number}\n" for number in range(1, 101)]
    rows = diff("".join(lines), "".join([*lines[:50], "new\n", *lines[50:]])).rows
    assert [row.new for row in rows] == [None, 48, 49, 50, 51, 52, 53, 54, None]
    assert [row.old for row in rows[4:6]] == [None, 51]
    assert rows[0].spans[0].text == rows[-1].spans[0].text == "47 unchanged lines"


def test_a_change_that_shows_in_no_line_is_stated():
    assert "line endings" in diff("a\nb\n", "a\r\nb\r\n").remark
    assert "line endings" in diff("a\nb\n", "a\r\nc\r\n").remark
    assert "binary" in diff("a", "a\0").remark


def test_hidden_characters_are_spelled_out():
    [row] = diff(None, "a\u202eb\x1b\rc").rows
    assert row.spans[0].text == r"a\u202eb\x1b\rc"


@pytest.mark.parametrize("filler", ["some words ", "数据库迁移", "same line\n"])
def test_one_word_is_found_in_a_megabyte(filler):
    half = filler * (500_000 // len(filler.encode()))
    before, after = f"{half} on Friday {half}", f"{half} on Monday {half}"
    assert marked(before, after) == [["Friday"], ["Monday"]]
    assert sum(len(span.text) for row in diff(before, after).rows for span in row.spans) < 3000


@ANY_MACHINE
@given(
    *[st.lists(st.sampled_from(["a", "bb", " ", "\n", "迁", "x" * 70, "."]), max_size=40).map("".join)] * 2
)
def test_each_row_holds_exactly_its_line(before, after):
    for row in diff(before, after).rows:
        if all(span.mark != "skipped" for span in row.spans):
            text = "".join(span.text for span in row.spans)
            assert row.old is None or text == before.split("\n")[row.old - 1]
            assert row.new is None or text == after.split("\n")[row.new - 1]


@ANY_MACHINE
@given(st.randoms(use_true_random=True), st.sampled_from([3, 300, 30_000]), st.sampled_from([0, 500, 10**6]))
def test_all_that_lies_between_the_gaps_is_equal_whatever_the_effort(chance, variety, effort):
    old = [str(chance.randrange(variety)) for _ in range(chance.randrange(600))]
    new = list(old)
    for _ in range(chance.randrange(30)):
        at = chance.randrange(len(new) + 1)
        new[at : at + chance.randrange(4)] = chance.sample(old, min(chance.randrange(4), len(old)))
    matcher = Matcher()
    matcher.effort = effort
    patched = list(old)
    for gap in reversed(matcher.gaps(old, new)):
        patched[gap.old.start : gap.old.stop] = new[gap.new.start : gap.new.stop]
    assert patched == new
