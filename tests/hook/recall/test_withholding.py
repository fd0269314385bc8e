import json
import os
import time
from datetime import UTC, datetime, timedelta

import pytest

from kb import KbError, KnowledgeBase
from kb.notes import staleness
from tests.helpers import HARBOR, make_project, run_git, run_kb, write

PNPM = {"path": "package.json", "contains": "pnpm"}


def given(opened, prompt=None):
    return sorted(each.name for each in opened.recall(prompt).notes)


def causes(opened):
    return {each.path.rpartition("/")[2].removesuffix(".md"): each.cause for each in opened.withheld()}


def test_a_note_goes_stale_and_returns_with_its_cause(opened, note, project):
    note("pnpm", "Install with pnpm.", depends_on=[PNPM])
    for content, reason in (('{"packageManager": "yarn"}', "no longer has 'pnpm'"), (None, "is gone")):
        write(project / "package.json", content) if content else (project / "package.json").unlink()
        assert given(opened) == given(opened, "install with pnpm") == opened.search("pnpm") == []
        assert [(each.cause, each.reason) for each in opened.withheld()] == [
            ("stale", f"package.json {reason}")
        ]
    run_git(project, "checkout", "package.json")
    assert (given(opened), opened.withheld()) == (["pnpm"], [])


def test_staleness_is_judged_in_the_checkout_where_the_agent_works(kb, note, project, tmp_path, monkeypatch):
    note("pnpm", "Install with pnpm.", depends_on=[PNPM])
    run_git(project, "worktree", "add", "-q", tmp_path / "tree")
    (tmp_path / "tree/package.json").unlink()
    assert "pnpm" in kb("recall").stdout
    monkeypatch.chdir(tmp_path / "tree")
    assert kb("recall").stdout == ""


def test_each_note_is_reported_from_its_own_project(opened, note, tmp_path):
    opened.repository.projects.at(make_project(tmp_path / "dock", "https://github.com/acme/dock"))
    note("ours", "Ours.", depends_on=[PNPM])
    note("memories/github.com/acme/dock/deep/known", "Known.", depends_on=[PNPM])
    note("memories/github.com/acme/far/absent", "Not on this machine.", depends_on=[{"path": "x"}])
    note("memories/anywhere", "Global.", depends_on=[{"path": "Cargo.toml"}])
    note("old", "Old.", expires="2001-01-01")
    note("lasting", "Lasting.", expires="2999-01-01")
    assert causes(opened) == {"known": "stale", "anywhere": "not_here", "old": "expired"}
    assert [opened.withheld(each.path)[0] for each in opened.withheld()] == opened.withheld()
    assert opened.withheld(f"memories/{HARBOR}/ours.md") == []


@pytest.mark.parametrize(("zone", "expected"), [("WEST+12", ["freeze"]), ("EAST-14", [])])
def test_a_note_holds_through_its_last_day_in_the_persons_zone(opened, note, monkeypatch, zone, expected):
    today_in_the_west = (datetime.now(UTC) - timedelta(hours=12)).date()
    note("freeze", "Deploys are frozen.", expires=today_in_the_west.isoformat())
    with monkeypatch.context() as moved:
        moved.setenv("TZ", zone)
        time.tzset()
        names = given(opened)
    time.tzset()
    assert names == expected


def test_odd_project_files_are_judged_without_harm(opened, note, project, home, monkeypatch):
    monkeypatch.setattr(staleness, "MOST_BYTES_SEARCHED", 1024 * 1024)
    write(project / "crlf", "one\r\ntwo\r\n")
    write(project / "across", "x" * (256 * 1024 - 5) + "one\r\ntwo")
    write(project / "huge", "x" * 2 * 1024 * 1024)
    os.mkfifo(project / "pipe")
    (project / "folder").mkdir()
    (project / "loop").symlink_to("loop")
    (project / "outside").symlink_to(write(home / "private", "one\ntwo"))
    (project / "inside").symlink_to("crlf")
    for name in ("crlf", "across", "huge", "pipe", "folder", "loop", "outside", "inside"):
        note(name, f"About {name}.", depends_on=[{"path": name, "contains": "one\ntwo"}])
    note("climbs", "Climbs.", depends_on=[{"path": "../home/private"}])
    assert given(opened) == ["across", "crlf", "huge", "inside"]
    assert sum("outside the project" in each.reason for each in opened.withheld()) == 2


