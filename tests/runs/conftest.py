import pytest

from kb.logs.ingest import ingest
from kb.runs.store import RunStore
from tests.runs.logs import write


@pytest.fixture
def store(state):
    return RunStore(state)


@pytest.fixture
def read(state, store, tmp_path):
    """Ingests a file, or records written to one, and gives its runs in the log's order."""

    def read(log, name="log.jsonl"):
        path = write(tmp_path / name, log) if isinstance(log, list) else log
        return [store.get(id) for id in ingest(state, [path]).run_ids]

    return read
