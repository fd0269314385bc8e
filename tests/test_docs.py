"""The docs stay true to the product."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from kb import KnowledgeBase

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def commands(kb):
    names = re.findall(r"^  ([a-z]+)  ", kb("--help").stdout, re.M)
    assert {"init", "export"} <= set(names)
    return names


def page(name):
    return (ROOT / "docs" / name).read_text()


def test_the_agent_in_the_api_page_learns_and_recalls():
    example = re.search(r"```python\n(.*?)```", page("python-api.md"), re.S)[1]
    done = subprocess.run([sys.executable, "-c", example], input="y\n", capture_output=True, text=True)
    assert "excludes refunded invoices" in done.stdout.partition("<kb-context>")[2], done.stderr


def test_every_method_in_the_api_page_exists():
    table = page("python-api.md").partition("## Methods")[2].partition("Unlike")[0]
    assert set(re.findall(r"`(\w+)`", table)) <= set(dir(KnowledgeBase))


def test_every_command_and_setting_is_in_the_reference(kb, repo):
    reference = page("commands.md")
    assert [name for name in commands(kb) if f"`kb {name}" not in reference] == []
    assert [name for name in json.loads(kb("config", "--json").stdout) if f"`{name}`" not in reference] == []


def test_every_option_that_the_docs_give_exists(kb):
    manual = "\n".join(file.read_text() for file in PAGES)
    for command in commands(kb):
        offered = kb(command, "--help").stdout + " --yes"
        uses = " ".join(re.findall(rf"(?:^|`)kb {command}\b([^`#|\n]*)", manual, re.M))
        assert [option for option in re.findall(r"--[a-z-]+", uses) if option not in offered] == [], command


@pytest.mark.parametrize("file", PAGES, ids=lambda file: file.name)
def test_every_link_leads_somewhere(file):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", file.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = file.parent / path if path else file
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
