"""What the real clients' models are sent: in subagents, after a file is touched, and through Gemini's escaping."""

import html
import json
import re
import threading

import pytest

from tests.helpers import HARBOR, write
from tests.real import clients
from tests.real.test_agents import ANSWER, ask, installed, project, server  # noqa: F401
from tests.review.models.server import Answer, calls

pytestmark = clients.needs_clients
IN_FILE, IN_KB, TASK = "Berths are numbered from the north.", "Tide tables come by post.", "Count the gulls."


def claude_agent(sort):
    return "Agent", {"description": "Count", "prompt": TASK, "subagent_type": sort}


def codex_agent(turns):
    return "collaboration.spawn_agent", {"task_name": "count", "message": TASK, "fork_turns": turns}


@pytest.mark.parametrize(
    ("client", "delegation"),
    [
        ("claude", claude_agent("general-purpose")),
        ("claude", claude_agent("Explore")),
        ("claude", claude_agent("Plan")),
        ("codex", codex_agent("all")),
        ("codex", codex_agent("none")),
        ("opencode", ("task", claude_agent("general")[1])),
    ],
)
def test_a_subagent_gets_each_rule_once(kb, repo, project, server, ask, client, delegation):  # noqa: F811
    write(project / "AGENTS.md", IN_FILE)
    write(repo / f"memories/{HARBOR}/berths.md", IN_FILE)
    write(repo / f"memories/{HARBOR}/tides.md", IN_KB)
    kb("connect", client, "--yes")
    parents, subagents, has_asked = [], [], threading.Event()

    def answer(request):
        if not parents:
            parents.append(request.text)
            return calls(delegation)
        # The parent has the task once, in its call. A subagent with a copy of that call has it twice.
        has_result = re.search(
            r'"(?:tool_result|function_call_output|tool_call_id)"', json.dumps(request.body)
        )
        if has_result and request.text.count(TASK) == 1:
            has_asked.wait(30)
            return Answer(ANSWER)
        subagents.append(request.text)
        has_asked.set()
        return Answer("Twelve.")

    server.script(answer)
    ask(client, "Delegate.")
    assert subagents, server.requests[-1].text[-600:]
    assert TASK in subagents[0]
    for text in (parents[0], subagents[0]):
        assert (text.count(IN_FILE), text.count(IN_KB)) == (1, 1)


@pytest.mark.parametrize("client", ["claude", "codex", "gemini"])
def test_a_note_for_a_folder_follows_the_turn_that_worked_there(kb, repo, project, server, ask, client):  # noqa: F811
    file = write(project / "web/app.ts", "export {}\n")
    write(repo / f"memories/{HARBOR}/tides.md", f"---\npaths: [web/**]\n---\n{IN_KB}")
    kb("connect", client, "--yes")
    call, resume = {
        "claude": (("Read", {"file_path": str(file)}), ["--continue"]),
        "codex": (("exec", 'text(await tools.exec_command({cmd: "cat web/app.ts"}))'), ["resume", "--last"]),
        "gemini": (("read_file", {"file_path": str(file)}), ["--resume", "latest"]),
    }[client]
    server.script(calls(call), Answer(ANSWER))
    assert IN_KB not in ask(client, "Look around.")
    assert ask(client, "Go on.", *resume).count(f"Only in `web/**`: {IN_KB}") == 1


def test_gemini_can_read_a_redirection_back(kb, repo, ask):  # noqa: F811
    rule = "Run `make test 2>&1 > out.log`, and write &gt; in pages."
    write(repo / f"memories/{HARBOR}/tests.md", rule)
    kb("connect", "gemini", "--yes")
    sent = ask("gemini", "Hello.")
    assert "&gt; for the greater-than sign" in sent
    assert rule in html.unescape(sent)
