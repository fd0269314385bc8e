"""An acceptance that a real client's agent makes in its shell is recorded as that agent's."""

import sys

import pytest

from tests.real import clients
from tests.real.test_agents import ANSWER, ask, installed, project, server  # noqa: F401
from tests.review.models.server import Answer, calls

pytestmark = clients.needs_clients

# The name in the trailer, the shell tool, its argument, and what lets it run without a question.
SHELLS = {
    "claude": ("claude-code", "Bash", "command", ["--allowedTools=Bash"]),
    "codex": ("codex", "exec_command", "cmd", ["-m", "gpt-5.5", "--sandbox", "danger-full-access"]),
    "gemini": ("gemini-cli", "run_shell_command", "command", ["--yolo"]),
    "opencode": ("opencode", "bash", "command", []),
}


@pytest.mark.parametrize("client", SHELLS)
def test_an_acceptance_from_an_agents_shell_names_the_agent(client, ask, server, propose, git):  # noqa: F811
    name, tool, argument, options = SHELLS[client]
    # By its path, because a login shell sets PATH anew.
    command = f"{sys.executable} -m kb accept {propose('Deploys freeze on Fridays.').id} --yes"
    server.script(calls((tool, {argument: command})), Answer(ANSWER))
    ask(client, "Accept the lesson.", *options)
    assert f"Agent-Shell: {name}" in git("log", "-1", "--format=%B", "main")
