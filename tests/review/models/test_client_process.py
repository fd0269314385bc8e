"""How a client is started and ended, shown with shell scripts. tests/real has the real programs."""

import fcntl
import os

import pytest

from kb.clients.codex import login as codex_login
from tests.helpers import write

each_client = pytest.mark.parametrize(("model", "program"), [("claude-code", "claude"), ("codex", "codex")])


@pytest.fixture
def install(home, monkeypatch):
    monkeypatch.setattr(codex_login, "CODEX_SYSTEM_CONFIG", home / "system.toml")
    monkeypatch.setenv("PATH", f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return lambda program, script: write(home / "bin" / program, f"#!/bin/sh\n{script}\n").chmod(0o755)


@each_client
def test_a_client_that_is_not_installed_is_named(base, monkeypatch, home, model, program):
    monkeypatch.setenv("PATH", str(home / "bin"))
    result = base.review(model=model)
    assert result.status == "not_configured"
    assert f"`{program}` is not on PATH" in result.message


@each_client
def test_a_client_runs_where_kbs_hooks_and_readers_ignore_it(base, install, home, model, program):
    install(program, 'echo "$KB_REVIEWING $(pwd)" > "$HOME/seen"; echo "unknown option" >&2; exit 2')
    result = base.review(model=model)
    marker, folder = (home / "seen").read_text().split(maxsplit=1)
    assert (marker, os.path.basename(folder)[:10]) == ("1", "kb-review-")
    assert not os.path.exists(folder.strip())
    assert (result.status, base.due) == ("provider_failed", ["r1"])
    assert "unknown option" in result.message
    assert "Update" in result.message


def test_the_timeout_ends_the_clients_children_too(base, install, home):
    child = "import fcntl, sys, time; held = open(sys.argv[1], 'w'); fcntl.flock(held, fcntl.LOCK_EX); time.sleep(999)"
    install("claude", f'python -c "{child}" "$HOME/held" & wait')
    assert base.review(model="claude-code", timeout=2).status == "timeout"
    with (home / "held").open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)  # Blocks for as long as the child lives.


@pytest.mark.parametrize(
    ("path", "config"),
    [
        (".codex/config.toml", 'model_provider = "undefined"'),
        (".codex/config.toml", 'profile = "local"\nprofiles.local.model_provider = "ollama"'),
        (".codex/config.toml", "model_provider = ["),
        ("system.toml", 'model_provider = "undefined"'),
    ],
)
def test_codex_is_not_started_when_kb_cannot_tell_where_it_would_send(base, install, home, path, config):
    install("codex", 'touch "$HOME/started"')
    write(home / path, config)
    assert base.review(model="codex").status == "not_configured"
    assert not (home / "started").exists()


def test_a_brief_for_a_client_has_no_character_that_names_a_file_or_skill(base):
    base.add_run("Read @notes.txt and use $deploy.")
    brief = base.preview(model="claude-code").text.partition("=== Brief ===")[2]
    assert "notes.txt" in brief
    assert not {"@", "$"} & set(brief)
