import json
from datetime import UTC, datetime, timedelta

import pytest

from kb import KnowledgeBase
from kb.base.guard import STOPPED
from kb.store.local import usage
from kb.upkeep.stats.report import Count, trend
from tests.helpers import HARBOR, commit_note, concluded, make_project, run_git, spend, timestamp, write
from tests.hook.client import hook

PNPM = "Always use pnpm, never npm."
NO_PACKAGE = "npm error enoent Could not read package.json: Error: ENOENT, open '{}/package.json'"
OTHER = "github.com/acme/lighthouse"


def hours(count):
    return timestamp(datetime.now(UTC) + timedelta(hours=count))


def turn(knowledge, request, at, **fields):
    name = f"run{at}-{fields.get('project', '')}"
    return knowledge.record(
        {"id": name, "session": name, "request": request, "finished_at": hours(at)} | fields
    )


def quiet_turns(knowledge, times, **fields):
    for at in times:
        turn(knowledge, f"Why does chart {at} look odd?", at, **fields)


def shell(command, output="", ok=True):
    return {"name": "bash", "input": command, "ok": ok, "output": output}


def accept_the_one(knowledge):
    (name,) = knowledge.review().candidates
    return knowledge.accept(name).path


def give(knowledge, monkeypatch, path, session, at):
    monkeypatch.setattr(usage, "now", lambda: hours(at))
    usage.record_given(knowledge.repository.home.state_dir, [path], session, HARBOR)


def only(knowledge):
    (note,) = knowledge.stats().notes
    return note


@pytest.fixture
def learned(knowledge):
    """The path of a note that was said in three of five runs, and then accepted."""
    for at in (-9, -8, -7):
        turn(knowledge, PNPM, at)
    quiet_turns(knowledge, (-6, -5))
    return accept_the_one(knowledge)


def test_a_correction_is_counted_before_and_after_acceptance(knowledge, learned):
    quiet_turns(knowledge, range(1, 30))
    turn(knowledge, "Add zod. From now on, always use pnpm, never npm", 30)
    note = only(knowledge)
    assert (note.before, note.after, note.trend) == (Count(3, 5), Count(1, 30), "less_often")
    assert not note.flagged


def test_a_few_quiet_runs_prove_nothing(knowledge, learned, kb):
    quiet_turns(knowledge, (1, 2))
    assert "3 of 5  0 of 2  too few runs to tell" in kb("stats").stdout


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ((0, 50), (0, 50), "never_seen"),
        ((5, 5), (0, 9), "too_few_runs"),
        ((1, 100), (0, 100), "too_few_runs"),
        ((4, 100), (0, 100), "too_few_runs"),  # p = 0.061
        ((5, 100), (0, 100), "less_often"),  # p = 0.030
        ((2, 100), (4, 100), "no_less_often"),
        ((0, 0), (3, 100), "too_few_runs"),
        ((4000, 10_000), (3000, 10_000), "less_often"),
    ],
)
def test_a_fall_is_claimed_only_where_chance_does_not_explain_it(before, after, expected):
    assert trend(Count(*before), Count(*after)) == expected


def test_only_runs_in_the_notes_scope_count(repo, learned):
    with KnowledgeBase() as everywhere:
        turn(everywhere, PNPM, 1, project=OTHER)
        quiet_turns(everywhere, (2,), project=HARBOR)
        assert only(everywhere).after == Count(0, 1)
        write(repo / learned, f"---\nscope: global\n---\n{PNPM}\n")
        assert only(everywhere).after == Count(1, 2)


def test_runs_under_a_projects_former_name_count(home, repo):
    project = make_project(home / "harbor")
    with KnowledgeBase(project=str(project)) as knowledge:
        turn(knowledge, PNPM, -2)
    run_git(project, "remote", "set-url", "origin", f"https://{OTHER}.git")
    with KnowledgeBase(project=str(project)) as knowledge:
        commit_note(repo, f"memories/{knowledge.place.project}/tools/pnpm.md", PNPM)
        turn(knowledge, PNPM, 2)
        assert (only(knowledge).before, only(knowledge).after) == (Count(1, 1), Count(1, 1))


def test_the_opposite_instruction_is_no_repeat(knowledge, learned):
    turn(knowledge, "Always use npm, never pnpm.", 1)
    assert only(knowledge).after == Count(0, 1)


def test_a_reworded_note_is_still_recognised_in_the_persons_words(knowledge):
    turn(knowledge, PNPM, -1)
    (name,) = knowledge.review().candidates
    knowledge.edit_candidate(
        name, "Dependencies are installed with pnpm because the lock file is its own. Never npm.\n"
    )
    knowledge.accept(name)
    turn(knowledge, PNPM, 1)
    assert (only(knowledge).before, only(knowledge).after) == (Count(1, 1), Count(1, 1))


def test_one_rule_in_a_longer_note_is_recognised(knowledge, repo):
    commit_note(repo, "memories/rules.md", f"# Rules\n\n- Deploy on Tuesdays.\n- {PNPM}\n")
    turn(knowledge, PNPM, 1)
    assert only(knowledge).after == Count(1, 1)


