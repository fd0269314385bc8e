import json

import pytest

from kb import Conflict, KnowledgeBase
from kb.upkeep.tidy import proposals
from tests.helpers import HARBOR, commit_note, make_project, reviewed, write

RULE = "Run the database migrations before starting the dev server."
REWORDED = "From now on, run the **database migrations** before starting the dev server"
EXPIRED = "expires: 2020-01-01"


@pytest.fixture
def note(repo):
    def add(name, body, *keys, origin="learned"):
        path = name if "/" in name else f"memories/{name}.md"
        commit_note(repo, path, "\n".join(["---", f"origin: {origin}", *keys, "---", body, ""]))
        return path

    return add


@pytest.fixture
def skill(repo):
    def add(name, origin, *keys):
        metadata = "".join(f"  {key}\n" for key in (f"origin: {origin}", *keys))
        text = f"---\nname: {name}\ndescription: Start the app\nmetadata:\n{metadata}---\n{RULE}\n"
        commit_note(repo, f"skills/{name}/SKILL.md", text)

    return add


def the_one(knowledge):
    (candidate,) = knowledge.tidy().candidates
    return candidate


def tidied(knowledge):
    return knowledge.note(knowledge.accept(the_one(knowledge).id).path)


def test_equal_notes_become_one_note_in_one_commit_by_kb_tidy(knowledge, note, git, repo, kb):
    paths = [note("a", RULE), note("b", REWORDED), note("c", RULE.lower())]
    tip = git("rev-parse", "main")
    candidate = the_one(knowledge)
    assert git("rev-parse", "main") == tip
    assert sorted([candidate.path, *candidate.removes]) == paths
    assert sorted(each.run for each in candidate.evidence) == [f"note:{path}" for path in paths]
    assert all(
        each.quote in (repo / each.run.removeprefix("note:")).read_text() for each in candidate.evidence
    )
    assert f"kept {candidate.id}" in kb("reviews").stdout
    knowledge.accept(candidate.id)
    assert git("log", "--format=%an", f"{tip}..main") == "kb tidy"
    assert [each.path for each in knowledge.search()] == [candidate.path]
    assert not knowledge.tidy().candidates


def test_a_merge_keeps_what_either_says(knowledge, note):
    note("a", RULE, "keywords: [schema]", "links: [setup]", "owner: data team")
    note("b", REWORDED, "keywords: [boot]", "description: First thing each morning")
    note("setup", "Install the toolchain with mise.")
    kept = tidied(knowledge)
    assert kept.body.count("migrations") == 1
    assert all(text in kept.text for text in ("data team", "each morning"))
    assert (set(kept.keywords), kept.links) == ({"schema", "boot"}, ("setup",))


def test_the_persons_own_note_is_the_one_that_stays(knowledge, note, repo):
    note("learned", REWORDED, "keywords: [schema]")
    commit_note(repo, "memories/mine.md", f"---\r\n# my comment\r\ndraft: no\r\n---\r\n{RULE}\r\n")
    kept = tidied(knowledge)
    assert (kept.path, kept.origin, kept.keywords) == ("memories/mine.md", "owner", ("schema",))
    assert kept.text.startswith("---\r\n# my comment\r\ndraft: no\r\n")
    assert kept.text.endswith(f"{RULE}\r\n")


def test_the_note_that_others_link_to_stays(knowledge, note):
    note("a", RULE)
    note("b", REWORDED)
    note("setup", "Install the toolchain with mise. See [[a]].")
    assert tidied(knowledge).path == "memories/a.md"
    assert not knowledge.check()


