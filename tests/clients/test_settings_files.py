"""`kb connect` and `kb disconnect` on clients' files as people have them."""

import json
import shutil
import sys
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kb.clients.installers.json_text import JsonText
from kb.upkeep import connection_plans
from tests.helpers import write
from tests.hook.client import settings_in

pytestmark = pytest.mark.usefixtures("only_system_tools")

MINE = {"matcher": "", "hooks": [{"type": "command", "command": "say done"}]}
THEIRS = {
    "model": "café",
    "hooks": {"Stop": [MINE], "AfterAgent": [MINE], "PreToolUse": []},
    "mcpServers": {},
}
SHAPES = {
    "two spaces": json.dumps(THEIRS, indent=2, ensure_ascii=False) + "\n",
    "tabs and no final newline": json.dumps(THEIRS, indent="\t"),
    "one line": json.dumps(THEIRS, separators=(",", ":")),
    "byte order mark and CRLF": "\ufeff" + json.dumps(THEIRS, indent=4).replace("\n", "\r\n"),
    "empty file": "",
    "empty object": "{\n}\n",
    "empty hooks": '{\n  "hooks": {\n    "SessionStart": []\n  }\n}\n',
}
COMMENTED = """// Mine.
{
  /* "hooks": {}, */
  "url": "https://example.com/*", // not a comment: "}"
  "mcp": { "docs": { "type": "remote" } },
  "mcpServers": {
    // none yet
  },
  "theme": "dark"%s // last
}
"""
FILES = {
    "claude": [".claude/settings.json", ".claude.json"],
    "codex": [".codex/hooks.json"],
    "gemini": [".gemini/settings.json"],
    "opencode": [".config/opencode/opencode.json"],
}


def files_in(home):
    everything = (path for path in home.rglob("*") if path.relative_to(home).parts[0] != "kb")
    return {path: path.is_file() and path.read_bytes() for path in everything}


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    return whole[: len(part)] == part if isinstance(part, list) else whole == part


@pytest.mark.parametrize("shape", SHAPES)
def test_connecting_keeps_everything_and_disconnecting_restores_every_byte(kb, repo, home, shape):
    files = [write(home / name, SHAPES[shape]) for names in FILES.values() for name in names]
    before = files_in(home)
    kb("connect", "--yes")
    for file in files:
        assert holds(settings_in(file), json.loads(SHAPES[shape].lstrip("\ufeff") or "{}"))
        assert str(repo) in file.read_text()
        assert b"\r\n" not in before[file] or b"\n" not in file.read_bytes().replace(b"\r\n", b"")
    connected = files_in(home)
    assert kb("connect").stdout.count("already connected") == 3  # Codex has not approved its hooks.
    assert files_in(home) == connected
    kb("disconnect", "--yes")
    assert files_in(home) == before


@pytest.mark.parametrize(
    ("client", "name", "comma"),
    [("gemini", ".gemini/settings.json", ""), ("opencode", ".config/opencode/opencode.jsonc", ",")],
)
def test_comments_stay_where_they_were(kb, repo, home, client, name, comma):
    file = write(home / name, COMMENTED % comma)
    kb("connect", client, "--yes")
    assert '"theme": "dark", // last\n' in file.read_text()
    assert "kb" in settings_in(file)["mcp" if client == "opencode" else "mcpServers"]
    kb("disconnect", client, "--yes")
    assert file.read_text() == COMMENTED % comma


def test_files_and_folders_that_kb_made_go_again(kb, repo, home):
    before = files_in(home)
    kb("connect", *FILES, "--yes")
    assert (home / ".claude/settings.json").stat().st_mode & 0o777 == 0o600
    kb("disconnect", "--yes")
    assert files_in(home) == before


def test_the_changes_are_shown_and_nothing_is_written_without_a_yes(kb, repo, home):
    before = files_in(home)
    shown = kb("connect", "codex", code=1).stderr
    assert f"{home}/.codex/hooks.json: add hooks for SessionStart" in shown
    assert files_in(home) == before
    assert "wait for your approval" in kb("connect", "codex", "--yes").stderr


def test_with_no_name_only_installed_clients_are_connected(kb, knowledge, home):
    assert "Found none" in kb("connect", "--yes", code=1).stderr
    (home / ".gemini").mkdir()
    kb("connect", "--yes")
    assert knowledge.automatic_status().connected == ["gemini"]


