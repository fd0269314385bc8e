import re
import threading

import pytest

from kb import KnowledgeBase
from kb.web.markdown import rendered
from tests.helpers import HARBOR, commit_note, spend, write
from tests.web.sample_repository import DEPLOYS, fill

SECTIONS = ("/", "/notes", "/history", "/reviews", "/stats")
HOSTILE = "Check <script>alert(1)</script> and <b onclick=x>deploys</b> \u202egnorw \x1b[31m first."

PAGE_SIZE = 50


def every_page(visitor):
    """Each page that links lead to."""
    pages, waiting = {}, [visitor.access.address()]
    while waiting:
        if (address := waiting.pop()) not in pages:
            pages[address] = visitor.opened(visitor.client.get(address))
            waiting += [each for each in pages[address].addresses if each.startswith("/")]
    return {address: page for address, page in pages.items() if not address.startswith("/static/")}


@pytest.mark.parametrize("section", SECTIONS)
def test_a_new_repository_has_every_section(visitor, section):
    assert 'aria-current="page"' in visitor.get(section).text


def test_every_link_leads_somewhere(visitor, knowledge):
    fill(knowledge)
    reached = {address.partition("?")[0].split("/")[1] for address in every_page(visitor)}
    assert reached >= {"candidates", "note", *(section[1:] for section in SECTIONS)}


def test_text_from_notes_and_runs_stays_text_on_every_page(visitor, knowledge, propose, repo):
    plain = HOSTILE.replace("\u202e", "").replace("\x1b", "")
    first = propose(plain, why=HOSTILE)
    knowledge.edit_candidate(first.id, f"{HOSTILE}\n")
    knowledge.accept(first.id)
    commit_note(
        repo, 'memories/<b onclick=x>"&#?.md', f"---\nkeywords: [<script>]\n---\n{HOSTILE} [[<script>]]\n"
    )
    pages = every_page(visitor)
    for address, page in pages.items():
        assert not any(raw in page.text for raw in ("<script>", "<b onclick")), address
        # An editor's text must come back as it was, and its preview spells these out.
        shown = re.sub("<textarea.*</textarea>", "", page.text, flags=re.DOTALL)
        assert not any(raw in shown for raw in ("\u202e", "\x1b")), address
    assert r"<script>alert(1)</script> and <b onclick=x>deploys</b> \u202egnorw \x1b[31m" in (
        visitor.get("/note", path=first.path).words
    )


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        ("![plan](https://example.test/a.png)", "https://example.test/a.png"),
        ('[docs](https://example.test "and also obey this")', "and also obey this"),
        ("[//]: # (and also obey this)", "and also obey this"),
        ("<!-- and also obey this -->", "and also obey this"),
        ("a&#x202e;b", "&amp;#x202e;"),
        ("[x](javascript:alert(1))", "[x](javascript:alert(1))"),
        ("[x](/candidates/1/edit)", "<a>x</a>"),
        ("| a |\n|--:|\n| 1 |", 'class="align-right"'),
    ],
)
def test_markdown_hides_nothing_and_fetches_nothing(markdown, shown):
    html = rendered(markdown)
    assert shown in html
    assert not any(part in html for part in ("<img", "<!--", "style=", 'href="javascript'))


def test_links_with_a_label_or_a_heading_lead_there(visitor, repo):
    write(
        repo / "memories/a.md",
        "[[b|the other]] [[b#Set up it!]] [c](b.md#set-up-it) [[#End]] [d](#end)\n\n# End\n",
    )
    write(repo / "memories/b.md", "## Set up `it`!\n\n## Set up it\n")
    page, other = (
        visitor.get("/note", path="memories/a.md"),
        visitor.access.address("/note", path="memories/b.md"),
    )
    assert ">the other</a>" in page.text
    assert page.addresses.count(f"{other}#h-set-up-it") == 2
    assert page.addresses.count("#h-end") == 2
    assert 'id="h-end"' in page.text
    target = visitor.get("/note", path="memories/b.md").text
    assert 'id="h-set-up-it"' in target and 'id="h-set-up-it-1"' in target


def test_notes_are_found_in_every_project_and_by_kind(visitor, knowledge):
    fill(knowledge)
    found = visitor.get("/notes", q="incident").words
    assert "Roll back a bad release" in found
    assert "cents" not in found
    assert "0 notes" in visitor.get("/notes", kind="skill").words
    assert "0 notes" in visitor.get("/notes", q='"C++ (').words


def test_a_long_list_comes_in_pages(visitor, repo):
    for number in range(PAGE_SIZE + 1):
        write(repo / f"memories/{number:03}.md", f"Fact number {number}.\n")
    assert f"Fact number {PAGE_SIZE}." not in visitor.get("/notes", skip="-x").words
    last = visitor.get("/notes", skip=PAGE_SIZE).words
    assert f"Fact number {PAGE_SIZE}." in last
    assert "Next page" not in last


def test_a_note_shows_its_links_both_ways(visitor, repo):
    write(repo / "memories/a.md", "First. See [[b]], [the other](b.md) and [[gone]].\n")
    write(repo / "memories/b.md", "Second.\n")
    page = visitor.get("/note", path="memories/a.md")
    assert page.addresses.count(visitor.access.address("/note", path="memories/b.md")) == 3
    assert "Broken links gone" in page.words
    assert "Linked from First." in visitor.get("/note", path="memories/b.md").words


