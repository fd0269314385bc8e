import itertools
import subprocess

import pytest

from kb import Run
from kb.review.builtin.reviewer import propose
from kb.review.quotes import locate_quote
from kb.runs.store import RunStore


@pytest.fixture
def store(state):
    return lambda run: RunStore(state).add([run])


@pytest.fixture
def record(store):
    """Stores a run, by default in a session of its own and later than all before it."""
    numbers = itertools.count(1)

    def record(request, *calls, **fields):
        number = next(numbers)
        defaults = {
            "id": f"run-{number}",
            "session": f"session-{number}",
            "project": "example.com/acme/app",
            "folder": "/srv/app",
            "finished_at": f"2026-03-01T10:{number // 60:02}:{number % 60:02}Z",
        }
        store(run := Run(request, tools=list(calls), **defaults | fields))
        return run

    return record


@pytest.fixture
def review(state):
    """Proposes, and checks that each quote is in its run."""

    def review(*runs):
        proposals = propose(state, runs)
        for proposal in proposals:
            assert all(locate_quote(RunStore(state).get(each.run), each.quote) for each in proposal.evidence)
        return proposals

    return review


@pytest.fixture
def learn(record, review):
    return lambda *calls, **fields: [lesson.text for lesson in review(record("Go on", *calls, **fields))]


@pytest.fixture
def checkout(tmp_path):
    def checkout(files):
        root = tmp_path / "project"
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(content)
        for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
            subprocess.run(["git", *command], cwd=root, check=True)
        return root

    return checkout