def test_a_resource_at_another_revision_makes_a_note_stale(repo, project, note):
    note("orders", "Orders has a region column.", depends_on=[{"resource": "orders", "revision": "7"}])
    for catalog, names in (({"orders": 7}, ["orders"]), ({"orders": "8"}, []), ({}, ["orders"])):
        with KnowledgeBase(catalog=catalog) as opened:
            assert given(opened) == names


def catalog_in_use():
    with KnowledgeBase() as opened:
        return opened.catalog


def test_the_catalog_file_is_read_as_people_save_it(repo, home):
    assert catalog_in_use() is None
    write(repo / ".git/kb/settings.json", json.dumps({"catalog": "~/catalog.json"}))
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        write(home / "catalog.json", '{"a": 1.10,\r\n "é": "x"}'.encode(encoding))
        assert catalog_in_use() == {"a": "1.10", "é": "x"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "no such file"), ("{", "not valid JSON"), ("[]", "not one JSON object"), ('{"a": {}}', "'a'")],
)
def test_a_bad_catalog_is_named_by_commands_and_ignored_by_hooks(repo, home, content, cause):
    state = repo / ".git/kb"
    write(state / "settings.json", json.dumps({"catalog": str(home / "catalog.json")}))
    if content:
        write(home / "catalog.json", content)
    with pytest.raises(KbError, match=f"catalog.json.*{cause}"):
        catalog_in_use()
    write(repo / "profile/tone.md", "Be brief.\n")
    started = json.dumps({"session_id": "s1", "cwd": str(home), "hook_event_name": "SessionStart"})
    assert "Be brief." in run_kb("hook", "claude", input=started).stdout


def test_conflicting_definitions_are_withheld_with_one_notice_until_one_supersedes(opened, note):
    note("semantics/a", "Churn counts cancelled plans.", term="Churn")
    note("semantics/b", "Churn counts unpaid plans.", term="churn ")
    for prompt in (None, "what is our churn?"):
        text = opened.recall(prompt).text
        assert "plans" not in text
        assert text.count("semantics/a.md, semantics/b.md") == 1
    assert opened.recall("what is our churn?", given=opened.recall().marks).text == ""
    note("semantics/b", "Churn counts unpaid plans.", term="churn", supersedes=["a"])
    assert (given(opened), causes(opened)) == (["b"], {"a": "superseded"})


def test_an_expired_definition_conflicts_with_nothing(opened, note):
    note("semantics/a", "Churn counts cancelled plans.", term="churn", expires="2001-01-01")
    note("semantics/b", "Churn counts unpaid plans.", term="churn")
    assert given(opened) == ["b"]


def test_a_definition_of_the_project_wins_there_over_a_global_one(opened, note):
    note("semantics/all", "Churn counts cancelled plans.", term="churn")
    note("semantics/ours", "Churn counts unpaid berths.", term="churn", scope=HARBOR)
    assert given(opened) == given(opened, "churn of cancelled plans") == ["ours"]
    assert causes(opened) == {"all": "overridden"}
    with KnowledgeBase(project="github.com/acme/other") as other:
        assert given(other) == ["all"]


def test_exact_duplicates_are_given_once(opened, note, team):
    note("semantics/a", "Churn counts unpaid plans.", term="churn")
    note("semantics/b", "Churn counts\r\nunpaid plans.", term="CHURN")
    note("tides", "Tide tables are rebuilt nightly.")
    note("tides", "Tide tables are rebuilt nightly.", root=team)
    assert given(opened) == ["a", "tides"]
    assert given(opened, "rebuild the tide tables") == ["tides"]
    assert opened.recall("rebuild the tide tables", given=opened.recall().marks).text == ""
    assert causes(opened) == {"b": "duplicate", "tides": "duplicate"}


