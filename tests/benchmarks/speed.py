"""Times whole kb processes beside agent-memory-git, the fastest similar tool, and checks kb's targets.

    python -m tests.benchmarks.speed [--sizes 100 1000 10000 100000] [--peer PATH_OF_MEM] [--folder DIR]

Both tools get the same invented notes, committed and packed, each in its own layout and with a throwaway HOME.
kb's are all in one project's folder, which is its worst case. Without --peer, the peer is installed into an
environment of its own. It is timed at 10,000 notes. Hooks run through a shell, kb's as `kb connect` installs them,
and kb's background work ends before the next run. Times are medians of wall time; the two tools take turns.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from itertools import count, product
from pathlib import Path

from kb import KnowledgeBase
from kb.base.layout import locate
from kb.index.index import discard_index
from tests.benchmarks.measures import BARE, KB, Prose, installed_hook, isolate, run_process, word
from tests.helpers import make_project, proposed, run_git, run_kb, write
from tests.hook.client import settle

PEER = "agent-memory-git==0.1.15"
PROJECT = "github.com/acme/app"
COMPARED = 10_000
# With that many notes: what is timed, what it is compared with, and the most that their ratio may be.
TARGETS = [
    ("first index", "peer index", 1),
    ("search", "peer search", 0.12),
    ("common word", "peer common word", 0.2),
    ("start hook", "peer start hook", 0.15),
    ("prompt hook", "bare Python", 1.5),
    ("accept", "peer add", 1),
    ("learn", "peer add", 1),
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
        if size == COMPARED:
            write(folder / f"peer/memories/2026/{month}/{name}.md", f"---\n{description}{keys}---\n{body}")
    for repository in (folder / "kb", folder / "peer") if size == COMPARED else (folder / "kb",):
        run_git(repository, "add", ".")
        run_git(repository, "-c", "gc.auto=0", "-c", "core.hooksPath=/dev/null", "commit", "-qm", "Add notes")
        run_git(repository, "gc", "-q")
    run_kb("connect", "claude", "--yes", check=True)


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

    def start():
        return installed_hook("SessionStart"), payload("SessionStart", source="startup"), "note-"

    def start_after_a_save():
        os.utime(folder / f"kb/memories/{PROJECT}")
        return start()

    def peer_hook(event):
        return ["/bin/sh", "-c", shlex.join([peer, "hook", "--tool", "claude-code", event])]

    def asked():
        return payload("UserPromptSubmit", prompt=prompt)

    return {
        "bare Python": lambda: (BARE, "", ""),
        "--help": lambda: ([KB, "--help"], "", "Usage"),
        "first index": first_index,
        "peer index": peer_index,
        "search": lambda: ([KB, "search", *query], "", "note-"),
        "peer search": lambda: ([peer, "search", *query], "", "note-"),
        "common word": lambda: ([KB, "search", common], "", "note-"),
        "peer common word": lambda: ([peer, "search", common], "", "note-"),
        "start hook": start,
        "start after a save": start_after_a_save,
        "peer start hook": lambda: (peer_hook("session-start"), payload("SessionStart"), "note-"),
        "prompt hook": lambda: (installed_hook("UserPromptSubmit"), asked(), prompt),
        "peer prompt hook": lambda: (peer_hook("prompt"), asked(), ""),
        "accept": accept,
        "learn": lambda: ([KB, "learn", lesson(), "--yes"], "", "Learned"),
        "peer add": peer_add,
    }


def is_due(name, size, turn):
    """What takes seconds is repeated less."""
    if "peer" in name and size != COMPARED:
        return False
    if name.endswith("index"):
        return turn <= (3 if size <= COMPARED else 0)
    return size <= COMPARED or name.endswith("hook") or turn <= 2


def measure(parent, peer, options):
    samples = {size: {} for size in options.sizes}
    # The sizes take turns too, since a shared machine's speed drifts.
    for turn, size in product(range(1 + options.rounds), options.sizes):
        isolate(folder := parent / str(size))
        if not (folder / "kb").exists():
            build(folder, size, peer)
        os.chdir(folder / "app")
        for name, job in jobs(folder, peer).items():
            if is_due(name, size, turn) and (not options.only or name in options.only):
                command, stdin, expected = job()
                done = run_process(command, stdin)
                assert expected in done.output, (name, done.output[:500])
                samples[size].setdefault(name, []).append(done)
                settle(folder / "kb")

    def typical(runs):
        # The first round only warms the caches.
        times = [each.cpu if options.cpu else each.wall for each in runs[1:] or runs]
        return statistics.median(times), runs[-1].megabytes

    return {size: {name: typical(runs) for name, runs in taken.items()} for size, taken in samples.items()}


def report(results):
    print(f"{'ms (MB)':18}" + "".join(f"{size:>16,}" for size in results))
    for name in max(results.values(), key=len):
        taken = (found.get(name) for found in results.values())
        cells = (f"{each[0] * 1000:,.0f} ({each[1]:.0f})" if each else "" for each in taken)
        print(f"{name:18}" + "".join(f"{cell:>16}" for cell in cells))
    ratios = []
    if large := results.get(COMPARED):
        ratios += [
            (f"{a} / {b}", large[a][0] / large[b][0], most)
            for a, b, most in TARGETS
            if {a, b} <= large.keys()
        ]
    for name in ("accept", "learn"):
        if large and name in results.get(100, ()):
            ratios.append((f"{name} / itself at 100 notes", large[name][0] / results[100][name][0], 1.5))
    if all("start hook" in results.get(size, ()) for size in (1000, 100_000)):
        growth = results[100_000]["start hook"][0] / results[1000]["start hook"][0]
        ratios.append(("start hook at 100,000 notes / at 1,000", growth, 2))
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
    parser.add_argument("--rounds", type=int, default=7)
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
