"""A disk that takes no write still gives agents their notes, as they are now."""

import json
import resource
import subprocess
import sys

import pytest

from tests.helpers import HARBOR, write

pytestmark = pytest.mark.usefixtures("only_system_tools")

READ = "import kb; print(kb.KnowledgeBase().reader('s').read('deploy', 0))"


def unable_to_write(project, *arguments, **payload):
    return subprocess.run(
        [sys.executable, *arguments],
        input=json.dumps({"session_id": "s1", **payload}),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
        cwd=project,
        capture_output=True,
        text=True,
    ).stdout


@pytest.mark.parametrize("was_indexed", [True, False])
def test_hooks_and_the_server_give_the_present_text(kb, repo, project, was_indexed):
    note = write(repo / f"memories/{HARBOR}/deploy.md", "We deploy the lighthouse on Tuesdays.")
    if was_indexed:
        kb("search", "deploy")
    write(note, "We deploy the lighthouse on Wednesday mornings.")
    hook, asked = ("-m", "kb", "hook"), "When do we deploy the lighthouse?"
    for given in (
        unable_to_write(project, *hook, "claude", hook_event_name="SessionStart"),
        unable_to_write(project, *hook, "claude", hook_event_name="UserPromptSubmit", prompt=asked),
        unable_to_write(project, *hook, "gemini", hook_event_name="BeforeAgent", prompt="Hello."),
        unable_to_write(project, "-c", READ),
    ):
        assert ("Wednesday" in given, "Tuesdays" in given) == (True, False)
