"""Times the hard cases of search and recall, which speed.py leaves out, beside `python -c "import json, sqlite3"`.

    python -m tests.benchmarks.recall_speed [--notes 10000] [--projects 1] [--folder DIR]

Notes are made of invented words whose frequencies follow Zipf's law. Every fifth depends on a project file and
every tenth has a link. Times are the least CPU time of several runs.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

from kb import KnowledgeBase
from kb.base.layout import locate
from kb.index.index import discard_index
from tests.benchmarks.measures import BARE, KB, Prose, isolate, run_process, word
from tests.helpers import make_project, write


def build(root, notes, projects, prose):
    KnowledgeBase.init(root).close()
    for number in range(notes):
        keys = f"description: {prose(7)}\nkeywords: [{prose(1)}, {prose(2)}]\norigin: learned\n"
        keys += "depends_on:\n- path: package.json\n  contains: pnpm\n" * (number % 5 == 0)
        link = f" See [[note-{max(number - projects, 0)}]]." * (number % 10 == 1)
        path = root / f"memories/github.com/acme/app{number % projects}/note-{number}.md"
        write(path, f"---\n{keys}---\n{prose(20)}.\n{prose(20)}.{link}\n")


def run(folder, notes, projects):
    root, project, prose = folder / "kb", folder / "app", Prose()
    isolate(folder)
    if not root.exists():
        build(root, notes, projects, prose)
        make_project(project, "https://github.com/acme/app0", {"package.json": "pnpm"})
    os.chdir(project)
    print(f"{notes:,} notes in {projects} project(s)")

    def row(title, command, stdin="", times=7):
        pairs = [(run_process(BARE).cpu, run_process(command, stdin)) for _ in range(times)]
        bare, best = (
            min(bare for bare, _ in pairs),
            min((done for _, done in pairs), key=lambda done: done.cpu),
        )
        assert best.output or "check" in command, title
        print(f"{title:30}{best.cpu * 1000:8.0f} ms{best.cpu / bare:8.2f} times{best.megabytes:5.0f} MB")

    def hook(title, event, **fields):
        payload = json.dumps({"hook_event_name": event, "cwd": str(project), **fields})
        row(title, [KB, "hook", "claude"], payload)

    query = f"{word(40)} {word(900)} {word(5000)}"
    discard_index(locate(root))
    row("first index", [KB, "search", query], times=1)
    row("search", [KB, "search", query])
    row("search, commonest words", [KB, "search", word(0), word(1), word(2)])
    row("check", [KB, "check"], times=1)
    hook("start hook", "SessionStart", source="startup")
    known = " ".join((root / "memories/github.com/acme/app0/note-0.md").read_text().split()[2:9])
    for title, prompt in (
        ("short prompt", known),
        ("commonest words", f"{word(0)} {word(1)} {word(2)}"),
        ("200 words", f"{prose(200)} {known}"),
        ("1 MB", f"{prose(150_000)} {known}"),
    ):
        hook(f"prompt hook, {title}", "UserPromptSubmit", prompt=prompt)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--projects", type=int, default=1)
    parser.add_argument("--folder", type=Path, help="keep the repository here, and use it again if it exists")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        run((options.folder or Path(folder)).resolve(), options.notes, options.projects)


if __name__ == "__main__":
    main()
