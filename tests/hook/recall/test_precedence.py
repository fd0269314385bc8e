"""The rules that matter most never drop out of an agent's start, and little of it is spent on anything else."""

import re

from kb import KnowledgeBase
from kb.runs.review_log import Drop, LoggedReview, ReviewLog
from tests.helpers import HARBOR

FILLER = "Gulls circle over the quay while the ferry waits. "


def repeat(opened, name, *runs):
    drops = [Drop("already_active", run=run, note=f"memories/{HARBOR}/{name}.md") for run in runs]
    ReviewLog(opened.repository.state).add(LoggedReview(name, "builtin", dropped=drops))


def test_pinned_then_repeated_and_guarded_notes_come_before_any_number_of_newer_ones(opened, note):
    note("memories/pinned", "Never force-push.", pinned=True)
    note("guarded", "Use pnpm.", guards=[{"command": "npm install"}])
    note("once", "Sign commits.")
    note("twice", "Never edit generated code.")
    note("unpinned", "Write in English.", pinned=False)
    repeat(opened, "once", "r1")
    repeat(opened, "twice", "r1", "r2")
    note("profile/short", "Answer briefly.")
    for number in range(150):
        note(f"berth-{number}", f"Berth {number}. {FILLER * 3}")
    given = [each.name for each in opened.recall().notes]
    assert given[:5] == ["pinned", "twice", "once", "guarded", "short"]
    assert "unpinned" not in given
    assert not [each for each in opened.status().problems if "no room" in each]


def test_of_two_copies_the_pinned_one_is_given(opened, note):
    note("a", "Never force-push.")
    note("b", "Never force-push.", pinned=True)
    assert [each.name for each in opened.recall().notes] == ["b"]


def test_status_and_check_name_the_notes_that_come_first_and_do_not_fit(opened, kb, note, monkeypatch, home):
    for number in range(3):
        note(f"rule-{number}", f"Rule {number}.\n{FILLER * 60}", pinned=True)
    note("plain", f"Plain.\n{FILLER * 60}")
    context = opened.recall()
    (left,) = {"rule-0", "rule-1", "rule-2"} - {each.name for each in context.notes}
    assert f"- {left}: Rule" in context.text
    monkeypatch.chdir(home)
    assert "no room for 1 pinned note" in kb("status").stdout
    assert re.findall(r"/([\w-]+)\.md:1: warning: it is pinned, but does not fit", kb("check").stdout) == [
        left
    ]


def test_four_fifths_of_the_opening_are_the_lessons_own_text(opened, note):
    lessons = [f"Run the tests of part {number} with pnpm from its own folder." for number in range(12)]
    for number, lesson in enumerate(lessons):
        note(f"lesson-{number}", lesson, description=f"How part {number} is tested", origin="learned")
    text = opened.recall().text
    assert all(f"- {lesson}\n" in text for lesson in lessons)
    assert len("".join(lessons)) / len(text) >= 0.8


def test_a_bare_value_keeps_its_name_and_long_notes_stay_apart(opened, note):
    note("staging-address", "https://staging.example.com")
    note("release", "Tag it.\nPush the tag.", description="Releasing")
    note("profile/short", "Answer briefly.")
    assert opened.recall().text.endswith(
        "- Answer briefly.\n\n---\nReleasing\nTag it.\nPush the tag.\n\n---\n"
        "- staging-address: https://staging.example.com\n</kb-context>"
    )


def test_each_name_in_the_index_opens_that_note(opened, kb, note):
    for path in ("history", "deploy", "memories/github.com/acme/dock/deploy"):
        note(path, f"About {path}.\n{FILLER * 200}")
    listed = re.findall(r"(?m)^- (\S+): (About .*)", opened.recall().text)
    assert sorted(name for name, _ in listed) == ["history", f"memories/{HARBOR}/deploy.md"]
    for name, first_line in listed:
        assert first_line in kb("show", name).stdout
        assert first_line in opened.reader("s").read(name, 0)


def test_the_way_to_read_more_names_a_repository_that_is_not_the_usual_one(repo, note, tmp_path):
    with KnowledgeBase.init(tmp_path / "other") as other:
        note("memories/history", FILLER * 200, root=tmp_path / "other")
        assert f"`kb -C {tmp_path / 'other'} show NAME`" in other.recall().text
