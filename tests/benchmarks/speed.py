"""Times whole kb processes beside agent-memory-git, the fastest similar tool, and checks kb's targets.

    python -m tests.benchmarks.speed [--sizes 100 1000 10000 100000] [--peer PATH_OF_MEM] [--folder DIR]

Both tools get the same invented notes, committed and packed, each in its own layout and with a throwaway HOME.
kb's are all in one project's folder, which is its worst case. Without --peer, the peer is installed into an
environment of its own. Times are medians of wall time; the two tools take turns.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from itertools import count, product
from pathlib import Path

from kb import KnowledgeBase
from kb.base.layout import locate
from kb.index.index import discard_index
from tests.benchmarks.measures import BARE, KB, Prose, isolate, run_process, word
from tests.helpers import make_project, proposed, run_git, write

PEER = "agent-memory-git==0.1.15"
PROJECT = "github.com/acme/app"
# At 10,000 notes: what is timed, what it is compared with, and the most that their ratio may be.
TARGETS = [
    ("first index", "peer index", 2.5),
    ("search", "peer search", 0.2),
    ("common word", "peer common word", 0.2),
    ("start hook", "peer start hook", 0.35),
    ("prompt hook", "peer prompt hook", 0.9),
    ("accept", "peer add", 2),
    ("learn", "peer add", 2),
    ("--help", "bare Python", 3),
]


def build(folder, size, peer):
    prose = Prose()
    make_project(folder / "app", f"https://{PROJECT}", {"package.json": "pnpm"})
    KnowledgeBase.init(folder / "kb").close()
    subprocess.run([peer, "init", folder / "peer"], check=True, capture_output=True)
    settings = folder / ".config/agent-memory/config.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"check_updates": False}))
    for number in range(size):
        description, body = f"description: {prose(7)}\n", f"{prose(20)}.\n{prose(20)}.\n"
        keys = f"scope: {PROJECT}\nkeywords: [{prose(1)}, {prose(2)}]\norigin: learned\n"
        keys += "depends_on:\n- path: package.json\n  contains: pnpm\n" * (number % 5 == 0)
        write(folder / f"kb/memories/{PROJECT}/note-{number}.md", f"---\n{description}{keys}---\n{body}")
        month = f"{number % 12 + 1:02}"
        name = f"2026{month}01-note-{number}"
        keys = f"id: {name}\nname: note-{number}\ntype: project\nscope: global\n"
        keys += f"created: 2026-{month}-01T09:00:00+00:00\nsource:\n  tool: cli\n  cwd: {folder / 'app'}\n"
        write(folder / f"peer/memories/2026/{month}/{name}.md", f"---\n{description}{keys}---\n{body}")
    for repository in (folder / "kb", folder / "peer"):
        run_git(repository, "add", ".")
        run_git(repository, "-c", "gc.auto=0", "-c", "core.hooksPath=/dev/null", "commit", "-qm", "Add notes")
        run_git(repository, "gc", "-q")


def jobs(folder, peer):
    """For each name, a function that prepares one run and gives its command, its stdin and what it must print."""
    unique = count(int.from_bytes(os.urandom(2)))
    described = (folder / f"kb/memories/{PROJECT}/note-1.md").read_text().split()[2:9]
    query, prompt = described[:2], " ".join(described)
    # The peer stops reading at 20 matches, so a word that a fifth of the notes have is its best case.
    common = word(20)

    def payload(event, **fields):
        about = {"session_id": f"s{next(unique)}", "cwd": str(folder / "app")}
        return json.dumps({"hook_event_name": event, **about, **fields})

    def lesson():
        return "The {} service calls {} before {}.".format(*(f"{word(next(unique))}x" for _ in range(3)))

    def first_index():
        discard_index(locate())
        return [KB, "search", *query], "", "note-"

    def peer_index():
        (folder / "peer/.cache/index.json").unlink(missing_ok=True)
        return [peer, "index"], "", "note-"

    def accept():
        with KnowledgeBase() as knowledge:
            return [KB, "accept", proposed(knowledge, lesson(), project=PROJECT).id, "--yes"], "", "Accepted"

    def peer_add():
        about = [
            "--name",
            f"n{next(unique)}",
            "--type",
            "project",
            "--scope",
            "global",
            "--description",
            "A note",
        ]
        return [peer, "add", *about, lesson()], "", "saved"

    peer_hook = [peer, "hook", "--tool", "claude-code"]
    return {
        "bare Python": lambda: (BARE, "", ""),
        "--help": lambda: ([KB, "--help"], "", "Usage"),
        "first index": first_index,
        "peer index": peer_index,
        "search": lambda: ([KB, "search", *query], "", "note-"),
        "peer search": lambda: ([peer, "search", *query], "", "note-"),
        "common word": lambda: ([KB, "search", common], "", "note-"),
        "peer common word": lambda: ([peer, "search", common], "", "note-"),
        "start hook": lambda: ([KB, "hook", "claude"], payload("SessionStart", source="startup"), "note-"),
        "peer start hook": lambda: ([*peer_hook, "session-start"], payload("SessionStart"), "note-"),
        "prompt hook": lambda: ([KB, "hook", "claude"], payload("UserPromptSubmit", prompt=prompt), "note-1"),
        "peer prompt hook": lambda: ([*peer_hook, "prompt"], payload("UserPromptSubmit", prompt=prompt), ""),
        "accept": accept,
        "learn": lambda: ([KB, "learn", lesson(), "--yes"], "", "Learned"),
        "peer add": peer_add,
    }


def measure(parent, peer, options):
    samples = {size: {} for size in options.sizes}
    # The sizes take turns too, since a shared machine's speed drifts.
    for turn, size in product(range(1 + options.rounds), options.sizes):
        if size > 10_000 and turn > 3:
            continue
        isolate(folder := parent / str(size))
        if not (folder / "kb").exists():
            build(folder, size, peer)
        os.chdir(folder / "app")
        for name, job in jobs(folder, peer).items():
            if not options.only or name in options.only:
                command, stdin, expected = job()
                done = run_process(command, stdin)
                assert expected in done.output, (name, done.output[:500])
                samples[size].setdefault(name, []).append(done)

    def typical(runs):
        # The first round only warms the caches.
        return statistics.median(each.cpu if options.cpu else each.wall for each in runs[1:]), runs[
            -1
        ].megabytes

    return {size: {name: typical(runs) for name, runs in taken.items()} for size, taken in samples.items()}


def report(results):
    print(f"{'ms (MB)':18}" + "".join(f"{size:>16,}" for size in results))
    for name in next(iter(results.values())):
        cells = (f"{found[name][0] * 1000:,.0f} ({found[name][1]:.0f})" for found in results.values())
        print(f"{name:18}" + "".join(f"{cell:>16}" for cell in cells))
    ratios = []
    if large := results.get(10_000):
        ratios += [
            (f"{a} / {b}", large[a][0] / large[b][0], most)
            for a, b, most in TARGETS
            if {a, b} <= large.keys()
        ]
    for name in ("accept", "learn"):
        if large and name in results.get(100, ()):
            ratios.append((f"{name} / itself at 100 notes", large[name][0] / results[100][name][0], 1.5))
    for size in (size for size in results if 10 * size in results):
        for column, what in enumerate(("time", "memory")):
            growth = {
                n: results[10 * size][n][column] / v[column]
                for n, v in results[size].items()
                if "peer" not in n
            }
            worst = max(growth, key=growth.get)
            ratios.append((f"{what} from {size:,} to {10 * size:,} ({worst})", growth[worst], 11))
    print()
    for title, ratio, most in ratios:
        print(f"{title:52}{ratio:6.2f}  at most {most:<5}{'' if ratio <= most else 'MISSED'}")
    return all(ratio <= most for _, ratio, most in ratios)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 1000, 10_000, 100_000])
    parser.add_argument("--peer", type=Path, help="the peer's `mem` program")
    parser.add_argument("--folder", type=Path, help="keep the repositories here, and use them again")
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--only", nargs="+", help="time only these rows")
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder, peer = (options.folder or Path(scratch)).resolve(), options.peer
        if peer is None:
            subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
            subprocess.run([folder / "venv/bin/pip", "install", "-q", PEER], check=True)
            peer = folder / "venv/bin/mem"
        peer = str(peer.resolve())
        results = measure(folder, peer, options)
    sys.exit(0 if report(results) else 1)


if __name__ == "__main__":
    main()
