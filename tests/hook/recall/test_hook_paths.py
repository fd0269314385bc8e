"""What the hooks rely on: no old text, no waiting, no building."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from kb.hook.recall.context import active_skills, at_start, for_prompt
from kb.index import freshness, refresh, writer
from kb.index.refresh import consult, index_written
from tests.helpers import HARBOR, commit_note, write
from tests.hook.client import PROMPT_EVENTS

TIDES = "Tide tables are rebuilt with `make tides`."


@pytest.fixture
def prompt(opened):
    def ask(text="rebuild the tide tables"):
        place = opened.place
        return consult(opened.repository.home, lambda found: for_prompt(found, place, text), refreshed=False)

    return ask


@pytest.fixture
def start(opened):
    return lambda: consult(opened.repository.home, lambda found: at_start(found, opened.place), wait=False)


@pytest.mark.parametrize("change", ["edit", "delete", "secret", "link"])
def test_a_changed_note_never_gives_its_old_text(opened, note, prompt, home, change):
    file = note("tides", TIDES)
    opened.search()
    assert TIDES in prompt().text
    file.unlink()
    if change == "link":
        file.symlink_to(write(home / "elsewhere.md", TIDES))
    elif change != "delete":
        write(file, "Tide tables are bought." if change == "edit" else f"{TIDES} ghp_{'a1B2c3' * 6}")
    assert (prompt().text, prompt().refresh_due) == ("", True)


def test_a_refresh_is_due_only_when_something_may_have_changed(opened, note, prompt):
    note("tides", TIDES)
    opened.search()
    opened.search()
    assert not prompt().refresh_due
    note("winds", "Wind charts come from the port office.")
    assert prompt("hello").refresh_due


def test_a_branch_that_the_index_has_not_seen_gives_nothing_unchecked(opened, repo, git, note, prompt):
    commit_note(repo, "memories/winds.md", "Wind charts come from the port office.")
    note("tides", TIDES)
    opened.search()
    git("-c", "core.hooksPath=/dev/null", "switch", "-qc", "side")
    assert (prompt().text, prompt().refresh_due) == ("", True)
    opened.search()
    assert prompt().text == ""
    assert "port office" in prompt("where do wind charts come from").text


@pytest.mark.parametrize("content", [None, "", "not a database" * 500])
def test_the_prompt_builds_no_index_and_asks_for_one(opened, repo, note, prompt, content):
    note("tides", TIDES)
    file = repo / ".git/kb/index.sqlite"
    if content is not None:
        write(file, content)
    assert (prompt().text, prompt().refresh_due, file.exists()) == ("", True, False)
    opened.search()
    assert TIDES in prompt().text


def test_neither_hook_waits_for_another_refresh(opened, repo, note, prompt, start):
    note("tides", TIDES)
    winds = note("winds", "Wind charts come by post.")
    opened.search()
    write(winds, "Wind charts come by radio.")
    with closing(sqlite3.connect(repo / ".git/kb/index.sqlite", isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        for context in (prompt(), start()):
            assert TIDES in context.text
            assert "by post" not in context.text
        assert start().refresh_due
    assert "by radio" in start().text
    assert not start().refresh_due


def test_a_long_first_index_is_left_unfinished_at_the_start(opened, note, start, monkeypatch):
    monkeypatch.setattr(refresh, "_HURRIED_READING", 0)
    monkeypatch.setattr(writer, "_BATCH", 1)
    note("tides", TIDES)
    note("profile/short", "Answer briefly.")
    context = start()
    assert ([each.name for each in context.notes], context.refresh_due) == (["short"], True)
    assert len(opened.recall().notes) == 2


@pytest.mark.parametrize("can_fork", [True, False])
def test_many_notes_are_all_indexed_with_or_without_other_processes(opened, note, monkeypatch, can_fork):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(writer, "_WORTH_PROCESSES", 2)
    monkeypatch.setattr(writer, "_BATCH", 2)
    if not can_fork:
        monkeypatch.setattr("multiprocessing.context.ForkContext.Pool", refuse)
    for number in range(7):
        note(f"n{number}", f"Berth {number} é.")
    assert [each.body for each in opened.search()] == [f"Berth {number} é." for number in range(7)]


def test_what_kb_writes_is_known_to_the_next_prompt(opened, note, prompt):
    note("tides", TIDES)
    opened.search()
    note("newer", "Tide tables are rebuilt with `just tides`.", supersedes=["tides"])
    index_written(opened.repository.home, [f"memories/{HARBOR}/newer.md", "README.md"])
    assert [each.name for each in prompt().notes] == ["newer"]


def test_what_kb_writes_hides_no_other_edit_and_needs_no_second_look(opened, note, monkeypatch):
    note("tides", TIDES)
    opened.search()
    looks = []
    catch_up = refresh._catch_up
    monkeypatch.setattr(refresh, "_catch_up", lambda *given: looks.append(1) or catch_up(*given))
    for expected_looks, text in enumerate((TIDES, "Tide tables are bought.")):
        note("winds", f"Wind charts come by post, {expected_looks}.")
        if text != TIDES:
            note("tides", text)
        index_written(opened.repository.home, [f"memories/{HARBOR}/winds.md"])
        assert [each.body for each in opened.search()] == [
            text,
            f"Wind charts come by post, {expected_looks}.",
        ]
        assert len(looks) == expected_looks


def test_the_prompt_loads_only_the_standard_library(opened, repo, note):
    note("tides", TIDES, depends_on=[{"path": "package.json"}])
    opened.search()
    script = f"""
