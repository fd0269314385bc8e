"""A log that kb finds is read or reported."""

import bz2
import gzip
import json
import lzma
import sqlite3
from contextlib import closing

import pytest

from tests.logs.samples import codex_header, codex_turn, lines

LOG = lines([codex_header(), *codex_turn("Run the linter")]).encode()


def zstd(data):
    """One frame, which holds one block as it is."""
    size = len(data)
    return b"\x28\xb5\x2f\xfd\xa0" + size.to_bytes(4, "little") + (size << 3 | 1).to_bytes(3, "little") + data


@pytest.fixture
def sessions(kb, home):
    kb("init")
    (home / ".codex/sessions").mkdir(parents=True)
    return home / ".codex/sessions"


def problems(kb):
    return json.loads(kb("status", "--json", code=None).stdout)["problems"]


@pytest.mark.parametrize(
    ("ending", "pack"), [("zst", zstd), ("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress)]
)
def test_a_compressed_log_is_read_and_its_original_adds_nothing(kb, sessions, ending, pack):
    (sessions / f"rollout.jsonl.{ending}").write_bytes(pack(LOG))
    assert "1 new run" in kb("ingest").stdout
    (sessions / "rollout.jsonl").write_bytes(LOG)
    assert kb("ingest").stdout == "Read 2 logs: 0 new runs.\n"
    assert problems(kb) == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("rollout.jsonl.zst", zstd(LOG)[:-20]),
        ("rollout.jsonl.gz", b"not gzip"),
        ("rollout.jsonl.lz4", b"\x04\x22\x4d\x18\xff\xfe\n"),
        ("rollout.jsonl", b'{"type": "from-the-future"}\n' * 20),
    ],
    ids=["cut short", "damaged", "unknown compression", "unknown format"],
)
def test_a_log_that_cannot_be_read_is_named_until_it_is_gone(kb, sessions, name, content):
    (sessions / name).write_bytes(content)
    for _ in range(2):
        assert f"{name}: cannot be" in kb("ingest").output
        (problem,) = problems(kb)
        assert name in problem
    (sessions / name).unlink()
    assert problems(kb) == []


def test_a_log_that_is_mended_is_no_longer_a_problem(kb, sessions):
    (sessions / "rollout.jsonl").write_bytes(LOG[:30])
    kb("ingest")
    assert problems(kb)
    (sessions / "rollout.jsonl").write_bytes(LOG)
    kb("ingest")
    assert problems(kb) == []


def test_a_session_that_was_opened_and_left_is_no_problem(kb, sessions):
    (sessions / "empty.jsonl").touch()
    (sessions / "left.jsonl").write_text('{"type": "title"}\n')
    kb("ingest")
    assert problems(kb) == []


def test_a_damaged_compressed_file_that_is_named_is_refused_by_name(kb, sessions):
    (sessions / "a.jsonl.gz").write_bytes(b"not gzip")
    assert "a.jsonl.gz cannot be decompressed" in kb("ingest", sessions / "a.jsonl.gz", code=1).output


def test_sessions_of_opencode_2_are_reported(kb, sessions, home):
    (home / ".local/share/opencode").mkdir(parents=True)
    with closing(sqlite3.connect(home / ".local/share/opencode/opencode.db")) as db:
        db.executescript("CREATE TABLE session_v2 (id); INSERT INTO session_v2 VALUES ('s')")
    kb("ingest")
    (problem,) = problems(kb)
    assert "OpenCode 2" in problem
