"""Steps mode and its narrow tools."""

import json

import pytest

from kb import Guard, ToolCall
from tests.review.models.knowledge import LESSON, PROVIDERS, cites, lesson, reasons
from tests.review.models.server import Answer, calls

DONE = Answer("Done.")
TAGGING, CHANGELOG = "memories/tagging.md", "memories/changelog.md"
LEARNED = (
    "---\nname: release\ndescription: Release\nmetadata:\n  origin: learned\n---\nTag releases from main.\n"
)
TOOLS = {
    *("search_memories", "read_memory", "write_memory", "delete_memory", "link_memories", "unlink_memories"),
    *("load_skill", "create_skill", "update_skill", "delete_skill", "note_repeat"),
}


@pytest.fixture
def use(base, server):
    """Makes the calls in one step, and gives the review's result and what the model was told."""
    base.add_note(TAGGING, "Tag releases from main.\n")
    base.add_note(CHANGELOG, "Releases need a changelog entry.\n")
    base.add_note("skills/release/SKILL.md", LEARNED)
    base.add_note("skills/own/SKILL.md", "---\nname: own\ndescription: Mine\n---\nAnnounce releases.\n")

    def step(*pairs):
        server.script(calls(*pairs), DONE)
        result = base.review(mode="steps")
        assert result.status == "completed"
        return result, [m["content"] for m in server.requests[-1].body["messages"] if m["role"] == "tool"]

    return step


@pytest.mark.parametrize("model", PROVIDERS)
def test_writes_become_candidates_and_change_no_note(base, server, model):
    base.add_note(TAGGING, "Tag releases from main.\n")
    server.script(
        calls(("search_memories", {"query": "releases"}), ("read_memory", {"path": TAGGING})),
        calls(("write_memory", lesson(path=TAGGING))),
        DONE,
    )
    result = base.review(model=model, mode="steps")
    assert (result.status, result.requests, len(server.requests)) == ("completed", 3, 3)
    assert all(set(request.tools) == TOOLS for request in server.requests)
    assert [(candidate.action, candidate.note.body) for candidate in base.candidates] == [("update", LESSON)]
    assert (base.root / TAGGING).read_text() == "Tag releases from main.\n"


def test_notes_can_be_searched_and_read(use):
    _, told = use(
        ("search_memories", {"query": "changelog"}),
        ("read_memory", {"path": CHANGELOG}),
        ("load_skill", {"name": "own"}),
    )
    found, note, skill = map(json.loads, told)
    assert [item["note"] for item in found] == [CHANGELOG]
    assert note["text"] == "Releases need a changelog entry."
    assert (skill["text"], skill["locked"]) == ("Announce releases.", True)


def test_nothing_but_this_projects_notes_can_be_read(base, use, home):
    (home / "private.md").write_text("PRIVATE")
    (base.root / "memories/link.md").symlink_to(home / "private.md")
    base.add_note("memories/other.md", "---\nscope: github.com/acme/other\n---\nPRIVATE\n")
    paths = [
        "../private.md",
        str(home / "private.md"),
        "memories/link.md",
        "memories/other.md",
        ".git/config",
        "",
    ]
    _, told = use(*(("read_memory", {"path": path}) for path in paths), ("load_skill", {"name": "../.."}))
    assert [text.partition(":")[0] for text in told] == ["Refused"] * 7


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("delete_memory", {"path": TAGGING}, ("memory", "delete")),
        ("create_skill", {"name": "tag", "description": "When tagging", "text": LESSON}, ("skill", "create")),
        ("update_skill", {"name": "release", "description": "Release", "text": LESSON}, ("skill", "update")),
        ("delete_skill", {"name": "release"}, ("skill", "delete")),
    ],
)
def test_each_write_is_a_candidate(base, use, name, arguments, expected):
    use((name, arguments | cites()))
    assert [(candidate.kind, candidate.action) for candidate in base.candidates] == [expected]


