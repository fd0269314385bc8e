"""Someone with a work and a private Claude Code has a configuration folder for each."""

import pytest

from kb.review.automatic.horizon import Horizon
from tests.helpers import write
from tests.hook.client import ago
from tests.logs import samples

pytestmark = pytest.mark.usefixtures("only_system_tools")


@pytest.fixture
def work(kb, repo, home, monkeypatch):
    """The second folder. Both are connected, and no variable names either."""
    folder = home / ".claude-work"
    (folder / "projects").mkdir(parents=True)
    write(repo / "skills/release/SKILL.md", "---\nname: release\ndescription: Cut a release.\n---\nTag it.\n")
    assert f"CLAUDE_CONFIG_DIR={folder} kb connect claude" in kb("connect", "claude", "--yes").output
    assert not (folder / "settings.json").exists()
    with monkeypatch.context() as changed:
        changed.setenv("CLAUDE_CONFIG_DIR", str(folder))
        assert "is not connected" not in kb("connect", "claude", "--yes").output
    return folder


def log_in(folder, request, at):
    return samples.write(folder / f"projects/a/{request}.jsonl", samples.claude_turn(request, timestamp=at))


def test_each_has_skills_and_a_place_in_status_and_its_logs_are_read(kb, opened, home, work):
    assert "already connected" in kb("connect", "claude", "--yes").stdout
    for folder in (home / ".claude", work):
        assert (folder / "skills/release/SKILL.md").is_file()
        log_in(folder, folder.name, ago())
    opened.ingest()
    assert {run.request for run in opened.runs()} == {".claude", ".claude-work"}
    assert opened.automatic_status().connected == ["claude", f"claude in {work}"]


def test_status_names_the_folder_whose_hooks_are_gone_and_how_to_mend_it(kb, opened, work):
    write(work / "settings.json", "{}")
    assert opened.automatic_status().connected == ["claude"]
    assert f"`CLAUDE_CONFIG_DIR={work} kb connect claude`" in kb("status").stdout


def test_one_can_be_disconnected_alone(kb, opened, home, work):
    hooks = (home / ".claude/settings.json").read_text()
    kb("disconnect", "claude", "--folder", work, "--yes")
    assert [path.name for path in work.rglob("*")] == ["projects"]
    assert (home / ".claude/settings.json").read_text() == hooks
    assert (home / ".claude/skills/release/SKILL.md").is_file()
    assert opened.automatic_status().connected == ["claude"]


def test_disconnecting_the_client_clears_both(kb, opened, home, work):
    kb("disconnect", "claude", "--yes")
    assert ([path.name for path in work.rglob("*")], (home / ".claude").exists()) == (["projects"], False)


def test_what_a_folder_held_before_it_was_connected_is_history(opened, repo, home, work):
    record = repo / ".git/kb/connections.json"
    before, since, after = record.read_text().partition('"since": "')
    write(record, before + since + ago(days=9) + after[after.index('"') :])
    for folder in (home / ".claude", work):
        log_in(folder, folder.name, ago(days=2))
    opened.ingest()
    is_new = Horizon(opened.repository).is_new
    assert {run.request: is_new(run) for run in opened.runs()} == {".claude": True, ".claude-work": False}
