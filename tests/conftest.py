import gc
import os
import shutil
import sys
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from kb import KnowledgeBase
from kb.cli.main import cli
from kb.runs.store import RunStore
from tests.helpers import HARBOR, make_project, proposed, run_git
from tests.hook.client import stop_workers
from tests.logs import samples
from tests.reliability.form import scaled

KEPT_VARIABLES = ("PATH", "TMPDIR", "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX", "PYTEST_CURRENT_TEST")
OUTER_ENVIRONMENT = dict(os.environ)
MEMORY = "/dev/shm"
SYSTEM_TOOLS = (
    "git",
    "sh",
    "bash",
    "env",
    "cat",
    "grep",
    "tail",
    "basename",
    "dirname",
    "true",
    "node",
    "ps",
)

settings.register_profile("kb", max_examples=scaled(100, 1000), deadline=None, database=None)
settings.load_profile("kb")


def pytest_configure():
    # As in the `kb` command. With the providers' SDKs loaded, Python's default looks for cycles far too often.
    gc.set_threshold(50_000)
    # kb and Git wait for the disk at every commit, so the tests' files go to memory where there is room.
    usable = os.access(MEMORY, os.W_OK) and not os.statvfs(MEMORY).f_flag & os.ST_NOEXEC
    if usable and shutil.disk_usage(MEMORY).free > 2**30:
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", MEMORY)


def pytest_collection_finish():
    gc.freeze()


def move_into(folder, monkeypatch):
    for name in list(os.environ):
        if name not in KEPT_VARIABLES:
            monkeypatch.delenv(name)
    (folder / "work").mkdir(parents=True)
    (folder / ".gitconfig").write_text(
        "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n"
    )
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(folder / "work")
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets a throwaway HOME, a clean environment and an empty working directory."""
    return move_into(tmp_path / "home", monkeypatch)


@pytest.fixture(scope="session")
def new_repository(tmp_path_factory):
    """What `kb init` makes, made once."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        folder = move_into(tmp_path_factory.mktemp("template"), monkeypatch)
        KnowledgeBase.init().close()
    for sample in folder.glob("kb/.git/hooks/*.sample"):
        sample.unlink()
    return folder / "kb"


@pytest.fixture
def repo(home, new_repository):
    """A new knowledge repository at ~/kb."""
    shutil.copytree(new_repository, home / "kb", dirs_exist_ok=True)
    run_git(home / "kb", "update-index", "--refresh")
    return home / "kb"


@pytest.fixture
def knowledge(repo):
    """The repository, opened in the project HARBOR with an approver who always says yes."""
    with KnowledgeBase(approve=lambda _: True, project=HARBOR) as opened:
        yield opened


@pytest.fixture
def opened(repo):
    """The repository, opened in no project in particular."""
    with KnowledgeBase() as opened:
        yield opened


@pytest.fixture
def state(opened):
    """The repository's local state, for the few tests that reach inside."""
    return opened.repository.state


@pytest.fixture
def kb():
    """Runs the command line in this process, and checks its exit code."""

    def run(*arguments, stdin=None, code=0):
        result = CliRunner().invoke(cli, list(map(str, arguments)), input=stdin, catch_exceptions=False)
        assert code is None or result.exit_code == code, result.output
        return result

    return run


@pytest.fixture
def git(repo):
    """Stock Git in the knowledge repository."""
    return partial(run_git, repo)


@pytest.fixture
def propose(repo):
    """Stands in for a reviewer: stores a run in which the person says `text`, and proposes it."""
    with KnowledgeBase() as opened:
        yield partial(proposed, opened)


@pytest.fixture
def project(home):
    """A checkout of HARBOR."""
    return make_project(home / "harbor")


@pytest.fixture
def only_system_tools(home, monkeypatch, tmp_path):
    """PATH holds no agent client, nor kb: installed hooks must not need it. No worker outlives the test."""
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in SYSTEM_TOOLS:
        if found := shutil.which(name):
            (tools / name).symlink_to(found)
    monkeypatch.setenv("PATH", str(tools))
    yield
    stop_workers(tmp_path)


@pytest.fixture
def store(state):
    return RunStore(state)


@pytest.fixture
def read(opened, tmp_path):
    """Ingests a file, or records written to one, and gives its runs in the log's order."""

    def read(log, name="log.jsonl"):
        path = samples.write(tmp_path / name, log) if isinstance(log, list) else log
        return [opened.run(id) for id in opened.ingest(path).run_ids]

    return read