import sys
from kb.base.layout import locate
from kb.notes.catalog import load_catalog
from kb.index.refresh import consult
from kb.hook.recall.context import for_prompt
from kb.base.place import Place
place = Place({HARBOR!r}, ({HARBOR!r},), None)
assert consult(locate(), lambda found: for_prompt(found, place, "tide tables"), refreshed=False).text
print(*{{"yaml", "click", "pydantic", "dulwich", "subprocess", "dataclasses"}} & set(sys.modules))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout == b"\n"


def test_active_skills_are_those_not_withheld_and_one_for_each_name(opened, repo, note, team):
    note("skills/release/SKILL", "Tag it.", description="Release")
    note("skills/lint/SKILL", "Lint it.", description="Lint")
    note("skills/release/SKILL", "Tag and sign it.", root=team, description="Release")
    note("skills/gone/SKILL", "Old.", description="Old", metadata={"depends_on": "Makefile"})
    note("skills/theirs/SKILL", "No.", description="No", metadata={"scope": "github.com/acme/other"})
    skills = consult(opened.repository.home, lambda found: active_skills(found, opened.place))
    assert sorted(skills) == [
        ("lint", "global", repo / "skills/lint"),
        ("release", HARBOR, team / "skills/release"),
    ]


@pytest.fixture
def large(opened, repo, note, monkeypatch):
    """An indexed repository that counts as large. Gives the list of the looks at every file."""
    monkeypatch.setattr(refresh, "_MANY_NOTES", 0)
    monkeypatch.setattr(refresh, "_FEW_NOTES", 0)
    monkeypatch.setattr(freshness, "_CLOCK_TICK", 0)
    note("tides", TIDES)
    (repo / "memories/empty/deep").mkdir(parents=True)
    opened.search()
    looks, scan = [], refresh.scan_with_folders
    monkeypatch.setattr(refresh, "scan_with_folders", lambda root: looks.append(root) or scan(root))
    return looks


def test_a_start_looks_at_no_other_file_of_a_large_repository_that_is_unchanged(hook, large):
    assert (TIDES in hook("claude", "SessionStart"), large) == (True, [])


@pytest.mark.parametrize("name", ["tides", "winds", "memories/empty/deep/winds", "profile/winds"])
def test_a_start_in_a_large_repository_gives_a_new_note_and_no_old_text(hook, large, note, name):
    time.sleep(0.02)  # File times lag the clock by a tick.
    note(name, "Wind charts come by post.")
    given = hook("claude", "SessionStart")
    assert ("by post" in given, TIDES in given) == (True, name != "tides")


@pytest.fixture
def overwritten(note, opened, large):
    """A note that no opening had, which is then overwritten in place so that every opening should."""
    note("winds", "Wind charts come by fax.", scope="github.com/acme/other")
    time.sleep(0.02)
    opened.search()
    note("winds", "Wind charts come by post.")
    large.clear()


@pytest.mark.parametrize("client", ["claude", "gemini"])
def test_a_note_overwritten_in_a_large_repository_comes_before_the_first_turn(hook, overwritten, client):
    given = hook(client, "SessionStart") + hook(client, PROMPT_EVENTS[client], prompt="Go on.")
    assert (given.count("by post"), given.count(TIDES), "by fax" in given) == (1, 1, False)


@pytest.mark.parametrize(("event", "source"), [("SubagentStart", ""), ("SessionStart", "compact")])
def test_it_comes_at_once_where_no_prompt_follows(hook, overwritten, event, source):
    assert "by post" in hook("claude", event, source=source)


def test_the_first_prompt_does_not_repeat_the_workers_look_at_every_file(hook, opened, overwritten, large):
    hook("claude", "SessionStart")
    opened.search()
    assert ("by post" in hook("claude", "UserPromptSubmit", prompt="Go on."), len(large)) == (True, 1)
