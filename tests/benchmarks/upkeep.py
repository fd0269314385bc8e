"""Times `kb stats` and `kb tidy`, as whole processes, on invented notes and runs.

python -m tests.benchmarks.upkeep [--by-hand] [SIZE ...]

Each size has that many runs, and that many notes in one folder, each from a commit of its own: an acceptance
or, with --by-hand, a plain commit. The index is built first, untimed. `first` is the first `kb stats`, on runs that
no review has read. Exits with 1 if `stats` or `tidy` takes over 5 s at 10,000.
"""

import json
import random
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from itertools import product
from pathlib import Path

from kb import KnowledgeBase
from kb.runs.store import RunStore
from kb.store.git.commits import message
from kb.store.local.usage import record_given
from tests.benchmarks.measures import commit_each, isolate
from tests.benchmarks.review import AREAS, PARTS, PROJECTS, TURNS_A_SESSION, invented_run, timed

LIMIT_SIZE, LIMIT_SECONDS = 10_000, 5
START = int(datetime(2026, 1, 1, tzinfo=UTC).timestamp())
THINGS = [" ".join(pair) for pair in product(AREAS.split(), PARTS.split())]
LESSONS = (
    "Never call the {0} from the {1}.",
    "The {0} must be deployed before the {1}.",
    "The {0} waits {2} seconds for the {1}.",
    "Changes to the {0} need a review. The {1} is generated, so edit `templates/{2}.j2`.",
)


def invented_notes(size, chance):
    """One in fifty repeats the one before, and one in a hundred has expired."""
    text = scope = ""
    for number in range(size):
        if number % 50 == 49:
            text = f"Remember: {text[0].lower()}{text[1:]}"
        else:
            text = chance.choice(LESSONS).format(*chance.sample(THINGS, 2), chance.randrange(900))
            scope = f"example.com/acme/project-{chance.randrange(PROJECTS)}" if number % 3 else "global"
        expires = "expires: 2020-01-01\n" * (number % 100 == 7)
        yield (
            f"memories/note-{number}.md",
            text,
            scope,
            f"---\nscope: {scope}\norigin: learned\n{expires}---\n{text}\n",
        )


def commits(notes, by_hand):
    for number, (path, text, scope, content) in enumerate(notes):
        trailers = [("Candidate", f"{number:08x}"), *[("Project", scope)] * (scope != "global")]
        yield "Add a note" if by_hand else message(f"Learn: {text}", trailers), path, content


def build(root, size, by_hand):
    chance = random.Random(1)
    with KnowledgeBase.init(root) as knowledge:
        notes, state = list(invented_notes(size, chance)), knowledge.repository.state
        commit_each(root, commits(notes, by_hand), start=START)
        RunStore(state).add(invented_run(number, chance) for number in range(size))
        for session in range(size // TURNS_A_SESSION):
            paths = [note[0] for note in chance.sample(notes, 20)]
            record_given(knowledge.repository.home.state_dir, paths, f"session-{session}", "global")
        knowledge.search("deploy")
        knowledge.candidates()


def measure(root, command, label=None):
    line = [sys.executable, "-m", "kb", "-C", root, command, "--json"]
    printed, wall, cpu = timed(lambda: subprocess.check_output(line))
    report = json.loads(printed)
    if command == "stats":
        seen = sum(note["trend"] != "never_seen" for note in report["notes"])
        outcome = f"{len(report['notes']):,} notes, {seen:,} of them seen in {report['runs']:,} runs"
    else:
        outcome = f"{len(report['candidates'])} candidates, {report['remaining']} more"
    print(f"  {label or command:<7}{wall:6.2f} s {cpu:6.2f} s CPU  {outcome}")
    return wall


def main():
    sizes = sorted(int(word) for word in sys.argv[1:] if word != "--by-hand") or [1000, LIMIT_SIZE]
    seconds = {}
    for size in sizes:
        with tempfile.TemporaryDirectory() as home:
            isolate(Path(home))
            build(Path(home, "kb"), size, "--by-hand" in sys.argv)
            print(f"{size:,} notes and runs")
            measure(Path(home, "kb"), "stats", "first")
            for command in ("stats", "tidy"):
                seconds[command, size] = measure(Path(home, "kb"), command)
    for command in ("stats", "tidy") if len(sizes) > 1 else ():
        growth = seconds[command, sizes[-1]] / seconds[command, sizes[0]]
        print(f"{command}: {sizes[-1] / sizes[0]:.0f} times the size took {growth:.1f} times as long")
    return any(size <= LIMIT_SIZE and taken > LIMIT_SECONDS for (_, size), taken in seconds.items())


if __name__ == "__main__":
    sys.exit(main())
