"""What holds for every reader, whatever it is given."""

import io
import json
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kb import KbError
from kb.logs.ingest import ingest
from kb.runs.store import RunStore
from kb.store.local.state import State
from tests.logs.samples import (
    age,
    claude,
    claude_answer,
    claude_call,
    codex_call,
    codex_header,
    codex_turn,
    lines,
    records_of,
)
from tests.logs.test_own_format_and_messages import ANTHROPIC, OPENAI, RUN

QUESTIONS = {"questions": [{"options": [{"label": "Feet"}]}]}
RECORDED = (
    "claude/edge",
    "claude/session",
    "codex/edge",
    "codex/direct",
    "gemini/chats/edge",
    "gemini/chats/session",
)
LOGS = {
    **{name: records_of(f"{name}.jsonl") for name in RECORDED},
    "claude/question": [
        claude("user", "Ask."),
        *claude_call("AskUserQuestion", QUESTIONS, "", toolUseResult={"answers": {"q": "Metres"}}),
        claude_answer(),
    ],
    "codex/unmarked": [
        codex_header(),
        *codex_turn(
            "ok", *codex_call("shell", {"command": ["ls"]}, '{"output": "", "metadata": {}}'), marked=False
        )
        * 4,
    ],
    "opencode": records_of("opencode/edge.json"),
    "own": [RUN, *[{"request": "ok"}] * 4],
    "openai": OPENAI * 3,
    "anthropic": [{"messages": ANTHROPIC}] * 2,
}
WORDS = st.sampled_from(
    ["", "user", "assistant", "tool_result", "exec", "message", "\ud800", "\0", "{", "0001-01-01T00:00+09:00"]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=9) | WORDS,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["type", "text", "id", "content"]), inner)
    ),
    max_leaves=4,
)
quick = settings(
    max_examples=max(10, settings.default.max_examples // 10),
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)


@contextmanager
def fresh_state():
    with TemporaryDirectory() as folder:
        state = State(Path(folder))
        yield state
        state.close()


def places(value):
    """Every container inside `value`, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def stored(state):
    # A run with no time of its own gets the time of the ingest.
    return {run.id: replace(run, finished_at="") for run in RunStore(state).all()}


@pytest.mark.parametrize("name", LOGS)
@quick
@given(
    values=st.lists(JSON, min_size=1, max_size=5),
    chance=st.randoms(use_true_random=True),
    share=st.sampled_from([200, 30, 8]),
)
def test_any_value_in_any_field_gives_no_traceback(name, values, chance, share):
    records = json.loads(json.dumps(LOGS[name]))
    found = list(places(records))
    for container, key in chance.sample(found, 1 + len(found) // share):
        container[key] = chance.choice(values)
    with fresh_state() as state, suppress(KbError):
        report = ingest(state, [io.BytesIO(lines(records).encode())])
        assert sorted(report.run_ids) == sorted(stored(state))


@quick
@given(name=st.sampled_from(list(LOGS)), junk=st.binary(max_size=20), at=st.floats(0, 1))
def test_any_bytes_anywhere_give_no_traceback(name, junk, at):
    content = lines(LOGS[name]).encode()
    cut = int(at * len(content))
    with fresh_state() as state, suppress(KbError):
        report = ingest(state, [io.BytesIO(content[:cut] + junk + content[cut + 3 :])])
        assert report.added == RunStore(state).count()


@pytest.mark.parametrize("name", LOGS)
@quick
@given(cuts=st.lists(st.floats(0, 1), max_size=12), quiet=st.booleans())
def test_ingesting_in_pieces_equals_ingesting_whole(name, cuts, quiet):
    content = lines(LOGS[name]).encode()
    with fresh_state() as pieces, fresh_state() as whole:
        log = pieces.path.parent / "logs" / "log"
        log.parent.mkdir()
        for cut in [*sorted(cuts), 1]:
            log.write_bytes(content[: int(cut * len(content))])
            # In a quiet log an unfinished turn is stored as it stands, and must be replaced later.
            # That needs an id that does not depend on the reply, which a bare message list lacks.
            if quiet and cut < 1 and name != "openai":
                age(log, 9000)
            ingest(pieces, [log.parent])
        for state in (pieces, whole):
            ingest(state, [age(log, 9000 if name == "claude/edge" else 0)], automatic=True)
        assert stored(pieces) == stored(whole) != {}
