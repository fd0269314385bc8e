"""Times the inbox on a pseudo-terminal and each page over loopback, in a large invented repository.

python -m tests.benchmarks.pages [--notes N] [--candidates N] [--keep FOLDER]

Each note has a commit of its own, and there are as many runs as notes. `--keep` builds the repository in
FOLDER, or uses the one that is there. Exits with 1 if a median is over 0.3 s.
"""

import argparse
import os
import random
import statistics
import sys
import tempfile
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from kb import KnowledgeBase
from kb.base.clock import now
from kb.candidates.branch import Step
from kb.candidates.evidence import Evidence
from kb.candidates.record import Candidate, new_id
from kb.cli.inbox.session import SECONDS_TO_SEE
from kb.notes.change import Edit
from kb.notes.word_diff import word_diff
from kb.runs.review_log import Kept, LoggedReview, ReviewLog
from kb.runs.run import Run
from kb.runs.store import RunStore
from tests.benchmarks.measures import commit_each, isolate
from tests.benchmarks.review import AREAS
from tests.cli.terminal import Terminal
from tests.helpers import run_git
from tests.web.processes import kb_web

LIMIT_SECONDS = 0.3
ROUNDS = 5
PROJECTS = 20
WORDS = AREAS.split()


def invented(number):
    """A note's project, path, description and text."""
    chance = random.Random(number)
    project = f"example.com/acme/project-{number % PROJECTS}"
    rule = "Deploy the {} {} before the {} {} job {}.".format(*chance.sample(WORDS, 4), number)
    body = f"{rule} {' '.join(chance.choices(WORDS, k=25))}. See [[note-{number // 2}]].\n"
    text = f"---\ndescription: {rule}\nscope: {project}\norigin: learned\n---\n{body}"
    return project, f"memories/{project}/note-{number}.md", rule, text


def acceptances(notes):
    for number in range(notes):
        project, path, rule, text = invented(number)
        yield f"Learn: {rule}\n\nCandidate: {new_id()}\nRun: run-{number}\nProject: {project}\n", path, text


def build(root, notes, candidates):
    KnowledgeBase.init(root).close()
    commit_each(root, acceptances(notes))
    with KnowledgeBase(root) as knowledge:
        state, steps = knowledge.repository.state, []
        lessons = map(invented, range(candidates, notes + candidates))
        RunStore(state).add(
            Run(rule, id=f"run-{number}", project=project, finished_at=now())
            for number, (project, _, rule, _) in enumerate(lessons, candidates)
        )
        for number in range(notes, notes + candidates):
            project, path, rule, text = invented(number)
            evidence = (Evidence(f"run-{number}", rule),)
            candidate = Candidate(
                new_id(),
                "memory",
                "create",
                path,
                text,
                why="You said so.",
                evidence=evidence,
                project=project,
            )
            steps.append(Step("Propose", candidate, "pending"))
            ReviewLog(state).add(
                LoggedReview(new_id(), "builtin", runs=1, kept=[Kept(candidate.id, rule, "")])
            )
        with knowledge.repository.locked():
            knowledge.queue().branches[0].write(steps)
        knowledge.search("deploy")
    run_git(root, "gc", "-q")


def timed(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def inbox_times(root):
    with closing(Terminal("-C", str(root), "inbox")) as terminal:
        yield "inbox: starting (not held to the limit)", [timed(terminal.shows, " 1 of ")]

        def press(keys, position):
            terminal.send(keys)
            terminal.shows(f" {position} of ")

        positions = iter(range(2, 100))
        for name, keys in {"skip": "s", "reject": "r7", "accept": "a"}.items():
            times = []
            for _ in range(ROUNDS):
                time.sleep(3 * SECONDS_TO_SEE)
                times.append(timed(press, keys, next(positions)))
            yield f"inbox: {name}, until the next shows", times


def page_times(root):
    with KnowledgeBase(root) as knowledge:
        waiting, commit = knowledge.candidates(), knowledge.log(limit=1)[0].commit
    with kb_web("-C", root) as web, closing(HTTPConnection(urlsplit(web.address).netloc)) as connection:
        origin, _, token = web.address.partition("/?")

        def fetch(address, form=None):
            connection.request(
                "POST" if form else "GET", address, form and urlencode(form), {"Origin": origin}
            )
            response = connection.getresponse()
            response.read()
            assert response.status in (200, 303), (address, response.status)
            if response.status == 303:
                fetch(response.headers["location"])

        for name, address in {
            "queue": "/?",
            "last candidate": f"/candidates/{waiting[-1].id}?",
            "editor": f"/candidates/{waiting[0].id}/edit?",
            "notes": "/notes?",
            "search": "/notes?q=deploy+the+ledger&",
            "search for part of a word": "/notes?q=edge&",
            "one project's notes": f"/notes?project={invented(1)[0]}&",
            "one project's queue": f"/?project={invented(1)[0]}&",
            "uncommitted notes": "/notes?kind=uncommitted&",
            "a note's editor": f"/note/edit?path={invented(1)[1]}&",
            "before removing a note": f"/note/remove?path={invented(1)[1]}&",
            "withheld notes": "/notes?kind=withheld&",
            "a note": f"/note?path={invented(1)[1]}&",
            "history": "/history?",
            "a commit": f"/history/{commit}?",
            "reviews": "/reviews?",
        }.items():
            yield f"page: {name}", [timed(fetch, address + token) for _ in range(ROUNDS)]
        counts = [
            (timed(fetch, f"/stats?{token}"), timed(fetch, f"/stats?counted=1&{token}"))
            for _ in range(ROUNDS)
        ]
        yield "page: stats, while it counts", [first for first, _ in counts]
        yield "page: stats, its figures (not held to the limit)", list(map(sum, counts))
        yield (
            "page: accept, until the next shows",
            [
                timed(
                    fetch,
                    f"/candidates/{each.id}/accept?{token}",
                    {"version": each.version, "next": waiting[-1].id},
                )
                for each in waiting[:ROUNDS]
            ],
        )


def diff_times():
    chance = random.Random(0)
    lines = [f"{number} {' '.join(chance.choices(WORDS, k=10))}\n" for number in range(14_000)]
    han = "".join(chr(chance.randrange(0x4E00, 0x5A00)) for _ in range(330_000))
    for name, before, after in [
        ("one word", "".join(lines), "".join(lines).replace("7000 ", "seven ")),
        ("every line", "".join(lines), "".join(lines).replace(" ", " and ")),
        ("lines shuffled", "".join(lines), "".join(chance.sample(lines, len(lines)))),
        ("one line of Chinese", han, f"一{han[:100_000]}二{han[100_001:]}三"),
    ]:
        edit = Edit("memories/long.md", before.encode(), after.encode())
        yield f"diff of 1 MB: {name}", [timed(word_diff, edit) for _ in range(ROUNDS)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--candidates", type=int, default=500)
    parser.add_argument("--keep", type=lambda folder: Path(folder).resolve())
    options = parser.parse_args()
    slow = False
    with tempfile.TemporaryDirectory() as home:
        isolate(Path(home))
        os.chdir(home)
        root = options.keep or Path(home, "kb")
        if not root.exists():
            build(root, options.notes, options.candidates)
        for measurements in (inbox_times(root), page_times(root), diff_times()):
            for name, times in measurements:
                median = statistics.median(times)
                slow |= median > LIMIT_SECONDS and "limit" not in name
                print(f"{name:<52}{median:7.3f} s median {max(times):7.3f} s slowest", flush=True)
    sys.exit(slow)


if __name__ == "__main__":
    main()