def test_a_stale_copy_does_not_hide_a_sound_one(opened, note):
    note("a", "Install with pnpm.", expires="2001-01-01")
    note("b", "Install with pnpm.")
    assert given(opened) == ["b"]


def test_the_end_of_a_chain_of_corrections_is_given_for_the_words_of_any(opened, note):
    note("first", "Deploy from the Jenkins dashboard.")
    note("profile/second", "Ship through Travis.", supersedes=["First"])
    note("third", "Push a tag.", supersedes=["profile/second.md"])
    assert given(opened) == given(opened, "deploy from the Jenkins dashboard") == ["third"]


def test_a_circle_of_corrections_is_a_conflict_until_a_note_has_the_last_word(opened, note):
    note("a", "One.", supersedes=["b"])
    note("b", "Two.", supersedes=["a"])
    note("self", "Three.", supersedes=["self"])
    assert (given(opened), causes(opened)) == (["self"], {"a": "conflict", "b": "conflict"})
    note("last", "Four.", supersedes=["a"])
    assert causes(opened) == {"a": "superseded", "b": "superseded"}


def test_a_note_supersedes_only_where_it_applies(opened, note):
    note("memories/deploy", "Deploy at noon.")
    note("memories/github.com/acme/dock/deploy", "Deploy at night.", supersedes=["deploy"])
    assert [each.path for each in opened.recall().notes] == ["memories/deploy.md"]
    assert causes(opened) == {"deploy": "overridden"}
    with KnowledgeBase(project="github.com/acme/dock") as dock:
        assert [each.body for each in dock.recall().notes] == ["Deploy at night."]


def test_a_person_can_supersede_a_team_but_not_the_reverse(opened, note, team):
    note("theirs", "Squash merges.", root=team)
    note("mine", "Rebase merges.", supersedes=["theirs"])
    note("bossy", "Use tabs.", root=team, supersedes=["mine"])
    assert given(opened) == ["bossy", "mine"]


def test_check_lists_what_is_withheld_and_fails_only_on_conflicts(kb, note, project):
    note("pnpm", "Install with pnpm.", description="Installing", depends_on=[{"path": "gone.lock"}])
    note("old", "Old.")
    note("new", "New.\nSee [[nowhere]] and [this](../../../../../etc/x.md).", supersedes=["old"])
    lines = [line.removeprefix(f"memories/{HARBOR}/") for line in kb("check").stdout.splitlines()]
    assert [line.split(". ")[0] for line in lines] == [
        "new.md:5: warning: there is no readable note `nowhere`",
        "new.md:5: warning: there is no readable note `../etc/x.md`",
        f"old.md:1: warning: withheld: it is superseded by memories/{HARBOR}/new.md",
        "pnpm.md:3: warning: withheld: gone.lock is gone",
    ]
    note("semantics/a", "Cancelled plans.", term="churn")
    note("semantics/b", "Unpaid plans.", term="churn")
    assert "semantics/a.md:2: withheld: it conflicts with semantics/b.md" in kb("check", code=1).stdout


def test_check_finds_a_conflict_on_a_branch_of_a_plain_clone(kb, repo, note, tmp_path, monkeypatch):
    clone = tmp_path / "clone"
    run_git(repo, "clone", "-q", repo, clone)
    monkeypatch.chdir(clone)
    kb("-C", ".", "check")
    run_git(clone, "switch", "-q", "--detach")
    note(f"semantics/{HARBOR}/a", "Cancelled plans.", root=clone, term="churn")
    note(f"semantics/{HARBOR}/finance/b", "Unpaid plans.", root=clone, term="churn")
    assert "conflicts with" in kb("-C", ".", "check", code=1).stdout
