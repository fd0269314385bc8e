"""One repository is one project, on every machine, and notes flow only from the old name to the new."""

import shutil

import pytest

from kb import KbError, KnowledgeBase
from tests.helpers import HARBOR, commit_note, make_project, run_git, write, write_runs

STARTER = "https://github.com/acme/starter"


@pytest.fixture
def teach(kb, repo):
    return lambda folder, word: kb("learn", f"Staging is the {word} cluster.", "--yes", "--project", folder)


@pytest.fixture
def given(kb):
    return lambda folder, *options: kb(*options, "recall", "--project", folder).stdout


def cloned(source, folder, remote):
    run_git(source, "clone", "-q", source, folder)
    run_git(folder, *(("remote", "set-url", "origin", remote) if remote else ("remote", "remove", "origin")))
    return folder


def project_at(folder):
    with KnowledgeBase(project=str(folder)) as knowledge:
        return knowledge.place.project


AZURE = "dev.azure.com/acme/shop/_git/api"


@pytest.mark.parametrize(
    ("remote", "released_name", "name"),
    [
        ("git@ssh.dev.azure.com:v3/acme/shop/api", "ssh.dev.azure.com/v3/acme/shop/api", AZURE),
        ("https://acme@dev.azure.com/acme/shop/_git/api", AZURE, AZURE),
        ("https://acme.visualstudio.com/shop/_git/api", "acme.visualstudio.com/shop/_git/api", AZURE),
        ("https://bb.example/scm/shop/api.git", "bb.example/scm/shop/api", "bb.example/shop/api"),
        ("ssh://git@bb.example:7999/shop/api.git", "bb.example/shop/api", "bb.example/shop/api"),
        ("ssh://git@ssh.github.com:443/acme/harbor", "ssh.github.com/acme/harbor", HARBOR),
        ("git@work:acme/harbor.git", "work/acme/harbor", HARBOR),
        ("git@github.com-me:acme/harbor.git", "github.com-me/acme/harbor", HARBOR),
        ("gh:acme/harbor", "gh/acme/harbor", HARBOR),
        ("https://github.com/acme/harbor", HARBOR, HARBOR),
        ("git@git.example.com:acme/app", "git.example.com/acme/app", "git.example.com/acme/app"),
        ("https://gitlab.com/scm/shop/api", "gitlab.com/scm/shop/api", "gitlab.com/scm/shop/api"),
    ],
)
def test_every_spelling_has_one_name_and_keeps_its_old_notes(home, repo, given, remote, released_name, name):
    write(home / ".ssh/config", "Include more/*\nHost git.example.com\n  HostName 10.0.0.5\n")
    write(home / ".ssh/more/work", '\ufeffHost other work # mine\r\n\thostname = "github.com"\r\n')
    run_git(home, "config", "--global", "url.git@work:.insteadOf", "gh:")
    run_git(home, "config", "--global", "url.https://mirror.example/.insteadOf", "https://github.com/")
    commit_note(repo, "memories/old.md", f"---\nscope: {released_name}\n---\nStaging is heron.\n")
    folder = make_project(home / "app", remote)
    assert project_at(folder) == name
    assert "heron" in given(folder)


def test_a_fork_gets_its_upstreams_notes_and_gives_none_back(home, teach, given):
    upstream = make_project(home / "harbor")
    fork = cloned(upstream, home / "fork", "git@github.com:bob/harbor.git")
    run_git(fork, "remote", "add", "upstream", f"https://{HARBOR}")
    teach(upstream, "heron"), teach(fork, "otter")
    assert "heron" in given(fork) and "otter" not in given(upstream)
    run_git(fork, "remote", "remove", "upstream")
    assert "heron" not in given(fork)


def test_a_forks_lessons_do_not_go_to_its_upstreams_team(home, kb, teach):
    upstream = make_project(home / "harbor")
    KnowledgeBase.init(home / "team").close()
    kb("team", "attach", home / "team", "--project", upstream)
    fork = cloned(upstream, home / "fork", "git@github.com:bob/harbor.git")
    run_git(fork, "remote", "add", "upstream", f"https://{HARBOR}")
    teach(fork, "otter")
    assert not run_git(home / "team", "grep", "otter", check=False)


@pytest.mark.parametrize("first", ["https://github.com/acme/one", None])
@pytest.mark.parametrize("second", ["https://github.com/acme/two", None])
def test_two_projects_begun_from_one_starter_stay_two(home, teach, given, first, second):
    starter = make_project(home / "starter", STARTER)
    one, two = cloned(starter, home / "one", first), cloned(starter, home / "two", second)
    teach(one, "heron"), teach(two, "otter")
    assert "otter" not in given(one) and "heron" not in given(two)
    run_git(one, "config", "remote.origin.url", "https://github.com/acme/renamed")
    assert "heron" in given(one) and "heron" not in given(two) + given(starter)


