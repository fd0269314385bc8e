"""Lists what the secret scanner finds in real data, and measures how fast it reads.

    python -m tests.benchmarks.false_alarms DATA_DIR [--show]

It reads every file under DATA_DIR: each string of a .jsonl log, each member of a .tar.gz, and any other
file whole. `--show` prints each distinct finding in its line, so that a person can judge it.
"""

import argparse
import json
import tarfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from kb.base.secrets import find_secrets
from tests.review.models.server import strings


def texts(path):
    if path.name.endswith(".tar.gz"):
        with tarfile.open(path) as archive:
            for member in archive:
                if member.isfile():
                    yield archive.extractfile(member).read().decode(errors="replace")
    elif path.suffix == ".jsonl":
        for line in path.read_bytes().splitlines():
            try:
                yield from strings(json.loads(line))
            except ValueError:
                yield line.decode(errors="replace")
    else:
        yield path.read_text(encoding="utf-8", errors="replace")


def report(name, corpus, show):
    seconds = min(seconds_to_scan(corpus) for _ in range(3))
    lines = {}
    for text in corpus:
        for start, end, kind in find_secrets(text):
            line = f"{text[max(0, start - 50) : start]}⟦{text[start:end][:80]}⟧{text[end : end + 20]}"
            lines.setdefault((kind, text[start:end]), line)
    megabytes = sum(map(len, corpus)) / 1e6
    print(f"{name}: {len(corpus):,} texts, {megabytes:.2f} MB, {megabytes / seconds:.0f} MB/s of CPU time")
    print(f"  {len(lines)} distinct findings", dict(Counter(kind for kind, _ in lines)))
    if show:
        for (kind, _), line in sorted(lines.items()):
            print(f"    {kind}: {line!r}")


def seconds_to_scan(corpus):
    started = time.process_time()
    for text in corpus:
        find_secrets(text)
    return max(time.process_time() - started, 1e-9)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    corpora = defaultdict(list)
    for path in sorted(arguments.data.rglob("*")):
        if path.is_file():
            corpora[path.relative_to(arguments.data).parts[0]] += texts(path)
    for name, corpus in corpora.items():
        report(name, corpus, arguments.show)


if __name__ == "__main__":
    main()
