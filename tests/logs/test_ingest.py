import os
import random
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import pytest

from kb import KbError, KnowledgeBase
from kb.base import clock
from kb.clients.claude.log import ClaudeReader
from kb.logs import log_pass, records
from kb.logs.ingest import ingest
from kb.runs.store import RunStore
from kb.store.local.state import State
from tests.helpers import HARBOR, make_project
from tests.logs.samples import (
    FIXTURES,
    age,
    append,
    claude,
    claude_answer,
    claude_call,
    claude_turn,
    codex_header,
    codex_turn,
    copy,
    lines,
    write,
)


def requests(opened):
    return [run.request for run in opened.runs()]


def turns(count):
    return [record for number in range(count) for record in claude_turn(f"Turn {number}", f"Answer {number}")]


@pytest.mark.parametrize(
    ("variable", "folder", "place", "fixture"),
    [
        ("CLAUDE_CONFIG_DIR", ".claude", "projects/harbor/a.jsonl", "claude/session.jsonl"),
        ("CODEX_HOME", ".codex", "sessions/2026/12/31/rollout-a.jsonl", "codex/session.jsonl"),
        ("CODEX_HOME", ".codex", "archived_sessions/rollout-a.jsonl", "codex/session.jsonl"),
        ("GEMINI_CLI_HOME", "", ".gemini/tmp/harbor/chats/session-a.jsonl", "gemini/chats/session.jsonl"),
    ],
)
@pytest.mark.parametrize("moved", [False, True])
def test_a_sweep_finds_each_clients_logs(opened, home, monkeypatch, variable, folder, place, fixture, moved):
    if moved:
        folder = "ailleurs é [1]"
        monkeypatch.setenv(variable, str(home / folder))
    copy(fixture, home / folder / place)
    assert [opened.ingest().added for _ in range(2)] == [5, 0]


def test_a_sweep_of_one_project_leaves_the_others_for_later(opened, home):
    for name in ("harbor", "tides"):
        header = codex_header(
            name, f"/srv/{name}", git={"repository_url": f"https://example.com/acme/{name}"}
        )
        write(home / f".codex/sessions/{name}.jsonl", [header, *codex_turn(name)])
    with KnowledgeBase(project="example.com/acme/tides") as tides:
        tides.ingest()
    assert requests(opened) == ["tides"]
    assert opened.ingest().added == 1


def test_a_sweep_can_keep_to_some_clients(opened, state, home):
    copy("claude/session.jsonl", home / ".claude/projects/harbor/a.jsonl")
    copy("codex/session.jsonl", home / ".codex/sessions/a.jsonl")
    write(home / ".local/share/opencode/opencode.db", ["Opening this would be reported."])
    assert ingest(state, None, only_clients=["codex"]).problems == {}
    assert {run.agent for run in opened.runs()} == {"codex"}


def test_a_sweep_can_leave_old_logs(opened, state, home):
    age(write(home / ".claude/projects/a/old.jsonl", claude_turn("Old.")), 9000)
    since = clock.now()
    age(write(home / ".claude/projects/a/new.jsonl", claude_turn("New.")), -5)
    ingest(state, None, changed_since=since)
    assert requests(opened) == ["New."]


def test_an_ignored_project_is_not_stored_until_it_is_named_again(opened, tmp_path):
    log = write(tmp_path / "log", claude_turn("Private."))
    opened.configure("ignore_projects", ["/srv/harb*"])
    assert opened.ingest(log).added == 0
    opened.configure("ignore_projects", None)
    assert opened.ingest(log).added == 1


def test_the_reviewers_own_sessions_are_not_runs(opened, tmp_path):
    (tmp_path / "kb-review-ui/.git").mkdir(parents=True)
    for name in ("kb-review-x1y2", "kb-review-ui"):
        opened.ingest(write(tmp_path / f"{name}.jsonl", claude_turn(name, cwd=str(tmp_path / name))))
    assert requests(opened) == ["kb-review-ui"]