@pytest.mark.parametrize(
    ("name", "arguments", "reason"),
    [
        ("bash", {"command": "true"}, "unknown_tool"),
        ("write_memory", {"text": LESSON}, "malformed_proposal"),
        ("write_memory", lesson(kind="skill"), "malformed_proposal"),
        ("write_memory", lesson(quote="Nobody said this."), "quote_not_found"),
        ("write_memory", lesson(path="skills/own/SKILL.md"), "invalid_path"),
        ("update_skill", {"name": "own", "description": "", "text": LESSON, **cites()}, "protected_skill"),
        ("delete_skill", {"name": "own", **cites()}, "protected_skill"),
        ("unlink_memories", {"path": TAGGING, "target": CHANGELOG, **cites()}, "invalid_path"),
    ],
)
def test_an_unsound_call_is_dropped_with_its_reason(use, name, arguments, reason):
    result, _ = use((name, arguments))
    assert (reasons(result), result.candidates) == ([reason], [])


@pytest.mark.parametrize("order", [1, -1])
def test_a_rewrite_and_a_link_of_one_note_are_one_candidate(base, use, order):
    link = ("link_memories", {"path": TAGGING, "target": CHANGELOG, **cites()})
    use(*[("write_memory", lesson(path=TAGGING)), link][::order])
    assert [(candidate.note.body, candidate.note.links) for candidate in base.candidates] == [
        (LESSON, ("changelog",))
    ]


def test_a_link_is_removed_on_the_side_that_holds_it(base, use):
    base.add_note(CHANGELOG, "---\nlinks: [tagging]\n---\nReleases need a changelog entry.\n")
    use(("unlink_memories", {"path": TAGGING, "target": CHANGELOG, **cites()}))
    assert [(candidate.path, candidate.note.links) for candidate in base.candidates] == [(CHANGELOG, ())]


def test_a_note_too_long_to_read_cannot_be_rewritten(base, use):
    base.add_note("memories/long.md", "A rule.\n" * 5000)
    result, told = use(
        ("read_memory", {"path": "memories/long.md"}), ("write_memory", lesson(path="memories/long.md"))
    )
    assert json.loads(told[0])["too_long_to_show"]
    assert reasons(result) == ["note_not_read"]


def test_a_failure_in_a_later_step_leaves_no_candidate(base, server):
    server.script(calls(("write_memory", lesson())), Answer(status=500))
    result = base.review(mode="steps")
    assert (result.status, result.requests, base.candidates, base.due) == ("provider_failed", 2, [], ["r1"])
    assert result.cost_usd > 0


def test_an_empty_reply_is_no_review(base, server):
    server.script(Answer(""))
    assert (base.review(mode="steps").status, base.due) == ("malformed_response", ["r1"])


def test_a_repeat_is_counted_and_proposes_nothing(use):
    result, _ = use(("note_repeat", {"path": TAGGING, **cites()}))
    assert (result.candidates, [drop.note for drop in result.dropped]) == ([], [TAGGING])


def test_no_tool_shows_anything_of_another_project(base, use):
    base.add_note("memories/voss-file.md", "---\nscope: github.com/clinic/records\n---\nRelease Hildegard.\n")
    base.add_note("memories/hub.md", "---\nlinks: [voss-file, changelog]\n---\nSee the related notes.\n")
    _, told = use(
        ("search_memories", {"query": "release Hildegard"}),
        ("read_memory", {"path": "memories/hub.md"}),
        ("read_memory", {"path": "memories/voss-file.md"}),
    )
    assert "Hildegard" not in "".join(told)
    assert "voss" not in told[0]
    assert json.loads(told[1])["links"] == ["changelog"]


def test_a_new_note_and_a_repeat_may_have_guards(base, use):
    base.add_run("Release it.", tools=[ToolCall("bash", "git tag v1")])
    guards = [{"command": "git tag"}]
    use(
        ("write_memory", lesson(guards=guards)),
        ("note_repeat", {"path": CHANGELOG, "guards": guards, **cites()}),
    )
    assert sorted((each.action, each.note.guards) for each in base.candidates) == [
        ("create", (Guard("git tag"),)),
        ("update", (Guard("git tag"),)),
    ]
