"""Nothing private reaches a remote or a project's file."""

import shutil

import pytest

from kb import KbError, KnowledgeBase
from tests.helpers import HARBOR, commit_note, make_project, proposed, run_git, write

TOKEN = "ghp_" + "A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8"
PRIVATE, PATH = "Customer Voss has an unpaid invoice.\n", "memories/invoice.md"


@pytest.fixture
def forge(tmp_path, kb, git):
    run_git(tmp_path, "init", "-q", "--bare", "forge.git")
    git("remote", "add", "origin", tmp_path / "forge.git")
    kb("sync")
    return tmp_path / "forge.git"


def published(forge):
    return run_git(forge, "log", "--all", "-p", "-m")


@pytest.mark.parametrize("place", ["file", "utf-16", "utf-16-le", "binary", "message", "merge"])
def test_a_secret_anywhere_stops_the_push(kb, git, repo, forge, place):
    before = published(forge)
    if place == "merge":
        git("switch", "-c", "side")
        commit_note(repo, "side.txt", "side\n")
        git("switch", "main")
        git("merge", "--no-ff", "--no-commit", "side")
    content = "plain\n" if place == "message" else f"GITHUB_TOKEN={TOKEN}\n"
    if place == "binary":
        content = f"\0\x01é{content}\0"
    write(repo / ".env", content.encode(place if place.startswith("utf") else "utf-8"))
    git("add", ".env")
    git("commit", "--no-verify", "-m", f"Use {TOKEN}" if place == "message" else "Settings")
    said = kb("sync", code=1).stderr
    assert "looks like a secret" in said and TOKEN not in said
    assert published(forge) == before


def test_a_skill_with_a_secret_in_a_binary_file_is_not_imported(kb, knowledge, home):
    write(home / "tides/SKILL.md", "---\nname: tides\ndescription: Tides\n---\nRead the cache.\n")
    write(home / "tides/cache.db", b"\0\xff" + TOKEN.encode() + b"\0")
    assert "looks like a secret" in kb("import", home / "tides", "--yes", code=1).stderr
    assert knowledge.search() == []


def test_a_sensitive_note_is_not_pushed_from_history_under_any_name(kb, git, repo, forge):
    commit_note(repo, "memories/first-name.md", PRIVATE)
    git("mv", "memories/first-name.md", PATH)
    git("commit", "-m", "Rename")
    commit_note(repo, PATH, "Somebody owes us money.\n")
    kb("rm", PATH, "--sensitive", "--yes")
    assert git("rev-parse", "--short=7", "HEAD~3") in kb("sync", code=1).stderr
    assert "Voss" not in published(forge)
    git("reset", "--hard", "origin/main")
    commit_note(repo, "memories/tags.md", "Tags start with v.\n")
    assert "pushed 1" in kb("sync").stdout


def test_a_lesson_that_was_reverted_and_then_purged_is_not_pushed(kb, knowledge, forge):
    lesson = knowledge.learn(PRIVATE)
    kb("revert", lesson.id, "--yes")
    kb("reject", lesson.id, "--reason", "sensitive", code=1)
    assert "unpushed history" in kb("sync", code=1).stderr
    assert "Voss" not in published(forge)


def test_the_removal_of_a_published_note_is_pushed_and_a_rewrite_is_not_undone(kb, git, repo, forge):
    commit_note(repo, PATH, PRIVATE)
    kb("sync")
    assert "the remote origin" in kb("rm", PATH, "--sensitive", "--yes").stderr
    assert "pushed 1" in kb("sync").stdout
    git("reset", "--hard", "HEAD~2")
    assert "--force-with-lease" in kb("sync", code=1).stderr
    assert "Voss" not in git("log", "-p", "main")


@pytest.mark.parametrize("fetched_by_hand", [False, True])
def test_another_clone_does_not_push_back_what_the_remote_dropped(
    kb, git, repo, forge, tmp_path, fetched_by_hand
):
    commit_note(repo, PATH, PRIVATE)
    kb("sync")
    with KnowledgeBase.init(tmp_path / "other", source=str(forge)) as other:
        commit_note(other.path, "memories/tags.md", "Tags start with v.\n")
        git("push", "--force", "origin", "main~:main")
        if fetched_by_hand:
            run_git(other.path, "fetch")
        problems = [other.sync()[0].problem for _ in range(2)]
        assert all("was rewritten" in problem for problem in problems)
        run_git(other.path, *problems[0].split("`")[1].split()[1:])
        assert other.sync()[0].pushed == 1
    assert "Voss" not in published(forge) and "Tags start" in published(forge)


