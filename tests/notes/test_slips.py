"""`kb check` names what keeps a readable note from doing what was meant."""

import pytest

from tests.helpers import HARBOR, make_project, write

SKILL = "---\nname: ship\ndescription: Ship it\n---\n"


@pytest.fixture
def checked(kb, repo, home):
    def check(path, text):
        write(repo / path, text)
        return kb("check", "--project", make_project(home / "harbor")).stdout

    return check


@pytest.mark.parametrize(
    ("path", "text", "line", "told"),
    [
        ("memories/a.md", "---\nscope: harbor\n---\nText.\n", 2, f"Did you mean `{HARBOR}`"),
        ("memories/a.md", "---\nscope: github.com/acme/harbour\n---\nText.\n", 2, f"Did you mean `{HARBOR}`"),
        ("memories/a.md", "---\nscope: nothing\n---\nText.\n", 2, "matches no project"),
        ("memories/a.md", "---\r\ntitle: A\r\nscop: harbor\r\n---\r\nText.\r\n", 3, "Did you mean `scope`"),
        ("memories/a.md", "---\ndepends-on: [a]\n---\nText.\n", 2, "Did you mean `depends_on`"),
        ("memories/a.markdown", "Text.\n", 1, "Rename it to a.md"),
        ("skills/ship/skill.md", f"{SKILL}Ship.\n", 1, "SKILL.md"),
        ("skills/ship/SKILL.md", f"{SKILL}Ship.\nSee !`git log`.\n", 6, "runs !`git log`"),
        ("skills/ship/SKILL.md", f"{SKILL}awk '{{print $1}}'\n", 5, "fills in $1"),
    ],
)
def test_a_slip_is_named_with_its_line(checked, path, text, line, told):
    (report,) = checked(path, text).splitlines()
    assert report.startswith(f"{path}:{line}: warning: ") and told in report


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "memories/a.md",
            f"---\nscope: {HARBOR}\ntitle: A\ntags: [b]\nteam: c\ntype: d\n---\nIt costs $1.\n",
        ),
        ("memories/a.md", "---\nscope: everywhere\n---\nText.\n"),
        ("memories/a.md", "---\nscope: github.com/acme/elsewhere\norigin: learned\n---\nText.\n"),
        ("skills/ship/SKILL.md", f"{SKILL}Use `println!` and `$HOME`, not `!`.\n"),
        ("skills/ship/notes.txt", "Part of the skill.\n"),
    ],
)
def test_what_is_meant_is_not_reported(checked, path, text):
    assert checked(path, text) == ""
