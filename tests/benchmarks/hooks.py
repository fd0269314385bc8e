"""Times the hooks that `kb connect` installs, as ratios to `python -c "import json, sqlite3"`.

    python -m tests.benchmarks.hooks [--notes 10000] [--rounds 11] [--folder DIR]

Each hook runs through a shell, as a client runs it, and with no worker alive, so that it pays for starting one.
All notes belong to the one project. The commands take turns, and each figure is the median of the rounds. CPU
time leaves out the detached worker, and is the steadier figure on a busy machine.
"""

import argparse
import json
import os
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from tests.benchmarks.measures import BARE, Prose, installed_hook, isolate, run_process
from tests.benchmarks.recall_speed import build
from tests.helpers import make_project, run_kb
from tests.hook.client import claude_log, settle, start, worker_held_back

BASELINE, PLAIN_COMMIT, COMMIT = "bare Python", "git commit, not connected", "added to git commit"
TARGETS = {
    "prompt hook": 1.5,
    "prompt hook, unrelated": 1.5,
    "turn-end hook": 2.5,
    COMMIT: 2.5,
}


def set_up(home, notes):
    build(home / "kb", notes, 1, Prose())
    for name in ("app", "plain"):
        make_project(home / name, "https://github.com/acme/app0", {"package.json": "pnpm"})
    run_kb("connect", "claude", "git", "--yes", cwd=home / "app", check=True)


def run(home, notes, rounds):
    repo, project = home / "kb", home / "app"
    isolate(home)
    if not repo.exists():
        set_up(home, notes)
    hook = installed_hook("UserPromptSubmit")
    commit = [shutil.which("git"), "commit", "-q", "--allow-empty", "-m", "Work"]
    about_a_note = " ".join((repo / "memories/github.com/acme/app0/note-0.md").read_text().split()[2:9])

    def payload(event, **fields):
        session = os.urandom(8).hex()
        return json.dumps({"hook_event_name": event, "session_id": session, "cwd": str(project), **fields})

    def cases():
        log = str(claude_log(project, "Rename the helper."))
        yield BASELINE, BARE, "", project
        yield "start hook", installed_hook("SessionStart"), payload("SessionStart", source="startup"), project
        yield "prompt hook", hook, payload("UserPromptSubmit", prompt=about_a_note), project
        yield (
            "prompt hook, unrelated",
            hook,
            payload("UserPromptSubmit", prompt="Rename the helper."),
            project,
        )
        # As in a headless session, whose prompt comes before the worker has looked at the files.
        first = payload("UserPromptSubmit", prompt=about_a_note)
        with worker_held_back(repo) as take_jobs:
            start(project, session_id=json.loads(first)["session_id"])
            take_jobs()
        yield "prompt hook, first at once", hook, first, project
        yield "turn-end hook", installed_hook("Stop"), payload("Stop", transcript_path=log), project
        yield PLAIN_COMMIT, commit, "", home / "plain"
        yield COMMIT, commit, "", project

    times = defaultdict(list)
    for _ in range(rounds + 1):
        for title, command, stdin, folder in cases():
            os.chdir(folder)
            *taken, _, printed = run_process(command, stdin)
            gets_notes = title.startswith(("start", "prompt")) and "unrelated" not in title
            assert ("additionalContext" in printed) == gets_notes, title
            settle(repo)
            times[title].append(taken)
    medians = {title: [median(each) for each in zip(*rows[1:], strict=True)] for title, rows in times.items()}
    medians[COMMIT] = [
        whole - plain for whole, plain in zip(medians[COMMIT], medians[PLAIN_COMMIT], strict=True)
    ]

    print(f"{notes:,} notes{'clock':>26}{'CPU':>16}{'target':>10}")
    for title, taken in medians.items():
        cells = (
            f"{mine * 1000:6.0f} ms {mine / bare:5.2f}x"
            for mine, bare in zip(taken, medians[BASELINE], strict=True)
        )
        print(f"{title:26}{''.join(cells)}{TARGETS.get(title, ''):>6}")
    for title, text in (("short", about_a_note), ("1 MB", Prose()(150_000))):
        peak = run_process(hook, payload("UserPromptSubmit", prompt=text)).megabytes
        print(f"prompt hook, {title} prompt: {peak:.0f} MB at its peak (target 40)")
    settle(repo)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--folder", type=Path, help="keeps the repository, for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run((options.folder or Path(scratch)).resolve(), options.notes, options.rounds)


if __name__ == "__main__":
    main()
