"""The API is all that the front ends use, and a command loads only what it calls."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import kb as package
from kb import KnowledgeBase, NotApproved

SOURCE = Path(package.__file__).parent


def test_each_public_name_is_at_run_time_what_a_type_checker_takes_it_for():
    tree = ast.parse((SOURCE / "__init__.py").read_text())
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    typed = {}
    for node in imports:
        for alias in node.names:
            module = __import__(node.module, fromlist=[alias.name])
            typed[alias.asname or alias.name] = getattr(module, alias.name)
    assert sorted(typed) == sorted(package.__all__)
    for name, expected in typed.items():
        found = getattr(package, name)
        assert found is expected or found.__file__ == expected.__file__, name


def test_no_front_end_reaches_through_the_api():
    files = [file for folder in ("cli", "web", "mcp") for file in (SOURCE / folder).rglob("*.py")]
    reaching = re.compile(r"(knowledge(\(\))?|opened)\.(repository\b|queue\(|_)")
    assert files
    assert [file.name for file in files if reaching.search(file.read_text())] == []


@pytest.mark.parametrize("command", ["--help", "search", "accept"])
def test_a_quick_command_loads_no_reviewer_and_no_heavy_library(command, knowledge):
    knowledge.record({"request": "Remember that net revenue excludes refunded invoices."})
    [id] = knowledge.review().candidates
    arguments = {"--help": [], "search": ["revenue"], "accept": [id, "--yes"]}[command]
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from kb.__main__ import main; main()"
    ended = subprocess.run(
        [sys.executable, "-c", report, command, *arguments], capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stderr
    loaded = set(ended.stdout.splitlines()[-1].split())
    assert "click" in loaded
    assert not loaded & {"pydantic", "rich", "starlette", "mcp", "kb.review.review", "kb.logs.ingest"}


@pytest.mark.usefixtures("only_system_tools")
def test_a_program_connects_and_disconnects_only_with_consent(knowledge, home):
    settings = home / ".claude/settings.json"
    with pytest.raises(NotApproved):
        knowledge.connect("claude", confirm=lambda plans: False)
    assert not settings.exists()
    result = knowledge.connect("claude", confirm=lambda plans: True)
    assert ([plan.title for plan in result.applied], result.failed) == (["Claude Code"], False)
    assert "hook" in settings.read_text()
    KnowledgeBase.disconnect(confirm=lambda plans: True)
    assert not settings.exists()
