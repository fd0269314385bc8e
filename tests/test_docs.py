"""The docs stay true to the product."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from kb import KnowledgeBase
from kb.cli.main import COMMANDS
from kb.store.local.settings import DESCRIPTIONS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text()


def test_the_agent_in_the_api_page_learns_and_recalls():
    example = re.search(r"```python\n(.*?)```", page("python-api.md"), re.S)[1]
    done = subprocess.run([sys.executable, "-c", example], input="y\n", capture_output=True, text=True)
    assert "excludes refunded invoices" in done.stdout.partition("<kb-context>")[2], done.stderr


def test_every_method_in_the_api_page_exists():
    table = page("python-api.md").partition("## Methods")[2].partition("Unlike")[0]
    assert set(re.findall(r"`(\w+)`", table)) <= set(dir(KnowledgeBase))


def test_every_command_and_setting_is_in_the_reference():
    reference = page("commands.md")
    assert [name for name in COMMANDS if f"`kb {name}" not in reference] == []
    assert [name for name in DESCRIPTIONS if f"`{name}`" not in reference] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_that_the_docs_give_exists(kb, command):
    offered = kb(command, "--help").stdout + " --yes"
    uses = [
        use
        for file in PAGES
        for use in re.findall(rf"(?:^|`)kb {command}\b([^`#|\n]*)", file.read_text(), re.M)
    ]
    assert [option for use in uses for option in re.findall(r"--[a-z-]+", use) if option not in offered] == []


@pytest.mark.parametrize("file", PAGES, ids=lambda file: file.name)
def test_every_link_leads_somewhere(file):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", file.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = file.parent / path if path else file
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
