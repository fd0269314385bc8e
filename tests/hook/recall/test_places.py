"""A note with `paths` is given where the agent starts or works, and never without its limit."""

import json

import pytest

from kb.hook.sessions import Session
from tests.helpers import HARBOR, write

RULE = "Indent with tabs."
LIMITED = f"Only in `web/**`, except `web/vendor/**`: {RULE}"


@pytest.fixture(autouse=True)
def limited(note, project):
    for path in ("web/src/app.ts", "web/vendor/lib.ts", "web/my pages/a.ts", "api/main.py"):
        write(project / path, "")
    note("tabs", RULE, paths=["web/**", "!web/vendor/**"])


@pytest.mark.parametrize(
    ("folder", "is_given"),
    [("web", True), ("web/src", True), ("web/vendor", False), ("api", False), ("", False)],
)
def test_it_is_in_the_opening_of_an_agent_that_starts_there(hook, project, folder, is_given):
    given = hook("claude", "SessionStart", project / folder)
    assert (LIMITED in given, RULE in given) == (is_given, is_given)


def test_an_agent_at_the_root_is_told_how_to_get_it(hook, kb, project):
    assert "Before you work in `web/**`, get its notes with `kb recall PATH`." in hook(
        "codex", "SessionStart"
    )
    assert hook("codex", "SessionStart", source="resume") == ""
    assert LIMITED in kb("recall", "web/src/app.ts").stdout


def test_kb_recall_gives_what_holds_in_the_working_directory(kb, project, monkeypatch):
    monkeypatch.chdir(project / "web")
    assert LIMITED in kb("recall").stdout


@pytest.mark.parametrize(
    ("folder", "named"),
    [
        ("", "@web/src/app.ts:12,"),
        ("", "`./web/new.ts`."),
        ("", "(web/)"),
        ("api", "web/src/app.ts"),
        ("api", "../web/src/app.ts"),
        ("api", "{project}/web/src/app.ts"),
    ],
)
def test_a_prompt_that_names_a_file_there_brings_it_once(hook, project, folder, named):
    prompt = f"Look at {named.format(project=project)} please"
    assert LIMITED in hook("claude", "UserPromptSubmit", project / folder, prompt=prompt)
    assert hook("claude", "UserPromptSubmit", project / folder, prompt=prompt) == ""


def test_its_words_bring_it_unless_the_work_is_elsewhere(hook, project):
    assert hook("claude", "UserPromptSubmit", prompt="indent api/main.py with tabs") == ""
    assert hook("claude", "UserPromptSubmit", project / "api", prompt="indent with tabs") == ""
    assert hook("claude", "UserPromptSubmit", prompt="see https://example.com/web/src/app.ts") == ""
    assert LIMITED in hook("claude", "UserPromptSubmit", prompt="indent and/or align with tabs")


@pytest.mark.parametrize(
    "call",
    [
        {"input": {"file_path": "PROJECT/web/my pages/a.ts"}},
        {"input": {"command": "cd web && pnpm build"}},
        {"arguments": json.dumps({"cmd": "cat web/src/app.ts"})},
        {"input": 'tools.apply_patch("*** Begin Patch\\n*** Add File: web/new.ts\\n+x")'},
    ],
)
def test_a_file_that_the_agent_has_touched_brings_it_with_the_next_prompt(hook, home, project, call):
    log = write(home / "log.jsonl", json.dumps({"input": {"file_path": f"{project}/api/main.py"}}) + "\n")
    assert hook("claude", "UserPromptSubmit", prompt="go on", transcript_path=str(log)) == ""
    with log.open("a") as file:
        file.write(json.dumps(call).replace("PROJECT", str(project)))
    assert LIMITED in hook("claude", "UserPromptSubmit", prompt="go on", transcript_path=str(log))


def test_a_plugin_can_name_the_touched_files(hook):
    assert RULE not in hook("opencode", "chat.message", prompt="go on")
    assert LIMITED in hook("opencode", "chat.message", prompt="go on", touched=["web/src/app.ts"])


def test_a_long_note_for_a_place_is_given_whole(opened, note):
    note("style", "Keep components small.\n" * 150 + "The end.", paths=["*.{ts,tsx}"])
    assert "The end." in opened.recall("look at Button.tsx").text


def test_mcp_finds_it_by_a_file_and_always_states_the_limit(opened):
    reader = opened.reader("s")
    assert LIMITED in reader.search("web/src/app.ts", 5)
    assert LIMITED in reader.search("tabs", 5)
    assert "Only in `web/**`" in reader.read("tabs", 0)


def test_notes_for_different_paths_are_neither_copies_nor_rivals(opened, note):
    note("tabs-too", RULE, paths=["api/**"])
    note("semantics/a", "A page.", term="view", paths=["web/**"])
    note("semantics/b", "A query.", term="view", paths=["api/**"])
    assert opened.withheld() == []


def test_a_pinned_one_is_given_at_every_start(hook, note, project):
    note("tabs", RULE, paths=["web/**"], pinned=True)
    assert f"Only in `web/**`: {RULE}" in hook("claude", "SessionStart", project / "api")


def test_a_note_that_a_session_is_owed_comes_with_any_prompt_and_once(hook, repo):
    hook("claude", "SessionStart")
    session = Session(repo / ".git/kb", "claude", "s1")
    session.owed.add(f"memories/{HARBOR}/tabs.md")
    session.save()
    assert LIMITED in hook("claude", "UserPromptSubmit", prompt="thanks")
    assert hook("claude", "UserPromptSubmit", prompt="thanks") == ""
