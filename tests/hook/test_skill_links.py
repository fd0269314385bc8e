from contextlib import closing
from urllib.request import Request, urlopen

import pytest

from kb.hook.skills import relink
from tests.cli.terminal import Terminal
from tests.helpers import HARBOR, make_project, run_git, write
from tests.hook.client import settle, start
from tests.web.processes import kb_web

pytestmark = pytest.mark.usefixtures("only_system_tools")


def skill(repo, name, scope="global", body="Tag, then publish."):
    front = f"---\nname: {name}\ndescription: How to {name}\nmetadata:\n  scope: {scope}\n---\n"
    return write(repo / f"skills/{name}/SKILL.md", front + body + "\n")


def links_in(folder):
    """Without Claude Code's /kb command, which is no link."""
    return sorted(
        link.relative_to(folder).as_posix() for link in folder.glob(".*/skills/*") if link.name != "kb"
    )


@pytest.fixture
def connect(kb, repo):
    return lambda *names: kb("connect", *(names or ("claude", "codex")), "--yes")


def test_a_skill_reaches_each_clients_folder_and_an_edit_is_live(connect, repo, home):
    skill(repo, "release")
    connect()
    skill(repo, "release", body="Publish, then tag.")
    assert links_in(home) == [".agents/skills/release", ".claude/skills/release"]
    assert "Publish, then tag." in (home / ".claude/skills/release/SKILL.md").read_text()


def test_a_project_skill_reaches_only_its_checkouts_and_git_sees_nothing(connect, repo, home, project):
    skill(repo, "berth [new]", HARBOR)
    other = make_project(home / "other", "https://github.com/acme/other.git")
    run_git(project, "worktree", "add", "-q", home / "second")
    (project / "web").mkdir()
    connect()
    for folder in (project / "web", home / "second", other):
        start(folder)
        settle(repo)
    for folder in (project, home / "second"):
        assert links_in(folder) == [".agents/skills/berth [new]", ".claude/skills/berth [new]"]
        assert run_git(folder, "status", "--porcelain") == ""
    assert links_in(home) == links_in(other) == []


def test_disconnecting_leaves_the_project_as_it_was(kb, connect, knowledge, repo, home, project):
    excludes = write(project / ".git/info/exclude", "*.log")
    skill(repo, "berth", HARBOR)
    skill(repo, "release")
    knowledge.repository.projects.at(project)
    connect("claude", "codex", "gemini")
    kb("disconnect", "claude", "codex", "--yes")
    assert links_in(project) + links_in(home) == [".agents/skills/berth", ".agents/skills/release"]
    kb("disconnect", "--yes")
    assert sorted(path.name for path in project.iterdir()) == [".git", "README.md"]
    assert (excludes.read_text(), (home / ".agents").exists()) == ("*.log", False)


def test_a_folder_or_link_that_kb_did_not_make_is_never_touched(kb, connect, repo, home):
    skill(repo, "release")
    mine = write(home / ".claude/skills/release/SKILL.md", "Mine.")
    (home / ".agents/skills").mkdir(parents=True)
    (home / ".agents/skills/release").symlink_to(repo / "skills/release")
    assert connect().stderr.count("is not kb's") == 1
    kb("disconnect", "--yes")
    assert (mine.read_text(), (home / ".agents/skills/release").is_symlink()) == ("Mine.", True)


@pytest.mark.parametrize("change", ["removed", "withheld", "narrowed"])
def test_a_skill_that_no_longer_applies_is_unlinked_at_the_next_start(connect, repo, home, change):
    file = skill(repo, "release")
    connect()
    if change == "removed":
        file.unlink()
    elif change == "withheld":
        write(file.with_name("env.sh"), "GITHUB_TOKEN=" + "ghp_" + "a1B2c3D4e" * 4)
    else:
        skill(repo, "release", HARBOR)
    start(home / "work")
    assert links_in(home) == []


def test_links_follow_plain_git(connect, repo, home, git):
    connect("claude")
    skill(repo, "release")
    git("add", ".")
    git("commit", "-m", "Add a skill")
    settle(repo)
    assert links_in(home) == [".claude/skills/release"]
    git("worktree", "add", "--detach", home / "old", "HEAD~")
    settle(repo)
    assert links_in(home) == [".claude/skills/release"]
    git("revert", "--no-edit", "HEAD")
    settle(repo)
    assert links_in(home) == []


