import pytest

from kb import Run
from kb.review.builtin.lessons import as_lesson


def lesson(text):
    return as_lesson(text, Run(text, id="r1"))


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        (
            "Remember that deploys freeze on Fridays. Ask Kim first.",
            "Deploys freeze on Fridays. Ask Kim first.",
        ),
        ("Remember: run\n\n    make  check\n", "Run\n\n    make  check"),
        ("Recuerda que usamos pnpm", "Usamos pnpm"),
        ("Remember: ban lists live in config/bans.yaml", "Ban lists live in config/bans.yaml"),
        ("From now on, to deploy run make ship", "To deploy run make ship"),
    ],
)
def test_only_the_lead_in_is_dropped(text, kept):
    assert lesson(text).text.lower() == kept.lower()


@pytest.mark.parametrize(
    "text",
    [
        "No emoji in commits",
        "Just use make",
        "psql needs -h localhost",
        "Update CLAUDE.md with every API change",
        "Next time you deploy, tell the team",
        "Remember",
        "Remember that.",
        "Remember not to push to main",
        "No remember-me cookie on the admin pages",
        "Ban lists live in config/bans.yaml",
    ],
)
def test_words_that_belong_to_the_lesson_stay(text):
    assert lesson(text).text == text


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("Remember that net revenue excludes refunded invoices.", "net revenue"),
        ("MRR means monthly recurring revenue", "MRR"),
        ('"Active user" means someone who logged in this month.', "active user"),
        ("By churn I mean no order for 60 days.", "churn"),
        ("Occupancy is the share of berths in use.", "occupancy"),
        ("记住：净收入是指扣除退款后的收入", "净收入"),
    ],
)
def test_a_definition_is_a_semantic_note_with_its_term(text, term):
    found = lesson(text)
    assert (found.kind, found.term, found.everywhere) == ("semantic", term, False)


@pytest.mark.parametrize(
    ("text", "kind", "everywhere"),
    [
        ("I prefer short answers.", "profile", True),
        ("I'm new to Rust.", "profile", True),
        ("Always answer in German.", "profile", True),
        ("Write commit messages with the ticket first.", "memory", False),
        ("Add to AGENTS.md that I prefer short answers.", "memory", False),
        ("I prefer pnpm.", "memory", False),
        ("I prefer tabs in this repo.", "memory", False),
        ("Never deploy on Fridays.", "memory", False),
        ("The build includes the docs.", "memory", False),
        ("That means we need a lock.", "memory", False),
        ("Set the version for all projects in this monorepo.", "memory", False),
        ("Use uv in all my projects.", "memory", True),
    ],
)
def test_only_what_is_personal_or_said_to_hold_everywhere_leaves_the_project(text, kind, everywhere):
    found = lesson(text)
    assert (found.kind, found.everywhere) == (kind, everywhere)


def test_the_name_and_description_keep_a_negation():
    found = lesson("Don't edit the lockfile. It is generated.")
    assert (found.name, found.description) == ("not edit lockfile", "Don't edit the lockfile")
