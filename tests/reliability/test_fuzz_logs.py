"""A client's log, damaged as text or with a value of the wrong type, gives runs or a message."""

import io
import json
from contextlib import suppress

import pytest

from kb.base.errors import KbError
from tests.logs.samples import FIXTURES, lines
from tests.reliability.form import chance, scaled
from tests.reliability.test_fuzz import damaged

TRIALS = scaled(20, 1000)
LOGS = [
    "copilot/session.jsonl",
    "copilot/terminal.jsonl",
    "pi/session.jsonl",
    "cursor/session.jsonl",
    "opencode/version-2.json",
    "opencode/version-2-terminal.json",
]
ODD_VALUES = [None, True, -1, 1e300, "", "\0", "\ud800", [], [None], [[]], {}, {"type": {}}, {"text": 1}]


def with_odd_values(value, rng):
    if rng.random() < 0.03:
        return rng.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: with_odd_values(each, rng) for key, each in value.items()}
    return [with_odd_values(each, rng) for each in value] if isinstance(value, list) else value


@pytest.mark.parametrize("log", LOGS)
def test_a_log(opened, log, count):
    rng, whole, read = chance(log), (FIXTURES / log).read_text(), 0
    records = [json.loads(line) for line in whole.splitlines()]
    for _ in range(TRIALS):
        for text in (damaged(whole, rng), lines(with_odd_values(record, rng) for record in records)):
            with suppress(KbError):
                read += bool(opened.ingest(io.BytesIO(text.encode(errors="replace"))).run_ids)
    assert read > TRIALS / 2
    count("damaged texts given to a parser", 2 * TRIALS)
