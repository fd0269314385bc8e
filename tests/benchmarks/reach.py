"""Measures how many lessons of whole, labelled sessions reach the queue through the real `kb review`.

    python -m tests.benchmarks.reach SESSIONS --recorded PROPOSALS
    python -m tests.benchmarks.reach SESSIONS --briefs FOLDER
    python -m tests.benchmarks.reach SESSIONS --answers FOLDER [--briefs FOLDER]

SESSIONS has a JSON object a line: id, project, session, agent_before, request, and a label of `keep`,
`unclear` or `nothing`. The model is a scripted server on loopback, and kb sees no label.

--recorded replays a model's proposals (run, quote, text, kind, everywhere, strength), four to an answer,
and also runs the built-in reviewer. It exits with 1 if a target is missed.
--briefs writes each request, as it was sent, to NAME.txt for a model to answer.
--answers replays NAME.json for each. With --briefs too, the requests that have no answer yet are written:
those are the further looks. It exits with 1 if an answer is missing or a target is missed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from kb import KnowledgeBase
from kb.text.comparison import says
from tests.benchmarks.measures import KB, isolate
from tests.helpers import write
from tests.review.models.server import Answer, ScriptedServer, proposes

MODEL = ("--model", "openai:gpt-4o-mini", "--cost-limit", "5")
MOST_LOST, MOST_REQUESTS, MOST_JUNK_WITHOUT_MODEL = 1, 80, 4
LEAST_FOUND, MOST_JUNK = 0.85, 0.1


def read_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def as_runs(requests):
    start = datetime.now(UTC) - timedelta(days=2)
    for number, request in enumerate(requests):
        yield {
            "id": request["id"],
            "project": f"github.com/{request['project']}",
            "session": request["session"],
            "finished_at": (start + timedelta(minutes=number)).isoformat(),
            "previous": request["agent_before"],
            "request": request["request"],
        }


def review(requests, model=None):
    """The result of `kb review --all` in a new repository, and the candidates that then await review."""
    with tempfile.TemporaryDirectory() as folder, ScriptedServer() as server:
        isolate(home := Path(folder))
        os.environ.update(server.environment())
        server.script(model)
        log = write(home / "runs.jsonl", "".join(json.dumps(run) + "\n" for run in as_runs(requests)))
        with KnowledgeBase.init(home / "kb") as knowledge:
            command = [KB, "-C", home / "kb", "review", log, "--all", "--json", *(MODEL if model else ())]
            done = subprocess.run(command, cwd=home, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            result = json.loads(done.stdout)
            assert (result["reviewed_runs"], result["requests"]) == (len(requests), len(server.requests))
            return result, knowledge.candidates()


def shown_in(request):
    """What the person typed in each run of a brief."""
    items = map(json.loads, request.body["messages"][-1]["content"].split("\n")[1:])
    return {item["run"]: item.get("person", "") for item in items if "run" in item}


class Recording:
    """Gives each proposal once, the clear ones first, and only where the brief shows its quote."""

    def __init__(self, proposals):
        self._left = sorted(proposals, key=lambda proposal: proposal["strength"] != "clear")

    def __call__(self, request):
        shown = {run: words.split() for run, words in shown_in(request).items()}
        given = [p for p in self._left if " ".join(p["quote"].split()) in " ".join(shown.get(p["run"], ()))][
            :4
        ]
        self._left = [proposal for proposal in self._left if proposal not in given]
        return proposes(*({**p, "evidence": [{"run": p["run"], "quote": p["quote"]}]} for p in given))


class Folders:
    """Answers from one folder, and writes the requests that it cannot answer to another."""

    def __init__(self, answers, briefs):
        self._answers, self._briefs, self._looks = answers, briefs, Counter()
        self.unanswered = []

    def __call__(self, request):
        first, *_ = shown_in(request)
        self._looks[first] += 1
        name = f"{first}-look{self._looks[first]}"
        if self._answers and (answer := self._answers / f"{name}.json").is_file():
            return Answer(answer.read_text("utf-8"))
        self.unanswered.append(name)
        if self._briefs:
            instructions, brief = (message["content"] for message in request.body["messages"])
            schema = json.dumps(request.body["response_format"]["json_schema"]["schema"])
            parts = {"Instructions": instructions, "Schema of the answer": schema, "Brief": brief}
            write(self._briefs / f"{name}.txt", "".join(f"=== {k} ===\n{v}\n\n" for k, v in parts.items()))
        return proposes()


def report(title, requests, result, queue):
    """Prints the figures. Returns the share of `keep` requests found, and the number of junk candidates."""
    labels = {request["id"]: request["label"] for request in requests}
    keep = {run for run, label in labels.items() if label == "keep"}
    found = keep & {run for candidate in queue for run in candidate.runs}
    junk = sum(all(labels[run] == "nothing" for run in candidate.runs) for candidate in queue)
    dropped = dict(Counter(drop["reason"] for drop in result["dropped"]))
    print(
        f"{title}: {len(found)} of {len(keep)} `keep` requests in a queue of {len(queue)}, with {junk} junk; "
        f"{len(result['possible'])} possible; {result['requests']} model requests; dropped {dropped}"
    )
    return len(found) / len(keep), junk


def replay_recorded(requests, proposals):
    result, queue = review(requests, Recording(proposals))
    report("Recorded proposals", requests, result, queue)
    clear = [proposal for proposal in proposals if proposal["strength"] == "clear"]
    lost = [
        p["run"] for p in clear if not any(p["run"] in c.runs and says(c.statement, p["text"]) for c in queue)
    ]
    print(f"Clear proposals queued or joined: {len(clear) - len(lost)} of {len(clear)}; lost: {lost}")
    _, junk = report("No model", requests, *review(requests))
    return len(lost) <= MOST_LOST and result["requests"] <= MOST_REQUESTS and junk <= MOST_JUNK_WITHOUT_MODEL


def use_folders(requests, answers, briefs):
    folders = Folders(answers, briefs)
    result, queue = review(requests, folders)
    if not answers:
        print(f"Wrote {len(folders.unanswered)} briefs to {briefs}. Answer NAME.txt in NAME.json.")
        return True
    found, junk = report("Answers", requests, result, queue)
    if folders.unanswered:
        print(f"Taken as empty, for want of an answer: {' '.join(folders.unanswered)}")
    return found >= LEAST_FOUND and junk <= MOST_JUNK * len(queue) and not folders.unanswered


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sessions", type=Path)
    for option in ("--recorded", "--briefs", "--answers"):
        parser.add_argument(option, type=Path)
    given = parser.parse_args()
    if bool(given.recorded) == bool(given.briefs or given.answers):
        parser.error("give --recorded, or else --briefs, --answers or both")
    requests = read_lines(given.sessions)
    if given.recorded:
        return not replay_recorded(requests, read_lines(given.recorded))
    return not use_folders(requests, given.answers, given.briefs)


if __name__ == "__main__":
    sys.exit(main())
