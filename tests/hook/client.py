"""Plays a client's part: calls the hooks that `kb connect` installed, and writes the logs."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from kb.clients.installers.json_text import JsonText
from kb.hook import jobs
from tests.helpers import run_kb, timestamp
from tests.logs import samples

PREFERENCE = "From now on, always write commit messages in the imperative mood."
OTHER_PREFERENCE = "From now on, always use tabs in Makefiles."
HOOK_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
}
PROMPT_EVENTS = {"claude": "UserPromptSubmit", "codex": "UserPromptSubmit", "gemini": "BeforeAgent"}


def ago(**how_long):
    return timestamp(datetime.now(UTC) - timedelta(**how_long))


def settings_in(file):
    return JsonText(file.read_text(), comments=True, trailing_commas=True).value


def fire(client, event, folder, variables=None, **fields):
    """Runs the installed command for an event through a shell, as the client does, and gives its reply."""
    groups = settings_in(Path.home() / HOOK_FILES[client])["hooks"][event]
    payload = {"session_id": "s1", "cwd": str(folder), "hook_event_name": event, **fields}
    done = subprocess.run(
        groups[-1]["hooks"][0]["command"],
        shell=True,
        input=json.dumps(payload),
        cwd=folder,
        env={**os.environ, **(variables or {})},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout or "{}")


def context_of(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def start(folder, client="claude", **fields):
    return context_of(fire(client, "SessionStart", folder, **{"source": "startup", **fields}))


def prompt(folder, text, client="claude", **fields):
    return context_of(fire(client, PROMPT_EVENTS[client], folder, prompt=text, **fields))


def hook(source, stdin="", **options):
    done = run_kb("hook", source, input=stdin, **options)
    assert done.returncode == 0, done.stderr
    return done


def claude_log(folder, request, session="s1", at=None):
    """Appends a finished turn to a session's log."""
    log = Path.home() / f".claude/projects/-{folder.name}/{session}.jsonl"
    return samples.append(
        log, samples.claude_turn(request, cwd=str(folder), sessionId=session, timestamp=at or ago())
    )


def end_turn(folder, request, session="s1", **options):
    log = claude_log(folder, request, session)
    return fire("claude", "Stop", folder, transcript_path=str(log), session_id=session, **options)


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def workers(folder):
    """The process ids of the workers for repositories below a folder."""
    listing = subprocess.run(
        [shutil.which("ps"), "-A", "-ww", "-o", "pid=,args="], capture_output=True, text=True
    )
    lines = listing.stdout.splitlines()
    return [int(line.split()[0]) for line in lines if f"-m kb.upkeep.worker {folder}" in line]


def settle(repo):
    """Waits until the worker has done everything and gone."""

    def is_idle():
        if jobs.waiting(repo / ".git/kb") or (lock := jobs.take_lock(repo / ".git/kb")) is None:
            return False
        os.close(lock)
        return True

    eventually(is_idle)


@contextmanager
def worker_held_back(repo):
    """Keeps the worker from starting. Gives a function that takes the jobs which hooks have queued so far."""
    lock = jobs.take_lock(repo / ".git/kb")
    try:
        yield lambda: jobs.take_all(repo / ".git/kb")
    finally:
        os.close(lock)


def stop_workers(folder):
    for id in workers(f"{folder}/"):
        with suppress(ProcessLookupError):
            os.kill(id, signal.SIGKILL)
