"""Importing again makes the notes follow their sources, and loses no edit."""

import json
import re

import pytest

from tests.helpers import HARBOR, commit_note, make_project, run_git, write

FOLDER = f"memories/{HARBOR}"
DEPLOY = "## Deploy\n\nDeploy on Fridays.\n\nTag the release.\n\nTell the harbour master.\n"
TESTS = "## Tests\n\nRun pytest.\n"
SKILL = "---\nname: tides\ndescription: Fetch tides\n---\nRun fetch.sh.\n"


@pytest.fixture
def project(repo, tmp_path, monkeypatch):
    monkeypatch.chdir(make_project(tmp_path / "harbor"))
    return tmp_path / "harbor"


@pytest.fixture
def imports(kb, project):
    """Saves the text as CLAUDE.md, if one is given, and imports."""

    def run(text=None, *paths, code=0):
        if text is not None:
            write(project / "CLAUDE.md", text)
        return json.loads(kb("import", *(paths or ["CLAUDE.md"]), "--yes", "--json", code=code).stdout)

    return run


@pytest.fixture
def edit(repo):
    return lambda path, old, new: commit_note(repo, path, (repo / path).read_text().replace(old, new))


def bodies(knowledge):
    return sorted(note.body for note in knowledge.search())


def test_a_changed_section_is_updated_and_a_deleted_one_removed(kb, knowledge, imports, project):
    imports(DEPLOY + TESTS)
    write(project / "CLAUDE.md", "## Deploy\n\nUse make ship.\n")
    shown = kb("import", "CLAUDE.md", code=1).stderr
    assert "-Deploy on Fridays." in shown and "-Run pytest." in shown
    done = imports()
    assert (list(done["updated"]), done["removed"]) == ([f"{FOLDER}/deploy.md"], [f"{FOLDER}/tests.md"])
    assert bodies(knowledge) == ["## Deploy\n\nUse make ship."]
    assert "Imported from CLAUDE.md, under Deploy" in kb("why", "deploy").stdout


def test_a_renamed_heading_and_a_moved_section_keep_their_notes(knowledge, imports, project):
    imports(DEPLOY + TESTS)
    write(project / "AGENTS.md", TESTS)
    done = imports(DEPLOY.replace("## Deploy", "## Shipping"), ".")
    assert not done["added"] and not done["removed"]
    assert [knowledge.note(name).source for name in ("deploy", "tests")] == [
        "CLAUDE.md#Shipping",
        "AGENTS.md#Tests",
    ]


def test_an_edit_is_merged_into_each_later_version(knowledge, imports, edit):
    imports(DEPLOY)
    edit(f"{FOLDER}/deploy.md", "harbour master", "pilot")
    edit(f"{FOLDER}/deploy.md", "origin:", "pinned: true\norigin:")
    for day in ("Mondays", "Tuesdays", "Fridays"):
        assert not imports(DEPLOY.replace("Fridays", day))["kept"]
        assert bodies(knowledge) == [
            DEPLOY.replace("Fridays", day).replace("harbour master", "pilot").strip()
        ]
    assert knowledge.note("deploy").pinned
    assert imports()["unchanged"] == 1


@pytest.mark.parametrize("source", [DEPLOY.replace("Fridays", "Mondays"), ""])
@pytest.mark.parametrize("committed", [True, False])
def test_an_edit_that_cannot_be_merged_is_kept_and_named(knowledge, repo, imports, edit, source, committed):
    imports(DEPLOY)
    edit(f"{FOLDER}/deploy.md", "Fridays", "Sundays")
    if not committed:
        run_git(repo, "reset", "-q", "HEAD~")
    done = imports(source + TESTS)
    assert [line.partition(":")[0] for line in done["kept"]] == [f"{FOLDER}/deploy.md"]
    assert bodies(knowledge) == [DEPLOY.replace("Fridays", "Sundays").strip(), TESTS.strip()]


def test_a_source_that_cannot_be_read_takes_no_note_away(knowledge, imports):
    imports(DEPLOY)
    imports(b"caf\xe9", code=1)
    imports("## Deploy\n\nUse ghp_" + "a1B2c3" * 6, code=1)
    assert bodies(knowledge) == [DEPLOY.strip()]


