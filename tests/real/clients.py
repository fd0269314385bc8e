"""Installs the real agent clients, and runs one with nothing of this machine's settings or logins.

    python -m tests.real.clients [NAME...]     installs them, and prints where

They go under KB_TEST_CACHE (default ~/.cache/kb-tests). Tests that need one are skipped unless
KB_REAL_CLIENTS=1.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import OUTER_ENVIRONMENT

PACKAGES = {
    "claude": ("@anthropic-ai/claude-code", "2.1.358"),
    "codex": ("@openai/codex", "0.177.4"),
    "gemini": ("@google/gemini-cli", "0.72.0"),
    "opencode": ("opencode-ai", "1.19.5"),
    "opencode2": ("@opencode/cli", "2.2.5"),
    "copilot": ("@github/copilot", "1.0.102"),
    "pi": ("@earendil-works/pi-coding-agent", "1.11.0"),
}
# These have a prefix of their own, each with the name of its command. Both OpenCodes' is `opencode`.
APART = {"opencode2": "opencode", "copilot": "copilot", "pi": "pi"}
OLDEST_NODE = 22
CACHE = Path(OUTER_ENVIRONMENT.get("KB_TEST_CACHE") or Path.home() / ".cache/kb-tests").absolute()
PROGRAMS = CACHE / "npm/node_modules/.bin"

needs_clients = pytest.mark.skipif(
    OUTER_ENVIRONMENT.get("KB_REAL_CLIENTS") != "1",
    reason="installs and runs the real agent clients; opt in with KB_REAL_CLIENTS=1",
)


def from_conda_forge(folder, program, *packages):
    """The path of `program` in the cache, installed there first if need be."""
    path = CACHE / folder / "bin" / program
    if not path.exists():
        search = OUTER_ENVIRONMENT["PATH"]
        installer = next(
            filter(None, (shutil.which(name, path=search) for name in ("micromamba", "conda"))), None
        )
        if not installer:
            raise RuntimeError(f"Installing {program} needs micromamba or conda on PATH.")
        command = [installer, "create", "-y", "-q", "-p", CACHE / folder, "-c", "conda-forge", *packages]
        subprocess.run(command, env=OUTER_ENVIRONMENT, check=True)
    return path


def node_folder():
    own = shutil.which("node", path=OUTER_ENVIRONMENT["PATH"])
    if own and not (CACHE / "node").exists():
        version = subprocess.run([own, "--version"], capture_output=True, text=True, check=True).stdout
        if int(version.lstrip("v").partition(".")[0]) >= OLDEST_NODE:
            return Path(own).parent
    return from_conda_forge("node", "node", f"nodejs>={OLDEST_NODE}", "ripgrep").parent


def prefix(name):
    return CACHE / (f"npm-{name}" if name in APART else "npm")


def program(name):
    return prefix(name) / "node_modules/.bin" / APART.get(name, name)


def in_kb(name):
    """What `kb connect` calls it."""
    return APART.get(name, name)


def install(*names):
    """Does nothing for a client that is there at its version."""
    for name in names:
        package, version = PACKAGES[name]
        manifest = prefix(name) / "node_modules" / package / "package.json"
        if not manifest.exists() or json.loads(manifest.read_bytes())["version"] != version:
            path = f"{node_folder()}{os.pathsep}{OUTER_ENVIRONMENT['PATH']}"
            command = ["npm", "install", "--prefix", prefix(name), f"{package}@{version}"]
            subprocess.run(command, env={**OUTER_ENVIRONMENT, "PATH": path}, check=True)


def environment(home, server):
    """A whole environment: the installed clients first on PATH, and every address on `server`."""
    folders = (PROGRAMS, Path(sys.executable).parent, node_folder(), "/usr/local/bin", "/usr/bin", "/bin")
    return {
        "HOME": str(home),
        "PATH": os.pathsep.join(map(str, folders)),
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "DISABLE_AUTOUPDATER": "1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_MODEL": "one",
        "COPILOT_PROVIDER_BASE_URL": f"{server.url}/v1",
        # It unpacks itself there, which takes seconds.
        "COPILOT_CACHE_HOME": str(prefix("copilot") / "unpacked"),
        "PI_OFFLINE": "1",
        **server.environment(),
    }


def codex_config(server):
    """The part of ~/.codex/config.toml that sends Codex to `server`. Other top-level keys go before it."""
    return f"""model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "{server.url}/v1"
wire_api = "responses"
env_key = "OPENAI_API_KEY"
"""


def run(name, *arguments, home, server, cwd=None, stdin="", variables=None, timeout=120):
    return subprocess.run(
        [program(name), *arguments],
        env={**environment(home, server), **(variables or {})},
        cwd=cwd or home,
        input=stdin,
        capture_output=True,
        text=True,
        timeout=timeout,
    )


if __name__ == "__main__":
    install(*sys.argv[1:] or PACKAGES)
    print(CACHE)