def test_a_run_keeps_its_project_until_another_is_given(opened, kb, tmp_path, monkeypatch):
    log = write(tmp_path / "log", [{"id": "r1", "request": "Hello"}])
    monkeypatch.chdir(make_project(tmp_path / "harbor"))
    kb("ingest", log)
    monkeypatch.chdir(make_project(tmp_path / "tides", remote=None))
    kb("ingest", "-", stdin=log.read_bytes())
    assert opened.run("r1").project == HARBOR
    with KnowledgeBase(project="git@example.com:Acme/Tides.git") as tides:
        assert tides.ingest(log).updated == 1
    assert opened.run("r1").project == "example.com/acme/tides"


@pytest.mark.parametrize(
    "content", [None, b"Just words.\n", b'{"name": "harbor"}', b"\x89PNG\0\xff", b'{\n "request": "cut']
)
def test_a_missing_or_unknown_file_is_refused_before_anything_is_stored(opened, tmp_path, content):
    if content is not None:
        (tmp_path / "bad").write_bytes(content)
    with pytest.raises(KbError, match=r"bad.*Nothing was stored"):
        opened.ingest(write(tmp_path / "good", turns(1)), tmp_path / "bad")
    assert len(opened.runs()) == 0


def test_other_files_in_a_folder_are_counted_and_passed_over(opened, tmp_path):
    write(tmp_path / "logs/deep/misleading.txt", turns(1))
    (tmp_path / "logs/notes.jsonl").write_text("Just words.")
    (tmp_path / "logs/empty.jsonl").touch()
    os.mkfifo(tmp_path / "logs/pipe")
    first, again = (opened.ingest(tmp_path / "logs") for _ in range(2))
    assert (first.files, first.unknown_files, first.added) == (1, 1, 1)
    assert (again.unchanged_files, again.unknown_files, again.run_ids) == (1, 1, first.run_ids)


def test_damaged_lines_are_counted_once_and_the_rest_is_read(opened, tmp_path):
    log = tmp_path / "log"
    damage = b'{"type": "us\n' + b"\xff\xfe\n" + b"[" * 100_000 + b"\n"
    log.write_bytes(damage + lines(turns(3)).encode() + b"12\n")
    report = opened.ingest(log)
    assert (report.added, report.skipped_lines) == (3, 4)
    assert report.problems[str(log)][:2] == ["line 1: not valid JSON", "line 2: not UTF-8"]
    report = opened.ingest(append(log, turns(1)))
    assert (report.added, report.skipped_lines) == (1, 0)


def test_the_parser_for_large_ingests_gives_the_same_runs(opened, tmp_path, monkeypatch):
    odd = write(tmp_path / "log", claude_turn("A lone \ud800 surrogate", size=10**30, share=float("nan")))
    with odd.open("a") as file:
        file.write("{damaged\n")
    first = opened.ingest(FIXTURES, odd), opened.runs()
    monkeypatch.setattr(records, "BULK_BYTES", 0)
    other = State(tmp_path / "other")
    assert (ingest(other, [FIXTURES, odd], default_folder=Path.cwd()), list(RunStore(other).all())) == first


def test_a_line_over_the_limit_is_skipped_without_being_held(opened, tmp_path):
    log = write(tmp_path / "log", turns(1))
    os.truncate(log, log.stat().st_size + records.MAX_BYTES + 1)
    with log.open("a") as file:
        file.write("\n" + lines(claude_turn("word " * 300_000)))
    tracemalloc.start()
    report = opened.ingest(log)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (report.added, report.problems) == (2, {str(log): ["line 3: longer than 64 MB"]})
    assert peak < records.MAX_BYTES / 3


def test_a_turn_in_progress_waits_and_is_then_read_whole(opened, tmp_path):
    log = write(tmp_path / "log", [claude("user", "Build."), *claude_call("Bash", {"command": "make"}, "")])
    assert [(opened.ingest(log).unfinished, len(opened.runs())) for _ in range(2)] == [(True, 0)] * 2
    report = opened.ingest(append(log, [claude_answer()]))
    (run,) = opened.runs()
    assert (report.unfinished, run.status, len(run.tools)) == (False, "completed", 1)


