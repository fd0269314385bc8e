"""Times the hook before a call, as a ratio to `python -c "import json, sqlite3"`, or tries guards on real logs.

    python -m tests.benchmarks.guards [--notes 10000] [--guarded 200] [--rounds 21]
    python -m tests.benchmarks.guards --sessions DIR

The hook is the line that `kb connect` installs, run through a shell. All notes belong to the one project. The
commands take turns, and each figure is the median of the rounds. With --sessions, it prints every call in those
logs that one of ten everyday guards would stop, for a person to read.
"""

import argparse
import json
import os
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from kb import KnowledgeBase
from kb.base.guard import Guard
from kb.runs.guard_matches import Rule
from kb.runs.tools import changes_files, is_shell
from tests.benchmarks.measures import BARE, Prose, installed_hook, isolate, run_process, word
from tests.benchmarks.recall_speed import build
from tests.helpers import make_project, run_kb, write
from tests.hook.client import settle, start

EVERYDAY = [
    Guard("npm install"),
    Guard("git push"),
    Guard("git push --force"),
    Guard("gh pr create"),
    Guard("git add -A"),
    Guard("git commit", contains="Co-Authored-By"),
    Guard("rm -rf"),
    Guard(path="go.mod"),
    Guard(path="README.md"),
    Guard(path="**/*.{ts,tsx}", contains="as any"),
]
BASELINE = "bare Python"


def guard_number(number):
    """After the everyday ones, the four kinds take turns."""
    name = word(number)
    kinds = [
        Guard(f"git {name}"),
        Guard(path=f"src/{name}/**"),
        Guard(f"{name} run"),
        Guard("", "*.ts", name),
    ]
    return EVERYDAY[number] if number < len(EVERYDAY) else kinds[number % 4]


def time_hook(home, notes, guarded, rounds):
    repo, project = home / "kb", make_project(home / "app", "https://github.com/acme/app0")
    build(repo, notes - guarded, 1, Prose())
    run_kb("connect", "claude", "--yes", check=True)
    hook = installed_hook("PreToolUse")
    os.chdir(project)

    def case(tool, **arguments):
        payload = {"hook_event_name": "PreToolUse", "session_id": "s1", "cwd": str(project)}
        return hook, json.dumps({**payload, "tool_name": tool, "tool_input": arguments})

    def measure(cases):
        start(project)
        settle(repo)
        times = defaultdict(list)
        for _ in range(rounds + 1):
            for title, command in {BASELINE: (BARE, ""), **cases}.items():
                wall, cpu, _, printed = run_process(*command)
                assert ("deny" in printed) == (title == "a call that is stopped"), title
                times[title].append((wall, cpu))
        medians = {title: list(map(median, zip(*rows[1:], strict=True))) for title, rows in times.items()}
        for title, taken in medians.items():
            pairs = zip(taken, medians[BASELINE], strict=True)
            print(
                f"{title:26}" + "".join(f"{mine * 1000:7.1f} ms {mine / bare:5.2f}x" for mine, bare in pairs)
            )

    print(f"{notes - guarded:,} notes, no guard{'clock':>16}{'CPU':>17}")
    measure({"any call": case("Bash", command="npm install")})
    for number in range(guarded):
        keys = f"guards: [{json.dumps(guard_number(number).as_dict())}]\nenforce: block"
        write(
            repo / f"memories/github.com/acme/app0/guard-{number}.md", f"---\n{keys}\n---\nRule {number}.\n"
        )
    print(f"{notes:,} notes, {guarded} with guards (target 1.2x)")
    measure(
        {
            "a short command": case("Bash", command="git status"),
            "a long command": case(
                "Bash", command="cd src && git diff > a.patch; pnpm test 2>&1 | tee a.log"
            ),
            "an edit": case(
                "Edit", file_path=f"{project}/src/app.ts", old_string="a", new_string="b\n" * 500
            ),
            "a call that is stopped": case("Bash", command="npm install"),
        }
    )


def try_on(sessions):
    with KnowledgeBase.init() as knowledge:
        logs = sorted(sessions.rglob("*.jsonl"))
        runs = [knowledge.run(id) for log in logs for id in knowledge.ingest(log).run_ids]
    calls = [(run, tool) for run in runs for tool in run.tools if is_shell(tool) or changes_files(tool)]
    print(f"{len(calls):,} commands and edits in {len(logs)} logs")
    for guard in EVERYDAY:
        rule = Rule((guard,), (), None)
        stopped = [tool for run, tool in calls if rule.matches(tool, run.folder, run.folder)]
        print(f"\n{guard.description}: {len(stopped)}")
        for tool in stopped:
            print(f"  {tool.name} {tool.input!r}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--guarded", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--sessions", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        isolate(home := Path(scratch).resolve())
        if options.sessions:
            try_on(options.sessions)
        else:
            time_hook(home, options.notes, options.guarded, options.rounds)


if __name__ == "__main__":
    main()
