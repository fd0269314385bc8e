import json
import subprocess
import sys

import pytest

from tests.helpers import HARBOR, all_local_state, commit_note, make_project, run_git, write


def found(kb, *arguments):
    return [note["path"] for note in json.loads(kb("search", *arguments, "--json").stdout)]


@pytest.mark.parametrize(
    ("body", "query"),
    [
        ("数据库迁移很慢", "迁移"),
        ("We don't rebase.", "don't"),
        ("The core is C++.", "C++"),
        ("Set foo.bar first.", "foo.bar"),
        ("Call parseTideTable.", "tide"),
        ("El café abre.", "cafe"),
        ("Run migrations.", 'migration" OR (x NEAR'),
    ],
)
def test_any_text_is_a_query(kb, repo, body, query):
    write(repo / "memories/a.md", body)
    assert found(kb, query) == ["memories/a.md"]


def test_a_file_saved_in_an_editor_is_seen_at_once(kb, repo):
    note = write(repo / "memories/a.md", "Tides rise.")
    assert found(kb, "tides") == ["memories/a.md"]
    note.write_text("Winds rise.")
    assert (found(kb, "tides"), found(kb, "winds")) == ([], ["memories/a.md"])
    note.unlink()
    assert found(kb) == []


@pytest.mark.parametrize("words", [["tides"], ["winds", "and", "waves"], []])
@pytest.mark.parametrize("marker", ["format = 1", "format = 2"])
def test_the_program_searches_as_the_command_does(kb, repo, words, marker):
    write(repo / "memories/a.md", "Tides \x1b[2J rise.")
    write(repo / "kb.toml", marker)
    full = kb("search", *words, code=None)
    quick = subprocess.run(["kb", "search", *words], capture_output=True, text=True)
    assert (quick.returncode, quick.stdout, quick.stderr) == (full.exit_code, full.stdout, full.stderr)


def test_a_plain_search_loads_nothing_slow(kb, repo):
    write(repo / "memories/a.md", "Tides rise.")
    kb("search")
    command = [sys.executable, "-X", "importtime", "-m", "kb", "search", "tides"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "memories/a.md" in done.stdout
    assert loaded & {"sqlite3", "yaml", "dulwich", "subprocess", "hashlib"} == {"sqlite3"}


@pytest.mark.parametrize(
    "text", ["Use the HAUPTSTRASSE.", "Use the Hauptstraße.", "---\nkeywords: [Hauptstraße]\n---\nUse it."]
)
def test_a_part_of_a_word_is_found_in_any_case_and_spelling(kb, repo, text):
    write(repo / "memories/a.md", text)
    write(repo / "memories/b.md", "Use the other road.")
    found = kb("search", "trasse").stdout
    assert ("memories/a.md" in found, "memories/b.md" in found) == (True, False)


def test_the_end_of_a_known_projects_name_is_enough(kb, repo, tmp_path):
    write(repo / f"memories/{HARBOR}/ours.md", "Deploy at noon.")
    kb("search", "deploy", "--project", make_project(tmp_path / "clone"))
    for short in ("Harbor", "acme/harbor", "clone"):
        assert found(kb, "deploy", "--project", short) == [f"memories/{HARBOR}/ours.md"]
    kb("config", "ignore_projects", "harbor")
    assert HARBOR in kb("config", "ignore_projects").stdout

    kb("search", "deploy", "--project", make_project(tmp_path / "fork", "https://github.com/crew/harbor"))
    refused = kb("search", "deploy", "--project", "harbor", code=1)
    assert "could be acme/harbor or crew/harbor" in refused.stderr


def test_notes_apply_by_project(kb, repo, tmp_path, monkeypatch):
    write(repo / f"memories/{HARBOR}/deep/ours.md", "Deploy at noon.")
    write(repo / f"memories/{HARBOR}-two/theirs.md", "Deploy at night.")
    write(repo / "memories/ops/all.md", "Deploy with care.")
    monkeypatch.chdir(make_project(tmp_path / "harbor"))
    assert sorted(found(kb, "deploy")) == [f"memories/{HARBOR}/deep/ours.md", "memories/ops/all.md"]
    assert "night" not in kb("recall").stdout
    assert "night" in kb("recall", "--project", f"{HARBOR}-two").stdout
    assert len(found(kb)) == 3


def test_adding_or_renaming_a_remote_orphans_no_note(kb, repo, tmp_path, monkeypatch):
    project = make_project(tmp_path / "app", remote=None)
    monkeypatch.chdir(project)
    kb("learn", "Deploys freeze on Fridays.", "--yes")
    run_git(project, "remote", "add", "origin", "https://user:pw@github.com/acme/app.git")
    kb("learn", "Invoices are sent in euros.", "--yes")
    run_git(project, "remote", "set-url", "origin", "git@github.com:acme/renamed.git")
    assert all(word in kb("recall").stdout for word in ("Fridays", "euros"))
    monkeypatch.chdir(make_project(tmp_path / "elsewhere/app", remote=None))
    assert kb("recall").stdout == ""


def test_worktrees_clones_and_subfolders_are_one_project(kb, repo, tmp_path, monkeypatch):
    project = make_project(tmp_path / "app", files={"src/a.txt": ""})
    monkeypatch.chdir(project / "src")
    kb("learn", "Deploys freeze on Fridays.", "--yes")
    run_git(project, "worktree", "add", "-q", tmp_path / "tree")
    run_git(project, "clone", "-q", project, tmp_path / "clone")
    for folder in ("tree", "clone"):
        monkeypatch.chdir(tmp_path / folder)
        assert "Fridays" in kb("recall").stdout


def test_a_bad_file_is_withheld_and_reported_and_the_others_work(kb, repo, home):
    token = "ghp_" + "a1B2c3" * 6
    write(repo / "memories/good.md", "Deploy at noon.")
    write(repo / "memories/key.md", f"Deploy with\n{token}")
    write(repo / "memories/bad.md", "---\nscope: [\n---\nDeploy.")
    (repo / "memories/link.md").symlink_to(write(home / "private.md", "Deploy privately."))
    assert found(kb, "deploy") == ["memories/good.md"]
    reported = kb("check", code=1).stdout
    assert [line.split(": ")[0] for line in reported.splitlines()] == [
        "memories/bad.md:2",
        "memories/key.md:2",
        "memories/link.md:1",
    ]
    assert token not in reported + kb("status").stdout + kb("show", "key").output
    assert token.encode() not in all_local_state(repo)


def test_on_another_branch_only_notes_that_match_main_are_given(kb, git, repo):
    commit_note(repo, "memories/same.md", "Deploy at noon.")
    commit_note(repo, "memories/differs.md", "Deploy with care.")
    git("switch", "-qc", "side")
    commit_note(repo, "memories/differs.md", "Deploy recklessly.")
    write(repo / "memories/new.md", "Deploy again.")
    assert found(kb, "deploy") == ["memories/same.md"]
    git("switch", "-q", "main")
    assert len(found(kb, "deploy")) == 3


def test_a_corrupt_index_is_rebuilt(kb, repo):
    write(repo / "memories/a.md", "Tides rise.")
    found(kb, "tides")
    write(repo / ".git/kb/index.sqlite", "not a database" * 500)
    assert found(kb, "tides") == ["memories/a.md"]


def test_a_note_cannot_drive_the_terminal(kb, repo):
    write(repo / "memories/a.md", "Tides \x1b]0;title\x07 rise \u202e.")
    shown = "".join(kb(*command).output for command in (["search"], ["show", "a"], ["recall"]))
    assert "Tides" in shown
    assert not set(shown) & {"\x1b", "\x07", "\u202e"}
