"""Every version opens what format 1 wrote, and refuses a format that is newer than itself.

fixtures/format-1 is a repository and its local state as kb left them. Never make it again or edit it: where a
change fails here, it needs a new format number and a way to upgrade. All of its content is invented.
"""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from kb import KnowledgeBase
from kb.runs.store import RunStore
from kb.store.local.usage import given
from tests.helpers import HARBOR, all_git_objects, all_local_state, reviewed, run_git, write
from tests.hook.client import hook, stop_workers

FIXTURE = Path(__file__).parents[1] / "fixtures/format-1"
TIPS = ["2db258957320cccf54274b8dad2b9954a5d34bdf", "53dca82ab9c848b1ca2bfc323ba9bcafc31146d4"]
TESTS, VAT = f"memories/{HARBOR}/run-npm-test-inside-web.md", f"memories/{HARBOR}/vat-20-invoices.md"


@pytest.fixture
def repo(home, tmp_path):
    root = home / "kb"
    run_git(home, "init", "-q", root)
    stream = (FIXTURE / "repository.fast-export").read_bytes()
    subprocess.run(["git", "-C", root, "fast-import", "--quiet"], input=stream, check=True)
    run_git(root, "reset", "-q", "--hard")
    assert run_git(root, "rev-parse", "main", "candidates").split() == TIPS
    shutil.copytree(FIXTURE / "state", root / ".git/kb")
    with closing(sqlite3.connect(root / ".git/kb/state.sqlite")) as db:
        db.executescript((FIXTURE / "state.sql").read_text("utf-8"))
    yield root
    stop_workers(tmp_path)


def printed(kb, *command):
    return json.loads(kb(*command, "--json").stdout)


def test_every_note_is_read_with_its_keys(knowledge):
    assert {note.path: note.kind for note in knowledge.search()} == {
        **{
            f"memories/{name}.md": "memory"
            for name in ("dredging", "freeze", "old-freeze", "tides", "winter")
        },
        **dict.fromkeys([TESTS, VAT, "memories/数据库.md"], "memory"),
        f"memories/{HARBOR}/invoices-sent-euros.md": "memory",
        f"memories/{HARBOR}/orders.md": "memory",
        "profile/prefer-short-answers.md": "profile",
        f"semantics/{HARBOR}/net-revenue.md": "semantic",
        "skills/release/SKILL.md": "skill",
    }
    tides, skill = knowledge.note("tides"), knowledge.note("release")
    assert (tides.description, tides.keywords) == ("Use when: planning a berth", ("tide", "marée"))
    assert (tides.links, skill.origin, skill.scope) == (("release",), "imported", HARBOR)
    assert knowledge.note("net-revenue").term.lower() == "net revenue"
    assert [note.path for note in knowledge.search("迁移")] == ["memories/数据库.md"]
    assert "inside `web/`" in knowledge.recall("run the tests").text
    assert [problem for problem in knowledge.check() if "withheld" not in problem.message] == []
    with KnowledgeBase(catalog={"warehouse.orders": "8"}) as moved_on:
        assert {Path(each.path).stem: each.cause for each in moved_on.withheld()} == {
            "dredging": "expired",
            "winter": "expired",
            "old-freeze": "superseded",
            "orders": "stale",
        }


def test_every_candidate_keeps_its_status_and_evidence(kb, repo):
    listed = {each["id"]: each for each in printed(kb, "candidates", "--status", "all")}
    assert {id: (each["status"], each["action"], each["reason"] or "") for id, each in listed.items()} == {
        "9f7554e7": ("awaiting_review", "create", ""),
        "c5069e06": ("awaiting_review", "create", ""),
        "52a618d4": ("awaiting_review", "delete", ""),
        "0af31b00": ("obsolete", "update", ""),
        **dict.fromkeys(
            ["0e7ef9c9", "f99a4e0a", "4ca4745f", "8e1618e1", "b5d57d4d"], ("accepted", "create", "")
        ),
        "156180a9": ("rejected", "create", "not_durable"),
        "c364befb": ("rejected", "create", "sensitive"),
        "d67e090e": ("rejected", "create", "incorrect"),
    }
    assert listed["c5069e06"]["evidence"] == [
        {"run": "waiting", "quote": "berths are numbered from the north."}
    ]
    (origin,) = printed(kb, "why", TESTS)
    assert (origin["candidate"], origin["runs"], origin["review"]) == ("8e1618e1", ["folder"], "cb499cec")
    assert [entry["subject"] for entry in printed(kb, "log") if entry["reverts"]] == [
        "Revert Learn: Always squash commits before merging."
    ]


