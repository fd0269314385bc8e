"""An export reaches teammates without kb, once each, and spares what is not its own."""

import os

import pytest
from markdown_it import MarkdownIt

from kb import KbError, KnowledgeBase
from kb.clients.registry import all_clients
from tests.helpers import HARBOR, commit_note, run_git, write

FRIDAYS = "Deploys freeze on Fridays."
NOTE = f"memories/{HARBOR}/freeze.md"
SKILL = f"---\nname: release\ndescription: Cut a release.\nmetadata:\n  scope: {HARBOR}\n---\nRun scripts/cut.sh.\n"


@pytest.fixture
def knowledge(repo, project, monkeypatch):
    monkeypatch.chdir(project)
    with KnowledgeBase(approve=lambda _: True) as opened:
        yield opened


@pytest.fixture
def teammate(tmp_path, project, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("GIT_AUTHOR_DATE", "2020-01-01T00:00:00Z")
        opened = KnowledgeBase.init(tmp_path / "bob", approve=lambda _: True, project=str(project))
    with opened:
        yield opened


def shared(project):
    return (project / "AGENTS.md").read_text()


@pytest.mark.parametrize("claude", ["Be brief.\n", "@AGENTS.md\n", "Run make.\n"])
def test_each_client_loads_a_lesson_once(knowledge, repo, project, claude):
    write(project / "AGENTS.md", "Run make.\n")
    write(project / "CLAUDE.md", claude)
    write(project / ".gemini/settings.json", "{}")
    write(repo / NOTE, FRIDAYS)
    knowledge.export()
    for client in all_clients():
        if client.name in ("claude", "codex", "gemini", "opencode"):
            loaded = "".join(file.text for file in client.instruction_files(project, project))
            assert (loaded.count(FRIDAYS), loaded.count("Run make.")) == (1, 1), client.name
    assert not knowledge.export(check=True).changed


def test_a_note_with_paths_becomes_a_rule_in_the_formats_that_the_project_uses(knowledge, repo, project):
    write(repo / NOTE, f"---\npaths: [web, '*.{{ts,tsx}}']\n---\n{FRIDAYS}")
    knowledge.export()
    assert f"In `web`, `*.{{ts,tsx}}`: {FRIDAYS}" in shared(project)

    for sign in ("CLAUDE.md", ".github/copilot-instructions.md", ".cursor/rules/own.mdc"):
        write(project / sign, "Be brief.\n")
    knowledge.export()
    (claude,), (cursor,) = project.glob(".claude/rules/kb-*"), project.glob(".cursor/rules/kb-*")
    assert '- "**/web/**"' in claude.read_text() and FRIDAYS in claude.read_text()
    assert "globs: **/web,**/web/**,**/*.ts,**/*.tsx\n" in cursor.read_text()
    assert not (project / ".github/instructions").exists(), "Copilot loads Claude's rules too"
    assert FRIDAYS not in shared(project) and claude.name in shared(project)

    (repo / NOTE).unlink()
    knowledge.export()
    assert not claude.exists() and not cursor.exists() and (project / ".cursor/rules/own.mdc").exists()


def test_a_rule_is_not_written_where_git_ignores_it(knowledge, repo, project):
    write(project / "CLAUDE.md", "Be brief.\n")
    write(project / ".gitignore", ".claude/\n")
    write(repo / NOTE, f"---\npaths: [web/**]\n---\n{FRIDAYS}")
    knowledge.export()
    assert FRIDAYS in shared(project) and not (project / ".claude").exists()


def test_a_skill_goes_whole_and_takes_the_place_of_its_link(kb, knowledge, repo, project):
    write(project / "CLAUDE.md", "Be brief.\n")
    write(repo / "skills/release/scripts/cut.sh", "#!/bin/sh\n").chmod(0o755)
    commit_note(repo, "skills/release/scripts/cut.sh", "#!/bin/sh\n")
    commit_note(repo, "skills/release/SKILL.md", SKILL)
    knowledge.status()
    kb("connect", "claude", "--yes")
    assert (project / ".claude/skills/release").is_symlink()
    knowledge.export()
    for folder in (".claude", ".agents"):
        assert os.access(project / folder / "skills/release/scripts/cut.sh", os.X_OK)
        assert f"{folder}/skills/release/SKILL.md" in run_git(project, "status", "--porcelain", "-uall")
    assert not run_git(repo, "status", "--porcelain") and not knowledge.export(check=True).changed

    mine = write(project / ".agents/skills/release/mine.txt", "Added here.")
    knowledge.remove("skills/release/SKILL.md")
    knowledge.export()
    assert not (project / ".claude/skills/release").exists() and list(mine.parent.iterdir()) == [mine]


def test_each_person_changes_only_their_own_lessons(knowledge, repo, teammate, project):
    commit_note(repo, NOTE, FRIDAYS)
    knowledge.export()
    assert not teammate.export().changed
    commit_note(teammate.path, NOTE, "Two people review each migration.")
    commit_note(teammate.path, f"memories/{HARBOR}/same.md", FRIDAYS.lower())
    teammate.export()
    assert shared(project).lower().count("fridays") == 1 and not knowledge.export().changed
    knowledge.remove(NOTE)
    knowledge.export()
    assert "Fridays" not in shared(project) and "Two people" in shared(project)


def test_a_clone_that_is_behind_undoes_nothing(knowledge, repo, other, project):
    commit_note(repo, NOTE, FRIDAYS)
    knowledge.sync()
    other.sync()
    commit_note(repo, NOTE, "Deploys freeze on Mondays.")
    knowledge.export()
    assert NOTE in other.export(project / "AGENTS.md").left_out
    assert "Mondays" in shared(project) and "Fridays" not in shared(project)
    knowledge.sync()
    other.sync()
    other.remove(NOTE)
    other.export(project / "AGENTS.md")
    assert "Mondays" not in shared(project)


def test_a_block_without_marks_keeps_what_others_wrote(knowledge, repo, project):
    commit_note(repo, NOTE, FRIDAYS)
    commit_note(repo, NOTE, "Deploys freeze on Mondays.")
    write(
        project / "AGENTS.md",
        "<!-- kb:begin -->\n<!-- `kb export` rewrites this block. Change the notes in kb, not here. -->\n\n"
        f"## Lessons from earlier work\n\n- {FRIDAYS}\n- Bob's rule.\n\n### Long\n\nOne.\nTwo.\n\n<!-- kb:end -->\n",
    )
    knowledge.export()
    assert "- Bob's rule.\n\n### Long\n\nOne.\nTwo.\n" in shared(project)
    assert "Fridays" not in shared(project) and "Mondays" in shared(project)
    assert not knowledge.export().changed


@pytest.mark.parametrize(
    "body", ["Run:\n```sh\nmake", "Run:\n~~~~\nmake\n~~~", "Mind:\n<!-- open", "See:\n<pre>\nx"]
)
def test_broken_markdown_swallows_nothing(knowledge, repo, project, body):
    write(project / "AGENTS.md", "<!-- kb:begin -->\n<!-- kb:end -->\n\n# After\n")
    write(repo / NOTE, body)
    knowledge.export()
    tokens = MarkdownIt().parse(shared(project))
    assert [token.content.strip() for token in tokens[-4:]] == ["<!-- kb:end -->", "", "After", ""]


def test_importing_and_then_exporting_changes_nothing(knowledge, project):
    write(project / "AGENTS.md", "# Tests\n\nRun pytest.\n\n# Style\n\n- Use tabs.\n- No semicolons.\n")
    write(project / ".cursor/rules/web.mdc", "---\nglobs: web/**\n---\nUse pnpm.\n")
    write(project / ".claude/skills/release/SKILL.md", SKILL)
    assert len(knowledge.import_files(project).added) >= 3
    assert not knowledge.export().changed


def test_it_asks_and_check_and_status_say_when_it_is_stale(kb, knowledge, repo, project):
    write(repo / NOTE, FRIDAYS)
    assert "export" not in kb("status").stdout
    assert f"+- {FRIDAYS}" in kb("export", code=1).stderr
    kb("export", "--check", code=1)
    assert not (project / "AGENTS.md").exists()
    kb("export", "--yes")
    write(repo / NOTE, f"---\nkeywords: [ship]\n---\n{FRIDAYS}")
    kb("export", "--check")
    write(repo / NOTE, "Deploys freeze on Mondays.")
    assert "AGENTS.md" in kb("export", "--check", code=1).stderr
    assert "is stale: kb export" in kb("status").stdout


def test_an_edit_made_while_it_asks_is_not_lost(knowledge, repo, project):
    write(repo / NOTE, FRIDAYS)
    knowledge.approve = lambda _: bool(write(project / "AGENTS.md", "Typed meanwhile."))
    with pytest.raises(KbError, match="changed meanwhile"):
        knowledge.export()
    assert shared(project) == "Typed meanwhile."
