"""What 0.1.0 installed goes on working after an upgrade, before any kb command has been run.

fixtures/installed-0.1.0 has the files as it wrote them, with @PYTHON@ and @HOME@ in place of two paths.
"""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import write
from tests.hook.client import settings_in, start, worker_held_back

FIXTURE = Path(__file__).parents[1] / "fixtures/installed-0.1.0"
TOKEN = "ghp_" + "A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8"


@pytest.fixture
def install(home):
    def install(name, file):
        text = (FIXTURE / name).read_text("utf-8")
        write(file, text.replace("@PYTHON@", sys.executable).replace("@HOME@", str(home)))
        file.chmod(0o755)
        return file

    return install


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("memories/a.md", "We deploy on Tuesdays.\n", ""),
        ("memories/a.md", f"The token is {TOKEN}\n", "looks like a secret"),
        ("possible/0123abcd.md", "A quote.\n", "a candidate's record"),
    ],
)
def test_the_first_commit_is_checked(install, repo, git, path, text, cause):
    install("pre-commit", repo / ".git/hooks/pre-commit")
    write(repo / path, text)
    git("add", path)
    done = subprocess.run(["git", "-C", repo, "commit", "-qm", "By hand"], capture_output=True, text=True)
    assert done.returncode == bool(cause)
    assert cause in done.stderr if cause else done.stderr == ""


def test_a_clients_hooks_give_notes_and_are_replaced_by_connecting_and_removed_by_disconnecting(
    install, kb, home, repo, project, only_system_tools
):
    settings = install("claude-settings.json", home / ".claude/settings.json")
    write(repo / "memories/deploys.md", "We deploy on Tuesdays.\n")
    with worker_held_back(repo):
        assert "We deploy on Tuesdays." in start(project)
        kb("connect", "claude", "--yes")
        hooks = settings_in(settings)["hooks"]
        assert {event: len(groups) for event, groups in hooks.items() if len(groups) != 1} == {"Stop": 2}
        kb("disconnect", "claude", "--yes")
    own = {"Stop": [{"hooks": [{"type": "command", "command": "echo mine"}]}]}
    assert settings_in(settings) == {"theme": "dark", "hooks": own}