def test_an_emptied_remote_is_not_filled_again_but_a_new_one_is(kb, git, forge, tmp_path):
    shutil.rmtree(forge)
    for name in (forge, tmp_path / "new.git"):
        run_git(tmp_path, "init", "-q", "--bare", name)
    assert "was rewritten" in kb("sync", code=1).stderr
    git("remote", "set-url", "origin", tmp_path / "new.git")
    assert "pushed 1" in kb("sync").stdout


def test_the_guard_on_candidates_moves_with_the_repository(home, tmp_path):
    write(home / "hooks/pre-commit", "#!/bin/sh\nexit 1\n").chmod(0o755)
    run_git(home, "config", "--global", "core.hooksPath", home / "hooks")
    with KnowledgeBase.init() as knowledge:
        proposed(knowledge, "Run the linter first.")
    moved = (home / "kb").rename(home / "moved")
    run_git(tmp_path, "init", "-q", "--bare", "forge.git")
    run_git(moved / "memories", "push", "--all", tmp_path / "forge.git", check=False)
    assert run_git(tmp_path / "forge.git", "for-each-ref") == ""
    run_git(moved, "commit", "--allow-empty", "-m", "Refused", check=False)
    assert "Refused" not in run_git(moved, "log")


def test_a_guard_from_before_possible_lessons_is_renewed(kb, git, repo, forge, knowledge):
    guard = repo / ".git/hooks/pre-push"
    guard.write_text(guard.read_text().replace('"possible/$kb_id.md" ', ""))
    knowledge.repository.state.put("own_hooks", None)
    kb("candidates")
    git("switch", "-c", "copy")
    commit_note(repo, "possible/0123abcd.md", "A quote.\n")
    git("push", "origin", "copy", check=False)
    assert "A quote" not in published(forge)


def test_a_clone_that_cannot_be_used_leaves_nothing(tmp_path):
    run_git(tmp_path, "init", "-q", "--object-format=sha256", "source")
    commit_note(tmp_path / "source", "README.md", "Notes\n")
    for source in ("source", "missing"):
        with pytest.raises(KbError):
            KnowledgeBase.init(tmp_path / "new/kb", source=str(tmp_path / source))
        assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("file", "marked"), [("CLAUDE.local.md", True), ("CLAUDE.local.md", False), ("mine.md", True)]
)
def test_notes_from_a_private_file_are_not_exported(kb, repo, tmp_path, monkeypatch, file, marked):
    project = make_project(
        tmp_path / "harbor", files={".gitignore": "mine.md\n", "CLAUDE.md": "Run pytest.\n"}
    )
    monkeypatch.chdir(project)
    write(project / file, "# Mine\n\nI am interviewing at Globex.\n")
    kb("import", "CLAUDE.md", file, "--yes")
    note = repo / f"memories/{HARBOR}/mine.md"
    lines = [line for line in note.read_text().split("\n") if not line.startswith("private:")]
    if not marked:
        note.write_text("\n".join(lines))
    kb("learn", "Tag each release.", "--yes")
    assert "mine.md" in kb("export", "--yes").stderr
    exported = (project / "AGENTS.md").read_text()
    assert "release" in exported and "Globex" not in exported
    note.write_text("\n".join([lines[0], "private: false", *lines[1:]]))
    kb("export", "--yes")
    assert "Globex" in (project / "AGENTS.md").read_text()


def test_a_failure_of_gh_is_reported_on_any_host(kb, forge, propose, tmp_path, monkeypatch):
    write(
        tmp_path / "bin/gh",
        "#!/bin/sh\ngit config remote.origin.gh-resolved >&2\necho 'HTTP 401' >&2\nexit 1\n",
    ).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    assert "base. HTTP 401" in kb("submit", propose("Tags start with v.").id, "--yes").stderr