@pytest.mark.parametrize(
    ("last", "seconds", "status"),
    [
        ([claude("assistant", "Built.")], log_pass.QUIET_AFTER_ANSWER, "completed"),
        (claude_call("Bash", {"command": "make"}, ""), log_pass.QUIET_MID_TURN, "interrupted"),
    ],
)
def test_a_turn_with_no_end_marker_is_taken_once_the_log_is_quiet(
    opened, tmp_path, monkeypatch, last, seconds, status
):
    log = write(
        tmp_path / "log",
        [record | {"timestamp": clock.now()} for record in (claude("user", "Build."), *last)],
    )
    assert opened.ingest(log).added == 0
    later = time.time() + seconds + 1
    monkeypatch.setattr(time, "time", lambda: later)
    opened.ingest(log)
    assert [run.status for run in opened.runs()] == [status]


def test_only_the_end_of_a_grown_log_is_read_and_an_unchanged_one_not_at_all(opened, tmp_path, monkeypatch):
    log = write(tmp_path / "log", turns(300))
    opened.ingest(log)
    fed, feed = [], ClaudeReader.feed
    monkeypatch.setattr(ClaudeReader, "feed", lambda self, *record: (fed.append(record), feed(self, *record)))
    assert (len(opened.ingest(log).run_ids), fed) == (300, [])
    report = opened.ingest(append(log, claude_turn("More.")))
    assert (report.added, report.updated, len(fed)) == (1, 0, 6)
    assert opened.run(report.run_ids[-1]).previous == "Answer 299"


@pytest.mark.parametrize("count", [2, 60])
def test_a_log_that_was_replaced_is_read_from_the_start(opened, tmp_path, count):
    log = write(tmp_path / "log", turns(50))
    opened.ingest(log)
    report = opened.ingest(age(write(log, turns(count)), 100))
    assert (report.added, len(report.run_ids), report.skipped_lines) == (count, count, 0)
    assert opened.ingest(log).unchanged_files == 1


def test_an_edit_in_the_middle_of_a_log_is_noticed(opened, tmp_path):
    log = write(tmp_path / "log", turns(100))
    opened.ingest(age(log, 10))
    log.write_text(log.read_text().replace("Turn 50", "Turn XX"))
    assert opened.ingest(log).updated == 1


def test_progress_runs_up_to_the_whole_size(opened, tmp_path):
    log, seen = write(tmp_path / "log", turns(500)), []
    opened.ingest(log, progress=lambda *step: seen.append(step))
    assert len(seen) > 2 and seen == sorted(seen) and seen[-1] == (log.stat().st_size,) * 2


def test_a_slow_ingest_does_not_cut_back_what_a_later_one_stored(opened, state, tmp_path, monkeypatch):
    log = age(write(tmp_path / "log", turns(1)), 10)
    finish = ClaudeReader.finish

    def overtaken(reader):
        monkeypatch.setattr(ClaudeReader, "finish", finish)
        ingest(State(state.path.parent), [append(log, [claude_answer("And more.")])])
        finish(reader)

    monkeypatch.setattr(ClaudeReader, "finish", overtaken)
    opened.ingest(log)
    assert [run.answer for run in opened.runs()] == ["And more."]


def test_racing_and_killed_ingests_of_growing_logs_lose_and_double_nothing(state, store, tmp_path):
    folder, chance = tmp_path / "logs", random.Random(7)
    folder.mkdir()
    script = f"""
from pathlib import Path
from kb.logs import log_pass; from kb.logs.ingest import ingest; from kb.store.local.state import State
log_pass._BATCH_RUNS = 3
import kb.runs.schema
state = State(Path({str(state.path.parent)!r}))
print(flush=True)
while True: ingest(state, [Path({str(folder)!r})], automatic=True)"""
    for _ in range(2):
        workers = [subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) for _ in range(4)]
        try:
            assert all(worker.stdout.readline() for worker in workers)
            for worker in workers:
                append(folder / "claude", turns(40))
                append(folder / "own", [{"request": "ok"}] * 40)
                time.sleep(chance.random() / 20)
                assert worker.poll() is None
                worker.kill()
        finally:
            for worker in workers:
                worker.kill()
                worker.communicate()
    ingest(state, [folder], automatic=True)

    alone = State(tmp_path / "alone")
    ingest(alone, [folder])
    assert store.count() == 640
    assert {run.id: run.previous for run in store.all()} == {
        run.id: run.previous for run in RunStore(alone).all()
    }
