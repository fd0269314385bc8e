"""What the benchmarks share: a throwaway HOME, invented prose, and the timing of a process."""

import os
import random
import subprocess
import sys
import time
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from tests.helpers import run_git, write
from tests.hook.client import settings_in

KB = str(Path(sys.executable).with_name("kb"))
BARE = [sys.executable, "-c", "import json, sqlite3"]
WORDS = 20_000
# A child's peak memory starts from that of the process that forked it, so a small parent does the measuring.
_PARENT = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{time.perf_counter() - started} {usage.ru_utime + usage.ru_stime} {usage.ru_maxrss} {status}")
"""


class Measured(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    output: str


def run_process(command, stdin=""):
    """Runs a program, given by its path, to its end."""
    parent = [sys.executable, "-S", "-c", _PARENT, *map(str, command)]
    done = subprocess.run(parent, input=stdin, capture_output=True, text=True, check=True)
    output, _, figures = done.stdout.rstrip("\n").rpartition("\n")
    wall, cpu, peak, status = map(float, figures.split())
    assert status == 0, (command, done.stderr)
    return Measured(wall, cpu, peak / 1024 ** (2 if sys.platform == "darwin" else 1), output)


def installed_hook(event):
    """The line that `kb connect claude` installed, run through a shell as the client runs it."""
    hooks = settings_in(Path.home() / ".claude/settings.json")["hooks"]
    return ["/bin/sh", "-c", hooks[event][0]["hooks"][0]["command"]]


def isolate(home):
    """Gives this process, and so its children, a throwaway HOME and a clean environment."""
    write(home / ".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n")
    path = os.environ["PATH"]
    os.environ.clear()
    os.environ |= {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}


def commit_each(root, files, branch="main", start=None):
    """A commit for each message, path and content, a minute apart."""

    def data(text):
        return f"data {len(text.encode())}\n{text}\n"

    files = list(files)
    start, stream = start or int(time.time()) - 60 * len(files), []
    for number, (message, path, content) in enumerate(files):
        stream += [
            f"commit refs/heads/{branch}\ncommitter Dev <dev@example.com> {start + 60 * number} +0000\n",
            data(message),
            f"from refs/heads/{branch}^0\n" * (number == 0),
            f"M 100644 inline {path}\n{data(content)}",
        ]
    run_git(root, "fast-import", "--quiet", stdin="".join(stream))
    run_git(root, "reset", "-q", "--hard")


def word(rank):
    syllables = [first + second for first in "bdfgklmnprtvz" for second in "aiou"]
    return "".join(syllables[(rank * 7919 // len(syllables) ** place) % len(syllables)] for place in range(3))


class Prose:
    """Invented words whose frequencies follow Zipf's law."""

    def __init__(self):
        self._draw = random.Random(1)
        self._words = [word(rank) for rank in range(WORDS)]
        self._weights = list(accumulate(1 / (rank + 10) for rank in range(WORDS)))

    def __call__(self, length):
        return " ".join(self._draw.choices(self._words, cum_weights=self._weights, k=length))
