"""The queue and the notes, project by project."""

import re

import pytest

from tests.helpers import HARBOR, write

LEDGER = "github.com/acme/ledger"


@pytest.fixture
def queue(propose):
    return [
        propose("Deploys freeze on Fridays.", score=0.9),
        propose("Amounts are stored in cents.", project=LEDGER, score=0.8),
        propose("Use pnpm to install packages.", score=0.7),
    ]


@pytest.fixture
def notes(repo):
    write(repo / f"memories/{HARBOR}/tides.md", "Tides are in metres, never in feet.\n")
    write(repo / f"semantics/{HARBOR}/berth.md", "A berth has migrations.\n")
    write(repo / f"memories/{LEDGER}/feet.md", "Never count feet in metres.\n")


def test_the_queue_goes_project_by_project(queue, knowledge, visitor, kb):
    ordered = [queue[0].id, queue[2].id, queue[1].id]
    assert [each.id for each in knowledge.candidates(everywhere=True)] == ordered
    assert re.findall("<h2>(harbor|ledger)</h2>", visitor.get().text) == ["harbor", "ledger"]
    assert "3 candidates: harbor 2, ledger 1." in kb("candidates").stderr


def test_a_filter_is_visible_has_counts_and_lasts(queue, visitor):
    page = visitor.get(project=LEDGER)
    for part in ("Only ledger", "ledger 1 of 3", "harbor 2"):
        assert part in page.words
    assert "Fridays" not in page.words
    accept = visitor.access.address(f"/candidates/{queue[1].id}/accept", project=LEDGER)
    assert accept.replace("&", "&amp;") in page.text
    origin = {"Origin": str(visitor.client.base_url)}
    after = visitor.opened(visitor.client.post(accept, data={"version": queue[1].version}, headers=origin))
    assert "None wait in ledger See the 2 other candidates" in after.words


@pytest.mark.parametrize("command", ["candidates", "inbox"])
def test_a_command_says_what_its_filter_hides(queue, kb, command):
    told = kb(command, "--project", "github.com/acme/docs").stderr
    assert "No candidate applies in docs" in told
    assert "3 more: harbor 2, ledger 1" in told


def test_notes_are_filtered_and_found_by_project(notes, visitor):
    filtered = visitor.get("/notes", project=HARBOR).words
    assert "2 notes" in filtered and "ledger 1" in filtered and "Never count" not in filtered
    assert "2 notes for “harbor”" in visitor.get("/notes", q="harbor").words
    assert "1 note for" in visitor.get("/notes", q="harbor", kind="semantic").words
    assert "See the 1 note of other projects" in visitor.get("/notes", q="berth", project=LEDGER).words


def test_a_search_takes_part_of_a_word_or_a_phrase(notes, visitor, kb):
    for query, found in {
        "IGRAT": ["berth"],
        '"never in feet"': ["tides"],
        "“feet in  metres”": ["feet"],
        '"in never"': [],
    }.items():
        assert re.findall(r"/(\w+)\.md&", visitor.get("/notes", q=query).text) == found
        assert re.findall(r"/(\w+)\.md", kb("search", "--all", query).stdout) == found
    assert "berth.md" in kb("search", "--project", HARBOR, "igrat").stdout
