import pytest

from kb import Run
from kb.base.dependency import Dependency
from kb.review.builtin.enrichment import enriched
from kb.review.proposal import Proposal
from tests.review.builtin.turns import folder_fix

FILES = {
    "web/package.json": '{\n  "scripts": {\n    "test": "vitest"\n  },\n  "dependencies": {"lint": "1"}\n}',
    "Makefile": "proto: api.proto\n\tbuf generate\n",
    "pnpm-lock.yaml": "",
    "config/flags.yaml": "",
    "AGENTS.md": "",
    ".gitignore": ".env.local\n",
    ".env.local": "",
}


def enrich(text, folder="", kind="memory", **more):
    return enriched(Proposal(kind, text, "why", (), **more), Run("", folder=str(folder)))


def test_keywords_name_the_job_of_a_tool_and_keep_those_given():
    keywords = enrich("Use pnpm, not npm.", keywords=("monorepo",)).keywords
    assert keywords[0] == "monorepo"
    assert {"install", "packages"} <= set(keywords)


def test_a_correction_rests_on_the_script_that_it_runs(record, review, checkout):
    (lesson,) = review(record("Run the tests", *folder_fix(), folder=str(checkout(FILES))))
    assert lesson.depends_on == (Dependency("web/package.json", '"test"'),)


@pytest.mark.parametrize(
    ("text", "dependency"),
    [
        ("Run `make proto` after changing the API.", Dependency("Makefile", "proto:")),
        ("Use pnpm, not npm.", Dependency("pnpm-lock.yaml")),
        ("Never use npm, always use pnpm.", Dependency("pnpm-lock.yaml")),
        ("Feature flags live in config/flags.yaml.", Dependency("config/flags.yaml")),
    ],
)
def test_a_lesson_rests_on_a_file_named_from_the_root(checkout, text, dependency):
    assert enrich(text, checkout(FILES) / "web").depends_on == (dependency,)


@pytest.mark.parametrize(
    "text",
    [
        "config/flags.yaml was removed; flags come from the server.",
        "Never create config/flags.yaml.",
        "config/flags.yaml must not exist in production.",
        "Use npm, not pnpm.",
        "Settings are in .env.local.",
        "Reports are in report.csv.",
        "Flags are in config/other.yaml.",
        "Keys are in ../outside.txt.",
        "Keys are in link.txt.",
        "Run `npm run lint` inside `web/`.",
        "Always make sure that it builds.",
        "Keep AGENTS.md short.",
    ],
)
def test_a_doubtful_file_is_no_dependency(checkout, text):
    root = checkout(FILES)
    (root / "report.csv").touch()
    (root.parent / "outside.txt").touch()
    (root / "link.txt").symlink_to(root.parent / "outside.txt")
    assert enrich(text, root).depends_on == ()


def test_files_saved_on_windows_give_the_same_dependencies(checkout):
    root = checkout({name: "\ufeff" + text.replace("\n", "\r\n") for name, text in FILES.items()})
    found = enrich("Run `make proto`. Run `npm test` inside `web/`.", root).depends_on
    assert found == (Dependency("Makefile", "proto:"), Dependency("web/package.json", '"test"'))


@pytest.mark.parametrize("content", ["", "{", "[]", "{}", '{"scripts": 1}'])
def test_a_broken_manifest_is_no_dependency(checkout, content):
    assert enrich("Run `npm test`.", checkout({"package.json": content})).depends_on == ()


def test_a_note_about_the_person_or_every_project_rests_on_nothing(checkout):
    root = checkout(FILES)
    assert enrich("Use pnpm.", root, kind="profile").depends_on == ()
    assert enrich("Use pnpm.", root, everywhere=True).depends_on == ()


def test_a_project_that_is_not_on_this_machine_gives_no_dependency():
    assert enrich("Use pnpm.", "/nowhere/app").depends_on == ()
