"""Times everyday commands as the stored runs and the decided candidates grow tenfold.

    python -m tests.benchmarks.growth [--sizes 1000 10000] [--folder DIR]

Each size has that many reviewed runs and that many decided candidates, half of them rejected, each from a commit
of its own. There are no notes: speed.py grows those. Then `kb learn` is given 90 KB and 900 KB.
Exits with 1 if time or memory grows over elevenfold.
"""

import argparse
import os
import random
import statistics
import sys
import tempfile
import time
from itertools import count, pairwise
from pathlib import Path

from kb import KnowledgeBase
from kb.base.clock import now
from kb.candidates.evidence import Evidence
from kb.candidates.record import Candidate, write_record
from kb.runs.store import RunStore
from tests.benchmarks.measures import KB, Prose, commit_each, isolate, run_process, word
from tests.benchmarks.review import invented_run
from tests.helpers import HARBOR, proposed, run_git, write_runs

ROUNDS, MOST_GROWTH = 5, 11


def decisions(size):
    prose = Prose()
    for number in range(size):
        text, id = f"Never {prose(9)}.", f"{number:08x}"
        folder, reason = ("accepted", "") if number % 2 else ("rejected", "not_reusable")
        record = Candidate(
            id, "memory", "create", f"memories/{HARBOR}/{id}.md", f"---\nscope: {HARBOR}\n---\n{text}\n",
            "You said so.", (Evidence(f"run-{number}", text),), project=HARBOR, decided=now(), reason=reason,
        )  # fmt: skip
        yield f"Decide {id}", f"{folder}/{id}.md", write_record(record).decode()


def build(root, size):
    chance = random.Random(1)
    with KnowledgeBase.init(root) as knowledge:
        RunStore(knowledge.repository.state).add(invented_run(number, chance) for number in range(size))
        knowledge.review(all=True)
        proposed(knowledge, "Never deploy on Fridays.")  # The branch starts with its first candidate.
        commit_each(root, decisions(size), branch="candidates")
    run_git(root, "gc", "-q")


def commands(folder):
    unique = count(int(time.time()) % 100_000)

    def lesson():
        return "Never call the {} service from the {} worker.".format(
            *(f"{word(next(unique))}x" for _ in "ab")
        )

    def waiting():
        with KnowledgeBase() as knowledge:
            return proposed(knowledge, lesson()).id

    return {
        "status": lambda: ["status"],
        "review a new turn": lambda: ["review", write_runs(folder / "turn.jsonl", lesson())],
        "learn": lambda: ["learn", lesson(), "--project", HARBOR, "--yes"],
        "accept": lambda: ["accept", waiting(), "--yes"],
        "reject": lambda: ["reject", waiting(), "--reason", "not_reusable"],
        "stats": lambda: ["stats"],
    }


def megabytes_in(folder):
    return sum(file.lstat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def measure(folder, size):
    isolate(folder)
    os.chdir(folder)
    if not (folder / "kb").exists():
        build(folder / "kb", size)
    state, objects = (megabytes_in(folder / "kb/.git" / name) for name in ("kb", "objects"))
    print(f"{size:,} runs and decided candidates: {state:.1f} MB of state, {objects:.1f} MB of Git objects")
    figures = {}
    for name, arguments in commands(folder).items():
        runs = [run_process([KB, *arguments()]) for _ in range(1 + ROUNDS)][1:]
        figures[name] = (statistics.median(run.wall for run in runs), runs[-1].megabytes)
        print(f"  {name:20}{figures[name][0] * 1000:8,.0f} ms{figures[name][1]:6.0f} MB", flush=True)
    return figures


def long_lessons(folder):
    """The time and memory of `kb learn` by the size of its text, which is full of paths, addresses and numbers."""
    isolate(folder)
    os.chdir(folder)
    KnowledgeBase.init(folder / "kb").close()
    prose, figures = Prose(), {}
    for size in (90_000, 900_000):
        lines = (
            f"Never {prose(9)} in `src/{word(n)}.py`. See https://example.com/{n} for {n} {prose(3)}.\n"
            for n in range(size // 100)
        )
        run = run_process([KB, "learn", "-", "--global", "--yes"], "".join(lines)[:size].rpartition("\n")[0])
        figures[size] = {"learn": (run.wall, run.megabytes)}
        print(f"{f'learn {size // 1000} KB':22}{run.wall * 1000:8,.0f} ms{run.megabytes:6.0f} MB")
    return figures


def worst_growth(results):
    """For ten times the size."""
    worst = 0
    for small, large in pairwise(results):
        for column, what in enumerate(("time", "memory")):
            growth = {
                name: results[large][name][column] / old[column] for name, old in results[small].items()
            }
            name = max(growth, key=growth.get)
            worst = max(worst, growth[name] * 10 * small / large)
            print(f"{what} from {small:,} to {large:,}: at most {growth[name]:.1f} times ({name})")
    return worst


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--folder", type=Path, help="keep the repositories here, and use them again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.folder or Path(scratch)).resolve()
        results = {size: measure(folder / str(size), size) for size in options.sizes}
        lessons = long_lessons(Path(scratch, "lessons"))
    return max(worst_growth(results), worst_growth(lessons)) > MOST_GROWTH


if __name__ == "__main__":
    sys.exit(main())
