"""A real knowledge repository, with short ways to fill it and to review it with a model."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count

from kb import KnowledgeBase, Run
from kb.candidates.queue import Queue
from kb.review.models.preview import preview
from kb.review.providers.recorded_routes import routes_chosen
from kb.review.review import Review
from kb.review.reviewers import run_review
from kb.store.local.settings import Settings
from tests.helpers import HARBOR, timestamp, write

CORRECTION = "No, releases are tagged from the stable branch, never from main."
LESSON = "Tag releases from the stable branch, never from main."
PRICED = Settings(model="openai:gpt-4o-mini", cost_limit=0.05)
PROVIDERS = [
    "openai:gpt-4o-mini",
    "anthropic:claude-haiku-4-5",
    "google:gemini-3.5-flash-lite",
    "ollama:llama3.2",
]


def lesson(text=LESSON, quote=CORRECTION, run="r1", **fields):
    """One proposal, as a model writes it."""
    return {"kind": "memory", "text": text, "why": "It was corrected.", **cites(quote, run), **fields}


def cites(quote=CORRECTION, run="r1"):
    return {"evidence": [{"run": run, "quote": quote}]}


def sent_brief(server, request=-1):
    return server.requests[request].body["messages"][-1]["content"]


def items(brief, key):
    return [item for item in map(json.loads, brief.split("\n")[1:]) if key in item]


class Knowledge:
    def __init__(self, root):
        self.root = root
        self.api = KnowledgeBase(root) if root.exists() else KnowledgeBase.init(root)
        self.repository = self.api.repository
        self.state, self.queue = self.repository.state, Queue(self.repository)
        self._numbers = count(1)

    def add_run(self, request=CORRECTION, **fields):
        """Runs are named r1, r2 and so on, and each is newer than the last."""
        number = next(self._numbers)
        finished = timestamp(datetime.now(UTC) - timedelta(days=1) + timedelta(seconds=number))
        given = {"id": f"r{number}", "project": HARBOR, "finished_at": finished, "answer": "Done.", **fields}
        self.api.record(Run(request, **given))

    def add_runs(self, number, **fields):
        for index in range(number):
            self.add_run(f"Rename the helper number {index}.", **fields)

    def add_briefs(self, number):
        """Runs of so many further projects, each of which takes a brief."""
        for index in range(number):
            self.add_run("Rename the helper.", project=f"github.com/acme/project-{index}")

    def add_note(self, path, text):
        write(self.root / path, text)

    def review(self, everything=False, automatic=False, **settings):
        chosen = replace(PRICED, **settings)
        routes = routes_chosen(routes_chosen({}, "model", chosen.model), "judge", chosen.judge)
        chosen = replace(chosen, routes=chosen.routes or routes)
        return run_review(self.queue, chosen, everything=everything, automatic=automatic)

    def preview(self, **settings):
        chosen = replace(PRICED, **settings)
        return preview(Review(self.queue, chosen.model), chosen)

    @property
    def due(self):
        return [run.id for run in Review(self.queue, "a model").due()]

    @property
    def candidates(self):
        return self.api.candidates("awaiting_review")


def reasons(result):
    return [drop.reason for drop in result.dropped]
