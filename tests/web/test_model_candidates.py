"""Candidates as a model's review leaves them, from the scripted server to the page and the inbox."""

import time
from contextlib import closing

import pytest

from tests.cli.terminal import Terminal
from tests.helpers import HARBOR, commit_note, write
from tests.review.models.server import ScriptedServer, proposes

SAID = "No, use pnpm here and never npm. And perhaps keep the logs short."
OLD = f"memories/{HARBOR}/packages.md"


@pytest.fixture
def lesson(knowledge, repo, project, monkeypatch):
    """It has a mark, two conflicts, paths and a guard. Another lesson is only possible."""
    commit_note(repo, OLD, "Yarn is the package manager.\n")
    write(project / "CLAUDE.md", "# Tools\n\n- Always install with npm,\n  as CI does.\n- Be brief.\n")
    knowledge.resolve_scope(str(project))
    about = {"project": HARBOR, "session": "s", "agent": "claude", "folder": str(project)}
    knowledge.record(
        {
            "id": "r1",
            "request": "Add left-pad",
            "tools": [{"name": "bash", "input": "npm install left-pad"}],
            **about,
        }
    )
    knowledge.record({"id": "r2", "request": SAID, **about})

    def proposal(text, quote, **more):
        return {
            "kind": "memory",
            "text": text,
            "why": "You corrected it.",
            "evidence": [{"run": "r2", "quote": quote}],
            **more,
        }

    answer = proposes(
        proposal(
            "Install with pnpm, never npm. Then run `make verify`.",
            "use pnpm here and never npm",
            conflicts=[OLD, "CLAUDE.md:3"],
            guards=[{"command": "npm install"}],
        ),
        proposal("Keep the logs short.", "keep the logs short", strength="possible"),
    )
    with ScriptedServer() as server, monkeypatch.context() as patch:
        for name, value in server.environment().items():
            patch.setenv(name, value)
        server.script(answer)
        result = knowledge.review(model="openai:gpt-4o-mini", cost_limit=1)
    assert result.candidates, result
    return knowledge.candidate(result.candidates[0])


SHOWN = (
    "is not in the session",
    "Yarn is the package manager.",
    "CLAUDE.md line 3",
    "Always install with npm, as CI does.",
    "would have stopped 1 of 1 past call",
    "npm install left-pad",
)


def test_the_page_shows_all_of_it_and_accepts_it_without_its_guard(lesson, visitor, knowledge, kb):
    page = visitor.get()
    for part in (*SHOWN, "You corrected it.", "Accept without the guard"):
        assert part in page.words
    assert "Be brief" not in page.words
    assert visitor.access.address("/note", path=OLD) in page.addresses
    assert "Yarn is the package manager." in kb("show", lesson.id).stdout
    visitor.post(lesson, "accept", guard="no")
    assert not knowledge.note(lesson.path).guards

    assert "The reviewer was unsure" in visitor.get(status="possible").words
    visitor.post(knowledge.candidates("possible")[0], "accept")
    assert "Keep the logs short." in knowledge.recall().text


def test_the_inbox_shows_all_of_it_and_one_key_leaves_the_guard_out(lesson, knowledge):
    with closing(Terminal("inbox", lines=60)) as terminal:
        screen = terminal.shows("w accept without guard")
        for part in SHOWN:
            assert part in screen
        time.sleep(0.4)
        terminal.send("w")
        assert terminal.finished() == 0
    assert not knowledge.note(lesson.path).guards
    with closing(Terminal("inbox", "--possible")) as terminal:
        assert "accept without" not in terminal.shows("Keep the logs short.")


def test_a_contradicted_line_is_followed_through_edits_of_its_file(lesson, knowledge, project):
    write(project / "CLAUDE.md", "# Tools\r\n\r\n- Be brief.\r\n- Always install with npm, as CI does.\r\n")
    line = knowledge.compared(lesson)[1]
    assert (line.name, line.text) == ("CLAUDE.md line 4", "- Always install with npm, as CI does.")
    write(project / "CLAUDE.md", "# Tools\n\n- Be brief.\n")
    assert knowledge.compared(lesson)[1].text == ""
