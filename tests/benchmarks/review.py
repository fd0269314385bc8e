"""Times a built-in review of invented runs through the real pipeline.

python -m tests.benchmarks.review [RUNS ...]

Each size gets a new repository. The runs are stored first, untimed. Exits with 1 if 10,000 take over 10 s.
"""

import os
import random
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from multiprocessing import get_context
from pathlib import Path

from kb import KnowledgeBase
from kb.base.clock import timestamp
from kb.runs.run import Run, ToolCall
from kb.runs.store import RunStore
from tests.benchmarks.measures import isolate

LIMIT_RUNS, LIMIT_SECONDS = 10_000, 10
TURNS_A_SESSION = 8
PROJECTS = 12

AREAS = "billing search upload ledger export login queue invoice report tariff berth cargo roster alert"
PARTS = "parser handler cache form worker schema client page index mailer importer widget"
TASKS = (
    "Fix the failing test in the {thing}.",
    "Why does the {thing} return nothing for order {n}? Look at the logs and tell me before changing it.",
    "add paging to the {thing}, the same way as in the {other}",
    "The {thing} is slow since yesterday. Profile it, find the cause and speed it up. I don't think that it "
    "is the database, but check the {other} too. When you are done, run the tests and show me the diff.",
    "Rename the {thing} and update its callers",
    "I get this when I open the {thing}:\n" + "  at render (src/view.js:{n}:7)\n" * 12 + "can you fix it?",
    "ok",
    "continue",
    "commit and push",
    "Thanks, that works.",
)
RULES = (
    "From now on, never call the {thing} from the {other}.",
    "Remember that the {thing} must be deployed before the {other}.",
    "Add the field. We always validate input in the {thing}.",
    "don't add comments to the {thing}",
    "I prefer short answers.",
)


def invented_run(number, chance):
    def fill(text):
        thing, other = (f"{chance.choice(AREAS.split())} {chance.choice(PARTS.split())}" for _ in range(2))
        return text.format(thing=thing, other=other, n=chance.randrange(9999))

    session = number // TURNS_A_SESSION
    folder = f"/srv/project-{session % PROJECTS}"
    request = fill(chance.choice(RULES if chance.random() < 0.05 else TASKS))
    tools = everyday_work(folder, chance) if len(request) > 20 else []
    kind = chance.random()
    if kind < 0.02:
        tools.append(ToolCall("Bash", "npm test", False, "npm error enoent Could not read package.json"))
        tools.append(ToolCall("Bash", f"cd {chance.choice(AREAS.split())} && npm test"))
    elif kind < 0.03:
        request, version = "Publish the client", f"1.{number}.0"
        lines = (f"npm version {version}", "npm test", "npm publish", f"git push origin v{version}")
        tools = [ToolCall("Bash", line) for line in lines]
    elif kind < 0.032:
        request += " Save this as a skill."
    return Run(
        request,
        id=f"run-{number}",
        session=f"session-{session}",
        project=f"example.com/acme/project-{session % PROJECTS}",
        finished_at=timestamp(datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=number)),
        tools=tools,
        answer=fill("I changed the {thing} and checked the {other}. " * 6),
        folder=folder,
    )


def everyday_work(folder, chance):
    tools = []
    for _ in range(chance.choice((0, 1, 1, 2, 3, 5))):
        name = f"{chance.choice(AREAS.split())}_{chance.choice(PARTS.split())}_{chance.randrange(500)}"
        passes = chance.random() < 0.8
        outcome = "12 passed in 0.4s" if passes else f"FAILED test_{name} - assert 3 == 4"
        tools += [
            ToolCall("Bash", f"rg -n '{name}' src | head -20", output=f"src/{name}.py:12: def load():\n" * 8),
            ToolCall("Read", f"{folder}/src/{name}.py"),
            ToolCall("Edit", f"{folder}/src/{name}.py"),
            ToolCall("Bash", f"uv run pytest tests/test_{name}.py -q", passes, "." * 300 + f"\n{outcome}"),
        ]
    return [*tools, ToolCall("Bash", "git status --short && git diff --stat")]


def timed(action):
    wall, before = time.perf_counter(), os.times()
    result = action()
    return result, time.perf_counter() - wall, sum(os.times()[:4]) - sum(before[:4])


def measure(size):
    """Prints a line for each step, and returns the first review's seconds."""
    chance = random.Random(1)
    with tempfile.TemporaryDirectory() as home:
        isolate(Path(home))
        knowledge = KnowledgeBase.init(Path(home, "kb"))
        store = RunStore(knowledge.repository.state)
        runs = [invented_run(number, chance) for number in range(size)]
        store.add(runs)
        print(f"{size:,} runs, {sum(len(run.tools) for run in runs):,} tool calls")

        def step(name, **options):
            result, wall, cpu = timed(lambda: knowledge.review(**options))
            if result.status != "completed":
                sys.exit(f"{name}: {result.status}: {result.message}")
            outcome = f"{result.reviewed_runs:,} runs, {len(result.candidates):,} candidates"
            print(f"  {name:<14}{wall:6.2f} s {cpu:6.2f} s CPU  {outcome}, {len(result.dropped)} dropped")
            return wall

        seconds = step("first review")
        step("the rest", all=True)
        store.add([Run("Never deploy on Fridays.", id="new", project=runs[0].project)])
        step("one new turn")
        return seconds


def main():
    seconds = {}
    for size in map(int, sys.argv[1:] or (1000, LIMIT_RUNS)):
        # A process of its own, so that no size finds the caches warm.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            seconds[size] = pool.submit(measure, size).result()
    least, most = min(seconds), max(seconds)
    if most > least:
        print(f"{most / least:.0f} times the runs took {seconds[most] / seconds[least]:.1f} times as long")
    return any(size <= LIMIT_RUNS and taken > LIMIT_SECONDS for size, taken in seconds.items())


if __name__ == "__main__":
    sys.exit(main())