@pytest.mark.parametrize(
    ("body", "keys"), [("See [[b|this]].", ()), ("See [this](b.md).", ()), ("Install mise.", ("links: [b]",))]
)
def test_a_link_to_the_removed_note_is_kept_and_then_mended(knowledge, note, body, keys):
    note("a", RULE, origin="owner")
    note("b", REWORDED)
    setup = note("setup", body, *keys)
    tidied(knowledge)
    assert [each.path for each in knowledge.links(setup).incoming] == ["memories/a.md"]
    assert tidied(knowledge).path == setup
    links = knowledge.links(setup)
    assert ([each.path for each in links.outgoing], links.broken) == (["memories/a.md"], [])
    assert not knowledge.tidy().candidates


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The request timeout is 30 seconds.", "The request timeout is 60 seconds."),
        ("Deploy the billing service on Fridays.", "Never deploy the billing service on Fridays."),
        ("Use pnpm, not npm.", "Use npm, not pnpm."),
        ("Run the linter before the tests.", "Run the tests before the linter."),
        ("Send the weekly sales report to finance.", "Send the weekly sales report to legal."),
        ("Clean the build with `make -d clean`.", "Clean the build with `make -D clean`."),
        ("Reports are written to Out/Reports.", "Reports are written to out/reports."),
        ("Restart the queue worker process daily.", "Restart the queue worker process daily unless idle."),
        (f"{RULE} The owner is Ana.", f"{RULE} The owner is Bo."),
        (f"{RULE} Seeds are needed.", f"{RULE} Seeds are not needed."),
        ("1. Tag the release.\n2. Build the wheel.", "1. Build the wheel.\n2. Tag the release."),
        (f"{RULE}\n```\na:\n  b: 1\n```", f"{RULE}\n```\na:\nb: 1\n```"),
    ],
)
def test_notes_that_differ_in_a_value_or_in_polarity_stay_apart(knowledge, note, first, second):
    note("a", first)
    note("b", second)
    assert not knowledge.tidy().candidates


@pytest.mark.parametrize("key", ["paths: [web]", "expires: 2999-01-01", "owner: web team"])
def test_notes_that_one_file_could_not_hold_stay_apart(knowledge, note, key):
    note("a", RULE, "owner: data team")
    note("b", RULE, key)
    assert not knowledge.tidy().candidates


def test_merging_two_wordings_of_a_definition_ends_their_conflict(knowledge, note):
    note("semantics/a.md", "Net revenue excludes refunded invoices.", "term: net revenue")
    note("semantics/b.md", "net revenue excludes refunded invoices", "term: Net Revenue")
    assert len(knowledge.withheld()) == 2
    tidied(knowledge)
    assert not knowledge.withheld()


@pytest.mark.parametrize("origin", ["owner", "imported"])
def test_only_learned_notes_are_removed_and_only_learned_skills_touched(knowledge, note, skill, origin):
    note("old", "The office is closed in August.", EXPIRED, origin=origin)
    skill("start", origin)
    skill("launch", "learned")
    skill("boot", origin, EXPIRED)
    assert not knowledge.tidy().candidates


def test_an_expired_skill_goes_with_its_files(knowledge, skill, repo, git):
    skill("start", "learned", EXPIRED)
    commit_note(repo, "skills/start/scripts/up.sh", "make up\n")
    knowledge.accept(the_one(knowledge).id)
    assert "skills/start" not in git("ls-files")


def test_removing_a_note_never_brings_back_one_that_it_superseded(knowledge, note):
    note("first", "Deploy on Mondays.")
    note("second", "Deploy on Tuesdays.", "supersedes: [first]")
    note("third", "Deploy on Thursdays.", "supersedes: [second]")
    assert [knowledge.accept(the_one(knowledge).id).path for _ in range(2)] == [
        "memories/first.md",
        "memories/second.md",
    ]


def test_a_removal_waits_only_while_the_note_is_superseded(knowledge, note):
    note("first", "Deploy on Mondays.")
    note("second", "Deploy on Tuesdays.", "supersedes: [first]")
    candidate = the_one(knowledge)
    note("second", "Deploy the docs on Tuesdays.")
    with pytest.raises(Conflict, match="no longer supersedes"):
        knowledge.accept(candidate.id)


def test_a_stale_note_cannot_be_removed_once_it_is_fresh_again(home, note, repo):
    project = make_project(home / "harbor", files={"Makefile": "lint:\n"})
    path = note(
        "lint", "Lint with make.", f"scope: {HARBOR}", "depends_on: [{path: Makefile, contains: lint}]"
    )
    with KnowledgeBase(approve=lambda _: True, project=str(project)) as knowledge:
        assert not knowledge.tidy().candidates
        write(project / "Makefile", "check:\n")
        candidate = the_one(knowledge)
        assert (candidate.action, candidate.path) == ("delete", path)
        write(project / "Makefile", "lint:\n")
        with pytest.raises(Conflict, match="no longer stale"):
            knowledge.accept(candidate.id)
        assert [each.id for each in knowledge.tidy().withdrawn] == [candidate.id]
        assert not knowledge.candidates()
        write(project / "Makefile", "check:\n")
        knowledge.accept(the_one(knowledge).id)
    assert not (repo / path).exists()