def test_a_project_whose_gitignore_would_track_the_link_gets_none(connect, knowledge, repo, home):
    project = make_project(home / "harbor", files={".gitignore": "!.claude/skills/*\n"})
    knowledge.repository.projects.at(project)
    skill(repo, "berth", HARBOR)
    assert ".gitignore" in connect().stderr
    assert (links_in(project), run_git(project, "status", "--porcelain")) == ([".agents/skills/berth"], "")


def test_a_projects_folder_that_leads_elsewhere_gets_no_link(connect, knowledge, repo, home, project):
    (home / ".claude/skills").mkdir(parents=True)
    (project / ".claude").symlink_to(home / ".claude")
    knowledge.repository.projects.at(project)
    skill(repo, "berth", HARBOR)
    skill(repo, "release")
    connect("claude")
    assert links_in(home) == [".claude/skills/release"]


def test_one_folder_that_is_a_link_to_the_other_works(connect, knowledge, repo, home):
    (home / ".agents/skills").mkdir(parents=True)
    (home / ".claude").mkdir()
    (home / ".claude/skills").symlink_to("../.agents/skills")
    skill(repo, "release")
    connect()
    assert (relink(knowledge.repository.home), links_in(home)) == (
        [],
        [".agents/skills/release", ".claude/skills/release"],
    )


def test_links_follow_a_repository_that_moved_once_it_is_connected_again(kb, connect, repo, home):
    skill(repo, "release")
    connect("claude")
    moved = repo.rename(home / "moved")
    kb("-C", moved, "connect", "claude", "--yes")
    assert (home / ".claude/skills/release").resolve() == moved / "skills/release"


def test_nothing_is_linked_before_connecting(knowledge, repo, home):
    skill(repo, "release")
    assert (relink(knowledge.repository.home), links_in(home)) == ([], [])


def test_links_follow_accept_rm_and_revert_with_no_other_command(kb, connect, propose, home, git):
    connect("claude")
    text = "Tag the commit, then publish the wheel."
    candidate = propose(text, kind="skill", name="release", everywhere=True)
    assert links_in(home) == []
    for command, linked in ((["accept", candidate.id], 1), (["revert", candidate.id], 0)):
        kb(*command, "--yes")
        assert len(links_in(home)) == linked
    git("revert", "--no-edit", "HEAD")
    assert len(links_in(home)) == 1
    kb("rm", candidate.path, "--yes")
    assert links_in(home) == []


@pytest.fixture
def waiting_skill(connect, propose):
    connect("claude")
    candidate = propose(
        "Tag the commit, then publish.", kind="skill", name="release", everywhere=True, score=1
    )
    propose("Deploys freeze on Fridays.", score=0.1)
    return candidate


def test_a_skill_is_live_while_the_inbox_is_still_open(waiting_skill, home):
    with closing(Terminal("inbox")) as terminal:
        terminal.shows("q quit")
        terminal.send("a")
        terminal.shows("2 of 2")
        assert links_in(home) == [".claude/skills/release"]


def test_a_skill_is_live_while_the_page_is_still_served(waiting_skill, home):
    with kb_web() as page:
        origin, _, token = page.address.partition("/?")
        form = f"version={waiting_skill.version}".encode()
        urlopen(
            Request(f"{origin}/candidates/{waiting_skill.id}/accept?{token}", form, {"Origin": origin})
        ).close()
        assert links_in(home) == [".claude/skills/release"]


def test_a_teams_skills_come_with_attaching_and_go_with_detaching(kb, connect, home, project):
    kb("-C", home / "team", "init")
    skill(home / "team", "berth", HARBOR)
    connect("claude")
    kb("team", "attach", home / "team", "--project", project)
    assert links_in(project) == [".claude/skills/berth"]
    kb("team", "detach", "--project", project)
    assert links_in(project) == []


def test_a_skill_is_linked_as_soon_as_the_api_commits_it(connect, knowledge, home):
    connect("claude")
    lesson = knowledge.learn("To release, tag and then publish.", kind="skill", everywhere=True)
    assert links_in(home) == [f".claude/{lesson.path.removesuffix('/SKILL.md')}"]
    knowledge.remove(lesson.path)
    assert links_in(home) == []