def test_pointing_a_checkout_back_at_the_starter_gives_the_starter_nothing(home, teach, given):
    starter = make_project(home / "starter", STARTER)
    one = cloned(starter, home / "one", STARTER)
    teach(starter, "lynx"), given(one)
    run_git(one, "remote", "set-url", "origin", "https://github.com/acme/one")
    teach(one, "heron")
    run_git(one, "remote", "set-url", "origin", STARTER)
    assert "heron" not in given(one) + given(starter)


def test_a_project_with_no_remote_keeps_its_notes_in_clones_and_after_a_move(home, teach, given):
    app = make_project(home / "app", None)
    teach(app, "heron")
    run_git(home, "clone", "-q", app, "clone")
    assert "heron" in given(home / "clone")
    assert "heron" in given(app.rename(home / "moved"))


def test_a_run_in_a_deleted_worktree_belongs_to_its_project(home, kb, repo):
    harbor = make_project(home / "harbor")
    project_at(harbor)
    for name in ("deleted", "removed"):
        run_git(harbor, "worktree", "add", "-q", home / name)
        project_at(harbor)
    shutil.rmtree(home / "deleted")
    run_git(harbor, "worktree", "remove", home / "removed")
    runs = [
        {"request": name, "project": "", "folder": str(home / name)} for name in ("deleted", "removed/web")
    ]
    kb("ingest", write_runs(home / "log.jsonl", *runs))
    with KnowledgeBase() as knowledge:
        assert [run.project for run in knowledge.runs()] == [HARBOR, HARBOR]


def test_a_subfolder_of_a_plain_folder_gets_its_notes(home, teach, given):
    for name in ("thesis/one", "thesis/two"):
        (home / name).mkdir(parents=True)
    teach(home / "thesis", "heron"), teach(home / "thesis/one", "otter")
    assert "heron" in given(home / "thesis/two") and "otter" not in given(home / "thesis/two")


def test_a_checkout_that_git_refuses_is_named_by_its_remote_or_explained(home, repo, kb, monkeypatch):
    harbor, other = make_project(home / "harbor"), make_project(home / "other", None)
    run_git(home, "config", "--global", "safe.directory", repo)
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert project_at(harbor) == HARBOR
    assert "safe.directory" in kb("status", "--project", other, code=None).output


def test_sync_records_the_names_that_lead_to_notes_and_says_so(home, kb, git, teach, given):
    run_git(home, "init", "-q", "--bare", "forge.git")
    git("remote", "add", "origin", home / "forge.git")
    for name in ("web", "quiet", "private"):
        folder = make_project(home / name, f"https://github.com/acme/{name}")
        given(folder) if name == "quiet" else teach(folder, "heron")
        run_git(folder, "remote", "set-url", "origin", f"https://github.com/acme/new-{name}")
    kb("config", "ignore_projects", "github.com/acme/new-private")
    # A shared root commit is only a sign, and is not recorded for every machine.
    by_history = f"git/{run_git(make_project(home / 'app'), 'rev-parse', 'HEAD')[:12]}"
    commit_note(home / "kb", "memories/a.md", f"---\nscope: {by_history}\n---\nStaging is otter.\n")
    assert "otter" in given(home / "app")
    line = "github.com/acme/new-web was github.com/acme/web"
    assert line in kb("sync").output and line not in kb("sync").output
    assert git("show", "main:project-names.txt").splitlines()[1:] == [line]
    KnowledgeBase.init(home / "laptop", source=str(home / "forge.git")).close()
    assert "heron" in given("github.com/acme/new-web", "-C", home / "laptop")


def test_people_see_and_type_short_names(home, kb, teach):
    (home / "My Thesis").mkdir()
    for folder in (make_project(home / "harbor"), make_project(home / "app", None), home / "My Thesis"):
        teach(folder, "heron")
    run_git(home / "app", "remote", "add", "origin", "https://github.com/acme/app")
    with KnowledgeBase(project=str(home / "app")) as knowledge:
        for typed in ("harbor", "app", "My Thesis", "everywhere"):
            assert knowledge.short_name(knowledge.resolve_scope(typed)) == typed
        assert knowledge.resolve_scope("app") == "github.com/acme/app"
        with pytest.raises(KbError, match="Did you mean harbor"):
            knowledge.resolve_scope("harbour")
    assert "local/" not in kb("runs").stdout and HARBOR in kb("runs", "--json").stdout
    kb("learn", "Use spaces.", "--yes", "--project", "support-bot")
    assert "Did you mean harbor" in kb("learn", "Use tabs.", "--yes", "--project", "harbour", code=1).output
