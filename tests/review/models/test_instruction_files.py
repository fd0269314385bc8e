"""A review knows the project's instruction files, and sends no private one to a new place."""

import pytest

from tests.helpers import HARBOR, make_project, reviewed, write
from tests.review.models.knowledge import LESSON, items, lesson, reasons, sent_brief
from tests.review.models.server import proposes

KEY = (
    "-----BEGIN RSA PRIVATE KEY-----\n"
    + "MIIEowIBAAKCAQEA7releasesTagged9xQ4\n" * 3
    + "-----END RSA PRIVATE KEY-----"
)
RULES = "# Harbor\n\nIndent with tabs.\n\nNever:\n- tag a release from\n  the stable branch\n"


@pytest.fixture
def checkout(base, tmp_path):
    folder = make_project(tmp_path / "harbor", files={"CLAUDE.md": RULES, ".gitignore": "mine.md\n"})
    base.repository.projects.at(folder)
    return folder


def test_a_reviewer_sees_related_lines_and_a_candidate_names_the_one_it_contradicts(
    kb, base, server, checkout
):
    base.add_run(folder=str(checkout))
    server.script(proposes(lesson(conflicts=["CLAUDE.md:6", "CLAUDE.md:2", "CLAUDE.md:99", ".gitignore:1"])))
    base.review()
    line = {"instruction": "CLAUDE.md:6", "under": "Never:", "text": "- tag a release from the stable branch"}
    assert items(sent_brief(server), "instruction")[0] == line
    assert "tabs" not in sent_brief(server)
    (candidate,) = base.candidates
    assert candidate.conflicts == ("CLAUDE.md line 6",)
    assert "contradicts CLAUDE.md line 6" in kb("show", candidate.id).stdout


def test_a_line_is_no_evidence_and_a_repeat_of_one_proposes_nothing(base, server, checkout):
    base.add_run(folder=str(checkout))
    server.script(
        proposes(lesson("Use tabs.", "Indent with tabs."), lesson(action="repeat", path="CLAUDE.md:6"))
    )
    dropped = reasons(base.review())
    assert len(dropped) == 2 and "already_active" in dropped and not base.candidates


def test_secrets_private_files_and_files_outside_the_project_are_not_sent(base, server, checkout, home):
    write(checkout / "CLAUDE.md", f"{KEY}\nTag releases by hand.\n@mine.md @~/diary.md\n")
    write(checkout / "CLAUDE.local.md", "Tag releases for Globex.\n@docs/shared.md\n")
    for file in (
        checkout / "mine.md",
        checkout / "docs/shared.md",
        home / "diary.md",
        home / ".claude/CLAUDE.md",
    ):
        write(file, "Tag releases for Globex.\n")
    (checkout / "AGENTS.md").symlink_to(home / "diary.md")
    base.add_run(folder=str(checkout), agent="claude-code", client_folder=str((home / ".claude").resolve()))
    base.review()
    assert [item["instruction"] for item in items(sent_brief(server), "instruction")] == ["CLAUDE.md:6"]
    assert "Globex" not in server.requests[0].text and "MIIE" not in server.requests[0].text


@pytest.mark.parametrize(
    ("file", "text", "is_known"),
    [
        (
            "AGENTS.md",
            "\ufeff# Git\r\n- **Tag releases** from the stable branch,\r\n  never from `main`\r\n",
            True,
        ),
        (".claude/rules/git.md", LESSON, True),
        (".claude/rules/git.md", f"---\npaths: [legacy/**]\n---\n{LESSON}", False),
        ("AGENTS.md", f"<!-- {LESSON} -->", False),
    ],
)
def test_an_equal_sentence_is_not_proposed(base, checkout, file, text, is_known):
    write(checkout / file, text)
    result = reviewed(base.api, LESSON, project=HARBOR)
    assert (reasons(result), len(result.candidates)) == ((["already_active"], 0) if is_known else ([], 1))
