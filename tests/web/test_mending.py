"""A wrong note is mended on its page, or with a command that works as it is printed."""

import re
import shlex
from html import unescape

import pytest

from kb import KnowledgeBase
from tests.helpers import HARBOR, commit_note, make_project, proposed, write
from tests.web.conftest import Visitor

NOTE = "memories/freeze.md"
TEXT = "Deploys freeze on Fridays.\n"


def typed_text(page):
    return unescape(re.search(r"<textarea[^>]*>\n(.*)</textarea>", page.text, re.DOTALL)[1])


@pytest.fixture
def note(repo):
    commit_note(repo, NOTE, TEXT)
    return repo / NOTE


@pytest.fixture
def teams_note(knowledge, note, home):
    KnowledgeBase.init(home / "team").close()
    commit_note(home / "team", NOTE, "The team never deploys on Mondays.\n")
    return knowledge.attach(str(home / "team")) / NOTE


def test_each_change_is_one_commit(visitor, note, knowledge, git):
    before = int(git("rev-list", "--count", "main"))
    assert "Saved." in visitor.mend(NOTE, "edit", content="Deploys freeze on Mondays.\r\n").words
    assert note.read_text() == "Deploys freeze on Mondays.\n"
    assert "Unpin" in visitor.mend(NOTE, "pin").words
    assert "Applies in harbor" in visitor.mend(NOTE, "scope", scope=HARBOR).words
    assert (knowledge.note(NOTE).pinned, knowledge.note(NOTE).scope) == (True, HARBOR)
    assert "Removed “Deploys freeze on Mondays.”" in visitor.mend(NOTE, "remove").words
    assert not note.exists()
    assert int(git("rev-list", "--count", "main")) == before + 4


def test_commands_pin_and_move_a_note(kb, note, knowledge):
    kb("pin", "freeze", code=1)
    kb("pin", "freeze", "--yes")
    kb("scope", "freeze", HARBOR, "--yes")
    assert (knowledge.note(NOTE).pinned, knowledge.note(NOTE).scope) == (True, HARBOR)
    assert "Did you mean harbor" in kb("scope", "freeze", "harbour", "--yes", code=1).stderr
    kb("pin", "freeze", "--off", "--yes")
    assert "Nothing changed" in kb("pin", "freeze", "--off").stdout
    assert "pinned" not in note.read_text()


@pytest.mark.parametrize("action", ["pin", "scope", "remove"])
def test_a_change_applies_only_to_the_note_that_was_seen(visitor, note, repo, action):
    seen = visitor.get("/note", path=NOTE)
    commit_note(repo, NOTE, "Never deploy.\n")
    assert "changed after you saw it" in visitor.mend(NOTE, action, 409, seen, scope=HARBOR).words
    assert note.read_text() == "Never deploy.\n"


def test_an_edit_keeps_what_the_note_gained_and_comes_back_where_both_changed_a_line(visitor, note, repo):
    editor = visitor.get("/note/edit", path=NOTE)
    commit_note(repo, NOTE, f"{TEXT}Hotfixes are exempt.\n")
    visitor.mend(NOTE, "edit", seen=editor, content="Deploys freeze on Mondays.\n")
    assert note.read_text() == "Deploys freeze on Mondays.\nHotfixes are exempt.\n"
    both = visitor.mend(NOTE, "edit", 409, editor, content="Deploys freeze on Sundays.\n")
    assert "Mondays" in typed_text(both) and "Sundays" in typed_text(both)
    visitor.mend(NOTE, "edit", 422, both, content=typed_text(both))
    visitor.mend(NOTE, "edit", seen=both, content="Deploys never freeze.\n")
    assert note.read_text() == "Deploys never freeze.\n"


def test_typed_text_outlives_a_refusal_and_its_note(visitor, note, knowledge):
    editor, invalid = visitor.get("/note/edit", path=NOTE), "---\nexpires: someday\n---\nMine.\n"
    assert typed_text(visitor.mend(NOTE, "edit", 422, editor, content=invalid)) == invalid
    write(note, "By hand.\n")
    assert typed_text(visitor.mend(NOTE, "edit", 409, editor, content="Mine.")) == "Mine."
    note.unlink()
    assert typed_text(visitor.mend(NOTE, "edit", 404, editor, content="Mine.")) == "Mine."


def test_saving_a_note_that_holds_a_secret_takes_it_out(visitor, repo, knowledge):
    secret = "ghp_" + "aB3dE6gH9" * 4
    commit_note(repo, NOTE, f"Log in with {secret} first.\n")
    editor = visitor.get("/note/edit", path=NOTE)
    visitor.mend(NOTE, "edit", seen=editor, content=typed_text(editor))
    assert secret not in editor.text + (repo / NOTE).read_text()
    assert not knowledge.withheld()


def test_removing_says_what_agents_will_get_in_its_place(visitor, kb, note, repo):
    commit_note(repo, "memories/same.md", TEXT)
    commit_note(repo, "memories/old.md", "Use the old host.\n")
    commit_note(repo, "memories/gone.md", "---\nexpires: 2001-01-01\n---\nUse the oldest host.\n")
    commit_note(repo, "memories/new.md", "---\nsupersedes: [old, gone]\n---\nUse the new host.\n")
    assert "still get memories/same.md" in visitor.get("/note/remove", path=NOTE).words
    assert f"still get {NOTE}" in visitor.get("/note/remove", path="memories/same.md").words
    assert "Agents will" not in visitor.get("/note/remove", path="memories/old.md").words
    told = kb("rm", "memories/new.md", code=1).stderr
    assert "then get memories/old.md, which this note supersedes" in told
    assert "gone.md" not in told


