"""Input far past a limit gets a message, from a process that has too little memory to hold it."""

import os
import resource
import sys

import pytest

from tests.helpers import commit_note, make_project, run_git, run_kb, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
CAP, SIZE = 512 * 2**20, 2**30
SKILL = "---\nname: charts\ndescription: Draw charts\n---\nUse the data.\n"


def huge(path, start=""):
    os.truncate(write(path, start), SIZE)  # A hole, which takes no disk.
    return path


def capped(*arguments, **options):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))

    done = run_kb(*arguments, preexec_fn=cap, **options)
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("path", "command", "limit"),
    [
        ("big.md", "edit memories/a.md --file ../big.md --yes", "1 MB"),
        ("big.md", "import ../big.md --yes", "1 MB"),
        ("big.jsonl", "ingest ../big.jsonl", "64 MB"),
        ("harbor/AGENTS.md", "export", "64 MB"),
        ("kb/memories/big.md", "check", "1 MB"),
        ("kb/memories/big.md", "commit --yes", "1 MB"),
        ("kb/memories/big.md", "rm big --yes", "20 MB"),
        ("kb/skills/charts/data.csv", "commit --yes", "20 MB"),
        ("harbor/charts/data.csv", "import charts --yes", "20 MB"),
        ("kb/kb.toml", "search", "1 MB"),
        ("kb/.git/kb/settings.json", "config", "64 MB"),
        ("catalog.json", "check", "64 MB"),
        (".claude/settings.json", "connect claude --yes", "64 MB"),
        (".codex/config.toml", "connect codex --yes", "64 MB"),
        (".config/opencode/opencode.json", "connect opencode --yes", "64 MB"),
    ],
)
def test_a_huge_file_is_refused_with_the_limit(kb, repo, home, git, path, command, limit):
    project = make_project(home / "harbor", files={"charts/SKILL.md": SKILL})
    commit_note(repo, "skills/charts/SKILL.md", SKILL)
    kb("config", "catalog", write(home / "catalog.json", "{}"))
    before, file = git("rev-parse", "main"), huge(home / path)
    code, said = capped(*command.split(), cwd=project)
    assert (code, limit in said) == (1, True), said
    assert (git("rev-parse", "main"), file.stat().st_size) == (before, SIZE)


@pytest.mark.parametrize(("command", "limit"), [("learn - --yes", "1 MB"), ("recall -", "64 MB")])
def test_huge_input_is_refused_with_the_limit(repo, home, command, limit):
    with huge(home / "big").open("rb") as file:
        code, said = capped(*command.split(), stdin=file)
    assert (code, limit in said) == (1, True), said


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)), "aliases"),
        ("a: " + "[" * 900 + "]" * 900 + "\n", "nested"),
        ("a: b\n" * 100_000, "64 KB"),
    ],
    ids=["aliases", "depth", "size"],
)  # fmt: skip
def test_front_matter_that_would_swell_is_refused(repo, header, cause):
    write(repo / "memories/a.md", f"---\n{header}---\nText.")
    code, said = capped("check")
    assert (code, cause in said) == (1, True), said


def test_huge_files_nearby_stop_nothing_else(repo, home):
    project = make_project(home / "harbor")
    huge(project / "dump.sql")
    huge(repo / "memories/big.md")
    huge(repo / "skills/charts/data.csv")
    write(repo / "skills/charts/SKILL.md", SKILL)
    write(repo / "memories/a.md", "---\ndepends_on: [{path: dump.sql, contains: tides}]\n---\nTides rise.")
    assert "Tides rise." in capped("recall", cwd=project)[1]
    assert "it is over 1 MB" in capped("status", cwd=project)[1]

    huge(home / "sessions/one.jsonl")
    memory = write(home / "sessions/memory/b.md", "Moor at the bow.").parent
    assert capped("import", memory, "--yes", "--project", "global")[0] == 0
    assert run_git(repo, "log", "-1", "--format=%s") == "Import 1 note"
