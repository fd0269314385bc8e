import json
import subprocess
import sys

from tests.helpers import HARBOR, commit_note, run_kb, write

SKILL = "---\nname: release\ndescription: Cut a release\n---\nTag it, then follow references/steps.md.\n"


def test_an_agent_finds_and_reads_a_note_and_that_counts_as_given(talk, repo, knowledge):
    path = f"memories/{HARBOR}/deploys.md"
    commit_note(repo, path, "Deploy on Tuesdays. See [[freeze]].\n")
    commit_note(repo, "memories/freeze.md", "December is frozen.\n")

    async def conversation(call):
        tools = (await call.client.list_tools()).tools
        assert {tool.name for tool in tools} == {"search", "read", "load_skill", "learn", "suggest"}
        assert path in await call("search", query="when do we deploy?")
        assert not any(note.given for note in knowledge.stats().notes)
        assert "memories/freeze.md" in await call("read", path=path)
        write(repo / path, "Deploy on Thursdays.\n")
        assert "Thursdays" in await call("read", path="deploys")
        write(repo / "memories/long.md", "A line about nothing.\n" * 1500 + "The end.")
        assert "offset=24000" in await call("read", path="long")
        assert "The end." in await call("read", path="long", offset=24000)

    talk(conversation, own_process=True)
    assert {note.path: note.given for note in knowledge.stats().notes if note.given} == {
        path: 1,
        "memories/long.md": 1,
    }


def test_nothing_but_this_projects_sound_notes_can_be_read(talk, repo, home, propose):
    hidden = {
        "memories/github.com/acme/lighthouse/other.md": "Walrus of another project.",
        "memories/expired.md": "---\nexpires: 2020-01-01\n---\nWalrus that has expired.",
        "memories/stale.md": f"---\nscope: {HARBOR}\ndepends_on: [Makefile]\n---\nWalrus that is stale.",
        "memories/old.md": "Walrus that is superseded.",
        "memories/leak.md": "Walrus with the token ghp_" + "a1B2c3" * 6,
    }
    for path, text in hidden.items():
        write(repo / path, text)
    write(repo / "memories/new.md", "---\nsupersedes: [old]\nlinks: [other, expired]\n---\nThe newer word.")
    outside = write(home / "private.md", "Walrus outside the repository.")
    (repo / "memories/link.md").symlink_to(outside)
    waiting = propose("Walrus photos belong in the wiki.")
    others = [
        waiting.path,
        waiting.id,
        f"pending/{waiting.id}.md",
        "memories/link.md",
        "README.md",
        ".git/config",
    ]

    async def conversation(call):
        said = [await call("search", query=query) for query in ("walrus", "", '"C++ (')]
        for path in [
            *hidden,
            *others,
            str(outside),
            "../private.md",
            "memories/../../private.md",
            "",
            "a\0b",
        ]:
            said.append(await call("read", path=path, fails=True))
        return "".join([*said, await call("read", path="new")])

    said = talk(conversation)
    assert "Walrus" not in said
    assert "superseded by memories/new.md" in said


def test_a_skill_comes_with_its_own_files_and_no_others(talk, repo):
    write(repo / "skills/release/SKILL.md", SKILL)
    write(repo / "skills/release/references/steps.md", "\ufeffBuild the wheel.\r\nUpload it.\r\n")
    write(repo / "skills/release/.local", "Hidden.")
    (repo / "skills/release/alias").symlink_to(".local")
    write(repo / "skills/release/logo.png", b"\x89PNG\0")
    write(repo / "memories/note.md", "A note.")

    async def conversation(call):
        loaded = await call("load_skill", name="release")
        assert "Tag it" in loaded
        assert loaded.endswith("\n- logo.png\n- references/steps.md\n")
        assert (
            await call("load_skill", name="release", file="references/steps.md")
            == "Build the wheel.\nUpload it.\n"
        )
        for file in (
            ".local",
            "alias",
            "logo.png",
            "../../memories/note.md",
            str(repo / "kb.toml"),
            "references",
        ):
            await call("load_skill", name="release", file=file, fails=True)
        await call("load_skill", name="note", fails=True)
        (repo / "skills/release/way-out").symlink_to(repo / "kb.toml")
        await call("load_skill", name="release", file="way-out", fails=True)

    talk(conversation)


def test_stdout_carries_only_the_protocol(repo):
    start = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "atlas", "version": "1"},
    }
    requests = [
        {"id": 1, "method": "initialize", "params": start},
        {
            "id": 2,
            "method": "tools/call",
            "params": {"name": "learn", "arguments": {"text": "Deploy on Tuesdays."}},
        },
        {"id": 3, "method": "tools/call", "params": {"name": "read", "arguments": {"path": 7}}},
    ]
    command = [sys.executable, "-m", "kb", "--yes", "mcp"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        for request in requests:
            print(json.dumps({"jsonrpc": "2.0", **request}), file=server.stdin, flush=True)
            assert "result" in json.loads(server.stdout.readline())
        assert (server.communicate()[0], server.returncode) == ("", 0)
    assert not list(repo.glob("memories/*.md"))


def test_a_missing_repository_is_reported_at_the_start():
    done = run_kb("mcp", input="")
    assert (done.returncode, done.stdout) == (1, "")
    assert "kb init" in done.stderr


def test_a_missing_extra_is_named(repo, kb, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert ".[mcp]" in kb("mcp", code=1).stderr
