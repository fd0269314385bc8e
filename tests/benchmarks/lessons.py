"""Measures how well a reviewer finds the lessons in labelled requests, through the real pipeline.

python -m tests.benchmarks.lessons FILE [--model M --cost-limit USD] [--show]

FILE has one JSON object a line: `text` is the request, `label` is `keep` or `nothing`, and `repo` names its
project. `must_mention` (terms that the lesson needs), `previous_assistant` and `after_stop` are optional. A
request counts as found when a candidate cites it. `--show` prints each miss and each false candidate.

The requests in data/ are invented and model-labelled. Both files were in view while the built-in reviewer's
markers were chosen, so write a new one for a figure on unseen requests.
"""

import argparse
import json
import os
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import kb


class Outcome(NamedTuple):
    request: dict
    lessons: list[str]

    @property
    def holds_lesson(self):
        return self.request["label"] == "keep"

    @property
    def mentions_terms(self):
        text = " ".join(self.lessons).casefold()
        return all(term.casefold() in text for term in self.request.get("must_mention") or ())


def isolate(home):
    """Only a provider's key and address are still taken from the environment."""
    for name in list(os.environ):
        if name.startswith(("GIT_", "KB_", "XDG_")) or name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
            del os.environ[name]
    os.environ.update(HOME=str(home), GIT_CONFIG_NOSYSTEM="1")


def review(requests, folder, model, cost_limit):
    knowledge = kb.KnowledgeBase.init(folder / "kb")
    runs = (
        {
            "id": f"request-{number}",
            "session": f"session-{number}",
            "project": f"example.com/{request['repo']}",
            "request": request["text"],
            "previous": request.get("previous_assistant"),
            "after_stop": request.get("after_stop", False),
        }
        for number, request in enumerate(requests)
    )
    log = folder / "runs.jsonl"
    log.write_text("".join(json.dumps(run) + "\n" for run in runs))
    result = knowledge.review(log, all=True, model=model, cost_limit=cost_limit)
    lessons = defaultdict(list)
    for candidate in knowledge.candidates():
        for run in {evidence.run for evidence in candidate.evidence}:
            lessons[run].append(candidate.note.body.strip())
    return result, [Outcome(request, lessons[f"request-{n}"]) for n, request in enumerate(requests)]


def share(part, whole):
    return f"{part / whole:.2f}" if whole else "-"


def row(name, outcomes):
    keep = sum(outcome.holds_lesson for outcome in outcomes)
    proposed = sum(bool(outcome.lessons) for outcome in outcomes)
    right = [outcome for outcome in outcomes if outcome.lessons and outcome.holds_lesson]
    return (
        name,
        len(outcomes),
        keep,
        proposed,
        share(len(right), proposed),
        share(len(right), keep),
        share(2 * len(right), keep + proposed),
        share(sum(outcome.mentions_terms for outcome in right), len(right)),
    )


def print_table(outcomes):
    projects = defaultdict(list)
    for outcome in outcomes:
        projects[outcome.request["repo"]].append(outcome)
    rows = [("project", "requests", "keep", "proposed", "precision", "recall", "F1", "has terms")]
    rows += [row(name, projects[name]) for name in sorted(projects)]
    rows.append(row("all", outcomes))
    width = max(len(cells[0]) for cells in rows)
    for name, *figures in rows:
        print(name.ljust(width), *(f"{figure:>9}" for figure in figures))


def print_mistakes(outcomes, dropped):
    for outcome in outcomes:
        if outcome.holds_lesson and not outcome.lessons:
            print(f"missed: {outcome.request['text']!r}")
        elif outcome.lessons and not outcome.holds_lesson:
            print(f"false: {outcome.lessons!r} from {outcome.request['text']!r}")
    for drop in dropped:
        print(f"dropped as {drop.reason}: {drop.text!r} ({drop.detail})")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--cost-limit", type=float, metavar="USD")
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    requests = [json.loads(line) for line in options.file.read_bytes().splitlines() if line.strip()]
    with tempfile.TemporaryDirectory() as folder:
        isolate(folder)
        result, outcomes = review(requests, Path(folder), options.model, options.cost_limit)
    if result.failed or result.remaining_runs:
        sys.exit(
            f"No figures: the review ended as {result.status} with {result.remaining_runs} runs left, "
            f"and cost US${result.cost_usd:.4f}. {result.message}"
        )
    if options.show:
        print_mistakes(outcomes, result.dropped)
    print_table(outcomes)
    print(
        f"{len(result.candidates)} candidates, {len(result.dropped)} proposals dropped by the checks, "
        f"{result.requests} requests to a model, US${result.cost_usd:.4f}"
    )


if __name__ == "__main__":
    main()
