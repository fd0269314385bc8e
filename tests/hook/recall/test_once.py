"""Each agent gets each rule once: subagents too, and not again what its client loads by itself."""

import html
import os
import time

import pytest

from kb.store.local.usage import given
from tests.helpers import write

RULE = "Use pnpm for the `web` packages, never npm."


@pytest.mark.parametrize(
    "written",
    [
        f"# Rules\n\n- Sign commits.\n- {RULE}\n",
        f"\ufeffSign commits. {RULE} Be brief.\r\n",
        "1. **Use pnpm** for the web packages, never npm\n",
        "Sign commits. Use pnpm for the `web`\npackages, never npm.\n",
        f"<!-- kb:begin -->\n<!-- kb:note a 1 -->\n- {RULE}\n<!-- kb:end -->\n",
    ],
)
def test_a_rule_in_a_file_that_the_client_loads_is_left_out_for_that_client(hook, note, project, written):
    note("pnpm", RULE, pinned=True)
    write(project / "CLAUDE.md", written)
    assert "pnpm" not in hook("claude", "SessionStart")
    assert hook("claude", "UserPromptSubmit", prompt="use pnpm for the web packages") == ""
    assert RULE in hook("codex", "SessionStart")


@pytest.mark.parametrize(
    "written", ["Never use pnpm.", "Use pnpm only on Fridays.", "<!--\nUse pnpm.\n-->", ""]
)
def test_a_rule_that_the_file_does_not_say_is_given(hook, note, project, written):
    note("pnpm", "Use pnpm.", source="CLAUDE.md#Rules")
    write(project / "CLAUDE.md", written)
    assert "Use pnpm." in hook("claude", "SessionStart")


def test_a_note_that_was_edited_since_its_import_is_given(hook, note, project):
    write(project / "AGENTS.md", f"## Packages\n{RULE}\n")
    note("pnpm", f"{RULE}\nPin exact versions.", source="AGENTS.md#Packages")
    assert "Pin exact versions." in hook("codex", "SessionStart")


def test_a_rule_that_reached_the_file_after_the_start_is_given(hook, note, opened, project):
    hook("codex", "SessionStart")
    note("pnpm", RULE)
    opened.search()
    os.utime(write(project / "AGENTS.md", RULE), (time.time(), time.time()))
    assert RULE in hook("codex", "UserPromptSubmit", prompt="use pnpm for the web packages")


def test_a_rule_that_is_left_out_counts_as_given(hook, note, opened, project):
    note("profile/pnpm", RULE)
    write(project / "AGENTS.md", RULE)
    assert RULE not in hook("codex", "SessionStart")
    assert [each.path for each in given(opened.repository.state)] == ["profile/pnpm.md"]


@pytest.mark.parametrize(
    ("client", "file", "text", "paths", "is_given"),
    [
        ("claude", ".claude/rules/a.md", f"---\npaths: [web/**]\n---\n{RULE}", ["web/**"], False),
        ("claude", ".claude/rules/a.md", f"---\npaths: [web/**]\n---\n{RULE}", [], True),
        ("claude", ".claude/rules/a.md", f"---\npaths: [api/**]\n---\n{RULE}", ["web/**"], True),
        ("claude", "web/CLAUDE.md", RULE, ["web/**"], False),
        ("codex", "web/AGENTS.md", RULE, ["web/**"], True),
        ("codex", "AGENTS.md", f"- In `web/**`: {RULE}", ["web/**"], False),
        ("codex", "AGENTS.md", f"- In `api/**`: {RULE}", ["web/**"], True),
    ],
)
def test_a_limited_file_stands_for_a_note_only_where_it_is_loaded(
    hook, note, project, client, file, text, paths, is_given
):
    note("pnpm", RULE, paths=paths)
    write(project / "CLAUDE.md", "Be brief.")
    write(project / file, text)
    got = hook(client, "SessionStart") + hook(client, "UserPromptSubmit", prompt="look at web/a.ts")
    assert got.count(RULE) == is_given


def test_a_skill_that_the_project_holds_is_not_listed_until_it_differs(hook, note, project):
    skill = note("skills/release/SKILL", "Tag it.", description="Cut a release")
    write(project / ".agents/skills/release/SKILL.md", f"{skill.read_text()}\n<!-- kb:exported a 1 -->\n")
    assert "Cut a release" not in hook("codex", "SessionStart")
    assert "Cut a release" in hook("claude", "SessionStart")
    note("skills/release/SKILL", "Tag and sign it.", description="Cut a release")
    assert "Cut a release" in hook("codex", "SessionStart")


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_subagent_gets_the_notes_that_its_parent_got(hook, note, client):
    note("pnpm", RULE)
    assert RULE in hook(client, "SessionStart")
    assert RULE in hook(client, "SubagentStart", agent_id="a1")


def test_a_subagent_with_a_copy_of_the_history_gets_only_what_is_new(hook, note, home):
    note("pnpm", RULE)
    log = write(home / "child.jsonl", f'{{"text": "{hook("codex", "SessionStart")}"}}')
    note("signing", "Sign commits.")
    got = hook("codex", "SubagentStart", agent_id="a1", transcript_path=str(log))
    assert (RULE in got, "Sign commits." in got) == (False, True)


def test_a_subagent_that_skips_the_instruction_files_gets_their_rules(hook, note, project):
    note("pnpm", RULE)
    write(project / "CLAUDE.md", RULE)
    assert hook("claude", "SubagentStart", agent_id="a1", agent_type="general-purpose") == ""
    assert RULE in hook("claude", "SubagentStart", agent_id="a2", agent_type="Explore")


def test_gemini_is_told_how_to_undo_its_escaping_only_where_that_matters(hook, note):
    note("pnpm", RULE)
    assert "escaped" not in hook("gemini", "BeforeAgent", prompt="hello")
    rule = "Run `make test 2>&1 && echo <done>`, and write &lt; in pages."
    note("tests", rule)
    seen = (
        hook("gemini", "BeforeAgent", prompt="hello", session_id="s2")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
    )
    assert "&gt; for the greater-than sign" in seen
    assert rule in html.unescape(seen)
