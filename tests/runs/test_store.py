from dataclasses import replace

import pytest

from kb import Run, ToolCall
from kb.logs.ingest import ingest
from tests.logs.samples import append, claude_turn, stored_bytes, write


def run(id, day=1, project="p", **fields):
    return Run(f"Request {id}", id, project=project, finished_at=f"2026-01-{day:02}T00:00:00Z", **fields)


def ids(runs):
    return [run.id for run in runs]


@pytest.fixture
def log(home):
    turns = [
        *claude_turn("The vault word is  marlin\nspike.", "Noted: marlin spike."),
        *claude_turn("Thanks."),
    ]
    return write(home / ".claude/projects/harbor/s1.jsonl", turns)


def test_only_new_or_changed_runs_count_and_get_a_new_seq(store):
    assert store.add([run("a"), run("b")]) == 2
    last = max(seq for seq, _ in store.since(0))
    assert store.add([run("a"), run("b", answer="More.")]) == 1
    assert [found for _, found in store.since(last)] == [run("b", answer="More.")]


def test_a_seq_is_never_used_again(store):
    store.add([run("a")])
    ((seq, _),) = store.since(0)
    store.clear()
    store.add([run("b")])
    assert ids(found for _, found in store.since(seq)) == ["b"]


def test_runs_are_listed_by_time_and_filtered(store):
    store.add([run("c", 3), run("a", 1), run("b", 2, "q")])
    assert ids(store.all()) == ["a", "b", "c"]
    assert ids(store.all(limit=2)) == ["b", "c"]
    assert ids(store.all(["p"])) == ["a", "c"]
    assert ids(store.unreviewed("model", newest_first=True, limit=2)) == ["c", "b"]
    assert ids(store.unreviewed("model", projects=["p"], ids=["b", "c"])) == ["c"]
    assert store.unreviewed("model", ids=[]) == []


def test_a_builtin_stamp_leaves_one_model_review(store):
    store.add([run("a"), run("b")])
    store.stamp([run("a")], "builtin")
    store.stamp([run("b")], "model")
    store.stamp([run("b")], "builtin")
    assert (store.count_unreviewed("builtin"), ids(store.unreviewed("model"))) == (0, ["a"])


def test_a_run_that_grew_is_due_again_even_if_stamped_afterwards(store):
    store.add([run("a")])
    seen = store.unreviewed("model")
    store.stamp(seen, "model")
    store.add([run("a", answer="More.")])
    store.stamp(seen, "model")
    assert ids(store.unreviewed("builtin")) == ["a"]


def test_cleared_runs_come_back_only_when_the_person_names_the_log(opened, state, store, log):
    opened.ingest()
    assert (store.clear(), store.count_unreviewed("model")) == (2, 0)
    append(log, claude_turn("New."))
    log.with_name("fork.jsonl").write_text(log.read_text().replace('"s1"', '"s2"'))
    ingest(state, [log], automatic=True)
    opened.ingest()
    assert [run.request for run in store.all()] == ["New."]
    assert opened.ingest(log).added == 2


def test_expired_runs_are_not_swept_back_in(opened, store, log):
    append(log, claude_turn("Late.", timestamp="2026-03-01T00:00:00Z"))
    opened.ingest()
    assert store.expire("2026-02-01T00:00:00Z") == 2
    log.with_name("copy.jsonl").write_text(log.read_text())
    assert (opened.ingest().added, len(opened.runs())) == (0, 1)
    assert opened.ingest(log).added == 2


def test_nothing_is_left_of_a_deleted_log_once_its_runs_expire(opened, state, store, log):
    opened.ingest()
    log.unlink()
    store.expire("2026-02-01T00:00:00Z")
    opened.ingest()
    for table in ("runs", "runs_due", "logs", "log_runs"):
        assert state.db.execute(f"SELECT * FROM {table}").fetchall() == []


def test_a_forgotten_run_never_comes_back_even_as_context(opened, state, store, log):
    first, _ = opened.ingest(log).run_ids
    store.forget([first])
    assert [run.previous for run in store.all()] == [""]
    store.clear()
    opened.ingest(log)
    state.shred_deleted()
    assert [run.request for run in store.all()] == ["Thanks."]
    assert b"marlin" not in stored_bytes(state)


def test_scrubbed_text_stays_away_and_stamps_stay(opened, state, store, log):
    seen = opened.ingest(log).run_ids
    store.stamp(store.all(), "model")
    assert sorted(store.scrub(["marlin spike"])) == sorted(seen)
    assert opened.run(seen[0]).request == "The vault word is  [removed]."
    log.with_name("copy.jsonl").write_text(log.read_text())
    assert (opened.ingest().updated, store.count_unreviewed("model")) == (0, 0)
    store.clear()
    opened.ingest(log)
    state.shred_deleted()
    assert len(opened.runs()) == 2
    assert b"marlin" not in stored_bytes(state)


def test_scrubbing_reaches_every_field(state, store):
    text = 'marlin "spike"'
    tool = ToolCall(text, r'{"note": "marlin \"spike\""}', False, text, text)
    given = Run(text, text, text, text, text, "", "failed", [tool], text, text, text, False, [text])
    store.add([given, run("other")])
    assert store.scrub([text, " "]) == [text]
    store.add([replace(given, after_stop=True)])
    state.shred_deleted()
    assert (store.count(), store.get("other")) == (2, run("other"))
    assert b"marlin" not in stored_bytes(state)