def test_a_namesake_in_another_project_is_another_source(knowledge, imports, edit, tmp_path):
    imports(DEPLOY + TESTS)
    edit(f"{FOLDER}/tests.md", HARBOR, "global")
    other = make_project(
        tmp_path / "shop", "https://github.com/acme/shop.git", {"CLAUDE.md": "## Deploy\n\nNo.\n"}
    )
    done = imports(None, other)
    assert len(done["added"]) == 1 and not (done["updated"] or done["removed"] or done["kept"])
    assert not imports(DEPLOY + TESTS.replace("pytest", "tox"))["added"]
    assert (knowledge.note("tests").scope, "tox" in knowledge.note("tests").body) == ("global", True)


def test_a_file_that_was_imported_for_everywhere_is_still_known(knowledge, imports):
    imports(DEPLOY, "CLAUDE.md", "--project", "global")
    imports(DEPLOY.replace("Fridays", "Mondays"))
    assert [(note.scope, "Mondays" in note.body) for note in knowledge.search()] == [("global", True)]
    assert imports()["unchanged"] == 1


def test_a_deleted_rule_is_removed_with_its_folder_and_a_deleted_skill_stays(knowledge, imports, project):
    rule = write(project / ".claude/rules/api.md", "Return JSON.\n")
    skill = write(project / ".claude/skills/tides/SKILL.md", SKILL)
    imports(DEPLOY, ".")
    rule.unlink()
    skill.unlink()
    assert not imports()["removed"]
    assert imports(None, ".claude")["removed"] == [f"{FOLDER}/api.md"]
    assert len(bodies(knowledge)) == 2


def test_a_skill_follows_its_folder_and_keeps_what_the_person_added(repo, imports, home):
    folder = write(home / ".claude/skills/tides/SKILL.md", SKILL).parent
    write(folder / "fetch.sh", "one\n")
    write(folder / "old.txt", "old\n")
    imports(None, folder)
    commit_note(repo, "skills/tides/mine.txt", "mine\n")
    write(folder / "fetch.sh", "two\n")
    (folder / "old.txt").unlink()
    assert list(imports(None, folder)["updated"]) == ["skills/tides/SKILL.md"]
    assert sorted(file.name for file in repo.glob("skills/*/*")) == ["SKILL.md", "fetch.sh", "mine.txt"]
    assert (repo / "skills/tides/fetch.sh").read_text() == "two\n"


def test_a_changed_limit_follows(knowledge, imports, project):
    for header, paths in [
        ("globs: web/**", ("web/**",)),
        ("globs: api/**", ("api/**",)),
        ("alwaysApply: true", ()),
    ]:
        imports(None, write(project / ".cursor/rules/json.mdc", f"---\n{header}\n---\nReturn JSON.\n"))
        assert [note.paths for note in knowledge.search()] == [paths]


@pytest.mark.parametrize("in_git", [True, False])
def test_notes_that_record_no_source_are_recognised(knowledge, repo, imports, project, in_git):
    write(project / "AGENTS.md", "## Tests\n\nRun vitest.\n")
    write(project / "web/AGENTS.md", "## Tools\n\nUse pnpm.\n")
    imports(DEPLOY + TESTS, ".")
    for file in (repo / FOLDER).iterdir():
        file.write_text(re.sub(r"(?m)^(source|paths):.*\n( *- .*\n)*", "", file.read_text()))
    run_git(repo, "commit", "-qa", "--amend", "--no-edit")
    if in_git:
        run_git(project, "add", ".")
        run_git(project, "commit", "-qm", "Add rules")
    done = imports("## Tests\n\nRun tox.\n", "CLAUDE.md", "web")
    assert not done["added"]
    assert done["removed"] == ([f"{FOLDER}/deploy.md"] if in_git else [])
    assert "vitest" in knowledge.note("tests").body and "tox" in knowledge.note("tests-2").body
    assert knowledge.note("tools").paths == ("web/**",)


def test_a_projects_memory_that_was_once_made_global_goes_to_its_project(
    knowledge, repo, imports, project, home
):
    spelled = re.sub("[^A-Za-z0-9]", "-", str(project))
    memory = write(home / f".claude/projects/{spelled}/memory/deploy.md", DEPLOY).parent
    imports(None, memory, "--project", "global")
    note = repo / "memories/deploy.md"
    note.write_text(re.sub(r"(?m)^source:.*\n", "", note.read_text()))
    run_git(repo, "commit", "-qa", "--amend", "--no-edit")
    imports(None, memory)
    assert [(note.scope, note.private) for note in knowledge.search()] == [(HARBOR, True)]