def test_a_link_into_dotfiles_stays_a_link_with_its_mode(kb, repo, home):
    real = write(home / "dotfiles/claude.json", SHAPES["two spaces"])
    real.chmod(0o664)
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").symlink_to("../dotfiles/claude.json")
    kb("connect", "claude", "--yes")
    assert (home / ".claude/settings.json").is_symlink()
    assert ("hook claude" in real.read_text(), real.stat().st_mode & 0o777) == (True, 0o664)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".claude/settings.json", '{"a": 1,\n}', "line 2"),
        (".claude/settings.json", "[]", "JSON object"),
        (".claude/settings.json", '{"hooks": []}', "`hooks` is not an object"),
        (".claude/settings.json", '{"hooks": {"Stop": {}}}', "`hooks.Stop` is not a list"),
        (".claude/settings.json", "{}".encode("utf-16"), "not UTF-8"),
        (".claude/settings.json", "[" * 100_000, "nested"),
        (".claude.json", '{"a": ', "not valid JSON"),
        (".codex/config.toml", "model = ", "not valid TOML"),
        (".codex/config.toml", "mcp_servers = 1", "not a table"),
        (".config/opencode/opencode.json", "{} /* open", "not valid JSON"),
        (".config/opencode/plugins/kb.js", "export const Mine = 1", "kb did not make it"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_file_that_cannot_be_edited_is_reported_and_its_client_left_alone(
    kb, knowledge, home, name, content, cause
):
    file = write(home / name, content)
    before = files_in(home)
    (home / ".gemini").mkdir()
    client = next(client for client in FILES if client in name)
    said = kb("connect", client, "gemini", "--yes", code=1).stderr
    assert f"{file} was left alone" in said
    assert cause in said
    assert {path: found for path, found in files_in(home).items() if ".gemini" not in path.parts} == before
    assert knowledge.automatic_status().connected == ["gemini"]


def test_a_read_only_file_is_not_replaced(kb, repo, home):
    write(home / ".gemini/settings.json", "{}").chmod(0o444)
    assert "read-only" in kb("connect", "gemini", "--yes", code=1).stderr


def test_what_was_added_after_connecting_survives_disconnecting(kb, repo, home):
    kb("connect", "claude", "--yes")
    file = home / ".claude/settings.json"
    changed = settings_in(file) | {"model": "opus"}
    changed["hooks"]["Stop"][0]["hooks"].append(MINE["hooks"][0])
    changed["hooks"]["SessionStart"].append(MINE)
    file.write_text(json.dumps(changed, indent=2))
    kb("disconnect", "claude", "--yes")
    hooks = {"SessionStart": [MINE], "Stop": [{"hooks": MINE["hooks"]}]}
    assert file.read_text() == json.dumps({"hooks": hooks, "model": "opus"}, indent=2)


@pytest.mark.parametrize("text", ['model = "x" # mine\n\n[tui]\nbell = true\n', "a = 1", "a = 1\r\n", ""])
def test_codex_keeps_its_config_and_what_it_wrote_there_later(kb, repo, home, text):
    file = write(home / ".codex/config.toml", text)
    kb("connect", "codex", "--yes")
    assert tomllib.loads(file.read_text())["mcp_servers"]["kb"]["args"][-3:] == ["mcp", "-C", str(repo)]
    kb("disconnect", "codex", "--yes")
    assert file.read_bytes() == text.encode()

    kb("connect", "codex", "--yes")
    later = '\n# Trusted.\n[projects."/srv/harbor"]\ntrust_level = "trusted"\n'
    write(file, file.read_bytes().decode() + '\n[mcp_servers.kb.tools.search]\napproval = "auto"\n' + later)
    kb("disconnect", "codex", "--yes")
    assert file.read_bytes().decode() == text + later


def test_a_server_called_kb_that_the_person_set_up_is_theirs(kb, repo, home):
    file = write(home / ".claude.json", text := '{"mcpServers": {"kb": {"command": "other"}}}')
    kb("connect", "claude", "--yes")
    assert "permissions" not in settings_in(home / ".claude/settings.json")
    kb("disconnect", "claude", "--yes")
    assert file.read_text() == text


def test_without_the_extra_no_server_is_registered(kb, repo, home, monkeypatch):
    monkeypatch.setattr(connection_plans, "has_mcp", lambda: False)
    assert ".[mcp]" in kb("connect", "claude", "--yes").stderr
    assert not (home / ".claude.json").exists()


def test_another_repository_takes_the_hooks_place_and_status_says_so(kb, knowledge, home):
    write(home / ".codex/hooks.json", SHAPES["two spaces"])
    kb("connect", "codex", "--yes")
    kb("-C", home / "other", "init")
    kb("-C", home / "other", "connect", "codex", "--yes")
    mine, kbs = settings_in(home / ".codex/hooks.json")["hooks"]["Stop"]
    assert (mine, f"-C {home}/other " in kbs["hooks"][0]["command"]) == (MINE, True)
    assert tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["kb"]["args"][-1].endswith(
        "other"
    )
    assert "hooks of codex were removed or replaced" in knowledge.automatic_status().failures[-1]


def test_clients_own_variables_move_their_files(kb, repo, home, monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(home / "elsewhere"))
    kb("connect", *FILES, "--yes")
    made = {path.relative_to(home / "elsewhere").as_posix() for path in (home / "elsewhere").rglob("*.js*")}
    assert made >= {
        "settings.json",
        ".claude.json",
        "hooks.json",
        ".gemini/settings.json",
        "opencode/plugins/kb.js",
    }


def test_disconnecting_works_after_the_repository_was_deleted(kb, repo, home):
    file = write(home / ".gemini/settings.json", text := '{\n  "theme": "dark"\n}\n')
    kb("connect", "gemini", "--yes")
    shutil.rmtree(repo)
    kb("disconnect", "--yes")
    assert file.read_text() == text


VALUES = st.recursive(
    st.none() | st.integers() | st.text('ab/*",]}\\\n é'),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text("ab/", max_size=2), inner, max_size=3)
    ),
    max_leaves=8,
)


