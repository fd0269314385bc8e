"""kb as users get it: built, installed outside the checkout, and run from another folder."""

import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import run_git, write

SOURCE = Path(__file__).parent.parent


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_works_once_installed(tmp_path, home, source):
    checkout = tmp_path / "checkout"
    for folder in ("kb", "hooks", "templates"):
        shutil.copytree(SOURCE / folder, checkout / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(SOURCE / file, checkout)
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "kb"]):
        run_git(checkout, *step)

    # The dependencies are borrowed from this environment, so that no network is needed. Its kb is not.
    venv = tmp_path / "año venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    write(next(venv.glob("lib/*/site-packages")) / "borrowed.pth", "\n".join(site.getsitepackages()))
    pip, offline = (
        [venv / "bin/python", "-m", "pip", "-q"],
        ["--no-deps", "--no-build-isolation", "--no-index"],
    )
    wanted = f"git+{checkout.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", *offline, "-w", tmp_path / "dist", checkout], check=True)
        (wanted,) = (tmp_path / "dist").glob("kb_learn-*.whl")
    subprocess.run([*pip, "install", "--ignore-installed", *offline, wanted], check=True)
    shutil.rmtree(checkout)

    demo = subprocess.run(
        [venv / "bin/kb", "demo"], capture_output=True, text=True, env=os.environ | {"TMPDIR": str(tmp_path)}
    )
    assert demo.returncode == 0, demo.stderr
    assert "kb stopped this call" in demo.stdout
    (repository,) = tmp_path.glob("kb-demo-*")
    assert run_git(repository, "log", "-1", "--format=%an") == "demo-agent demo-8"
    assert not (home / "kb").exists()
    where = [venv / "bin/python", "-c", "from kb.base.layout import shipped; print(shipped('hooks'))"]
    hooks = Path(subprocess.run(where, capture_output=True, text=True, check=True).stdout.strip())
    assert hooks.is_relative_to(venv) and any(hooks.iterdir())
