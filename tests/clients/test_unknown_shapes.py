"""When a client changes its logs, `kb status` says so."""

import json
import sqlite3
from contextlib import closing

import pytest

from kb.clients.registry import NAMES
from tests.clients.test_contract import LOGS, save_as_database
from tests.clients.test_more_logs import save_as_version_2
from tests.helpers import write
from tests.hook.client import claude_log, fire, settle
from tests.logs.samples import FIXTURES, age, lines, records_of

WARNING = "Lessons may be missed in"


def renamed(text, *names):
    for name in names:
        text = text.replace(f'"{name}"', f'"{name}_v9"')
    return text


CHANGES = {
    "nothing": lambda text: text,
    "an envelope": lambda text: lines(
        {"type": "v9", "event": json.loads(each)} for each in text.splitlines()
    ),
    "other keys for text": lambda text: renamed(text, "content", "text", "displayContent", "message"),
}


def place(name, text, home):
    path = home / LOGS[name][1]
    if path.suffix == ".db":
        save_as_database(json.loads(text), path)
    else:
        age(write(path, text), 7200)
    return path


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("name", NAMES)
def test_a_changed_shape_is_named_until_the_log_is_gone(kb, opened, home, name, change):
    text = (FIXTURES / LOGS[name][0]).read_text()
    if (name, change) == ("opencode", "an envelope"):
        export = json.loads(text)
        for message in export["messages"]:
            message["info"] = {"id": message["info"]["id"], "event": message["info"]}
        log = place(name, json.dumps(export), home)
    else:
        log = place(name, CHANGES[change](text), home)
    opened.ingest()
    opened.ingest()
    assert (f"{WARNING} {log}" in kb("status").stdout) == (change != "nothing")
    log.unlink()
    assert WARNING not in kb("status").stdout


@pytest.mark.parametrize(("name", "known"), [("copilot", 1), ("pi", 3)])
def test_a_newer_version_is_read_and_named(kb, opened, home, name, known):
    text = (FIXTURES / LOGS[name][0]).read_text()
    place(name, text.replace(f'"version": {known},', '"version": 9,', 1), home)
    assert opened.ingest().added
    assert f"its format is version 9, and kb knows up to {known}" in kb("status").stdout


def test_opencodes_next_tables_are_named_though_the_old_ones_remain(kb, opened, home):
    database = home / LOGS["opencode"][1]
    save_as_database(records_of(LOGS["opencode"][0])[0], database)
    with closing(sqlite3.connect(database)) as db:
        db.execute("CREATE TABLE session_v3 (id)")
    assert opened.ingest().added
    assert "`session_v3`" in kb("status").stdout


def test_a_new_kind_of_message_in_opencode_2_is_named(kb, opened, home):
    (export,) = records_of("opencode/version-2-terminal.json")
    export["messages"][0]["type"] = "dictated"
    save_as_version_2(export, home / LOGS["opencode"][1])
    assert opened.ingest().added
    assert "a message in a shape that kb does not know" in kb("status").stdout


@pytest.mark.usefixtures("only_system_tools")
def test_a_log_that_a_hook_names_is_reported_once(kb, repo, project):
    kb("connect", "claude", "--yes")
    log = claude_log(project, "Hello.")
    write(log, log.read_text().replace('"content"', '"parts"', 1))
    fire("claude", "SessionEnd", project, transcript_path=str(log))
    settle(repo)
    assert kb("status").stdout.count("a prompt in a shape that kb does not know") == 1
