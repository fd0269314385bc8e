"""kb withholds what a client loads by itself, so its list of those files is checked against the real ones."""

import re

import pytest

from kb.clients.registry import client_named
from tests.helpers import write
from tests.real import clients
from tests.real.test_agents import HEADLESS, ask, installed, project, server  # noqa: F401

pytestmark = clients.needs_clients

AT_HOME = (".claude/CLAUDE.md", ".claude/rules/a.md", ".codex/AGENTS.md", ".gemini/GEMINI.md")
EVERYTHING = (
    *("AGENTS.md", "CLAUDE.md", "GEMINI.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/a.md"),
    *("web/AGENTS.md", "web/CLAUDE.md", "web/GEMINI.md", "web/deep/AGENTS.md", "web/deep/CLAUDE.md"),
)


@pytest.mark.parametrize("client", HEADLESS)
@pytest.mark.parametrize(
    ("names", "start"),
    [(EVERYTHING, "."), (EVERYTHING, "web"), (("AGENTS.md",), "."), (("CLAUDE.md",), ".")],
    ids=["all", "subfolder", "only_agents", "only_claude"],
)
def test_a_client_loads_the_files_that_kb_says(ask, home, project, client, names, start):  # noqa: F811
    files = [*(home / name for name in AT_HOME), *(project / name for name in names)]
    for number, file in enumerate(files):
        write(file, f"Heed rule{number}x and @./part{number}.txt\n")
        write(file.with_name(f"part{number}.txt"), f"Heed rule{number}included.\n")
    write(project / ".claude/rules/scoped.md", "---\npaths:\n  - api/**\n---\nHeed rule99x.\n")
    sent = str(ask(client, "Hello.", folder=project / start))
    listed = client_named(client).instruction_files(project / start, project)
    expected = "".join(file.text for file in listed if not file.paths)
    assert set(re.findall(r"rule\d+\w+", sent)) == set(re.findall(r"rule\d+\w+", expected))
