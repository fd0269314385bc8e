"""Times ingesting against a bare json.loads of the same lines, and a turn appended to a large log.

    python -m tests.benchmarks.ingest [--megabytes 1000] [LOGS]

LOGS is a folder of Claude Code or Codex logs, which are repeated under new ids up to the size. The default
is the test fixtures, whose lines are shorter than real ones and so cost more for each byte.
"""

import argparse
import json
import multiprocessing
import re
import resource
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from kb.logs.ingest import ingest
from kb.store.local.state import State

FIXTURES = Path(__file__).parents[1] / "fixtures" / "logs"
UUID_START = re.compile(rb"[0-9a-f]{8}(?=-[0-9a-f]{4}-[0-9a-f]{4}-)")


def with_new_ids(log, copy):
    return UUID_START.sub(lambda found: b"%08x" % (int(found[0], 16) ^ copy), log)


def write_logs(samples, folder, size):
    folder.mkdir()
    copy = written = 0
    while written < size:
        copy += 1
        for index, sample in enumerate(samples):
            written += (folder / f"{copy}-{index}.jsonl").write_bytes(with_new_ids(sample, copy))
    return written


def parse_all(folder):
    start = time.process_time()
    for path in folder.iterdir():
        with path.open("rb") as file:
            for line in file:
                json.loads(line)
    return time.process_time() - start


def ingest_all(logs, state_folder):
    start = time.process_time()
    report = ingest(State(state_folder), [logs])
    seconds = time.process_time() - start
    return seconds, report.added, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def appended_turn_ms(folder, size):
    session = (FIXTURES / "claude" / "session.jsonl").read_bytes()
    log, state = folder / f"log-{size}.jsonl", State(folder / f"state-{size}")
    with log.open("wb") as file:
        for copy in range(max(1, size // len(session))):
            file.write(with_new_ids(session, copy))
    ingest(state, [log])
    times = []
    for number in range(15):
        common = {"sessionId": "s", "cwd": "/srv/harbor"}
        prompt = {"type": "user", "uuid": f"u{number}", "message": {"content": "One more."}}
        answer = {"type": "assistant", "message": {"content": "Done.", "stop_reason": "end_turn"}}
        with log.open("a") as file:
            file.writelines(json.dumps(common | line) + "\n" for line in (prompt, answer))
        start = time.process_time()
        added = ingest(state, [log], automatic=True).added
        times.append(time.process_time() - start)
        assert added == 1
    return 1000 * statistics.median(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("logs", nargs="?", type=Path)
    parser.add_argument("--megabytes", type=int, default=1000)
    options = parser.parse_args()
    paths = options.logs.rglob("*.jsonl") if options.logs else FIXTURES.glob("c*/session.jsonl")
    samples = [path.read_bytes() for path in sorted(paths)]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        size = write_logs(samples, folder / "logs", options.megabytes * 10**6)
        bare = in_new_process(parse_all, folder / "logs")
        seconds, runs, memory = in_new_process(ingest_all, folder / "logs", folder / "state")
        again = in_new_process(ingest_all, folder / "logs", folder / "state")[0]
        stored = (folder / "state" / "state.sqlite").stat().st_size
        print(f"{size / 1e6:,.0f} MB of logs, {runs:,} runs, {stored / 1e6:,.0f} MB of state; CPU time")
        print(f"json.loads      {bare:6.2f} s")
        print(f"ingest          {seconds:6.2f} s   {seconds / bare:.2f} times, in {memory:.0f} MB of memory")
        print(f"ingest again    {again:6.2f} s")
        large = min(200, options.megabytes)
        print(f"one more turn   {appended_turn_ms(folder, 0):6.2f} ms on a small log")
        print(f"one more turn   {appended_turn_ms(folder, large * 10**6):6.2f} ms on a log of {large} MB")


if __name__ == "__main__":
    main()
