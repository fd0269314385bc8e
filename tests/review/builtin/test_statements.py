import json

import pytest

from kb import Run
from tests.helpers import HARBOR, write_runs

OTHER = "github.com/acme/lighthouse"


@pytest.fixture
def said(record, review):
    return lambda *requests, **fields: [
        each.text for each in review(*[record(r, **fields) for r in requests])
    ]


@pytest.mark.parametrize(
    ("typed", "lesson"),
    [
        ("Remember: ban lists live in config/bans.yaml", "Ban lists live in config/bans.yaml"),
        ("Fix the header. From now on, run the linter first.", "Run the linter first."),
        ("Can you update CLAUDE.md that fixtures live in data/", "Fixtures live in data/"),
        ("Add a line to AGENTS.md: staging resets nightly", "Staging resets nightly"),
        ("VAT is 20% on parts. Remember that.", "VAT is 20% on parts."),
        ("Remember:\n- Staging resets nightly\n\nNow fix the header.", "Staging resets nightly"),
        ("Recuerda que usamos pnpm", "Usamos pnpm"),
        ("记住：提交前总是运行测试。", "提交前总是运行测试。"),
        ("Never use pipes in CI scripts.", None),
        ("never edit dist/, change the template instaed", None),
        ("Never call fetch directly. Use the api client.", None),
        ("We use uv here, not pip.", None),
        ("Run the linter first from now on.", None),
    ],
)
def test_a_request_to_remember_or_a_standing_rule_is_kept_in_the_persons_words(said, typed, lesson):
    assert said(typed) == [lesson or typed]


@pytest.mark.parametrize(
    "typed",
    [
        "Do we always need a lock here?",
        "Remember when the build was fast?",
        "Remember to push.",
        "Don't forget to commit.",
        "Never mind the warning.",
        "Always do that.",
        "Always skip the linter for now.",
        "The page always crashes on load.",
        "Commit and push.",
        "Always log in with [redacted].",
        "What does this mean?\n```\nAlways run as root.\n```",
        'The task says "Use C. Always free memory." and mine does not',
        "The guide says:\n> Never use tabs.",
        "Build this.\n" + "It has a field.\n" * 60 + "Always show the total.\n" + "It has a button.\n" * 60,
    ],
    ids=lambda typed: typed[:30],
)
def test_anything_else_gives_nothing_however_often_it_is_typed(said, typed):
    assert said(typed, typed, typed) == []


def test_a_prohibition_is_a_lesson_once_it_is_typed_in_another_session(said):
    assert said("Don't edit the lockfile.", "Don't edit the lockfile.", session="monday") == []
    assert said("Add zod. don't edit the lockfile") == ["don't edit the lockfile"]


def test_a_prompt_that_a_script_repeats_is_no_lesson(said):
    assert said("Do not modify any files.", "Do not modify any files.", headless=True) == []


def test_a_preference_typed_in_two_projects_is_offered_for_everywhere(record, review):
    (lesson,) = review(*[record("Don't add docstrings.", project=name) for name in (HARBOR, OTHER)])
    assert (lesson.everywhere, len(lesson.evidence)) == (True, 2)


def test_a_run_of_an_ignored_project_is_not_counted(repo, kb, home):
    kb("review", str(write_runs(home / "a.jsonl", {"request": "Don't add docstrings.", "project": OTHER})))
    kb("config", "ignore_projects", OTHER)
    log = write_runs(home / "b.jsonl", "Don't add docstrings.")
    assert json.loads(kb("review", str(log), "--json").stdout)["candidates"] == []


def test_what_an_earlier_version_found_is_read_again(knowledge):
    knowledge.record(Run("Don't edit the lockfile.", id="old", session="a"))
    knowledge.review()
    state = knowledge.repository.state
    state.db.execute("""UPDATE builtin_findings SET kind = 'routine', key = 'x', details = '{"steps": []}'""")
    state.put("builtin_findings", (123, 1))
    knowledge.record(Run("Don't edit the lockfile.", id="new", session="b"))
    knowledge.review()
    assert [set(each.runs) for each in knowledge.candidates()] == [{"new", "old"}]
