"""Times a guard's trial on invented runs: the first, which reads them all, and one after a further run.

python -m tests.benchmarks.trials [RUNS]

Each note is global, so every run counts. Exits with 1 if a later trial takes over 0.3 s.
"""

import random
import sys
import tempfile
from pathlib import Path

from kb import KnowledgeBase, read_note
from kb.runs.store import RunStore
from tests.benchmarks.measures import isolate
from tests.benchmarks.review import invented_run, timed

LIMIT_SECONDS = 0.3
GUARDS = (
    "{command: npm install}",
    "{command: npm test}",
    "{command: git commit, contains: Co-Authored-By}",
    "{path: web/generated/**}",
    "{path: '**/*.py', contains: import *}",
    "{command: git status}",
)


def main():
    size, chance, slowest = int(sys.argv[1]) if sys.argv[1:] else 10_000, random.Random(1), 0
    with tempfile.TemporaryDirectory() as home:
        isolate(Path(home))
        with KnowledgeBase.init(Path(home, "kb")) as knowledge:
            store = RunStore(knowledge.repository.state)
            store.add(invented_run(number, chance) for number in range(size))
            for number, guard in enumerate(GUARDS, size):
                note = read_note("memories/rule.md", f"---\nguards: [{guard}]\n---\nDo not.\n".encode())
                _, first, first_cpu = timed(lambda note=note: knowledge.trial(note))
                store.add([invented_run(number, chance)])
                trial, later, cpu = timed(lambda note=note: knowledge.trial(note))
                slowest = max(slowest, later)
                print(f"{guard}: {trial.summary}")
                print(f"  first {first:.2f} s ({first_cpu:.2f} s CPU), later {later:.3f} s ({cpu:.2f} s CPU)")
    return slowest > LIMIT_SECONDS


if __name__ == "__main__":
    sys.exit(main())
