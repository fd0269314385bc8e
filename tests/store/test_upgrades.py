"""A later kb adds its tables to the state that users already have, and loses nothing."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from kb.store.local import upgrades
from kb.store.local.state import State, state_for_naming

RELEASED = Path(__file__).parents[1] / "fixtures/format-1/state.sql"
NEXT_STEP = """
-- One row for each run; a comment may have a semicolon.
CREATE TABLE stops (run TEXT, note TEXT DEFAULT 'a;b'); INSERT INTO stops (run) SELECT id FROM runs;
CREATE TRIGGER stops_follow_runs AFTER DELETE ON runs BEGIN DELETE FROM stops WHERE run = old.id; END;
-- The end.
"""


@pytest.fixture
def old(tmp_path):
    """A folder with the state as the first release left it."""
    folder = tmp_path / "old"
    folder.mkdir()
    with closing(sqlite3.connect(folder / "state.sqlite")) as db:
        db.executescript(f"{RELEASED.read_text('utf-8')} PRAGMA journal_mode = WAL")
    return folder


@pytest.fixture
def add_step(tmp_path, monkeypatch):
    monkeypatch.setattr(upgrades, "SCHEMA", shutil.copytree(upgrades.SCHEMA, tmp_path / "schema"))
    return lambda sql: (upgrades.SCHEMA / f"{upgrades.latest_format() + 1:03}-next.sql").write_text(sql)


def asked(folder, query):
    with closing(sqlite3.connect(folder / "state.sqlite")) as db:
        return db.execute(query).fetchall()


def layout(folder):
    columns = """SELECT m.type, m.name, c.name, c.type, c."notnull", c.dflt_value, c.pk
                 FROM sqlite_master AS m LEFT JOIN pragma_table_info(m.name) AS c ORDER BY m.name, c.cid"""
    return asked(folder, "PRAGMA user_version"), asked(folder, columns)


def test_the_steps_are_numbered_without_gaps_or_doubles():
    numbers = [file.name.partition("-")[0] for file in sorted(upgrades.SCHEMA.iterdir())]
    assert numbers == [f"{number + 1:03}" for number in range(upgrades.latest_format())]


def test_the_released_state_ends_with_the_tables_of_a_new_one(old, tmp_path):
    for folder in (old, tmp_path / "new"):
        State(folder).close()
    assert layout(old) == layout(tmp_path / "new")


def test_a_new_step_runs_once_however_many_open_the_state_and_keeps_its_rows(old, add_step, tmp_path):
    runs = asked(old, "SELECT * FROM runs")
    add_step(NEXT_STEP)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda folder: State(folder).close(), [*[old] * 8, tmp_path / "new"]))
    assert asked(old, "SELECT * FROM runs") == runs != []
    assert asked(old, "SELECT note FROM stops") == [("a;b",)] * len(runs)
    assert layout(old) == layout(tmp_path / "new")


def test_an_upgrade_that_fails_changes_nothing(old, add_step):
    before = layout(old), asked(old, "SELECT * FROM runs")
    add_step(f"{NEXT_STEP} DELETE FROM runs;")
    add_step("INSERT INTO missing VALUES (1);")
    with pytest.raises(sqlite3.OperationalError, match="missing"):
        State(old)
    assert (layout(old), asked(old, "SELECT * FROM runs")) == before


def test_a_hook_does_not_wait_for_an_upgrade(old, add_step):
    add_step(NEXT_STEP)
    with closing(sqlite3.connect(old / "state.sqlite")) as writer:
        writer.execute("BEGIN IMMEDIATE")
        with closing(state_for_naming(old, wait=0)) as state:
            assert state.db.execute("SELECT count(*) FROM runs").fetchone()[0] > 0