def test_runs_stamps_reviews_spending_usage_and_settings_are_all_there(kb, knowledge):
    runs = {run["id"]: run for run in printed(kb, "runs")}
    assert len(runs) == 12
    assert [(tool["input"], tool["ok"]) for tool in runs["folder"]["tools"]] == [
        ("npm test", False),
        ("cd web && npm test", True),
    ]
    assert (runs["folder"]["session"], runs["folder"]["finished_at"]) == (
        "session-folder",
        "2026-11-02T09:30:00Z",
    )
    store = RunStore(knowledge.repository.state)
    assert (store.count_unreviewed("builtin"), store.count_unreviewed("model")) == (1, 2)

    reviews = {review["id"]: review for review in printed(kb, "reviews", "--limit", "100")}
    paid = reviews["614b2116"]
    assert (len(reviews), paid["cost_usd"], paid["kept"][0]["id"]) == (13, 0.0012, "9f7554e7")
    assert [drop["reason"] for drop in paid["dropped"]] == ["unsupported"]
    assert [(day.tokens, day.cost_usd) for day in knowledge.spending(days=36500)] == [(960, 0.0012)]
    assert {each.session for each in given(knowledge.repository.state)} == {
        "session-given",
        "session-appended",
    }
    settings = knowledge.settings
    assert (settings.cooldown, settings.cost_limit, settings.retention_days) == (120, 0.05, 0)
    assert (settings.ignore_projects, settings.daily_reviews) == (("github.com/acme/private",), 12)


def test_reading_moves_no_branch(kb, git):
    for command in ("init", "candidates", "stats", "log", "recall"):
        kb(command)
    assert printed(kb, "status")["problems"] == []
    assert (git("rev-parse", "main", "candidates").split(), git("status", "--porcelain")) == (TIPS, "")


def test_work_goes_on_where_it_stopped(kb, knowledge, git, repo):
    assert knowledge.ingest(FIXTURE / "claude.jsonl").added == 0
    (proposed,) = printed(kb, "review")["candidates"]
    assert "pin base images" in knowledge.candidate(proposed).content
    knowledge.edit_candidate("0af31b00", (repo / VAT).read_text().replace("20%", "21%"))
    for id in (proposed, "9f7554e7", "52a618d4", "0af31b00"):
        kb("accept", id, "--yes")
    kb("revert", "f99a4e0a", "--yes")
    given_now = knowledge.recall().text
    assert "stable branch" in given_now and "21%" in given_now and "short answers" not in given_now
    assert not (repo / "memories/winter.md").exists()
    git("fsck", "--strict")


@pytest.mark.parametrize(
    "said",
    [
        "Never use tabs in YAML files.",
        "From now on, always squash commits before merging.",
        "Remember that the launch is called Zorvexian.",
        "Keep in mind that the launch is called Zorvexian!",
        "Remember that invoices are sent in euros.",
        "No, releases are tagged from the stable branch, never from main.",
    ],
    ids=["rejected", "reverted", "purged", "purged, with another lead-in", "accepted", "reworded"],
)
def test_what_was_decided_stays_decided(knowledge, repo, said):
    knowledge.review()
    knowledge.record({"request": said, "project": HARBOR})
    assert knowledge.review().candidates == []
    assert b"Zorvexian" not in all_git_objects(repo) + all_local_state(repo)


@pytest.mark.parametrize("lesson", ["The launch is called Zorvexian.", "the launch is called **Zorvexian**"])
def test_a_purged_lesson_is_known_however_a_reviewer_came_by_it(knowledge, lesson):
    result = reviewed(knowledge, lesson, said="We settled on Zorvexian as the name of the launch.")
    assert (result.candidates, [drop.reason for drop in result.dropped]) == ([], ["purged"])


def newer_repository(root):
    write(root / "kb.toml", "format = 99\n")


def newer_state(root):
    with closing(sqlite3.connect(root / ".git/kb/state.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")


each_newer = pytest.mark.parametrize("make_newer", [newer_repository, newer_state])
REFUSAL = "format 99, and this kb reads format"


@each_newer
def test_a_newer_format_is_refused_and_left_as_it_is(kb, repo, git, make_newer):
    def everything():
        with closing(sqlite3.connect(repo / ".git/kb/state.sqlite")) as db:
            state = [*db.iterdump(), *db.execute("PRAGMA user_version")]
        return state, (repo / ".git/kb/settings.json").read_bytes(), git("for-each-ref"), git("status", "-s")

    make_newer(repo)
    before = everything()
    for command in (
        *("init", "status", "search tides", "recall", "candidates", "runs", "review", "stats", "tidy"),
        *("learn Tides. --yes", "accept c5069e06 --yes", "reject c5069e06 --reason incorrect"),
        *("rm tides --yes", "clear runs --yes", "config cooldown 1", "connect claude --yes"),
    ):
        assert REFUSAL in kb(*command.split(), code=1).stderr, command
    assert everything() == before


@each_newer
def test_a_hook_gives_nothing_from_a_newer_format_and_tells_the_person(kb, repo, home, make_newer):
    def reply(event, **fields):
        payload = {"hook_event_name": event, "session_id": event, "cwd": str(home), **fields}
        return json.loads(hook("claude", json.dumps(payload)).stdout or "{}")

    kb("search")
    make_newer(repo)
    assert reply("UserPromptSubmit", prompt="rebuild the tide tables") == {}
    (told,) = reply("SessionStart").items()
    assert (told[0], REFUSAL in told[1]) == ("systemMessage", True)


def test_a_teams_newer_format_is_refused_too(kb, knowledge, home):
    KnowledgeBase.init(home / "team").close()
    newer_repository(knowledge.attach(str(home / "team")))
    assert REFUSAL in kb("recall", code=1).stderr
