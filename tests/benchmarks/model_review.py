"""Times kb's own work around a model's request, with many notes and runs.

    python -m tests.benchmarks.model_review [--notes 10000] [--runs 10000]

The real OpenAI SDK talks to the scripted server, which answers at once with three proposals: one look. The first
review loads the SDK and builds the index, and is not counted. Exits with 1 if the median is 0.5 s or more.
"""

import argparse
import json
import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from kb import KnowledgeBase
from kb.runs.recorder import record
from tests.benchmarks.measures import isolate
from tests.benchmarks.review import AREAS, PARTS, invented_run
from tests.helpers import run_git, write
from tests.review.models.server import ScriptedServer, proposes

LIMIT_SECONDS = 0.5
REVIEWS = 9


def fill(knowledge, notes, runs):
    chance = random.Random(1)
    for number in range(notes):
        thing, other = (f"{chance.choice(AREAS.split())} {chance.choice(PARTS.split())}" for _ in range(2))
        text = f"The {thing} calls the {other} for order type {number}, and retries {number % 7} times.\n"
        write(knowledge.path / f"memories/area-{number % 100}/note-{number}.md", text)
    run_git(knowledge.path, "add", ".")
    run_git(knowledge.path, "-c", "gc.auto=0", "commit", "-qm", "Add notes")
    invented = [invented_run(number, chance) for number in range(runs)]
    for run in invented:
        words = ("".join(chance.choices("bcdfgklmnprstaeiou", k=8)) for _ in range(3))
        run.request += "\nAlways keep the {} beside the {} in {}.".format(*words)
    record(knowledge.repository.state, invented)


def three_lessons(request):
    items = map(json.loads, request.body["messages"][-1]["content"].split("\n")[1:])
    said = [(item["run"], item["person"].rpartition("\n")[2]) for item in items if "run" in item]
    return proposes(
        *(
            {"kind": "memory", "text": rule, "evidence": [{"run": run, "quote": rule}]}
            for run, rule in said[:3]
        )
    )


def timed_review(root):
    started, busy = time.perf_counter(), time.process_time()
    with KnowledgeBase(root) as knowledge:
        result = knowledge.review(model="openai:gpt-4o-mini", cost_limit=0.05)
    assert (result.status, len(result.candidates)) == ("completed", 3), result
    return time.perf_counter() - started, time.process_time() - busy


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=10_000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ScriptedServer() as server:
        isolate(home := Path(folder))
        os.environ.update(server.environment())
        server.script(three_lessons)
        with KnowledgeBase.init(home / "kb") as knowledge:
            fill(knowledge, given.notes, given.runs)
        timed_review(home / "kb")
        walls, busy = zip(*(timed_review(home / "kb") for _ in range(REVIEWS)), strict=True)
    print(
        f"{given.notes:,} notes, {given.runs:,} runs: median {statistics.median(walls):.3f} s, "
        f"slowest {max(walls):.3f} s, median CPU {statistics.median(busy):.3f} s, of {REVIEWS} reviews"
    )
    return statistics.median(walls) >= LIMIT_SECONDS


if __name__ == "__main__":
    sys.exit(main())