def test_a_project_that_is_not_on_this_machine_makes_nothing_stale(knowledge, note):
    note("lint", "Lint with make.", f"scope: {HARBOR}", "depends_on: [Makefile]")
    assert not knowledge.tidy().candidates


def test_nothing_pending_or_rejected_is_proposed_again(knowledge, note, kb, git):
    note("a", RULE)
    note("b", REWORDED)
    note("old", "The office is closed in August.", EXPIRED)
    proposed = json.loads(kb("tidy", "--json").stdout)["candidates"]
    tip = git("rev-parse", "candidates")
    assert "Nothing new" in kb("tidy").stderr
    assert (len(proposed), git("rev-parse", "candidates")) == (2, tip)
    for name in proposed:
        knowledge.reject(name, "user_declined")
    assert not knowledge.tidy().candidates
    knowledge.clear_rejected()
    assert len(knowledge.tidy().candidates) == 2


def test_a_merge_is_not_taken_for_the_lesson_itself(knowledge, note):
    note("a", RULE)
    note("b", REWORDED)
    merge = the_one(knowledge)
    assert [drop.reason for drop in reviewed(knowledge, RULE).dropped] == ["already_active"]
    assert not knowledge.candidate(merge.id).runs


def test_a_note_that_is_being_edited_is_left_alone(knowledge, note, repo):
    note("a", RULE)
    write(repo / note("b", "Something else."), RULE)
    write(repo / "memories/new.md", RULE)
    assert not knowledge.tidy().candidates


def test_a_merge_is_refused_after_either_note_was_edited(knowledge, note):
    note("a", RULE, origin="owner")
    note("b", REWORDED)
    merge = the_one(knowledge)
    note("b", f"{REWORDED} Redis must be up.")
    with pytest.raises(Conflict):
        knowledge.accept(merge.id)
    assert [each.id for each in knowledge.tidy().withdrawn] == [merge.id]


def test_the_queue_is_not_flooded(knowledge, note, monkeypatch):
    monkeypatch.setattr(proposals, "MOST_WAITING", 2)
    for number in range(3):
        note(f"old-{number}", f"Room {number} is closed.", EXPIRED)
    first, second = knowledge.tidy(), knowledge.tidy()
    assert (len(first.candidates), first.remaining, second.candidates, second.remaining) == (2, 1, [], 1)


def test_near_notes_are_listed_as_similar_and_never_merged(knowledge, note, kb):
    note("a", RULE)
    note("b", "Always run database migrations before you start the dev server.")
    note("c", "Invoices are numbered by year.")
    assert kb("tidy").stdout == "memories/b.md is similar to memories/a.md\n"
    assert not knowledge.candidates()


def test_an_equal_note_in_two_projects_is_offered_for_everywhere(repo, note):
    for project in (HARBOR, "github.com/acme/lighthouse"):
        note(f"memories/{project}/migrate.md", RULE, f"scope: {project}", "depends_on: [Makefile]")
    with KnowledgeBase(approve=lambda _: True) as knowledge:
        knowledge.reject(the_one(knowledge).id, "wrong_scope")
        assert not knowledge.tidy().candidates
        knowledge.clear_rejected()
        kept = tidied(knowledge)
    assert (kept.path, kept.scope, kept.depends_on) == ("memories/migrate.md", "global", ())
    assert list(repo.glob("memories/**/migrate.md")) == [repo / kept.path]


def test_a_projects_copy_of_a_global_note_goes(knowledge, note):
    note("a", RULE, f"scope: {HARBOR}", origin="owner")
    note("b", RULE)
    kept = tidied(knowledge)
    assert (kept.path, kept.scope) == ("memories/b.md", "global")
