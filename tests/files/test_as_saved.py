"""A file as editors and other systems save it gives the result of the clean one, or a message naming the cause."""

import json
import re

import pytest

from tests.helpers import HARBOR, make_project, write
from tests.logs import samples

SAVED = {
    "clean": str.encode,
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "blank lines around": lambda text: f"\n{text}\n\n".encode(),
}
NOTE = "---\ndescription: Test the café\nkeywords: [espresso]\n---\nOne.\n\n---\n\nTwo, café.\n"
each_way = pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
each_encoding = pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])


@pytest.fixture
def project(home, monkeypatch):
    monkeypatch.chdir(folder := make_project(home / "harbor"))
    return folder


@each_way
def test_edit_takes_the_file_byte_for_byte_and_agents_get_the_same_text(kb, repo, home, saved):
    kb("edit", "memories/a.md", "--file", write(home / "a.md", saved(NOTE)), "--yes")
    assert (repo / "memories/a.md").read_bytes() == saved(NOTE)
    assert "\nOne.\n\n---\n\nTwo, café.\n" in kb("recall").stdout
    assert json.loads(kb("search", "espresso", "--json").stdout)[0]["description"] == "Test the café"


@each_encoding
@pytest.mark.parametrize("command", ["edit memories/a.md --file AGENTS.md", "import AGENTS.md", "learn -"])
def test_text_in_another_encoding_is_refused_as_not_utf8(kb, git, project, command, encoding):
    content = write(project / "AGENTS.md", NOTE.encode(encoding)).read_bytes()
    assert "not UTF-8" in kb(*command.split(), "--yes", stdin=content, code=1).stderr
    assert git("rev-list", "--count", "main") == "1"


@each_way
def test_export_finds_its_block_and_import_passes_over_it(kb, repo, project, saved):
    around = "# Café\n\nMine.\n\n<!-- kb:begin -->\n{}<!-- kb:end -->\n\nAlso mine.\n"
    file = write(project / "AGENTS.md", saved(around.format("- Tides rise.\n")))
    write(repo / f"memories/{HARBOR}/a.md", "Tides rise.")
    kb("export", "--yes")
    block = "<!-- `kb export` rewrites this block. Change the notes in kb, not here. -->\n"
    mark = re.search(rb"<!-- kb:note .*? -->", file.read_bytes())[0].decode()
    assert file.read_bytes() == saved(
        around.format(f"{block}\n## Lessons from earlier work\n\n{mark}\n- Tides rise.\n\n")
    )
    kb("import", file, "--yes")
    assert kb("recall").stdout.count("Tides rise.") == 1


@each_way
def test_a_file_that_a_note_depends_on_still_has_its_text(kb, repo, project, saved):
    write(project / "Makefile", saved("test:\n\tpytest café\n"))
    for name, text in (("kept", r"test:\n\tpytest café"), ("gone", "tox")):
        write(
            repo / f"memories/{name}.md",
            f'---\ndepends_on: [{{path: Makefile, contains: "{text}"}}]\n---\n{name}',
        )
    assert json.loads(kb("recall", "--json").stdout)["notes"] == ["memories/kept.md"]


@each_encoding
def test_a_file_that_a_note_depends_on_is_named_when_it_is_not_utf8(kb, repo, project, encoding):
    write(project / "requirements.txt", "café==1.0\n".encode(encoding))
    write(repo / "memories/a.md", "---\ndepends_on: [{path: requirements.txt, contains: café}]\n---\nPinned.")
    assert "requirements.txt is not UTF-8" in kb("check").stdout


@each_way
def test_settings_typed_by_hand_hold_wherever_they_are_read(kb, repo, home, project, saved):
    catalog = write(home / "catalog.json", saved('{\n"orders": 8\n}\n'))
    typed = {"Ignore-Projects": f"git@{HARBOR.replace('/', ':', 1)}.git", "Catalog": str(catalog)}
    write(repo / ".git/kb/settings.json", saved(json.dumps(typed, indent=2) + "\n"))
    write(repo / "memories/a.md", "---\ndepends_on: [{resource: orders, revision: 7}]\n---\nOrders.")
    for name, folder in (("private", project), ("other", home / "work")):
        samples.write(home / f".claude/projects/-{name}/s.jsonl", samples.claude_turn(name, cwd=str(folder)))
    kb("ingest")
    assert [run["request"] for run in json.loads(kb("runs", "--json").stdout)] == ["other"]
    assert "orders is at revision 8" in kb("check").stdout
    kb("config", "catalog", "--unset")
    assert kb("check").stdout == ""


@pytest.mark.parametrize("content", ["\ufeff# Ours\r\nformat=1", 'format = "1"', "format = 1.0", "# Ours\n"])
def test_the_format_is_read_however_it_is_typed(kb, repo, content):
    write(repo / "memories/a.md", "Tides rise.")
    write(repo / "kb.toml", content)
    assert "Tides rise." in kb("recall").stdout


@pytest.mark.parametrize("content", ['format = ""', "format = 0", "format = true", "format: 1"])
def test_a_format_that_never_existed_is_not_taken_for_a_newer_one(kb, repo, content):
    write(repo / "kb.toml", content)
    assert "It needs only `format = 1`" in kb("recall", code=1).stderr


@pytest.mark.parametrize("content", ['{"orders": 8,}', '{"orders": null}', "orders,8\n", ""])
def test_status_lists_a_malformed_catalog_as_a_problem(kb, repo, home, content):
    kb("config", "catalog", write(home / "catalog.json", content))
    write(repo / "memories/a.md", "Tides rise.")
    status = json.loads(kb("status", "--json").stdout)
    (problem,) = status["problems"]
    assert ("catalog.json cannot be used" in problem, status["notes"]) == (True, {"memory": 1})
