import re

import pytest

from tests.review.builtin.turns import edited, failed, ran


def steps(skill):
    return re.findall(r"(?m)^\d+\. (.*)", skill.text)


def release():
    return [
        ran("git status"),
        edited("/srv/app/CHANGELOG.md"),
        failed("npm run tset", "Missing script"),
        ran("npm version 2.0.0"),
        ran("cd web && npm test"),
        ran('git commit -am "Ship the new map"'),
        edited(".claude/skills/release/SKILL.md"),
    ]


def test_the_steps_are_what_worked_without_that_days_values(record, review):
    (skill,) = review(record("Release 2.0.0 and save this as a skill called ship-it.", *release()))
    assert (skill.kind, skill.name) == ("skill", "ship-it")
    assert steps(skill) == [
        "Update `CHANGELOG.md`.",
        "Run `npm version <version>`.",
        "Run `cd web && npm test`.",
        'Run `git commit -am "<message>"`.',
    ]
    assert skill.text.endswith("- `cd web && npm test` passes.")


def test_the_steps_and_the_name_may_come_from_the_turn_before(record, review):
    record("Release the client", *release(), session="s")
    (skill,) = review(record("Great, remember these steps.", session="s"))
    assert (skill.name, len(steps(skill))) == ("release-client", 4)


@pytest.mark.parametrize(
    "typed",
    [
        "Remember these steps for a deploy:\n1. Always tag first\n2. run `make ship`",
        "Remember these steps for a deploy: Always tag first, then run `make ship`",
    ],
)
def test_steps_that_the_person_spells_out_keep_their_words_and_are_one_lesson(record, review, typed):
    (skill,) = review(record(typed))
    assert (skill.name, steps(skill)) == ("deploy", ["Always tag first", "run `make ship`"])


@pytest.mark.parametrize(
    "typed",
    [
        "Don't save this as a skill.",
        "Keep this workflow as it is.",
        "Save these steps to notes.md",
        "Ship it",
    ],
)
def test_there_is_no_skill_without_a_request_for_one(record, review, typed):
    assert review(record(typed, *release())) == []


def test_there_is_no_skill_without_steps_or_with_a_secret(record, review):
    assert review(record("Save this as a skill.", ran("ls"))) == []
    assert review(record("Save this as a skill.", ran("TOKEN=[redacted] make ship"))) == []
