import json

import pytest

from tests.helpers import HARBOR, all_git_objects, make_project, write

AGENTS = """\
# Harbor

Berth planning for a marina.

## Testing

Run `npm test` in web/.

```sh
# not a heading
```

### Fixtures

Keep them small.

Releases
--------

Tag with a v.

## Empty
"""
SKILL = (
    "---\nname: tides\ndescription: Use when: fetching tides # why\nallowed-tools: Bash\n---\nRun fetch.sh.\n"
)
TOKEN = "ghp_" + "a1B2c3" * 6


@pytest.fixture
def project(repo, tmp_path, monkeypatch):
    monkeypatch.chdir(make_project(tmp_path / "harbor"))
    return tmp_path / "harbor"


@pytest.mark.parametrize("saved", [AGENTS, "\ufeff" + AGENTS.replace("\n", "\r\n")])
def test_an_instruction_file_is_split_by_section(kb, knowledge, project, saved):
    kb("import", write(project / "AGENTS.md", saved), "--yes")
    notes = {note.name: note for note in knowledge.search()}
    assert {name: (note.scope, note.origin) for name, note in notes.items()} == dict.fromkeys(
        ["harbor", "testing", "releases"], (HARBOR, "imported")
    )
    assert notes["testing"].body == AGENTS[AGENTS.index("## Testing") : AGENTS.index("\n\nReleases")]


def test_a_skill_comes_with_all_its_files_and_only_gains_kbs_keys(kb, git, repo, home):
    folder = write(home / ".claude/skills/tides/SKILL.md", SKILL).parent
    write(folder / "scripts/fetch.sh", "echo\n").chmod(0o755)
    write(folder / "chart.png", b"\x89PNG\0\xff")
    kb("import", home / ".claude/skills", "--yes")
    text = (repo / "skills/tides/SKILL.md").read_text()
    assert "".join(line for line in text.splitlines(True) if not line.startswith(("metadata", "  "))) == SKILL
    assert "  scope: global\n  origin: imported\n" in text
    assert (repo / "skills/tides/chart.png").read_bytes() == b"\x89PNG\0\xff"
    assert git("ls-tree", "main", "skills/tides/scripts/fetch.sh").startswith("100755")
    assert git("status", "--porcelain") == ""


def test_a_clashing_name_gets_a_suffix_and_twice_is_harmless(kb, git, repo, project):
    write(repo / "skills/tides/SKILL.md", "Mine.\n")
    write(project / ".agents/skills/tides/SKILL.md", SKILL)
    write(project / "AGENTS.md", AGENTS)
    write(project / "CLAUDE.md", "@AGENTS.md\n")
    kb("import", ".", "--yes")
    assert "name: tides-2" in (repo / "skills/tides-2/SKILL.md").read_text()
    edited = repo / f"memories/{HARBOR}/testing.md"
    edited.write_text(edited.read_text() + "My addition.\n")
    assert "Nothing new; 4 already" in kb("import", ".", "--yes").stdout
    assert git("rev-list", "--count", "main") == "2"


def test_cursor_rules_and_a_memory_folder_keep_their_front_matter(kb, knowledge, repo, project, home):
    write(project / ".cursor/rules/types.mdc", "---\ndescription: Types\nglobs: **/*.ts\n---\nNo `any`.")
    logs = home / ".claude/projects/-srv-other"
    write(logs / "session.jsonl", '{"type": "mode"}\n{"cwd": "/srv/other"}\n')
    write(logs / "memory/user_role.md", "---\nname: role\ntype: user\n---\nA data engineer.\n")
    write(logs / "memory/feedback_db.md", "---\ntype: feedback\n---\nUse transactions.\n")
    kb("import", ".cursor", logs / "memory", "--yes")
    assert "globs: **/*.ts\n" in (repo / f"memories/{HARBOR}/types.md").read_text()
    assert "data engineer" in knowledge.recall().text
    assert "transactions" not in knowledge.recall().text
    assert "transactions" in kb("recall", "--project", "/srv/other").stdout


def test_a_file_that_cannot_be_imported_is_named_and_the_others_are_imported(kb, repo, project, home):
    write(project / "AGENTS.md", f"# One\n\nFine.\n\n# Two\n\nThe key is {TOKEN}\n")
    write(project / "GEMINI.md", b"caf\xe9")
    (write(project / "skill/SKILL.md", SKILL).parent / "key").symlink_to(write(home / "key", "private"))
    result = kb("import", ".", "missing.md", "--yes", "--json", code=1)
    imported = json.loads(result.stdout)
    assert list(imported["added"]) == [f"memories/{HARBOR}/one.md"]
    for cause in (
        "AGENTS.md:7: this looks like a secret",
        "GEMINI.md: line 1",
        "link that leaves",
        "no such file",
    ):
        assert cause in result.stderr
    assert TOKEN.encode() not in all_git_objects(repo)


def test_import_asks_before_it_writes(kb, git, project):
    assert "Berth planning" in kb("import", write(project / "AGENTS.md", AGENTS), code=1).stderr
    assert git("rev-list", "--count", "main") == "1"


@pytest.mark.parametrize("before", [b"", b"# Mine\n", b"\xef\xbb\xbf# Mine\r\n\r\ncaf\xe9 without a newline"])
def test_export_leaves_the_rest_of_the_file_byte_for_byte(kb, repo, project, before):
    file = write(project / "AGENTS.md", before)
    write(repo / f"memories/{HARBOR}/freeze.md", "Deploys freeze on Fridays.\n<!-- kb:end -->\n")
    write(repo / f"memories/{HARBOR}/old.md", "---\nexpires: 2020-01-01\n---\nExpired.\n")
    write(repo / "profile/tone.md", f"---\nscope: {HARBOR}\n---\nPersonal.\n")
    write(repo / "memories/github.com/acme/other/a.md", "Elsewhere.\n")
    kb("export", "--yes")
    first = file.read_bytes()
    assert first.startswith(before) and b"Fridays" in first
    assert not any(word in first for word in (b"Expired", b"Personal", b"Elsewhere"))

    write(file, first + b"After.")
    write(repo / f"memories/{HARBOR}/freeze.md", "Deploys freeze on Mondays.\n<!-- kb:end -->\n")
    kb("export", "--yes")
    head, _, block = file.read_bytes().partition(b"<!-- kb:begin -->")
    assert head == first.partition(b"<!-- kb:begin -->")[0] and block.endswith(first[-20:] + b"After.")
    assert b"Mondays" in block and b"Fridays" not in block


def test_an_exported_block_is_not_imported_back(kb, knowledge, project):
    knowledge.learn("Deploys freeze on Fridays.")
    kb("export", "--yes")
    assert "Nothing new" in kb("import", "AGENTS.md", "--yes").stdout


def test_export_refuses_broken_markers_and_a_link_out_of_the_project(kb, knowledge, project, home):
    knowledge.learn("Deploys freeze on Fridays.")
    file = write(project / "AGENTS.md", "<!-- kb:begin -->\nMine.\n")
    assert "markers" in kb("export", code=1).stderr
    file.unlink()
    file.symlink_to(write(home / ".profile", "mine"))
    kb("export", code=1)
    assert (home / ".profile").read_text() == "mine"