@settings(database=None, deadline=None)
@given(
    st.dictionaries(st.text("ab/"), VALUES, min_size=1),
    VALUES,
    st.sampled_from([None, 0, 2, "\t"]),
    st.data(),
)
def test_any_edit_changes_only_its_item(content, value, indent, data):
    text = json.dumps(content, indent=indent)
    text = text.replace("\n", data.draw(st.sampled_from(["\n", "\r\n", ' // ",}\n', " /* ] */\n"])))
    document = JsonText(text, comments=True, trailing_commas=True)
    document.put(["new"], value)
    assert document.value == content | {"new": value}
    document.remove(["new"])
    assert document.text == text
    document.remove([gone := data.draw(st.sampled_from(sorted(content)))])
    assert document.value == {key: item for key, item in content.items() if key != gone}


def test_reconnecting_keeps_what_the_person_added_to_kbs_entries(kb, repo, home):
    kb("connect", *FILES, "--yes")
    additions = {
        ".claude/settings.json": (f'"{sys.executable}', f'"TZ=UTC {sys.executable}'),
        ".claude.json": (f'"{repo}"', f'"{repo}", "--project", "harbor"'),
        ".codex/hooks.json": (" || true", " 2>>/tmp/log || true"),
        ".codex/config.toml": ("args =", "enabled = false # For now.\nenv.TZ = 'UTC'\nargs ="),
        ".gemini/settings.json": ('"trust": true', '"trust": false, "timeout": 9'),
        ".config/opencode/opencode.json": (f'"{sys.executable}"', f'"nice", "{sys.executable}"'),
    }
    edited = {name: (home / name).read_text().replace(*change) for name, change in additions.items()}
    for name, text in edited.items():
        assert text != (home / name).read_text()
        write(home / name, text)
    moved = repo.rename(home / "moved")
    kb("-C", moved, "connect", *FILES, "--yes")
    for name, text in edited.items():
        assert (home / name).read_text().split() == text.replace(str(repo), str(moved)).split(), name


@pytest.mark.parametrize(
    "text",
    [
        "mcp_servers = { a = { command = 'a' } }\n",
        "mcp_servers.a.command = 'a'\n",
        "\ufeff[mcp_servers.a]\r\ncommand = 'a'\r\n\r\n[tui] # Mine.\r\nbell = true\r\n",
    ],
)
def test_codexs_other_servers_may_be_written_in_any_way(kb, repo, home, text):
    def servers():
        return set(tomllib.loads(file.read_text("utf-8-sig"))["mcp_servers"])

    file = write(home / ".codex/config.toml", text)
    kb("connect", "codex", "--yes")
    assert servers() == {"a", "kb"}
    kb("disconnect", "codex", "--yes")
    assert servers() == {"a"}