@pytest.mark.parametrize(
    ("note", "said"),
    [
        ("Keep in mind that the request timeout is 30s.", "Remember that the request timeout is 30s."),
        ("Run `make lint` before committing.", "Fix it. run make lint before committing"),
        ("提交前总是运行测试。", "记住：提交前总是运行测试。"),
    ],
)
def test_an_equal_sentence_typed_again_is_a_repeat(knowledge, repo, note, said):
    commit_note(repo, "memories/rule.md", note)
    turn(knowledge, said, 1)
    assert only(knowledge).after == Count(1, 1)


def test_other_words_count_only_where_a_model_called_them_a_repeat(knowledge, learned):
    said = "npm again? This is a pnpm repository"
    run = turn(knowledge, said, 1)
    assert only(knowledge).after == Count(0, 1)
    repeat = {"text": "", "quotes": {run.id: said}, "action": "repeat", "path": learned}
    concluded(knowledge, [run], [repeat], "openai:small")
    assert only(knowledge).after == Count(1, 1)


def test_a_failure_counts_also_where_nobody_corrected_it(knowledge):
    failure = shell("npm test", NO_PACKAGE.format("/srv/app"), ok=False)
    turn(knowledge, "Run the tests", -1, tools=[failure, shell("cd web && npm test", "3 passing")])
    accept_the_one(knowledge)
    turn(knowledge, "Test it", 1, tools=[shell("npm test", NO_PACKAGE.format("/srv/clone-2"), ok=False)])
    turn(knowledge, "Test it", 2, tools=[shell("cd web && npm test", "1 failing: expected 2", ok=False)])
    turn(knowledge, "Test it", 3, tools=[shell("cd web && npm test", "3 passing")])
    assert (only(knowledge).before, only(knowledge).after) == (Count(1, 1), Count(1, 3))


def test_what_is_taught_is_neither_a_run_nor_a_decision(knowledge):
    knowledge.learn(PNPM)
    stats = knowledge.stats()
    assert (stats.runs, stats.notes[0].before, stats.notes[0].after) == (0, Count(0, 0), Count(0, 0))
    assert (stats.decisions.taught, stats.decisions.acceptance_rate) == (1, None)


def test_a_note_that_was_given_and_still_repeated_is_flagged(knowledge, learned, monkeypatch, kb):
    give(knowledge, monkeypatch, learned, "monday", 1)
    turn(knowledge, "Add a date library", 2, session="monday")
    turn(knowledge, PNPM, 3, session="monday")
    note = only(knowledge)
    assert (note.given, note.repeated_when_given, note.flagged) == (1, 1, True)
    assert f"! {learned} was given, and still repeated in 1 run." in kb("stats").stdout


def test_a_note_that_came_too_late_or_to_another_session_is_not_flagged(knowledge, learned, monkeypatch):
    give(knowledge, monkeypatch, learned, "sunday", 1)
    turn(knowledge, "Add a date library", 2, session="monday")
    give(knowledge, monkeypatch, learned, "monday", 3)
    turn(knowledge, PNPM, 4, session="monday")
    note = only(knowledge)
    assert (note.given, note.after.occurred, note.flagged) == (2, 1, False)


def test_a_note_keeps_its_date_until_it_says_something_else(knowledge, repo, git, monkeypatch):
    def commit(day):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2024-05-0{day}T10:00:00Z")
        git("add", "-A")
        git("commit", "-qm", "Edit")
        return only(knowledge).since[:10]

    write(repo / "memories/a.md", "Deploy on Tuesdays.\n")
    assert commit(1) == "2024-05-01"
    give(knowledge, monkeypatch, "memories/a.md", "monday", -1)
    git("mv", "memories/a.md", "memories/deploys.md")
    assert (commit(2), only(knowledge).given) == ("2024-05-01", 1)
    write(repo / "memories/deploys.md", "---\nkeywords: [release]\n---\n**Deploy** on Tuesdays.\n")
    assert commit(3) == "2024-05-01"
    write(repo / "memories/deploys.md", "Deploy on Thursdays.\n")
    assert commit(4) == "2024-05-04"


def test_decisions_and_spending_are_reported(knowledge, propose, kb):
    knowledge.accept(propose("Deploy on Tuesdays.").id)
    for text in ("Invoices are numbered by year.", "Staging resets every night."):
        knowledge.reject(propose(text).id, "not_durable")
    knowledge.reject(propose("Reports go to the finance folder.").id, "incorrect")
    propose("Screenshots belong in the wiki.")
    spend(knowledge, "openai:small", 0.25, 900)
    shown = kb("stats").stdout
    assert "1 of 4 accepted (25%), 1 waiting" in shown
    assert "Rejected: 2 not_durable, 1 incorrect." in shown
    assert "0.25 since" in shown
    report = json.loads(kb("stats", "--json").stdout)
    assert (report["decisions"]["acceptance_rate"], report["cost_usd"]) == (0.25, 0.25)
    today = report["series"][-1]
    assert (today["runs"], today["accepted"], today["rejected"], today["cost_usd"]) == (5, 1, 3, 0.25)


