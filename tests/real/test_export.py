"""Each real client gets an export once, with no kb connected."""

import pytest

from tests.helpers import HARBOR, write
from tests.real import clients
from tests.real.test_agents import ANSWER, ask, installed, project, server  # noqa: F401

pytestmark = clients.needs_clients


@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "opencode", "copilot"])
def test_a_client_without_kb_gets_each_lesson_once(kb, repo, home, project, server, ask, client):  # noqa: F811
    write(project / "CLAUDE.md", "Be brief.\n")
    write(project / "GEMINI.md", "Be kind.\n")
    write(repo / f"memories/{HARBOR}/freeze.md", "Deploys freeze on Fridays.")
    write(repo / f"memories/{HARBOR}/web.md", "---\npaths: [web/**]\n---\nInstall with pnpm.")
    front = f"name: release\ndescription: Cut a harbor release.\nmetadata:\n  scope: {HARBOR}"
    write(repo / "skills/release/SKILL.md", f"---\n{front}\n---\nTag it.\n")
    kb("export", "--yes", "--project", project)
    if client == "copilot":
        offline = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{server.url}/v1",
            "COPILOT_MODEL": "one",
        }
        clients.run(client, "-p", "Hello.", home=home, server=server, cwd=project, variables=offline)
    else:
        ask(client, "Hello.")
    sent = max((request.text for request in server.requests), key=len)
    wanted = (
        "freeze on Fridays",
        "Before you work in",
        "release/SKILL.md" if client == "codex" else "Cut a harbor release",
        "Install with pnpm",
    )
    assert [sent.count(text) for text in wanted] == [1, 1, 1, 0]
