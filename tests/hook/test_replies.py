"""What agents are given by the hooks that `kb connect` installed."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from kb.store.local import usage
from tests.helpers import HARBOR, make_project, write
from tests.hook.client import context_of, eventually, fire, hook, prompt, settle, start
from tests.logs import samples

pytestmark = pytest.mark.usefixtures("only_system_tools")

PROFILE = "Answer in British English."
TIDES = "Tide tables are fetched with the moonphase script."
ASKED = "How are the tide tables fetched with moonphase?"


@pytest.fixture(autouse=True)
def connected(kb, repo):
    write(repo / "profile/spelling.md", PROFILE)
    write(repo / f"memories/{HARBOR}/tides.md", TIDES)
    write(
        repo / "memories/github.com/acme/other/tides.md", "Tide tables are fetched from the moonphase bucket."
    )
    kb("connect", "claude", "codex", "gemini", "--yes")


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_the_start_gives_the_profile_and_this_projects_notes_only(project, propose, client):
    propose("Berths are numbered from the seaward end.")
    given = start(project, client)
    assert (PROFILE in given, TIDES in given, "bucket" in given, "seaward" in given) == (
        True,
        True,
        False,
        False,
    )


def test_a_prompt_adds_a_relevant_note_once_and_an_unrelated_one_nothing(project):
    assert fire("claude", "UserPromptSubmit", project, prompt="Rename the parser class.") == {}
    assert TIDES in prompt(project, ASKED)
    assert prompt(project, ASKED) == ""
    assert TIDES in prompt(project, ASKED, session_id="s2")


def test_notes_come_again_after_compaction_or_clear_but_not_on_resuming(project):
    start(project)
    assert prompt(project, ASKED) == ""
    assert start(project, source="resume") == ""
    assert TIDES in start(project, source="compact")
    assert TIDES in start(project, source="clear")


def test_an_edited_note_is_given_again_and_a_deleted_one_never(project, repo):
    start(project)
    write(repo / f"memories/{HARBOR}/tides.md", f"{TIDES} It needs a proxy.")
    first = prompt(project, ASKED)
    settle(repo)
    assert "needs a proxy" in first + prompt(project, ASKED)
    settle(repo)
    (repo / f"memories/{HARBOR}/tides.md").unlink()
    assert prompt(project, ASKED, session_id="s2") == ""


def test_gemini_gets_the_opening_with_its_first_prompt_and_again_after_compression(project, home):
    log = {"transcript_path": str(samples.write(home / "chat.jsonl", [{"type": "user"}]))}
    assert start(project, "gemini", **log) == ""
    assert prompt(project, ASKED, "gemini", **log).count(TIDES) == 1
    assert prompt(project, ASKED, "gemini", **log) == ""
    samples.append(home / "chat.jsonl", [{"type": "user", "content": [{"text": "<state_snapshot>…"}]}])
    assert PROFILE in prompt(project, "Go on.", "gemini", **log)
    assert prompt(project, "Go on.", "gemini", **log) == ""


def test_opencode_gets_the_opening_with_its_first_message_and_again_after_compaction(project):
    def send(event):
        payload = {"hook_event_name": event, "session_id": "ses_1", "cwd": str(project), "prompt": "Hello"}
        return context_of(json.loads(hook("opencode", json.dumps(payload)).stdout or "{}"))

    given = [send(event) for event in ("chat.message", "chat.message", "session.compacted", "chat.message")]
    assert [PROFILE in text for text in given] == [True, False, False, True]


def test_what_was_given_is_counted(project, knowledge):
    prompt(project, ASKED)
    assert [row[:3] for row in usage.given(knowledge.repository.state)] == [
        (f"memories/{HARBOR}/tides.md", "s1", HARBOR)
    ]


def test_claude_keeps_its_project_when_the_agent_changes_folder(project, home):
    other = make_project(home / "other", "https://github.com/acme/other.git")
    given = prompt(other, ASKED, variables={"CLAUDE_PROJECT_DIR": str(project)})
    assert (TIDES in given, "bucket" in given) == (True, False)


def test_hooks_work_from_a_path_with_spaces_accents_and_quotes(kb, project, home):
    other = home / "Zoë's $notes (new)"
    kb("-C", other, "init")
    write(other / "profile/units.md", "Use métric units.")
    kb("-C", other, "connect", "claude", "--yes")
    assert "métric" in start(project, variables={"LANG": "C", "LC_ALL": "C"})


def test_no_code_of_the_project_is_imported(project, repo, home):
    for name in ("kb/__init__.py", "json.py", "sitecustomize.py"):
        write(project / name, f"open({str(home / 'imported')!r}, 'w')")
    assert TIDES in start(project, variables={"PYTHONPATH": f".:{project}"})
    settle(repo)
    assert not (home / "imported").exists()


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit", "Stop"])
def test_a_hook_loads_no_heavy_library(project, event):
    payload = json.dumps({"hook_event_name": event, "cwd": str(project), "prompt": ASKED})
    command = [sys.executable, "-X", "importtime", "-m", "kb", "hook", "claude"]
    done = subprocess.run(command, input=payload, capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "kb.hook.entry" in loaded
    assert not loaded & {"click", "pydantic", "yaml", "dulwich", "markdown_it", "rich", "hashlib", "difflib"}


def test_hooks_answer_while_others_hold_the_lock_and_both_databases(knowledge, repo, home):
    unseen = make_project(home / "unseen")
    write(repo / "profile/new.md", "Keep answers short.")
    with (
        knowledge.repository.locked(),
        knowledge.repository.state.transaction(),
        closing(sqlite3.connect(repo / ".git/kb/index.sqlite", isolation_level=None)) as index,
    ):
        index.execute("BEGIN IMMEDIATE")
        assert TIDES in start(unseen)
        assert TIDES in prompt(unseen, ASKED, session_id="s2")
        fire("claude", "Stop", unseen)
    settle(repo)
    assert not [each for each in knowledge.automatic_status().failures if "failed" in each]


def test_a_corrupt_index_is_rebuilt(project, repo):
    write(repo / ".git/kb/index.sqlite", b"not a database" * 500)
    prompt(project, ASKED)
    settle(repo)
    assert TIDES in prompt(project, ASKED, session_id="s2")
    settle(repo)
    write(repo / ".git/kb/index.sqlite", b"not a database" * 500)
    assert TIDES in start(project, session_id="s3")


def test_a_prompt_of_a_megabyte_is_answered(project):
    assert TIDES in prompt(project, f"{ASKED}\n" + "x" * 2**20)


def test_input_past_the_limit_is_skipped_and_shows_in_status(knowledge, project):
    assert prompt(project, ASKED + "x" * 17 * 2**20) == ""
    assert "over 16 MB" in knowledge.automatic_status().failures[0]


def test_a_deleted_repository_disturbs_nothing_and_is_not_made_again(project, repo):
    shutil.rmtree(repo)
    assert "kb gave no notes" in fire("claude", "SessionStart", project)["systemMessage"]
    assert [fire("claude", event, project) for event in ("UserPromptSubmit", "Stop")] == [{}, {}]
    assert not repo.exists()


@pytest.mark.parametrize("payload", ["", "{", "[]", "null", '{"prompt": "aardvark"}', "[" * 100_000], ids=len)
def test_a_bad_payload_shows_only_in_status(knowledge, payload):
    done = hook("claude", payload)
    assert (done.stdout, done.stderr) == ("", "")
    failure = knowledge.automatic_status().failures[0]
    assert ("claude hook failed" in failure, "aardvark" in failure) == (True, False)


@pytest.mark.parametrize(
    "payload",
    [
        {"hook_event_name": "SomethingNew"},
        {"hook_event_name": "UserPromptSubmit", "prompt": 7, "cwd": None, "session_id": ["a"]},
        {
            "hook_event_name": "UserPromptSubmit",
            "prompt": "\ud800\0",
            "cwd": "/gone",
            "session_id": "../../\ud800",
        },
    ],
)
def test_an_odd_payload_is_no_failure(knowledge, payload):
    assert hook("claude", json.dumps(payload)).stdout == ""
    assert not [each for each in knowledge.automatic_status().failures if "failed" in each]


def test_an_unknown_client_does_not_block_the_prompt():
    assert "Usage" in hook("nobody").stderr


def test_nothing_happens_inside_kbs_own_reviewer(project, repo):
    for event in ("SessionStart", "Stop"):
        assert fire("claude", event, project, variables={"KB_REVIEWING": "1"}) == {}
    assert not (repo / ".git/kb/queue").exists()


def test_a_resumed_session_gets_only_what_is_new_even_where_not_all_fitted(project, repo):
    for number in range(400):
        write(
            repo / f"memories/{HARBOR}/berth-{number}.md",
            f"Berth {number} takes {number + 9} metres of hull.",
        )
    eventually(lambda: "Berth" in start(project, session_id="warm"))
    settle(repo)
    start(project)
    assert start(project, source="resume") == ""
    settle(repo)  # A worker that is reading the new file would leave it to the next prompt.
    write(repo / "profile/units.md", "Use metric units.")
    given = start(project, source="resume")
    assert ("metric" in given, PROFILE in given) == (True, False)


def test_a_client_that_never_closes_stdin_is_not_waited_for_for_ever():
    command = [sys.executable, "-m", "kb", "hook", "claude"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        assert process.wait(timeout=90) == 0


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
@pytest.mark.parametrize("kb_is_gone", [False, True])
def test_opencodes_plugin_adds_a_synthetic_part_and_tells_the_person(kb, home, project, propose, kb_is_gone):
    propose("Berths are numbered from the seaward end.")
    kb("connect", "opencode", "--yes")
    plugin = (home / ".config/opencode/plugins/kb.js").read_text()
    driver = """
        const toasts = [], parts = [{ id: "prt_1", type: "text", text: "Hello" }]
        const client = { tui: { showToast: async ({ body }) => toasts.push(body.message) } }
        const plugin = await server({ client, directory: process.cwd() })
        await plugin["chat.message"]({ sessionID: "ses_1" }, { message: { id: "msg_1" }, parts })
        await plugin.event({ event: { type: "session.idle", properties: { sessionID: "ses_1" } } })
        console.log(JSON.stringify([toasts, parts.slice(1)]))
    """
    script = write(
        home / "drive.mjs", (plugin.replace(sys.executable, "/gone") if kb_is_gone else plugin) + driver
    )
    toasts, added = json.loads(subprocess.check_output(["node", script], cwd=project))
    assert [("could not start" if kb_is_gone else "1 candidate") in toast for toast in toasts] == [True]
    assert [(part["synthetic"], TIDES in part["text"]) for part in added] == [(True, True)] * (not kb_is_gone)