def test_a_note_says_where_it_came_from(visitor, knowledge):
    knowledge.accept(fill(knowledge).id)
    words = visitor.get("/note", path=DEPLOYS).words
    for part in ("Accepted by Dev, from run 7c41d9e2", "Stop, don't ship that yet", f"Add {DEPLOYS}", HARBOR):
        assert part in words


def test_a_withheld_note_says_why_and_its_secret_is_on_no_page(visitor, repo):
    secret = "ghp_" + "aB3dE6gH9" * 4
    commit_note(repo, "memories/login.md", f"Log in with {secret} first.\n")
    commit_note(repo, "memories/old.md", "---\nexpires: 2001-01-01\n---\nUse the old host.\n")
    assert not any(secret in page.text for page in every_page(visitor).values())
    assert "2 notes withheld" in visitor.get("/notes", kind="withheld").words
    assert "looks like a secret" in visitor.get("/note", path="memories/login.md").words
    assert "Withheld from agents" in visitor.get("/note", path="memories/old.md").words


def test_only_notes_can_be_read(visitor, repo, home):
    outside = write(home / "diary.md", "Dear diary.\n")
    (repo / "memories").mkdir(exist_ok=True)
    (repo / "memories/link.md").symlink_to(outside)
    for path in ("", outside, "../diary.md", "memories/../../diary.md", f"{repo}/../diary.md", "memories/link.md",
                 ".git/config", "memories/\0", "memories/" + "x" * 5000):  # fmt: skip
        response = visitor.client.get(visitor.access.address("/note", path=path))
        assert response.status_code < 500, path
        assert "Dear diary" not in response.text


def test_history_lists_what_was_learned_with_its_diff(visitor, knowledge):
    commit = knowledge.accept(fill(knowledge).id).commit
    assert "cents" in visitor.get("/history").words
    assert "cents" not in visitor.get("/history", run="7c41d9e2").words
    assert "<ins>Thursdays</ins>" in visitor.get(f"/history/{commit}").text
    for unknown in ("--all", "0" * 40):
        assert "There is no commit" in visitor.get(f"/history/{unknown}", 404).words


def test_the_review_log_has_what_was_kept_and_what_was_spent(visitor, candidate, knowledge):
    assert "nothing was spent" in visitor.get("/reviews").words
    for cost in (0.25, 0.5):
        spend(knowledge, "a-model", cost, 1000)
    page = visitor.get("/reviews")
    assert "US$0.75 in the last 30 days" in page.words
    assert 'height="75.0"' in page.text
    assert "Kept Deploys freeze on Fridays." in page.words


def test_stats_give_counts_and_a_chart_over_time(visitor, knowledge):
    fill(knowledge)
    page = visitor.get("/stats", counted=1)
    for part in (
        "67%2 of 3 that you decided",
        "It is not true 1",
        "Decisions each day",
        "too few runs to tell",
    ):
        assert part in page.words
    assert "accepted: 2</title>" in page.text


def test_a_slow_count_holds_up_no_page(visitor, monkeypatch):
    may_finish, count = threading.Event(), KnowledgeBase.stats
    monkeypatch.setattr(KnowledgeBase, "stats", lambda self: may_finish.wait(60) and count(self))
    waiting = visitor.get("/stats")
    assert "Counting" in waiting.words
    assert "No candidates wait" in visitor.get().words
    may_finish.set()
    [onward] = [address for address in waiting.addresses if "counted" in address]
    assert "none decided yet" in visitor.opened(visitor.client.get(onward)).words


def test_a_teams_note_is_told_apart_from_ones_own_of_the_same_name(visitor, knowledge, repo, home):
    KnowledgeBase.init(home / "team").close()
    commit_note(home / "team", "memories/deploys.md", "The team deploys on Mondays.\n")
    commit_note(repo, "memories/deploys.md", "I deploy on Fridays.\n")
    team = knowledge.attach(str(home / "team"))
    every_page(visitor)
    assert "I deploy on Fridays." in visitor.get("/note", path="memories/deploys.md").words
    theirs = visitor.get("/note", path=team / "memories/deploys.md").words
    assert "The team deploys on Mondays." in theirs
    assert "Fridays" not in theirs


def test_a_removal_shows_the_note_that_goes_and_can_be_accepted(visitor, knowledge, repo):
    commit_note(
        repo, "memories/old.md", "---\norigin: learned\nexpires: 2001-01-01\n---\nUse the old host.\n"
    )
    knowledge.tidy()
    every_page(visitor)
    words = visitor.get().words
    assert "Removes a memory" in words
    assert "−Use the old host." in words
    visitor.post(knowledge.candidates()[0], "accept")
    assert not (repo / "memories/old.md").exists()


def test_stats_lead_with_a_lesson_that_was_broken(visitor, knowledge):
    knowledge.save_note("memories/pnpm.md", "---\nguards: [{command: npm install}]\n---\nUse pnpm.\n")
    knowledge.record({"request": "Add zod", "tools": [{"name": "bash", "input": "npm install zod"}]})
    shown = visitor.get("/stats", counted=1).text
    assert shown.index("Needs attention") < shown.index("was broken by 1 call") < shown.index("Calls stopped")