def test_a_long_history_is_charted_by_week_without_gaps(knowledge):
    quiet_turns(knowledge, (-24 * 70, 0))
    stats = knowledge.stats()
    assert stats.step == "week"
    assert [period.runs for period in stats.series] == [1, *[0] * 9, 1]
    assert datetime.fromisoformat(stats.series[0].start).weekday() == 0


def test_counting_leaves_the_repository_as_it_was(knowledge, learned, git, monkeypatch, kb):
    refs = git("for-each-ref")
    give(knowledge, monkeypatch, learned, "monday", 1)
    kb("stats")
    assert (git("status", "--porcelain", "--ignored"), git("for-each-ref")) == ("", refs)


def test_an_empty_repository_has_stats(repo, kb):
    assert "0 notes, 0 runs." in kb("stats").stdout
    assert json.loads(kb("stats", "--json").stdout)["series"] == []


def test_a_merged_note_has_the_counts_of_both(knowledge, learned, repo, monkeypatch):
    since = only(knowledge).since
    monkeypatch.setenv("GIT_COMMITTER_DATE", hours(5))
    commit_note(repo, f"memories/{HARBOR}/mine.md", PNPM)
    give(knowledge, monkeypatch, learned, "monday", 1)
    knowledge.accept(knowledge.tidy().candidates[0].id)
    note = only(knowledge)
    assert (note.path, note.since, note.given) == (f"memories/{HARBOR}/mine.md", since, 1)
    assert note.before == Count(3, 5)


def test_a_rule_added_to_a_learned_note_is_not_counted_against_it(knowledge, learned, repo, monkeypatch):
    turn(knowledge, "Never deploy on Fridays.", 1)
    monkeypatch.setenv("GIT_COMMITTER_DATE", hours(2))
    commit_note(repo, learned, (repo / learned).read_text() + "Never deploy on Fridays.\n")
    assert (only(knowledge).before, only(knowledge).after) == (Count(4, 6), Count(0, 0))


GUARDED = f"---\nguards:\n  - command: npm install\n---\n{PNPM}\n"


def test_stops_and_breaches_are_counted_from_the_calls(knowledge, repo, kb):
    commit_note(repo, "memories/pnpm.md", GUARDED)
    commit_note(repo, "memories/idle.md", "Berths are numbered from the north.\n")
    denied = {**shell("npm install", f"{STOPPED} It breaks a lesson", ok=False), "stopped": True}
    refused = {**shell("npm install", ok=False), "stopped": True}
    turn(knowledge, "Before", -1, tools=[shell("npm install")])
    turn(knowledge, "Add zod", 1, tools=[denied, shell("npm install zod"), refused, shell("pnpm install")])
    turn(knowledge, "Elsewhere", 2, tools=[shell("npm install")], project=OTHER)
    report = json.loads(kb("stats", "--json", "--project", HARBOR).stdout)
    assert (report["stopped"], report["broken"], report["notes"][0]["concerns"]) == (1, 1, ["broken"])
    shown = kb("stats").stdout
    assert shown.startswith("! memories/pnpm.md was broken by 2 calls")
    assert "idle.md" not in shown and "idle.md" in kb("stats", "--all").stdout


def test_a_note_that_no_agent_ever_got_needs_attention(knowledge, learned, monkeypatch):
    quiet_turns(knowledge, range(1, 10))
    assert not only(knowledge).concerns
    quiet_turns(knowledge, [10])
    assert list(only(knowledge).concerns) == ["never_given"]
    give(knowledge, monkeypatch, learned, "monday", 1)
    assert not only(knowledge).concerns


def test_a_contradiction_needs_attention_until_one_side_goes(knowledge, learned, propose):
    def against():
        return next(note.contradicted_by for note in knowledge.stats().notes if note.path == learned)

    newer = propose("Install with yarn.", conflicts=(learned,))
    assert against() == [newer.id]
    knowledge.accept(newer.id)
    assert against() == [newer.path]
    knowledge.remove(newer.path)
    assert against() == []


def test_a_teams_note_and_ones_own_at_one_path_are_counted_apart(knowledge, repo, home, only_system_tools):
    KnowledgeBase.init(home / "team").close()
    commit_note(home / "team", "memories/deploys.md", "Deploy from the stable branch.\n")
    commit_note(repo, "memories/deploys.md", "Deploy on Tuesdays.\n")
    theirs = f"{knowledge.attach(str(home / 'team'))}/memories/deploys.md"
    project = make_project(home / "harbor")
    hook("claude", json.dumps({"hook_event_name": "SessionStart", "session_id": "1", "cwd": str(project)}))
    knowledge.reader("another").read(theirs, 0)
    assert {note.name: note.given for note in knowledge.stats().notes} == {
        theirs: 2,
        "memories/deploys.md": 1,
    }