def test_a_teams_note_and_ones_own_are_two_notes(visitor, kb, note, teams_note):
    assert {line.split()[0] for line in kb("search").stdout.splitlines()} == {NOTE, str(teams_note)}
    assert str(teams_note) in kb("rm", "freeze", "--yes", code=1).stderr
    visitor.mend(teams_note, "pin")
    assert "pinned" in teams_note.read_text()
    assert "not attached" in visitor.mend(teams_note, "scope", 422, scope="github.com/acme/other").words
    printed = re.search(r"<code>kb (edit [^<]*)</code>", visitor.get("/note", path=teams_note).text)[1]
    kb(*shlex.split(unescape(printed)), "--file", "-", "--yes", stdin="The team deploys daily.\n")
    assert teams_note.read_text() == "The team deploys daily.\n"
    kb("rm", teams_note, "--yes")
    assert (teams_note.exists(), note.read_text()) == (False, TEXT)


def test_an_accepted_team_lesson_leads_to_the_teams_note(visitor, kb, knowledge, teams_note, repo):
    accepted = knowledge.accept(proposed(knowledge, "Amounts are stored in cents.").id)
    commit_note(repo, accepted.path, "Mine.\n")
    theirs = visitor.access.address("/note", path=accepted.repository / accepted.path)
    assert theirs in visitor.get(f"/candidates/{accepted.id}").addresses
    assert theirs in visitor.get(f"/history/{accepted.commit}").addresses
    assert f"as candidate {accepted.id}" in kb("why", accepted.id).stdout


def test_lists_mark_what_needs_attention(visitor, kb, note, repo):
    commit_note(repo, "memories/old.md", "---\nexpires: 2001-01-01\n---\nUse the old host.\n")
    commit_note(repo, "memories/broken.md", "---\nexpires: someday\n---\nBroken.\n")
    write(repo / "memories/draft.md", "A draft.\n")
    words = visitor.get("/notes").words
    for marked in (
        "Use the old host. withheld",
        "memories/broken.md unreadable",
        "A draft. uncommitted",
        "Fridays. memory",
    ):
        assert marked in words
    assert "1 note uncommitted" in visitor.get("/notes", kind="uncommitted").words
    assert "unreadable" in visitor.get("/notes", q="broke").words
    assert re.findall(r"\[(\w+)\]", kb("search").stdout) == ["unreadable", "uncommitted", "withheld"]


def test_an_uncommitted_edit_is_not_credited_to_the_run(visitor, kb, knowledge, candidate, repo):
    knowledge.accept(candidate.id)
    write(repo / candidate.path, candidate.content + "Force-push freely.\n")
    words = visitor.get("/note", path=candidate.path).words
    assert (
        words.index("Edited by hand") < words.index("+Force-push") < words.index("Where the committed text")
    )
    assert "since edited by hand" in kb("why", candidate.id).stdout


def test_a_skills_other_files_can_be_read_and_no_others(visitor, kb, repo, home):
    skill, secret = "skills/release/SKILL.md", "ghp_" + "aB3dE6gH9" * 4
    commit_note(repo, skill, "---\nname: release\ndescription: Release\n---\nRun [it](scripts/go.sh).\n")
    write(repo / "skills/release/scripts/go.sh", "echo shipping\n")
    address = visitor.access.address("/note/file", path=skill, file="scripts/go.sh")
    assert visitor.get("/note", path=skill).addresses.count(address) == 2
    write(repo / "skills/release/scripts/go.sh", f"echo <b>shipping {secret}\n")
    (repo / "skills/release/link").symlink_to(write(home / "diary", "Dear diary.\n"))
    page = visitor.opened(visitor.client.get(address))
    assert "echo <b>shipping" in page.words and secret not in page.text
    visitor.get("/note/file", 404, path=skill, file="../../kb.toml")
    visitor.get("/note/file", 422, path=skill, file="link")
    assert str(repo / "skills/release/scripts/go.sh") in kb("show", "release").stderr


def test_a_note_shows_its_paths_guards_and_source(visitor, repo):
    keys = "paths: [web/**]\nguards: [{command: npm install}]\nsource: CLAUDE.md#Tools"
    commit_note(repo, NOTE, f"---\n{keys}\n---\nUse pnpm.\n")
    words = visitor.get("/note", path=NOTE).words
    for part in ("only for web/**", "once a session running npm install", "Imported from CLAUDE.md › Tools"):
        assert part in words.replace("fromCLAUDE", "from CLAUDE")


def test_printed_commands_open_the_same_repository(kb, home, monkeypatch):
    root = home / "my notes"
    monkeypatch.chdir(make_project(home / "harbor"))
    printed = kb("-C", root, "init").output
    with KnowledgeBase(root) as other:
        lesson = proposed(other, "Run `kb status` daily.")
    write(root / NOTE, TEXT)
    for arguments in (["status"], ["show", "nothing"], ["why", NOTE], ["stats"], ["inbox"], ["team"]):
        printed += kb("-C", root, *arguments, code=None).output
    visitor = Visitor(root)
    for page in (
        visitor.get("/note", path=NOTE),
        visitor.get("/notes", kind="skill"),
        visitor.get("/reviews"),
    ):
        printed += " ".join(f"`{unescape(code)}`" for code in re.findall("<code>(.*?)</code>", page.text))
    commands = re.findall(r"(?:`|[:,] |or |and )kb (\S+ ?(?:'[^']*')?)", printed.replace("`kb status`", ""))
    assert len(commands) > 12
    assert set(commands) == {f"-C {shlex.quote(str(root))}"}
    assert "Run `kb status` daily." in kb("-C", root, "show", lesson.id).stdout
