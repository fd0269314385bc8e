"""Spaces, accents and quotes in every folder's name, in locales that do not speak UTF-8."""

import json
import os
import shutil
import site
import subprocess
import sys

import pytest

from tests.helpers import make_project, run_git, write
from tests.hook.client import claude_log, fire, prompt, settle, start, stop_workers

LESSON = "数据库迁移 runs at the café."
SAID = "From now on, always write the résumé in français."


@pytest.fixture(params=["C", "ascii", "latin-1"])
def locale(request, tmp_path, monkeypatch):
    """Python itself turns to UTF-8 in the C locale, unless it is told not to."""
    variables = {"LC_ALL": "C"} | ({"PYTHONUTF8": "0"} if request.param != "C" else {})
    if request.param == "latin-1":
        name = "en_US.ISO-8859-1"
        build = ["localedef", "-i", "en_US", "-f", "ISO-8859-1", tmp_path / name]
        if not shutil.which("localedef") or subprocess.run(build, capture_output=True).returncode:
            pytest.skip("no Latin-1 locale can be built here")
        variables |= {"LC_ALL": name, "LOCPATH": str(tmp_path)}
    for key, value in variables.items():
        monkeypatch.setenv(key, value)
    return request.param


@pytest.fixture
def odd_home(home, monkeypatch, tmp_path):
    folder = tmp_path / "Zoë d'Ång $HOME"
    write(folder / ".gitconfig", "[user]\nname = Zoë Ångström\nemail = zoe@example.com\n")
    monkeypatch.setenv("HOME", str(folder))
    yield folder
    stop_workers(tmp_path)


@pytest.fixture
def python(tmp_path):
    """An interpreter in a folder with an odd name, which sees this environment's packages."""
    venv = tmp_path / "l'año (new) venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    borrowing = "".join(f"import site; site.addsitedir({folder!r})\n" for folder in site.getsitepackages())
    write(next(venv.glob("lib/*/site-packages")) / "borrowed.pth", borrowing)
    return venv / "bin/python"


def test_a_lesson_goes_all_the_way(odd_home, python, locale, monkeypatch):
    repo, project = odd_home / "mes leçons", make_project(odd_home / "mon café", remote=None)
    monkeypatch.setenv("KB_REPO", str(repo))

    def kb(*arguments):
        done = subprocess.run([python, "-m", "kb", *arguments], cwd=project, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    kb("init")
    kb("learn", LESSON, "--yes")
    kb("connect", "claude", "--yes")
    kb("connect", "git", "--yes")
    assert "año" in (project / ".git/hooks/post-commit").read_text()
    assert LESSON in start(project)
    assert LESSON in prompt(project, "迁移 at the café?", session_id="s2")

    log = claude_log(project, SAID)
    fire("claude", "Stop", project, transcript_path=str(log))
    run_git(project, "commit", "--allow-empty", "-qm", "Thé")
    settle(repo)
    (candidate,) = json.loads(kb("candidates", "--json"))
    kb("accept", candidate["id"], "--yes")
    write(repo / "memories/crème brûlée.md", "Crème brûlée needs a torch.")
    run_git(repo, "add", "memories")
    run_git(repo, "commit", "-qm", "Crème")
    assert "Zoë Ångström" in kb("why", "crème brûlée")
    kb("export", "--yes")

    folder = f"memories/git/{run_git(project, 'rev-list', '--max-parents=0', 'HEAD')[:12]}"
    names = [
        "memories/crème brûlée.md",
        f"{folder}/write-résumé-français.md",
        f"{folder}/数据库迁移-runs-café.md",
    ]
    assert [note["path"] for note in json.loads(kb("search", "--json"))] == names
    assert run_git(repo, "ls-tree", "-rz", "--name-only", "main", "memories").split("\0")[:-1] == names
    assert run_git(repo, "status", "--porcelain") == ""
    assert LESSON in (project / "AGENTS.md").read_text()
    assert json.loads(kb("status", "--json"))["problems"] == []


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere file names are always UTF-8")
def test_the_api_says_how_to_start_python_where_file_names_are_not_utf8(repo):
    opening = [sys.executable, "-c", "import kb; kb.KnowledgeBase()"]
    variables = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}
    assert b"PYTHONUTF8=1" in subprocess.run(opening, env=variables, capture_output=True).stderr
    assert subprocess.run(opening, env=variables | {"PYTHONUTF8": "1"}).returncode == 0
    insisting = [sys.executable, "-X", "utf8=0", "-m", "kb", "search"]
    assert subprocess.run(insisting, env=variables, timeout=120).returncode == 0


def test_names_that_differ_only_by_case_are_never_confused(kb, repo, home):
    write(repo / "memories/Deploy.md", "Upper.")
    if (repo / "memories/deploy.md").exists():
        pytest.skip("this file system ignores case")
    kb("commit", "--yes")
    kb("import", write(home / "rules/deploy.mdc", "Imported."), "--yes", "--project", "global")
    assert sorted(file.name for file in (repo / "memories").iterdir()) == ["Deploy.md", "deploy-2.md"]

    write(repo / "memories/deploy.md", "Lower.")
    kb("commit", "--yes")
    assert "memories/Deploy.md or memories/deploy.md" in kb("rm", "deploy", "--yes", code=1).stderr
    kb("edit", "memories/Deploy.md", "--file", "-", "--yes", stdin="Upper, edited.")
    kb("rm", "memories/deploy.md", "--yes")
    assert (repo / "memories/Deploy.md").read_text() == "Upper, edited."
    assert not (repo / "memories/deploy.md").exists()


@pytest.mark.parametrize("setting", ["i18n.logOutputEncoding", "i18n.commitEncoding"])
def test_history_keeps_its_accents_where_git_is_set_to_another_encoding(kb, git, setting):
    git("config", setting, "ISO-8859-1")
    kb("learn", "Le café ferme à midi.", "--yes")
    assert "Learn: Le café ferme à midi." in kb("log").stdout
    assert git("log", "-1", "--encoding=UTF-8", "--format=%s") == "Learn: Le café ferme à midi."


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere file names are always UTF-8")
def test_a_file_name_that_is_not_utf8_is_named_and_the_other_notes_work(kb, repo):
    write(repo / os.fsdecode(b"memories/caf\xe9.md"), "Unseen.")
    write(repo / "memories/a.md", "Tides rise.")
    assert "UTF-8 name" in kb("check", code=1).stdout
    assert "it is not UTF-8" in kb("commit", "--yes", code=1).stderr
    assert json.loads(kb("recall", "--json").stdout)["notes"] == ["memories/a.md"]
